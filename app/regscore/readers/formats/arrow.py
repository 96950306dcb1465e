"""Arrow IPC, as a stream or as a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa  # type: ignore[import-untyped]

from regscore.readers.formats.arrow_messages import FILE_MARK
from regscore.readers.formats.typed_columns import typed_batches
from regscore.readers.formats.typed_records import (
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

_Reader: TypeAlias = pa.RecordBatchFileReader | pa.RecordBatchStreamReader
_END_MARK = b"\xff\xff\xff\xff\0\0\0\0"


def batches(job: ReadJob) -> Iterator[Batch]:
    with _open(job) as file:
        schema = _reader(file).schema
        if columns := log_columns(schema, chunks(job), job):
            yield from log_batches(chunks(job), columns, job)
            return
        selection = select_columns(schema.names, job)
        reader = _reader(file, selection.positions)
        yield from typed_batches(_record_batches(reader, file, job), reader.schema, selection, job)


def chunks(job: ReadJob) -> Iterator[Records]:
    """The rows as records; none if the table is plainly flat."""
    with _open(job) as file:
        schema = _reader(file).schema
        if may_be_log(schema, job):
            reader = _reader(file, columns_to_read(schema, job))
            yield from as_records(_record_batches(reader, file, job), schema.names, job)


def column_names(job: ReadJob) -> list[str]:
    with _open(job) as file:
        return list(_reader(file).schema.names)


def _open(job: ReadJob) -> pa.NativeFile:
    if isinstance(job.source, Path):
        # Not mapped: mapped pages that were read would count as the process's memory.
        return pa.OSFile(str(job.source))
    return pa.BufferReader(job.source)


def _reader(file: pa.NativeFile, positions: list[int] | None = None) -> _Reader:
    """A reader of the columns at these positions, or of all, from the start of the file."""
    is_stream = file.read_at(len(FILE_MARK), offset=0) != FILE_MARK
    file.seek(0)
    options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
    if is_stream:
        return pa.ipc.open_stream(file, options=options)
    return pa.ipc.open_file(file, options=options)


def _record_batches(reader: _Reader, file: pa.NativeFile, job: ReadJob) -> Iterator[pa.RecordBatch]:
    if isinstance(reader, pa.RecordBatchFileReader):
        yield from map(reader.get_batch, range(reader.num_record_batches))
        return
    yield from reader
    if file.tell() != file.size():
        raise job.damaged("more bytes follow the end of its stream")
    # A stream that is cut between two batches reads as a whole one with fewer rows.
    if file.read_at(len(_END_MARK), offset=file.size() - len(_END_MARK)) != _END_MARK:
        raise job.damaged(
            "its stream has no end mark, so it was cut off or its writer was not closed"
        )
