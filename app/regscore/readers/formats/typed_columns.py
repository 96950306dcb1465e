"""Arrow record batches, from Parquet or Arrow files: as checked cells, or as records where paths lead into them."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import quoted, shortened
from regscore.readers.labels.spellings import trim_decimals, trim_times
from regscore.readers.logs.records import ITEM, LogColumns, Records
from regscore.readers.logs.survey import survey
from regscore.readers.tables.columns import EVERY_COLUMN, named_columns
from regscore.readers.tables.names import folded, has_usual_name
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import RULE_OPTIONS, Selection
from regscore.readers.tables.table import Batch
from regscore.schemas.fields import DATA_FIELDS

BATCH_ROWS = 2**20

TEXT_TYPES = (pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view)
_NUMBER_TYPES = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_null, *TEXT_TYPES)
_LABEL_TYPES = (*_NUMBER_TYPES, pa.types.is_boolean, pa.types.is_date, pa.types.is_timestamp, pa.types.is_time)
RECORD_ROWS = 2**13

_LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)
_BYTES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view)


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
            raise InputError(ErrorCode.NOT_A_NUMBER, detail, selection.numbers[position])
        if is_label_type(kind):
            yield position
        elif position in selection.texts and position not in selection.optional:
            detail = f"{holds}, which is not a label. Name another column, or store it as text."
            raise InputError(ErrorCode.NOT_A_LABEL, detail, selection.texts[position])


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


def may_be_log(schema: pa.Schema, job: ReadJob) -> bool:
    """Whether a name leads into a column, or a column of numbers is stored as something that may hold replies."""
    kinds = {folded(field.name): field.type for field in schema}
    for field, name in named_columns(job):
        kind = kinds.get(folded(name))
        if kind is None and (name == ITEM or any(_leads_into(name, column) for column in kinds)):
            return True
        if kind is None or (field in DATA_FIELDS and DATA_FIELDS[field].holds_labels):
            continue
        if pa.types.is_nested(kind) if field in RULE_OPTIONS else _may_nest(kind):
            return True
    return job.log_columns is not None


def log_columns(schema: pa.Schema, chunks: Iterable[Records], job: ReadJob) -> LogColumns | None:
    """None for a flat table, which is read far faster as one."""
    if not may_be_log(schema, job):
        return None
    found = survey(chunks, job)
    plain = {field.name for field in schema if not pa.types.is_nested(field.type)}
    return None if found.are_flat and all(each.steps[0] in plain for each in found.columns.values()) else found


def columns_to_read(schema: pa.Schema, job: ReadJob) -> list[int]:
    names = [name for _, name in named_columns(job)]
    return [
        at
        for at, (column, kind) in enumerate(zip(schema.names, schema.types, strict=True))
        if any(has_usual_name([column], field) for field in job.needs if not job.choice.get(field))
        or any(_leads_into(f"{name}.", folded(column)) for name in names)
        or (EVERY_COLUMN in names and is_label_type(kind.value_type if pa.types.is_dictionary(kind) else kind))
    ]


def as_records(pieces: Iterable[pa.RecordBatch], names: list[str], job: ReadJob, start: int = 0) -> Iterator[Records]:
    """`names` are those of all the file's columns. One chunk is yielded at least."""
    size = 0
    for whole in pieces:
        job.limits.enforce_values(start + whole.num_rows)
        size = validate(pa.Table.from_batches([whole]), size, job)
        for at in range(0, whole.num_rows, RECORD_ROWS):
            piece = whole.slice(at, RECORD_ROWS)
            records = _objects(piece.schema.names, piece.columns, piece.num_rows)
            if at == 0:
                records[0] = dict.fromkeys(names) | records[0]  # so that a refusal lists them all
            yield Records(records, np.arange(start + 1, start + len(records) + 1))
            start += len(records)
    yield Records([], np.arange(0))


def _leads_into(name: str, column: str) -> bool:
    return folded(name).startswith((f"{column}.", f"{column}["))


def _may_nest(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.types.is_nested(kind) or any(is_type(kind) for is_type in (*TEXT_TYPES, *_BYTES))


def _objects(keys: list[str], columns: list[pa.Array], rows: int) -> list[dict[str, Any]]:
    cells = zip(*map(_values, columns), strict=True) if columns else [()] * rows
    return [dict(zip(keys, row, strict=True)) for row in cells]


def _values(array: pa.Array) -> list[Any]:
    """As JSON would hold them. Dates and decimals are spelled as in a flat column, however deep they lie."""
    kind = array.type
    values: list[Any]
    if pa.types.is_run_end_encoded(kind):
        return _values(runs_as_dictionary(array))
    if pa.types.is_dictionary(kind):
        distinct = _values(array.dictionary)
        return [None if at is None else distinct[at] for at in array.indices.to_pylist()]
    if pa.types.is_struct(kind):
        values = _objects([field.name for field in kind], array.flatten(), len(array))
    elif pa.types.is_map(kind):
        entries = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        values = [{str(key): item for key, item in map(dict.values, row or ())} for row in _values(entries)]
    elif isinstance(array, _LISTS):
        items, lengths = _values(array.flatten()), array.value_lengths().fill_null(0).to_pylist()
        values = [items[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    elif any(is_type(kind) for is_type in _BYTES):
        return [None if cell is None else cell.decode(errors="backslashreplace") for cell in array.to_pylist()]
    elif is_label_type(kind):
        return as_series(pa.chunked_array([array])).to_list()
    else:
        values = [{"type": str(kind)}] * len(array)  # An object is refused as a number and as a label.
    if not array.null_count:
        return values
    return [value if is_valid else None for value, is_valid in zip(values, array.is_valid().to_pylist(), strict=True)]
