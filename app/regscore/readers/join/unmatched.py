"""What to say of predictions that found no truth."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, sentences
from regscore.core.phrases import counted, quoted
from regscore.readers.join.ids import format_id, near_misses, rows_without_id
from regscore.readers.join.joined_rows import NO_ROW
from regscore.readers.join.side import Side
from regscore.schemas.replies import JoinCounts

# Each is a row of the predictions, and a row of the truth whose id nearly equals its own.
NearMisses = Sequence[tuple[int, int]]

# The share of the unmatched ids that may be near misses without a doubt. Among many random ids, a
# few differ only in letter case by chance.
_MOST_NEAR_BY_CHANCE = 0.01
_WRITE_ALIKE = "If they are one id, write it alike on both sides."


def no_match(predictions: Side, truth: Side, near: NearMisses) -> InputError:
    advice: Wording = "Check that they are the same key."
    if near:
        advice = sentences(_on_near_misses(predictions, truth, near), _WRITE_ALIKE)
    message = Message(
        "No prediction has a truth. The predictions have {}, and the truth has {}. {}",
        _an_example(predictions),
        _an_example(truth),
        advice,
    )
    return InputError(ErrorCode.NO_MATCHING_IDS, message, "id")


def notes_on_unmatched(
    counts: JoinCounts, predictions: Side, truth: Side, near: NearMisses
) -> Iterator[Note]:
    n_unmatched = counts["predictions_without_truth"]
    all_predictions = counted(n_unmatched + counts["matched"], "prediction")
    finding = f"{n_unmatched:,} of {all_predictions} found no truth"
    if n_without_id := len(rows_without_id(predictions.ids)):
        finding += f", {n_without_id:,} of them for lack of an id"
    message = f"{finding}, and are not scored."
    if len(near) < n_unmatched:
        message += " If hard cases get their truth last, the scores flatter the model."
    yield Note(NoteCode.UNMATCHED_ROWS, message)

    n_could_meet = min(n_unmatched, counts["truths_without_prediction"])
    if len(near) > _MOST_NEAR_BY_CHANCE * n_could_meet:
        first_row, _ = near[0]
        cause = _on_near_misses(predictions, truth, near)
        yield Doubt(DoubtCode.SIMILAR_IDS, cause, _WRITE_ALIKE, "id", first_row)


def doubts_on_unpaired(side: Side, rows_by_model: Mapping[str, Integers]) -> Iterator[Doubt]:
    """Doubts ids that two variants seem to spell differently, which keeps them from pairing.

    `rows_by_model` has each model's row for each case, or NO_ROW. The first model is set against
    each of the others.
    """
    (first_name, of_first), *others = rows_by_model.items()
    for name, own in others:
        only_own = own[(own != NO_ROW) & (of_first == NO_ROW)]
        only_first = of_first[(of_first != NO_ROW) & (own == NO_ROW)]
        near = []
        for at, other in near_misses(side.ids[only_own], side.ids[only_first]):
            rows = (int(only_own[at]), int(only_first[other]))
            # Equal ids are no misspelling: their cases differ in the cutoff.
            if side.ids.row(rows[0]) != side.ids.row(rows[1]):
                near.append(rows)
        if len(near) > _MOST_NEAR_BY_CHANCE * min(len(only_own), len(only_first)):
            own_row, row_of_first = near[0]
            cause = Message(
                "For {} of {}, {} has one that differs only by leading zeros, letter case, spacing "
                "or a closing .0, such as {} for {}.",
                counted(len(near), "id"),
                quoted(name),
                quoted(first_name),
                quoted(format_id(side.ids, row_of_first)),
                quoted(format_id(side.ids, own_row)),
            )
            yield Doubt(DoubtCode.SIMILAR_IDS, cause, _WRITE_ALIKE, "id", own_row)


def _an_example(side: Side) -> Wording:
    with_id = np.setdiff1d(np.arange(len(side)), rows_without_id(side.ids))
    if not len(with_id):
        return "no ids"
    return Message("ids such as {}", quoted(format_id(side.ids, int(with_id[0]))))


def _on_near_misses(predictions: Side, truth: Side, near: NearMisses) -> Message:
    own_row, row_of_truth = near[0]
    return Message(
        "For {} with no truth, the truth has an id that differs only by leading zeros, letter "
        "case, spacing or a closing .0, such as {} for {}.",
        counted(len(near), "prediction"),
        quoted(format_id(truth.ids, row_of_truth)),
        quoted(format_id(predictions.ids, own_row)),
    )
