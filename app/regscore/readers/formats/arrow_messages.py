"""Tells from the messages of Arrow IPC, without decoding any, whether this process can read it.

A plain message is uncompressed and has little metadata. A file of such messages needs no decoding
child, and its numbers are never copied.
"""

import struct
from collections import Counter

import pyarrow as pa  # type: ignore[import-untyped]

FILE_MARK = b"ARROW1\0\0"
# A file ends with the size of its footer, and then the six letters of its mark.
_FOOTER_SIZE = slice(-10, -6)

# Past these, the metadata alone can take far more time or memory than the file's size suggests.
_LARGEST_METADATA = 2**16
_MOST_BATCHES = 20_000
_MOST_DICTIONARIES = 16
_LARGEST_FOOTER = 32 * _MOST_BATCHES

# pyarrow's names for the types of message.
_SCHEMA = "schema"
_DICTIONARY = "dictionary"
_BATCH = "record batch"

# Field numbers in Arrow's Message.fbs.
_HEADER_OF_MESSAGE = 2
_DATA_OF_DICTIONARY = 1
_COMPRESSION_OF_BATCH = 3


def plain_stream(source: bytes) -> memoryview | None:
    """The stream in these bytes, if reading it is known to allocate next to nothing."""
    is_file = source[: len(FILE_MARK)] == FILE_MARK
    stream = memoryview(source)
    if is_file:
        stream = stream[len(FILE_MARK) :]
    reader = pa.BufferReader(stream)
    try:
        n_batches = _count_plain_batches(reader, is_file)
        if n_batches is None:
            return None
        if not is_file:
            return stream
        # The footer could point at bytes that were not looked at, so it serves only as a check.
        if not _footer_agrees(source, n_batches):
            return None
    except (pa.ArrowException, OSError, ValueError, struct.error):
        return None
    return stream[: reader.tell()]


def _count_plain_batches(reader: pa.BufferReader, is_file: bool) -> int | None:
    """The number of record batches. None if any message is not plain, or there are too many."""
    counts: Counter[str] = Counter()
    for message in pa.ipc.MessageReader.open_stream(reader):
        kind = message.type
        counts[kind] += 1
        if counts[_BATCH] > _MOST_BATCHES or counts[_DICTIONARY] > _MOST_DICTIONARIES:
            return None
        # In a file a dictionary holds for all batches, but in a stream only for those after it.
        if is_file and kind == _DICTIONARY and counts[_BATCH]:
            return None
        if not _is_plain(message):
            return None
    return counts[_BATCH]


def _is_plain(message: pa.ipc.Message) -> bool:
    metadata = memoryview(message.metadata)
    if len(metadata) > _LARGEST_METADATA or message.metadata_version != pa.MetadataVersion.V5:
        return False
    kind = message.type
    if kind in (_DICTIONARY, _BATCH):
        return not _is_compressed(metadata, kind)
    return bool(kind == _SCHEMA)


def _footer_agrees(source: bytes, n_batches: int) -> bool:
    (footer_size,) = struct.unpack("<i", source[_FOOTER_SIZE])
    if footer_size > _LARGEST_FOOTER:
        return False
    return bool(pa.ipc.open_file(source).num_record_batches == n_batches)


def _is_compressed(metadata: memoryview, kind: str) -> bool:
    """pyarrow tells this only by decompressing, so the field is looked up in the flatbuffer."""
    message = _number_at(metadata, 0, "<I")
    batch = _table_in_field(metadata, message, _HEADER_OF_MESSAGE)
    if kind == _DICTIONARY:
        batch = _table_in_field(metadata, batch, _DATA_OF_DICTIONARY)
    return _table_in_field(metadata, batch, _COMPRESSION_OF_BATCH) != 0


def _table_in_field(buffer: memoryview, table: int, field: int) -> int:
    """Where the table starts that a field of a flatbuffer's table points to; 0 if it is unset."""
    # A vtable has its own size, its table's size, and then each field's offset, in 2 bytes each.
    vtable = table - _number_at(buffer, table, "<i")
    vtable_size = _number_at(buffer, vtable, "<H")
    slot = 4 + 2 * field
    if slot >= vtable_size:
        return 0
    field_offset = _number_at(buffer, vtable + slot, "<H")
    if field_offset == 0:
        return 0
    pointer = table + field_offset
    return pointer + _number_at(buffer, pointer, "<I")


def _number_at(buffer: memoryview, offset: int, layout: str) -> int:
    number: int = struct.unpack_from(layout, buffer, offset)[0]
    return number
