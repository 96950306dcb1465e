"""What to say of predictions that found no truth."""

from collections.abc import Sequence

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, sentences
from regscore.core.phrases import counted, quoted
from regscore.readers.join.ids import format_id, rows_without_id
from regscore.readers.join.side import Side
from regscore.schemas.replies import JoinCounts

# Each is an id of the predictions, and one of the truth that nearly equals it.
NearMisses = Sequence[tuple[str, str]]


def no_match(predictions: Side, truth: Side, near: NearMisses) -> InputError:
    message = Message(
        "No prediction has a truth. The predictions have {}, and the truth has {}. {}",
        _an_example(predictions),
        _an_example(truth),
        _on_near_misses(near) or "Check that they are the same key.",
    )
    return InputError(ErrorCode.NO_MATCHING_IDS, message, "id")


def note_on_unmatched(counts: JoinCounts, predictions: Side, near: NearMisses) -> Note:
    n_unmatched = counts["predictions_without_truth"]
    all_predictions = counted(n_unmatched + counts["matched"], "prediction")
    finding = f"{n_unmatched:,} of {all_predictions} found no truth"
    if n_without_id := len(rows_without_id(predictions.ids)):
        finding += f", {n_without_id:,} of them for lack of an id"
    message = sentences(f"{finding}, and are not scored.", _on_near_misses(near))
    if len(near) < n_unmatched:
        message += " If hard cases get their truth last, the scores flatter the model."
    return Note(NoteCode.UNMATCHED_ROWS, message)


def _an_example(side: Side) -> Wording:
    with_id = np.setdiff1d(np.arange(len(side)), rows_without_id(side.ids))
    if not len(with_id):
        return "no ids"
    return Message("ids such as {}", quoted(format_id(side.ids, int(with_id[0]))))


def _on_near_misses(near: NearMisses) -> Wording:
    if not near:
        return ""
    own, of_truth = near[0]
    return Message(
        "For {:,} of them, the truth has an id that differs only by leading zeros, letter case, "
        "spacing or a closing .0, such as {} for {}. If they are one id, write it alike.",
        len(near),
        quoted(of_truth),
        quoted(own),
    )
