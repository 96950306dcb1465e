"""Arrow IPC, as a stream or as a file."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa  # type: ignore[import-untyped]

from regscore.readers.formats.typed_columns import (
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

_Reader: TypeAlias = pa.RecordBatchFileReader | pa.RecordBatchStreamReader
_FILE_MARK = b"ARROW1\0\0"
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
# Past these, the metadata alone can take far more time or memory than the file's size suggests.
_LARGEST_PLAIN_METADATA = 2**16
_MOST_PLAIN_MESSAGES = 20_000
_MOST_PLAIN_DICTIONARIES = 16
# Field numbers in Arrow's Message.fbs.
_MESSAGE_HEADER, _DICTIONARY_DATA, _BATCH_COMPRESSION = 2, 1, 3


def batches(job: ReadJob) -> Iterator[Batch]:
    with _open(job) as file:
        schema = _reader(file).schema
        if found := log_columns(schema, chunks(job), job):
            yield from log_batches(chunks(job), found, job)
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


def plain_stream(source: bytes) -> memoryview | None:
    """The stream in these bytes, if reading it is known to allocate next to nothing. Nothing is decoded here."""
    is_file = source[:8] == _FILE_MARK
    stream = memoryview(source)[8 if is_file else 0 :]
    file = pa.BufferReader(stream)
    counts = {"schema": 0, "dictionary": 0, "record batch": 0}
    try:
        for message in pa.ipc.MessageReader.open_stream(file):
            kind, metadata = message.type, memoryview(message.metadata)
            counts[kind] += 1
            if (
                len(metadata) > _LARGEST_PLAIN_METADATA
                or counts["record batch"] > _MOST_PLAIN_MESSAGES
                or counts["dictionary"] > _MOST_PLAIN_DICTIONARIES
                or (is_file and kind == "dictionary" and counts["record batch"])
                or message.metadata_version != pa.MetadataVersion.V5
                or (kind != "schema" and _is_compressed(metadata, kind))
            ):
                return None
        if not is_file:
            return stream
        # The footer could point at bytes that were not looked at, so it serves only as a check.
        (footer_size,) = struct.unpack("<i", source[-10:-6])
        is_footer_small = footer_size <= _MOST_PLAIN_MESSAGES * 32
        if not is_footer_small or pa.ipc.open_file(source).num_record_batches != counts["record batch"]:
            return None
    except (pa.ArrowException, OSError, KeyError, ValueError, struct.error):
        return None
    return stream[: file.tell()]


def _is_compressed(metadata: memoryview, kind: str) -> bool:
    """pyarrow tells this only by decompressing, so the one field is looked up in the message's flatbuffer."""

    def child(table: int, field: int) -> int:
        slots = table - struct.unpack_from("<i", metadata, table)[0]
        if 4 + 2 * field >= struct.unpack_from("<H", metadata, slots)[0]:
            return 0
        offset: int = struct.unpack_from("<H", metadata, slots + 4 + 2 * field)[0]
        return offset and table + offset + int(struct.unpack_from("<I", metadata, table + offset)[0])

    header = child(struct.unpack_from("<I", metadata)[0], _MESSAGE_HEADER)
    return bool(child(child(header, _DICTIONARY_DATA) if kind == "dictionary" else header, _BATCH_COMPRESSION))


def _open(job: ReadJob) -> pa.NativeFile:
    # Not mapped: mapped pages that were read would count as the process's memory.
    return pa.OSFile(str(job.source)) if isinstance(job.source, Path) else pa.BufferReader(job.source)


def _reader(file: pa.NativeFile, positions: list[int] | None = None) -> _Reader:
    open_reader = pa.ipc.open_file if file.read_at(8, 0) == _FILE_MARK else pa.ipc.open_stream
    file.seek(0)
    return open_reader(file, options=pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False))


def _record_batches(reader: _Reader, file: pa.NativeFile, job: ReadJob) -> Iterator[pa.RecordBatch]:
    if isinstance(reader, pa.RecordBatchFileReader):
        yield from map(reader.get_batch, range(reader.num_record_batches))
        return
    yield from reader
    # A stream that is cut between two batches reads as a whole one with fewer rows.
    if file.tell() != file.size():
        raise job.damaged("more bytes follow the end of its stream")
    if file.read_at(8, file.size() - 8) != _END_OF_STREAM:
        raise job.damaged("its stream has no end mark, so it was cut off or its writer was not closed")
