"""Lines predictions up with their truth by id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted, quoted
from regscore.readers.join.duplicates import standing_rows
from regscore.readers.join.ids import near_misses
from regscore.readers.join.joined_rows import NO_ROW, JoinedRows, Pick
from regscore.readers.join.numbering import first_of_equals, first_rows
from regscore.readers.join.pairing import pair_variants
from regscore.readers.join.side import Side
from regscore.readers.join.time_ids import with_times_as_instants
from regscore.readers.join.unmatched import (
    NearMisses,
    doubts_on_unpaired,
    no_match,
    notes_on_unmatched,
)
from regscore.readers.times.columns import read_times_in_order
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.schemas.replies import JoinCounts
from regscore.schemas.requests import MODEL_FIELDS


@dataclass(frozen=True, kw_only=True)
class _Matches:
    """Which predictions are left, and the truth of each.

    A case is an id, or in a backtest an id and a cutoff.
    """

    cases: Integers  # the number of its case, for each prediction that was sent
    records: Integers  # the indices of the predictions that are left once repeats are dropped
    rows: Integers  # those of `records` that found a truth
    truth_of_row: Integers  # for each prediction that was sent; NO_ROW where it has no truth
    counts: JoinCounts
    notes: list[Note]


def join(
    arrays: Arrays,
    of_truth: Arrays | None,
    options: Options,
    limits: Limits,
    *,
    may_match_nothing: bool,
) -> JoinedRows:
    """Joins the predictions in `arrays` to the arrays of the truth, by id.

    Without a truth, ids still serve to drop repeated records and to pair variants. A join that
    matches no row is refused, unless `may_match_nothing` or `sequential` says that the truth may
    come later.
    """
    predictions = Side.of(arrays, options, is_truth=False)
    if of_truth is None:
        truth = None
        _check_sides([predictions], options, limits)
        matches = _without_repeats(predictions, options)
    else:
        truth = Side.of(of_truth, options, is_truth=True)
        _check_sides([predictions, truth], options, limits)
        matches = _with_truth(predictions, truth, options, may_match_nothing)

    rows = matches.rows
    notes = matches.notes
    picks: dict[FieldPath, Pick] = {}
    if options.paired:
        rows, picks = pair_variants(predictions, matches.cases, rows, options, limits)
        if picks and truth is None:  # With a truth, the join has already looked for near misses.
            rows_by_model = {model: pick.rows for (_, model, *_), pick in picks.items()}
            notes += doubts_on_unpaired(predictions, rows_by_model)
    elif ("variant",) in predictions.arrays:
        notes += _on_shared_ids(matches.cases[rows])
    # Where variants were paired, they and their predictions have become the models.
    paired_roles = (*MODEL_FIELDS, "variant") if picks else ()
    for path in predictions.arrays:
        if path[0] not in paired_roles:
            picks[path] = Pick(predictions, path, rows)
    if truth is not None:
        truth_rows = matches.truth_of_row[rows]
        picks |= {path: Pick(truth, path, truth_rows) for path in truth.arrays}
    # One truth may serve many rows, and pairing gives each variant a row for every case.
    limits.enforce_values(sum(pick.n_values for pick in picks.values()))
    return JoinedRows(
        picks=picks,
        rows=rows,
        counts=matches.counts,
        notes=notes,
        predictions=predictions,
        records=matches.records,
    )


def _without_repeats(predictions: Side, options: Options) -> _Matches:
    cases = _cases(first_rows([predictions.ids]), predictions, options)
    rows = _distinct_records(predictions, cases, options)
    counts = JoinCounts(
        matched=len(rows),
        predictions_without_truth=0,
        truths_without_prediction=0,
        duplicates=len(predictions) - len(rows),
    )
    no_truths = np.full(len(predictions), NO_ROW)
    return _Matches(
        cases=cases, records=rows, rows=rows, truth_of_row=no_truths, counts=counts, notes=[]
    )


def _with_truth(
    predictions: Side, truth: Side, options: Options, may_match_nothing: bool
) -> _Matches:
    tables, notes = with_times_as_instants([predictions, truth], options.time_format)
    # Each id is replaced by a number: that of the first row that has it, over both tables.
    ids = first_rows(tables)
    own_ids, truth_ids = np.split(ids, [len(predictions)])
    cases = _cases(own_ids, predictions, options)
    records = _distinct_records(predictions, cases, options)
    truths = standing_rows(truth, truth_ids, options)

    truth_of_id = np.full(len(ids), NO_ROW)
    truth_of_id[truth_ids[truths]] = truths
    truth_of_row = truth_of_id[own_ids]
    has_truth = truth_of_row[records] != NO_ROW
    rows = records[has_truth]
    # The predictions' rows come first, so an id that only the truth has is numbered after them all.
    unmatched_truths = truths[truth_ids[truths] >= len(predictions)]
    counts = JoinCounts(
        matched=len(rows),
        predictions_without_truth=len(records) - len(rows),
        truths_without_prediction=len(unmatched_truths),
        duplicates=len(ids) - len(records) - len(truths),
    )

    near: NearMisses = []
    if len(rows) < len(records):
        unmatched = records[~has_truth]
        pairs = near_misses(tables[0][unmatched], tables[1][unmatched_truths])
        near = [(int(unmatched[own]), int(unmatched_truths[other])) for own, other in pairs]
        notes += notes_on_unmatched(counts, predictions, truth, near)
    truth_may_be_late = options.sequential or (may_match_nothing and not near)
    if not len(rows) and not truth_may_be_late:
        raise no_match(predictions, truth, near)
    return _Matches(
        cases=cases,
        records=records,
        rows=rows,
        truth_of_row=truth_of_row,
        counts=counts,
        notes=notes,
    )


def _cases(ids: Integers, predictions: Side, options: Options) -> Integers:
    """The number of each prediction's case.

    Forecasts of one id from several cutoffs are several cases, unless `duplicates=latest:cutoff`
    makes them revisions of one.
    """
    cells = predictions.arrays.get(("cutoff",))
    revisions = cast(Any, predictions.revisions)
    if cells is None or (revisions is not None and np.array_equal(cells, revisions)):
        return ids
    # In whichever order its dates are read, equal cutoffs stay equal.
    times, _ = read_times_in_order({"cutoff": cells}, options.time_format, date_order=None)
    distinct, codes = np.unique(times["cutoff"].values, return_inverse=True)
    id_and_cutoff = ids * len(distinct) + codes  # one number for each pair
    return first_of_equals(id_and_cutoff)


def _distinct_records(predictions: Side, cases: Integers, options: Options) -> Integers:
    """The predictions that are kept: one for each case, or for each case and variant."""
    variant: Labels | None = predictions.arrays.get(("variant",))
    if variant is None:
        return standing_rows(predictions, cases, options)
    case_and_variant = cases * len(variant.keys) + variant.codes  # one number for each pair
    return standing_rows(predictions, first_of_equals(case_and_variant), options)


def _on_shared_ids(cases: Integers) -> list[Note]:
    n_shared = int(np.count_nonzero(np.bincount(cases) > 1))
    if not n_shared:
        return []
    message = Message(
        "Several variants answered {}. For shadow traffic, {} gives sharper verdicts.",
        counted(n_shared, "id"),
        option("paired"),
    )
    return [Note(NoteCode.SHARED_IDS, message)]


def _check_sides(sides: Sequence[Side], options: Options, limits: Limits) -> None:
    limits.enforce_values(sum(len(side) * (side.ids.width + len(side.arrays)) for side in sides))
    if len(sides) == 2:
        _check_against_each_other(*sides)
    latest = options.latest_column
    if latest and all(side.revisions is None for side in sides):
        message = Message("Neither side has {} for {}.", quoted(latest), option("duplicates"))
        raise InputError(ErrorCode.COLUMN_NOT_FOUND, message, "duplicates")


def _check_against_each_other(predictions: Side, truth: Side) -> None:
    if predictions.ids.width != truth.ids.width:
        cause = "The ids of the two sides differ in their number of parts."
        raise InputError(ErrorCode.SHAPE_MISMATCH, cause, "truth.id")
    if shared := predictions.arrays.keys() & truth.arrays.keys():
        field = field_name(min(shared))
        message = Message("{} is given in truth too. Give it on one side.", quoted(field))
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, field)
