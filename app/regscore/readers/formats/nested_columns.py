"""Parquet and Arrow columns that paths lead into, as records."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.readers.formats.typed_columns import TEXT_TYPES, as_series, is_label_type, runs_as_dictionary, validate
from regscore.readers.logs.paths import ITEM, LogColumns
from regscore.readers.logs.records import Records
from regscore.readers.logs.survey import survey
from regscore.readers.tables.columns import EVERY_COLUMN, named_columns
from regscore.readers.tables.names import folded, has_usual_name
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.where import RULE_OPTIONS
from regscore.schemas.fields import DATA_FIELDS

RECORD_ROWS = 2**13

_LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)
_BYTES = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view)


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
