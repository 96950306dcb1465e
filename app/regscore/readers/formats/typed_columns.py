"""Arrow record batches, from Parquet or Arrow files, as checked cells."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.errors import InputError
from regscore.core.messages import quoted, shortened
from regscore.readers.label_spellings import trim_decimals, trim_times
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import Batch

BATCH_ROWS = 2**20

TEXT_TYPES = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_NUMBER_TYPES = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_null, *TEXT_TYPES)
_LABEL_TYPES = (*_NUMBER_TYPES, pa.types.is_boolean, pa.types.is_date, pa.types.is_timestamp, pa.types.is_time)


def typed_batches(
    pieces: Iterable[pa.RecordBatch], schema: pa.Schema, selection: Selection, job: ReadJob, start: int = 0
) -> Iterator[Batch]:
    """`pieces` and `schema` have the chosen columns only, in the file's order. One batch is yielded at least."""
    readable = set(_readable_columns(schema, selection))
    size = 0
    for table in _rebatch(pieces, schema):
        job.limits.enforce_values((start + table.num_rows) * selection.values_per_row)
        size = validate(table, size, job)
        cells = {}
        for position, column in zip(selection.positions, table.columns, strict=True):
            if position in readable:
                cells[position] = series = as_series(column)
                if _value_type(column.type) != column.type and series.dtype == pl.String:
                    size += int(series.str.len_bytes().cast(pl.Int64).sum())
        job.limits.enforce_body_bytes(size)
        yield read_cells(cells, range(start + 1, start + table.num_rows + 1), start, selection, job)
        start += table.num_rows


def is_label_type(kind: pa.DataType) -> bool:
    return any(is_type(kind) for is_type in _LABEL_TYPES) or kind == pa.uuid()


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind) else kind


def _readable_columns(schema: pa.Schema, selection: Selection) -> Iterator[int]:
    """A chosen column of another type is refused, and one that is only watched is passed over."""
    for position, stored in zip(selection.positions, schema, strict=True):
        kind = _value_type(stored.type)
        # Unless pandas is loaded, its periods pass for integers: January 2024 would be the label 648.
        if (stored.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period":
            kind = pa.opaque(kind, "period", "pandas")
        holds = f"Column {quoted(selection.names[position])} has the type {shortened(str(kind))}"
        if position in selection.numbers and not any(is_type(kind) for is_type in _NUMBER_TYPES):
            detail = f"{holds}, which is not a number. Name another column, or store one plain number a cell."
            raise InputError("not_a_number", detail, selection.numbers[position])
        if is_label_type(kind):
            yield position
        elif position in selection.texts and position not in selection.optional:
            detail = f"{holds}, which is not a label. Name another column, or store it as text."
            raise InputError("not_a_label", detail, selection.texts[position])


def _rebatch(pieces: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    """Small record batches joined and large ones cut, with no copy."""
    held: list[pa.RecordBatch] = []
    rows = 0
    for piece in pieces:
        if held and rows + piece.num_rows > BATCH_ROWS:
            yield pa.Table.from_batches(held, schema)
            held, rows = [], 0
        while piece.num_rows > BATCH_ROWS:
            piece.validate()
            yield pa.Table.from_batches([piece.slice(0, BATCH_ROWS)], schema)
            piece = piece.slice(BATCH_ROWS)
        held.append(piece)
        rows += piece.num_rows
    yield pa.Table.from_batches(held, schema)


def validate(table: pa.Table, earlier_bytes: int, job: ReadJob) -> int:
    """In full, but only within the limit on bytes. Returns the bytes that have been validated so far."""
    table.validate()
    size = earlier_bytes + sum(map(_stored_size, table.columns))
    job.limits.enforce_body_bytes(size)
    table.validate(full=True)
    return size


def _stored_size(column: pa.ChunkedArray) -> int:
    """The bytes that a full validation would visit. Views and dictionaries can point at the same ones many times."""
    if pa.types.is_dictionary(column.type):
        return sum(_stored_size(pa.chunked_array([chunk.dictionary])) for chunk in column.chunks)
    if pa.types.is_run_end_encoded(column.type):
        return sum(_stored_size(pa.chunked_array([chunk.values])) for chunk in column.chunks)
    if pa.types.is_string_view(column.type):
        views = (np.frombuffer(c.buffers()[1], np.uint32, 4 * len(c), 16 * c.offset) for c in column.chunks if len(c))
        return sum(int(view[::4].sum(dtype=np.int64)) for view in views)
    return int(column.nbytes)


def runs_as_dictionary(runs: pa.RunEndEncodedArray) -> pa.DictionaryArray:
    rows = np.arange(runs.offset, runs.offset + len(runs))
    return pa.DictionaryArray.from_arrays(np.searchsorted(runs.run_ends.to_numpy(), rows, side="right"), runs.values)


def as_series(column: pa.ChunkedArray) -> pl.Series:
    """Numbers, booleans and text keep their types. Times, decimals and UUIDs become text."""
    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        encoded = pa.dictionary(pa.int64(), kind.value_type)
        return as_series(pa.chunked_array([runs_as_dictionary(chunk) for chunk in column.chunks], encoded))
    if pa.types.is_dictionary(kind):
        # Gathered strings share their bytes, so a long one costs nothing until its repeats have been counted.
        chunks = column.chunks or [pa.nulls(0, kind)]
        return pl.concat([as_series(pa.chunked_array([c.dictionary])).gather(pl.Series(c.indices)) for c in chunks])
    if kind == pa.uuid():
        digits = pl.Series(column.cast(pa.binary(16))).bin.encode("hex")
        return digits.str.replace("(.{8})(.{4})(.{4})(.{4})", "$1-$2-$3-$4-")
    if pa.types.is_temporal(kind):
        # pyarrow spells these, since polars panics at a date that is out of its range.
        encoded = column.combine_chunks().dictionary_encode()
        return trim_times(pl.Series(encoded.dictionary.cast(pa.string()))).gather(pl.Series(encoded.indices))
    if pa.types.is_decimal(kind):
        # Through text, a decimal becomes the nearest float, as it does in CSV. Its scale is no part of a label.
        return trim_decimals(pl.Series(column.cast(pa.large_string())))
    if pa.types.is_null(kind):
        column = column.cast(pa.large_string())
    elif pa.types.is_float16(kind):
        column = column.cast(pa.float32())
    return pl.Series(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks())
