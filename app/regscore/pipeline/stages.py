"""The stages after reading. Each runs once, in order: join, parse times, screen, sum, check, score.

A stage that has nothing to do is skipped, and its libraries are not even imported.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from regscore.core.data.columns import Columns
from regscore.core.data.paths import Arrays, FieldPath
from regscore.core.data.times import Times
from regscore.core.doubts import settle_doubts
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note
from regscore.pipeline.inputs import SentRows, StreamedRows
from regscore.pipeline.screening import screened_columns
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.schemas.parsing import ParsedMerge, ParsedRequest
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import kind_of
from regscore.service.checking import check_rows
from regscore.service.columns import with_unknown_truth
from regscore.service.doubtful_limits import doubts_on_limits
from regscore.service.evaluate import evaluate
from regscore.service.result import Origin, Result
from regscore.service.rows import CheckedRows
from regscore.service.slicings import make_slicings
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.summaries.making import summarize_rows
from regscore.service.summaries.merging import merge_summaries
from regscore.service.summaries.summary import Summary
from regscore.service.sums.summing import sum_columns

if TYPE_CHECKING:
    from regscore.readers.join.joined_rows import JoinedRows


def score(given: SentRows | StreamedRows, limits: Limits, *, for_report: bool) -> Result:
    if isinstance(given, StreamedRows):
        origin = Origin(notes=given.notes, columns=given.column_names)
        return _evaluate(CheckedSummary(given.summary, given.options, limits), origin, limits)

    options = given.request.options
    joined = _join(given, limits, may_be_empty=bool(options.reference))
    try:
        columns, origin = _columns(given, joined)
        rows = _checked(given, columns, limits, for_report=for_report)
        if options.reference and joined is not None:
            rows.with_unlabelled = _columns_of_all_predictions(given, joined, limits)
        return _evaluate(rows, origin, limits)
    except CellError as error:
        raise _as_sent(error, given, joined) from None


def summarize(given: SentRows | StreamedRows, limits: Limits) -> Summary:
    if isinstance(given, StreamedRows):
        return _with_notes(given.summary, given.notes, given.options)

    options = given.request.options
    joined = _join(given, limits, may_be_empty=True)
    try:
        columns, origin = _columns(given, joined)
        summary = summarize_rows(options, columns, limits)
    except CellError as error:
        raise _as_sent(error, given, joined) from None
    return _with_notes(replace(summary, join=origin.join), origin.notes, options)


def score_merge(given: ParsedMerge, limits: Limits) -> Result:
    summary, options, notes = merge_summaries(given.summaries, given.options, limits)
    origin = Origin(notes=notes, join=summary.join, merged=summary)
    return _evaluate(CheckedSummary(summary, options, limits), origin, limits)


def _evaluate(data: CheckedRows | CheckedSummary, origin: Origin, limits: Limits) -> Result:
    """Nothing is scored while a doubt stands."""
    origin.notes = [*doubts_on_limits(data.options), *origin.notes]
    settle_doubts([*origin.notes, *data.notes], data.options.allow)
    return evaluate(data, origin, limits)


def _with_notes(summary: Summary, on_input: Sequence[Note], options: Options) -> Summary:
    """No summary is given out while a doubt stands."""
    notes = [*doubts_on_limits(options), *on_input, *summary.notes]
    settle_doubts(notes, options.allow)
    return replace(summary, notes=notes)


def _join(given: SentRows, limits: Limits, *, may_be_empty: bool) -> "JoinedRows | None":
    """None where the rows have no ids, and so pair by position already."""
    request = given.request
    # A misread table would be refused by a later stage too, but for the wrong cause.
    settle_doubts(given.notes, request.options.allow)
    if request.truth is None and not any(path[0] == "id" for path in request.arrays):
        return None
    from regscore.readers.join.copied_columns import refuse_copied_column
    from regscore.readers.join.matching import join

    try:
        joined = join(
            request.arrays, request.truth, request.options, limits, may_be_empty=may_be_empty
        )
    except CellError as error:
        raise given.locate(error) from None
    if given.shared_column:
        refuse_copied_column(joined.arrays(), given.shared_column)
    return joined


def _columns(given: SentRows, joined: "JoinedRows | None") -> tuple[Columns, Origin]:
    arrays = given.request.arrays if joined is None else joined.arrays()
    if ("y_true",) not in arrays:
        arrays = with_unknown_truth(arrays)
    times = _parse_times(arrays, given.request)
    locate = partial(_as_sent, given=given, joined=joined)
    columns, on_values = screened_columns(given, arrays, times, locate)
    origin = _origin(given, joined)
    origin.notes = [*origin.notes, *on_values]
    return columns, origin


def _columns_of_all_predictions(
    given: SentRows, joined: "JoinedRows", limits: Limits
) -> Columns | None:
    """None if each has its truth, or if the predictions stand on the side of the truth."""
    everything = joined.of_all_predictions()
    has_predictions = any(path[0] in MODEL_FIELDS for path in everything.picks)
    if not (joined.counts["predictions_without_truth"] and has_predictions):
        return None
    try:
        columns, _ = _columns(given, everything)
    except CellError as error:
        raise _as_sent(error, given, everything) from None
    for slicing in given.request.options.by or ():
        with suppress(InputError):  # It names a column of the truth's.
            labels, _ = make_slicings([slicing], columns, 0, None, limits)
            columns.groups = {**columns.groups, **labels}
    return columns


def _checked(given: SentRows, columns: Columns, limits: Limits, *, for_report: bool) -> CheckedRows:
    options = given.request.options
    check = partial(
        check_rows, options, limits=limits, for_report=for_report, may_be_empty=options.may_be_empty
    )
    if not options.sum_by or not columns.n_rows:
        return check(columns)
    summed, summation, notes = sum_columns(
        columns, options, given.column_names, given.request.history, limits
    )
    try:
        rows = check(summed)
    except CellError as error:
        raise summation.in_rows(error) from None
    return replace(rows, summation=summation, notes=[*notes, *rows.notes])


def _parse_times(arrays: Arrays, request: ParsedRequest) -> dict[FieldPath, Times]:
    has_times = any(kind_of(path) is DataKind.TIMES for path in (*arrays, *(request.history or ())))
    if not has_times and not any(cut.period for cut in request.options.cuts):
        return {}
    from regscore.readers.times.of_request import parse_times

    times, clues = parse_times(arrays, request.history, request.options)
    clues.check_settled()
    return times


def _origin(given: SentRows, joined: "JoinedRows | None") -> Origin:
    origin = Origin(
        notes=given.notes,
        columns=given.column_names,
        row_number=given.row_number,
        counts_from_zero=given.places is None,
    )
    if joined is None:
        return origin
    return replace(
        origin,
        notes=[*given.notes, *joined.notes],
        join=joined.counts,
        row_number=lambda index: given.row_number(int(joined.rows[index])),
    )


def _as_sent(error: CellError, given: SentRows, joined: "JoinedRows | None") -> InputError:
    return given.locate(error if joined is None else joined.as_sent(error))
