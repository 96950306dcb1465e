"""The ways in: a whole table, its outline, or a large file in parts. All go through the same readers."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar, cast

import fastexcel
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.formats import arrow, delimited, json_table, ndjson, parquet, text, workbook
from regscore.readers.formats.arrow_messages import plain_stream
from regscore.readers.isolation import run_isolated, too_large_to_decode
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.records import Records
from regscore.readers.logs.survey import survey
from regscore.readers.tables.columns import outline_of
from regscore.readers.tables.long_format import watch_for_long_format
from regscore.readers.tables.names import MissingColumnError
from regscore.readers.tables.read_job import ReadJob, rough_size
from regscore.readers.tables.selection import empty_table
from regscore.readers.tables.table import Table
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.replies import TableOutline

_READERS = {
    TableFormat.csv: delimited,
    TableFormat.tsv: delimited,
    TableFormat.ndjson: ndjson,
    TableFormat.json: json_table,
    TableFormat.parquet: parquet,
    TableFormat.arrow: arrow,
    TableFormat.xlsx: workbook,
}
_DECODER_FAULTS = (
    pa.ArrowException,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    NotImplementedError,
    UnicodeError,
    OSError,
    EOFError,
    zlib.error,
)

Returned = TypeVar("Returned")


def read_table(job: ReadJob) -> Table:
    table = _run(_whole_table, job)
    if not len(table):
        raise empty_table(job.layout, "The table names its columns but has no rows of data. Check the export.")
    return table


def outline_table(job: ReadJob) -> TableOutline:
    return _run(_outline, job)


@dataclass(frozen=True)
class Part:
    """Some rows of a local file, which any process that sees the path can read on its own."""

    path: Path
    share: float  # Its rough size in bytes.
    _job: ReadJob
    _row_groups: range | None = None  # of a Parquet file
    _n_rows: int = 0  # where it is known beforehand

    def batches(self) -> Iterator[Table]:
        """Some may have no rows. A totals row is refused or noted only at the end, so read them all."""
        if not self.share and self._row_groups is None:  # an empty file
            return
        job = _unpack_unless_text(self._job)
        if job.table_format == TableFormat.xlsx:
            yield run_isolated(_whole_table, job)
            return
        with _refusing_faults(job):
            reader = _READERS[job.table_format]
            batches = reader.batches(job) if self._row_groups is None else parquet.batches(job, self._row_groups)
            rows, units = 0, None
            for count, batch in enumerate(watch_for_long_format(batches), 1):
                rows += len(batch.rows)
                table = Table([batch], job.limits, units)
                units, table.progress = table.units, self._progress(count, rows)
                yield table

    def _progress(self, batches: int, rows: int) -> float:
        if self._n_rows:
            return rows / self._n_rows
        if self._job.is_text:  # Each block of the file makes one batch.
            return min(batches * text.BLOCK_BYTES / self.share, 1.0)
        return 1.0


def split_table(job: ReadJob) -> list[Part]:
    """A trusted file of any size, as parts in the order of their rows."""
    path = cast(Path, job.source)
    job = replace(job, source=path.absolute())
    with _refusing_faults(job):
        with job.open() as file:
            if not file.read(1):
                return [Part(path, 0.0, job)]
        job = job.checked()
        if job.table_format == TableFormat.parquet and not job.is_packed:
            runs = parquet.split(job)
            total = sum(runs.values())
            return [Part(path, job.size * (rows / total if total else 1), job, run, rows) for run, rows in runs.items()]
        return [Part(path, float(rough_size(path)), job)]


def shared_log_columns(jobs: Sequence[ReadJob]) -> LogColumns | None:
    """The columns of trusted files that are one log, in which a whole file may hold nothing but errors."""
    logs = [job for job in jobs if job.may_nest]

    def chunks() -> Iterator[Records]:
        for job in logs:
            # A file's own fault is refused, with its name, when it is read.
            with suppress(InputError), _refusing_faults(job):
                yield from _READERS[job.table_format].chunks(_unpack_unless_text(job.checked()))

    try:
        found = survey(chunks(), logs[0]) if logs and len(jobs) > 1 else None
    except MissingColumnError:
        if all(job.is_text and job.may_nest for job in jobs):
            raise
        return None
    except InputError:
        return None
    return None if found is None or (found.are_flat and found.is_settled) else found


def _unpack_unless_text(job: ReadJob) -> ReadJob:
    """Text is unpacked as it is read. The other formats are not read from start to end."""
    if job.is_text or not job.is_packed:
        return job
    with _refusing_faults(job), job.open() as file:
        return replace(job, source=file.read())


def _run(work: Callable[[ReadJob], Returned], job: ReadJob) -> Returned:
    """In this process where that is safe whatever the bytes are, and otherwise in a child."""
    with _refusing_faults(job):
        job = _unpack_unless_text(job.checked())
    # One stray cell makes the xlsx library abort, so even a trusted workbook is read in a child.
    if job.table_format != TableFormat.xlsx and (job.trusted or job.is_text):
        return work(job)
    source = job.source
    if job.table_format == TableFormat.arrow and not isinstance(source, Path) and (plain := plain_stream(source)):
        return work(replace(job, source=cast(bytes, plain)))
    return run_isolated(work, replace(job, source=source.absolute()) if isinstance(source, Path) else job)


def _whole_table(job: ReadJob) -> Table:
    with _refusing_faults(job):
        return Table(list(watch_for_long_format(_READERS[job.table_format].batches(job))), job.limits)


def _outline(job: ReadJob) -> TableOutline:
    with _refusing_faults(job):
        reader = _READERS[job.table_format]
        if reader is workbook:
            return workbook.outline(job)
        if reader not in (ndjson, json_table):
            return outline_of(reader.column_names(job))
        with closing(reader.chunks(job)) as chunks:
            return outline_of(next((records.keys for records in chunks), []))


@contextmanager
def _refusing_faults(job: ReadJob) -> Iterator[None]:
    """The libraries' own messages quote the file at any length, so none is passed on."""
    try:
        yield
    except MemoryError:
        raise too_large_to_decode() from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(ErrorCode.UNREADABLE_FILE, f"The file cannot be opened: {error.strerror}.") from None
    except pa.ArrowNotImplementedError as error:
        raise job.damaged("it is damaged, or has a column of a rare type such as Int128") from error
    except _DECODER_FAULTS as error:
        raise job.damaged() from error
