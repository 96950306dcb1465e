"""Parquet, read row group by row group."""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from regscore.readers.formats.typed_columns import (
    RECORD_ROWS,
    as_records,
    columns_to_read,
    log_columns,
    may_be_log,
    typed_batches,
)
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import Batch

_ALL_GROUPS = range(sys.maxsize)
_PIECE_ROWS = 2**17
PART_ROWS = 4_000_000


def batches(job: ReadJob, groups: range = _ALL_GROUPS) -> Iterator[Batch]:
    with _open(job) as file:
        schema, sizes, metadata = file.schema_arrow, _row_group_sizes(file, job), file.metadata
    if found := log_columns(schema, chunks(job), job):
        yield from log_batches(chunks(job, groups), found, job)
        return
    selection = select_columns(schema.names, job)
    job.limits.enforce_values(sum(sizes) * selection.values_per_row)
    names = [schema.names[position] for position in selection.positions]
    # Text is read as it is stored, as a dictionary, so that its full size is known before it takes any room.
    texts = [name for name in names if schema.field(name).type in (pa.string(), pa.large_string())]
    with _open(job, metadata, [] if job.trusted else texts) as file:
        chosen = pa.schema([file.schema_arrow.field(name) for name in names])
        pieces = _pieces(file, names, groups, _PIECE_ROWS, job)
        yield from typed_batches(pieces, chosen, selection, job, sum(sizes[: groups.start]))


def chunks(job: ReadJob, groups: range = _ALL_GROUPS) -> Iterator[Records]:
    """The rows as records; none if the table is plainly flat."""
    with _open(job) as file:
        schema, sizes = file.schema_arrow, _row_group_sizes(file, job)
        if may_be_log(schema, job):
            names = [schema.names[at] for at in columns_to_read(schema, job)]
            pieces = _pieces(file, names, groups, RECORD_ROWS, job)
            yield from as_records(pieces, schema.names, job, sum(sizes[: groups.start]))


def _pieces(file: pq.ParquetFile, names: list[str], groups: range, size: int, job: ReadJob) -> Iterator[pa.RecordBatch]:
    leaves = {column.path: index for index, column in enumerate(file.schema)}
    # One reader over many row groups keeps all that it has read.
    for group in range(file.num_row_groups)[groups.start : groups.stop]:
        rows, footer = 0, file.metadata.row_group(group)
        for piece in file.iter_batches(size, [group], names, use_threads=False):
            rows += piece.num_rows
            yield piece.select(names)
        stored = {footer.column(leaves[name]).num_values for name in names if name in leaves}
        if {rows, *stored} != {footer.num_rows}:
            raise job.damaged("its footer does not match its rows")


def column_names(job: ReadJob) -> list[str]:
    with _open(job) as file:
        return list(file.schema_arrow.names)


def split(job: ReadJob) -> dict[range, int]:
    """Runs of row groups, each with its number of rows."""
    with _open(job) as file:
        if not may_be_log(file.schema_arrow, job):
            select_columns(file.schema_arrow.names, job)
        sizes = _row_group_sizes(file, job)
    starts, rows = [0], 0
    for group, size in enumerate(sizes):
        if rows and rows + size > PART_ROWS:
            starts.append(group)
            rows = 0
        rows += size
    return {range(start, stop): sum(sizes[start:stop]) for start, stop in pairwise([*starts, len(sizes)])}


def _open(job: ReadJob, metadata: pq.FileMetaData | None = None, encoded: list[str] | None = None) -> pq.ParquetFile:
    return pq.ParquetFile(
        job.source if isinstance(job.source, Path) else pa.BufferReader(job.source),
        metadata=metadata,
        read_dictionary=encoded,
        # A small buffer and no read-ahead keep memory flat, however large a row group is.
        buffer_size=2**20,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",  # In nanoseconds, 9999-12-31 would wrap round to 1816.
        page_checksum_verification=True,
    )


def _row_group_sizes(file: pq.ParquetFile, job: ReadJob) -> list[int]:
    metadata = file.metadata
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    if sum(sizes) != metadata.num_rows or min(sizes, default=0) < 0:
        raise job.damaged("its footer does not match its rows")
    return sizes
