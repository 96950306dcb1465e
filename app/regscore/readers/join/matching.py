"""Turns a request with ids into one whose rows pair by position."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import FieldPath, field_name, nested
from regscore.core.data.labels import MISSING_LABEL, Labels, in_reply_order
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted, quoted
from regscore.readers.join.keys import (
    Side,
    by_instant,
    first_of_equals,
    first_rows,
    format_id,
    lacking_ids,
    near_misses,
)
from regscore.readers.times import with_times_of_batch
from regscore.schemas.fields import COMPANIONS, DATA_FIELDS, MODEL_FIELDS, Request, latest_column
from regscore.schemas.kinds import MOST_NAMED_LISTS
from regscore.schemas.limits import Limits
from regscore.schemas.replies import JoinCounts

_VARIANT: FieldPath = ("variant",)
_ABSENT = -1


@dataclass(frozen=True)
class Pick:
    """Where a column of the joined rows comes from."""

    side: Side
    path: FieldPath
    rows: Integers  # _ABSENT where a variant has no record

    def column(self) -> Any:
        column = self.side.columns[self.path]
        if isinstance(column, Labels):
            # A variant with no truth yet is still in the comparison.
            return column.select(self.rows) if self.path == _VARIANT else column.select(self.rows).compacted()
        if isinstance(column, list):
            return [column[row] for row in self.rows.tolist()]
        picked = column[self.rows]
        if self.path[0] in MODEL_FIELDS:
            picked[self.rows == _ABSENT] = np.nan
        return picked


@dataclass(frozen=True)
class Join:
    request: Request
    counts: JoinCounts
    notes: list[Note]
    rows: Integers  # of the predictions
    picks: dict[str, Pick]  # by field

    def as_sent(self, error: CellError) -> CellError:
        """A fault in the joined rows, at its place in the request."""
        if (pick := self.picks.get(error.field)) is None:
            return error
        if (row := int(pick.rows[error.index])) == _ABSENT:
            problem = f"has no record in {quoted(error.field)}. Use {option('missing', 'drop')} to leave such ids out."
            return CellError(error.code, problem, pick.side.id_field, int(self.rows[error.index]))
        return CellError(error.code, error.problem, pick.side.name(pick.path), row, error.output)


def join(request: Request, limits: Limits, *, may_be_empty: bool) -> Join:
    """Without `truth`, ids still make repeated records count once, and pair variants."""
    predictions = Side({name: each for name, each in request.data.items() if name not in COMPANIONS}, "", request)
    truth = None if request.truth is None else Side(request.truth, "truth.", request)
    sides = [predictions] if truth is None else [predictions, truth]
    _check_sides(request, sides, limits)

    tables, notes = [side.ids for side in sides], list[Note]()
    if truth is not None:
        tables, notes = by_instant(tables, [side.id_fields for side in sides], request.time_format)
    ids = first_rows(tables)
    own_ids, truth_ids = ids[: len(predictions)], ids[len(predictions) :]
    variant: Labels | None = predictions.columns.get(_VARIANT)
    cases = _with_cutoffs(own_ids, predictions, request)
    record_keys = cases if variant is None else first_of_equals(cases * len(variant.keys) + variant.codes)
    distinct = predictions.resolve_duplicates(record_keys)
    truths = np.empty(0, np.intp) if truth is None else truth.resolve_duplicates(truth_ids)
    truth_of_id = np.full(len(ids), _ABSENT)
    truth_of_id[truth_ids[truths]] = truths
    rows = distinct if truth is None else distinct[truth_of_id[own_ids[distinct]] != _ABSENT]
    unmatched_truths = truths[truth_ids[truths] >= len(predictions)]
    lookalikes = []
    if truth is not None and len(rows) < len(distinct):
        unmatched = distinct[truth_of_id[own_ids[distinct]] == _ABSENT]
        lookalikes = near_misses(predictions.ids[unmatched], truth.ids[unmatched_truths])
    if truth is not None and not len(rows) and not request.sequential and (lookalikes or not may_be_empty):
        raise _no_match(predictions, truth, lookalikes)

    counts: JoinCounts = {
        "matched": len(rows),
        "predictions_without_truth": len(distinct) - len(rows),
        "truths_without_prediction": len(unmatched_truths),
        "duplicates": len(ids) - len(distinct) - len(truths),
    }
    if counts["predictions_without_truth"]:
        notes.append(_unmatched_note(counts, predictions, lookalikes))
    if variant is not None and not request.paired and (shared := np.count_nonzero(np.bincount(cases[rows]) > 1)):
        way_out = f"For shadow traffic, {option('paired')} gives sharper verdicts."
        notes.append(Note(NoteCode.SHARED_IDS, f"Several variants answered {counted(int(shared), 'id')}. {way_out}"))
    picks: dict[FieldPath, Pick] = {}
    if request.paired:
        rows, picks = _pair_variants(request, predictions, cases, rows, limits)
    replaced = (*MODEL_FIELDS, "variant") if picks else ()
    for side, of_side in zip(sides, (rows, truth_of_id[own_ids[rows]]), strict=False):
        picks |= {path: Pick(side, path, of_side) for path in side.columns if side is truth or path[0] not in replaced}
    options = {name: value for name, value in vars(request).items() if name not in DATA_FIELDS or name == "history"}
    joined = Request(**options, **nested({path: pick.column() for path, pick in picks.items()}))
    return Join(joined, counts, notes, rows, {field_name(path): pick for path, pick in picks.items()})


def _with_cutoffs(ids: Integers, predictions: Side, request: Request) -> Integers:
    """Forecasts of one id from several cutoffs are several cases, unless only the latest is asked for."""
    cells = predictions.columns.get(("cutoff",))
    if cells is None or (predictions.revisions is not None and np.array_equal(cells, predictions.revisions)):
        return ids
    # In whichever order its dates are read, equal cutoffs stay equal.
    cutoffs = with_times_of_batch(Request(cutoff=cells, time_format=request.time_format), None)[0].cutoff
    distinct, codes = np.unique(cutoffs.values, return_inverse=True)
    return first_of_equals(ids * len(distinct) + codes)


def _check_sides(request: Request, sides: list[Side], limits: Limits) -> None:
    limits.enforce_values(sum(len(side) * (side.ids.width + len(side.columns)) for side in sides))
    if len({side.ids.width for side in sides}) > 1:
        raise InputError(
            ErrorCode.SHAPE_MISMATCH, "The ids of the two sides differ in their number of parts.", "truth.id"
        )
    if len(sides) > 1 and (shared := sides[0].columns.keys() & sides[1].columns.keys()):
        field = field_name(min(shared))
        raise InputError(
            ErrorCode.CONFLICTING_OPTIONS, f"{quoted(field)} is given in truth too. Give it on one side.", field
        )
    if (latest := latest_column(request.duplicates)) and all(side.revisions is None for side in sides):
        detail = f"Neither side has {quoted(latest)} for {option('duplicates')}."
        raise InputError(ErrorCode.COLUMN_NOT_FOUND, detail, "duplicates")


def _no_match(predictions: Side, truth: Side, lookalikes: list[tuple[str, str]]) -> InputError:
    def example(side: Side) -> str:
        with_id = np.setdiff1d(np.arange(len(side)), lacking_ids(side.ids))
        return f"ids such as {quoted(format_id(side.ids, int(with_id[0])))}" if len(with_id) else "no ids"

    cause = f"The predictions have {example(predictions)}, and the truth has {example(truth)}"
    way_out = _describe_lookalikes(lookalikes) or " Check that they are the same key."
    return InputError(ErrorCode.NO_MATCHING_IDS, f"No prediction has a truth. {cause}.{way_out}", "id")


def _unmatched_note(counts: JoinCounts, predictions: Side, lookalikes: list[tuple[str, str]]) -> Note:
    unmatched, without_id = counts["predictions_without_truth"], len(lacking_ids(predictions.ids))
    message = (
        f"{unmatched:,} of {counted(unmatched + counts['matched'], 'prediction')} found no truth"
        f"{f', {without_id:,} of them for lack of an id' if without_id else ''}, and are not scored."
        f"{_describe_lookalikes(lookalikes)}"
    )
    if len(lookalikes) < unmatched:
        message += " If hard cases get their truth last, the scores flatter the model."
    return Note(NoteCode.UNMATCHED_ROWS, message)


def _describe_lookalikes(pairs: list[tuple[str, str]]) -> str:
    if not pairs:
        return ""
    return (
        f" For {len(pairs):,} of them, the truth has an id that differs only by leading zeros, letter case, spacing or "
        f"a closing .0, such as {quoted(pairs[0][1])} for {quoted(pairs[0][0])}. If they are one id, write it alike."
    )


def _pair_variants(
    request: Request, side: Side, ids: Integers, rows: Integers, limits: Limits
) -> tuple[Integers, dict[FieldPath, Pick]]:
    """A row for each id, and a model for each variant. With too few variants there is nothing to pair."""
    variant: Labels | None = side.columns.get(_VARIANT)
    of_model = [path for path in side.columns if path[0] in MODEL_FIELDS]
    if variant is None or not of_model:
        detail = f"{option('paired')} needs {option('variant')} and {option('y_pred')} beside {option('id')}."
        raise InputError(ErrorCode.MISSING_FIELD, detail, "variant")
    names = in_reply_order(set(variant.keys) - {MISSING_LABEL})
    if not 2 <= len(names) <= MOST_NAMED_LISTS or request.baseline not in names:
        return rows, {}
    if MISSING_LABEL in variant.keys:
        unlabelled = rows[variant.codes[rows] == variant.keys.index(MISSING_LABEL)]
        if len(answered := unlabelled[np.nonzero(~np.isnan(side.columns[of_model[0]][unlabelled]))[0]]):
            problem = "is missing. Give each prediction its variant."
            raise CellError(ErrorCode.MISSING_LABEL, problem, "variant", int(answered[0]))

    firsts = first_of_equals(ids[rows])
    side.refuse_disagreement(rows, rows[firsts], skipped=(*MODEL_FIELDS, "variant"))
    leading, place = np.unique(firsts, return_inverse=True)
    limits.enforce_values(len(leading) * len(names))
    picks: dict[FieldPath, Pick] = {}
    for name in names:
        of_variant = np.full(len(leading), _ABSENT)
        own = variant.codes[rows] == variant.keys.index(name)
        of_variant[place[own]] = rows[own]
        picks |= {("models", name, *path): Pick(side, path, of_variant) for path in of_model}
    return rows[leading], picks
