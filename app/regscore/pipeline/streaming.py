"""Reads files that may be larger than memory into one summary, here or on a Dask cluster."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from regscore.core.codes import ErrorCode
from regscore.core.data.crossings import check_crossings
from regscore.core.doubts import settle_doubts
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.pipeline import stages
from regscore.pipeline.inputs import SentRows, StreamedRows
from regscore.pipeline.part_summaries import (
    Advance,
    PartSummary,
    combine_as_they_come,
    summarize_part,
)
from regscore.pipeline.streamable import summary_request
from regscore.readers.local_files import DataFile, naming_file
from regscore.readers.many_tables import all_files_empty, jobs_of
from regscore.readers.parts import Part, split_table
from regscore.readers.table_request import TableRequest
from regscore.readers.table_set import TableSet
from regscore.readers.table_sources import table_without_rows
from regscore.readers.tables.query import TableQuery
from regscore.schemas.limits import NO_LIMITS
from regscore.schemas.requests import Route
from regscore.service.checking import no_rows_left
from regscore.service.doubtful_limits import doubts_on_limits
from regscore.service.summaries.summary import Summary
from regscore.service.summaries.timelines import without_needless_timelines

# Opens a progress bar. It takes the bytes of all the files, and gives the function that moves it.
Progress = Callable[[float], AbstractContextManager[Advance]]


def no_progress(_total_bytes: float) -> AbstractContextManager[Advance]:
    return nullcontext(lambda _n_bytes: None)


def stream(
    files: Sequence[DataFile], request: TableRequest, scheduler: str | None, progress: Progress
) -> StreamedRows:
    """Summarizes the files piece by piece. With a `scheduler`, a Dask cluster does the work."""
    request_for_summary = summary_request(request)
    settle_doubts(doubts_on_limits(request.options), request.options.allow)  # before a long read
    parts = split_files(files, request.query)
    summarize_all = partial(_summarize_parts, parts, request_for_summary, scheduler, progress)
    pooled = summarize_all(date_order=None)
    pooled.date_clues.check_settled()
    if pooled.date_clues.was_misread:  # A piece may have taken days for months.
        pooled = summarize_all(date_order=pooled.date_clues.choose_order())

    summary = _checked_summary(pooled.summary, request)
    summary = without_needless_timelines(summary, request.options)
    # Only all the rows can show that bounds are swapped.
    notes = [*pooled.notes, *check_crossings(pooled.crossings)]
    # This marks `metrics` as given, even where it has its default. Otherwise the reply would list
    # all the summary's metrics, and those include the ones that only the gates need.
    options = request.options.changed(metrics=request.options.metrics)
    return StreamedRows(options, summary, notes, pooled.column_names)


def split_files(files: Sequence[DataFile], query: TableQuery) -> list[Part]:
    parts = []
    for path, job in jobs_of(files, query):
        with naming_file(path):
            parts += split_table(job)
    return parts


def _summarize_parts(
    parts: Sequence[Part],
    request: TableRequest,
    scheduler: str | None,
    progress: Progress,
    date_order: str | None,
) -> PartSummary:
    with progress(sum(part.rough_bytes for part in parts)) as advance:
        if scheduler is None:
            summaries = (summarize_part(part, request, date_order, advance) for part in parts)
            return combine_as_they_come(summaries)
        try:
            from regscore.pipeline.cluster import summarize_on_cluster
        except ModuleNotFoundError:
            message = Message(
                "{} needs Dask. Install regscore with its dask extra, as in: pip install '.[dask]'",
                option("scheduler"),
            )
            raise InputError(ErrorCode.MISSING_EXTRA, message) from None
        return summarize_on_cluster(parts, request, date_order, scheduler, advance)


def _checked_summary(summary: Summary | None, request: TableRequest) -> Summary:
    """Refuses files with no rows, unless a summary is all that the request asks for."""
    if request.route is Route.summarize:
        return summary or _summary_of_no_rows(request)
    if summary is None:
        raise all_files_empty(request.query)
    if not summary.n_rows:
        raise no_rows_left(summary.n_dropped)
    return summary


def _summary_of_no_rows(request: TableRequest) -> Summary:
    parsed = request.fill(TableSet(table_without_rows(request.query)), NO_LIMITS)
    return stages.summarize(SentRows(parsed), NO_LIMITS)
