"""The stages after reading. Each runs once, in this order: join, parse times, check, score.

A stage that has nothing to do is skipped, and its libraries are not even imported.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from regscore.core.data.columns import Columns
from regscore.core.data.paths import Arrays, FieldPath
from regscore.core.data.times import Times
from regscore.core.errors import CellError, InputError
from regscore.pipeline.inputs import SentRows, StreamedRows
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import Limits
from regscore.schemas.parsing import ParsedMerge, ParsedRequest
from regscore.schemas.roles import kind_of
from regscore.service.checking import check_rows
from regscore.service.columns import sort_columns
from regscore.service.evaluate import evaluate
from regscore.service.result import Origin, Result
from regscore.service.rows import CheckedRows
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
        return evaluate(CheckedSummary(given.summary, given.options, limits), origin, limits)

    options = given.request.options
    joined = _join(given, limits, may_be_empty=bool(options.reference))
    try:
        columns = _columns(given.request, joined)
        rows = _checked(given, columns, limits, for_report=for_report)
        return evaluate(rows, _origin(given, joined), limits)
    except CellError as error:
        raise _as_sent(error, given, joined) from None


def summarize(given: SentRows | StreamedRows, limits: Limits) -> Summary:
    if isinstance(given, StreamedRows):
        return replace(given.summary, notes=[*given.notes, *given.summary.notes])

    joined = _join(given, limits, may_be_empty=True)
    try:
        summary = summarize_rows(given.request.options, _columns(given.request, joined), limits)
    except CellError as error:
        raise _as_sent(error, given, joined) from None
    origin = _origin(given, joined)
    return replace(summary, notes=[*origin.notes, *summary.notes], join=origin.join)


def score_merge(given: ParsedMerge, limits: Limits) -> Result:
    summary, options, notes = merge_summaries(given.summaries, given.options, limits)
    origin = Origin(notes=notes, join=summary.join, merged=summary)
    return evaluate(CheckedSummary(summary, options, limits), origin, limits)


def _join(given: SentRows, limits: Limits, *, may_be_empty: bool) -> "JoinedRows | None":
    """None where the rows have no ids, and so pair by position already."""
    request = given.request
    if request.truth is None and not any(path[0] == "id" for path in request.arrays):
        return None
    from regscore.readers.join.matching import join

    try:
        return join(
            request.arrays, request.truth, request.options, limits, may_be_empty=may_be_empty
        )
    except CellError as error:
        raise given.locate(error) from None


def _columns(request: ParsedRequest, joined: "JoinedRows | None") -> Columns:
    arrays = request.arrays if joined is None else joined.arrays()
    times = _parse_times(arrays, request)
    return sort_columns(arrays, times, request.history, request.model_names)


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
