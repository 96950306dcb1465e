"""Reads one file: its header, its chosen columns, or its outline."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.decoding import READERS, refusing_faults, run_reader
from regscore.readers.formats import workbook
from regscore.readers.logs.names import names_in_log
from regscore.readers.tables.headers import outline_of
from regscore.readers.tables.long_format_signs import watch_for_long_format
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import empty_table
from regscore.readers.tables.table import Table, table_of
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.replies import TableOutline

_WITHOUT_A_HEADER = (TableFormat.ndjson, TableFormat.json)


def read_header(job: ReadJob) -> list[str]:
    """The file's column names, or none if it is empty. A log's include paths into its records."""
    with suppress_empty_table():
        return run_reader(_header, job)
    return []


def read_table(job: ReadJob) -> Table:
    """The columns that the job asks for. Refuses a table with no rows."""
    table = run_reader(whole_table, job)
    if not table.n_rows:
        cause = "The table names its columns but has no rows of data. Check the export."
        raise empty_table(job.options, cause)
    return table


def outline_table(job: ReadJob) -> TableOutline:
    return run_reader(_outline, job)


@contextmanager
def suppress_empty_table() -> Iterator[None]:
    """Leaves the block quietly if a table is refused for having no rows.

    Among many shards or windows of time, an empty one is ordinary.
    """
    try:
        yield
    except InputError as error:
        if error.code != ErrorCode.EMPTY_TABLE:
            raise


def whole_table(job: ReadJob) -> Table:
    """Reads all the file's batches in this process, as one table."""
    with refusing_faults(job):
        batches = READERS[job.table_format].batches(job)
        return table_of(list(watch_for_long_format(batches)), job.limits)


def _header(job: ReadJob) -> list[str]:
    reader = READERS[job.table_format]
    with refusing_faults(job):
        names = [] if job.table_format in _WITHOUT_A_HEADER else reader.column_names(job)
        if not job.may_nest:
            return names
        with closing(reader.chunks(job)) as chunks:
            return names_in_log(chunks, job) or names


def _outline(job: ReadJob) -> TableOutline:
    reader = READERS[job.table_format]
    with refusing_faults(job):
        if job.is_workbook:
            return workbook.outline(job)
        if job.table_format not in _WITHOUT_A_HEADER:
            return outline_of(reader.column_names(job))
        with closing(reader.chunks(job)) as chunks:
            first_records = next(chunks, None)
            return outline_of([] if first_records is None else first_records.keys)
