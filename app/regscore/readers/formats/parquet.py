"""Parquet, read row group by row group."""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from regscore.readers.formats.typed_columns import typed_batches
from regscore.readers.formats.typed_records import (
    RECORD_ROWS,
    as_records,
    columns_to_read,
    log_columns,
    may_be_log,
)
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.read_job import ReadJob

PART_ROWS = 4_000_000  # `split` joins row groups into parts of up to this many rows
_PIECE_ROWS = 2**17  # decoded at a time
_ALL_GROUPS = range(sys.maxsize)
_MISCOUNTED = "its footer does not match its rows"


def count_rows(path: Path) -> int:
    """The rows that the footer states. 0 for a damaged file, which is refused when it is read."""
    try:
        return int(pq.read_metadata(path).num_rows)
    except (pa.ArrowException, OSError):
        return 0


def batches(job: ReadJob, groups: range = _ALL_GROUPS) -> Iterator[Batch]:
    """The rows of these row groups, or of all."""
    with _open(job) as file:
        schema = file.schema_arrow
        metadata = file.metadata
    sizes = _row_group_sizes(metadata, job)
    if columns := log_columns(schema, chunks(job), job):
        yield from log_batches(chunks(job, groups), columns, job)
        return

    selection = select_columns(schema.names, job)
    job.limits.enforce_values(sum(sizes) * selection.values_per_row)
    names = [schema.names[at] for at in selection.positions]
    # Text is stored as a dictionary. Read as one, its full size can be refused before it is copied.
    as_dictionaries = [] if job.trusted else _text_columns(schema, names)
    with _open(job, metadata, as_dictionaries) as file:
        chosen_schema = pa.schema([file.schema_arrow.field(name) for name in names])
        pieces = _pieces(file, names, groups, _PIECE_ROWS, job)
        n_rows_before = sum(sizes[: groups.start])
        yield from typed_batches(pieces, chosen_schema, selection, job, n_rows_before)


def chunks(job: ReadJob, groups: range = _ALL_GROUPS) -> Iterator[Records]:
    """The rows as records; none if the table is plainly flat."""
    with _open(job) as file:
        schema = file.schema_arrow
        sizes = _row_group_sizes(file.metadata, job)
        if not may_be_log(schema, job):
            return
        names = [schema.names[at] for at in columns_to_read(schema, job)]
        pieces = _pieces(file, names, groups, RECORD_ROWS, job)
        n_rows_before = sum(sizes[: groups.start])
        yield from as_records(pieces, schema.names, job, n_rows_before)


def column_names(job: ReadJob) -> list[str]:
    with _open(job) as file:
        return list(file.schema_arrow.names)


def split(job: ReadJob) -> dict[range, int]:
    """Runs of row groups that can be read on their own, each with its number of rows."""
    with _open(job) as file:
        if not may_be_log(file.schema_arrow, job):
            select_columns(file.schema_arrow.names, job)  # to refuse before any part is read
        sizes = _row_group_sizes(file.metadata, job)

    starts = [0]
    n_rows = 0
    for group, size in enumerate(sizes):
        if n_rows and n_rows + size > PART_ROWS:
            starts.append(group)
            n_rows = 0
        n_rows += size
    bounds = pairwise([*starts, len(sizes)])
    return {range(start, stop): sum(sizes[start:stop]) for start, stop in bounds}


def _open(
    job: ReadJob, metadata: pq.FileMetaData | None = None, as_dictionaries: list[str] | None = None
) -> pq.ParquetFile:
    return pq.ParquetFile(
        job.source if isinstance(job.source, Path) else pa.BufferReader(job.source),
        metadata=metadata,
        read_dictionary=as_dictionaries,
        # A small buffer and no read-ahead keep memory flat, however large a row group is.
        buffer_size=2**20,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",  # In nanoseconds, 9999-12-31 would wrap round to 1816.
        page_checksum_verification=True,
    )


def _text_columns(schema: pa.Schema, names: list[str]) -> list[str]:
    return [name for name in names if schema.field(name).type in (pa.string(), pa.large_string())]


def _row_group_sizes(metadata: pq.FileMetaData, job: ReadJob) -> list[int]:
    sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
    if sum(sizes) != metadata.num_rows or any(size < 0 for size in sizes):
        raise job.damaged(_MISCOUNTED)
    return sizes


def _pieces(
    file: pq.ParquetFile, names: list[str], groups: range, piece_rows: int, job: ReadJob
) -> Iterator[pa.RecordBatch]:
    """The named columns of these row groups. Refuses a group whose counts of rows disagree."""
    # A nested column is stored as several leaves, none of which has its name.
    leaves = {column.path: index for index, column in enumerate(file.schema)}
    flat_leaves = [leaves[name] for name in names if name in leaves]

    # One reader over many row groups keeps all that it has read, so each group gets its own.
    for group in range(groups.start, min(groups.stop, file.num_row_groups)):
        footer = file.metadata.row_group(group)
        n_rows_read = 0
        for piece in file.iter_batches(piece_rows, [group], names, use_threads=False):
            n_rows_read += piece.num_rows
            yield piece.select(names)
        counts = [n_rows_read, *(footer.column(leaf).num_values for leaf in flat_leaves)]
        if any(count != footer.num_rows for count in counts):
            raise job.damaged(_MISCOUNTED)
