"""A log in Arrow columns, as the records that JSON would hold, so that paths can lead into it."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.data.slicing import SLICING_OPTIONS
from regscore.readers.formats.arrow_types import (
    as_series,
    is_bytes_type,
    is_label_type,
    is_text_type,
    ordered_categories,
    runs_as_dictionary,
)
from regscore.readers.formats.arrow_validation import Validator
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.paths import ITEM
from regscore.readers.logs.records import Records
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import JsonObject, JsonValue
from regscore.readers.tables.entries import EVERY_COLUMN, named_columns
from regscore.readers.tables.names import folded, has_usual_name
from regscore.readers.tables.read_job import ReadJob
from regscore.schemas.roles import ROLE_KINDS
from regscore.schemas.table_options import RULE_OPTIONS

RECORD_ROWS = 2**13

_LIST_ARRAYS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)


def may_be_log(schema: pa.Schema, job: ReadJob) -> bool:
    """Whether a name leads into a column, or a named column's type could hold replies.

    A file that is read together with logs is taken for one too.
    """
    types = {folded(column.name): column.type for column in schema}
    for field, name in named_columns(job):
        if folded(name) in types:
            if _may_need_opening(field, types[folded(name)]):
                return True
        elif name == ITEM or any(_leads_into(name, column) for column in types):
            return True
    return job.log_columns is not None


def log_columns(schema: pa.Schema, chunks: Iterable[Records], job: ReadJob) -> LogColumns | None:
    """The chosen columns of a log. None for a flat table, which is read far faster as one."""
    if not may_be_log(schema, job):
        return None
    found = survey(chunks, job)
    if not found.are_flat:
        return found
    flat_names = {column.name for column in schema if not pa.types.is_nested(column.type)}
    if all(column.steps[0] in flat_names for column in found.columns.values()):
        return None
    return found


def columns_to_read(schema: pa.Schema, job: ReadJob) -> list[int]:
    """The positions of the columns that a name, a path or a usual name may choose."""
    names = [name for _, name in named_columns(job)]
    unnamed_fields = [field for field in job.required if not job.choice.get(field)]

    def may_be_chosen(column: pa.Field) -> bool:
        if any(has_usual_name([column.name], field) for field in unnamed_fields):
            return True
        # With a dot after it, a column's own name leads into it too.
        if any(_leads_into(f"{name}.", folded(column.name)) for name in names):
            return True
        return EVERY_COLUMN in names and is_label_type(_without_dictionary(column.type))

    return [at for at, column in enumerate(schema) if may_be_chosen(column)]


def as_records(
    pieces: Iterable[pa.RecordBatch], names: list[str], job: ReadJob, start: int = 0
) -> Iterator[Records]:
    """One or more chunks of records. `start` counts the rows of the file before these.

    `names` are those of all the file's columns, and `pieces` have only some of them.
    """
    validator = Validator(job.limits)
    for piece in pieces:
        job.limits.enforce_values(start + piece.num_rows)
        table = pa.Table.from_batches([piece])
        validator.validate(table)
        categories = {
            name: ordered_categories(column)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
        for offset in range(0, piece.num_rows, RECORD_ROWS):
            chunk = piece.slice(offset, RECORD_ROWS)
            records = _as_objects(chunk.schema.names, chunk.columns, chunk.num_rows)
            if offset == 0:
                records[0] = dict.fromkeys(names) | records[0]  # so that a refusal lists them all
            yield Records(records, np.arange(start + 1, start + len(records) + 1), categories)
            start += len(records)
    yield Records([], np.arange(0))


def _leads_into(name: str, folded_column: str) -> bool:
    """Whether a name is a path into the column, as reply.price and reply[0] are into reply."""
    return folded(name).startswith((f"{folded_column}.", f"{folded_column}["))


def _may_need_opening(field: str, data_type: pa.DataType) -> bool:
    """Whether a column of this type, named for this field, may hold more than single values."""
    if field in ROLE_KINDS and ROLE_KINDS[field].holds_labels:
        return False
    if field in (*RULE_OPTIONS, *SLICING_OPTIONS):
        return bool(pa.types.is_nested(data_type))
    # Text and bytes may hold a reply as JSON.
    data_type = _without_dictionary(data_type)
    return pa.types.is_nested(data_type) or is_text_type(data_type) or is_bytes_type(data_type)


def _without_dictionary(data_type: pa.DataType) -> pa.DataType:
    return data_type.value_type if pa.types.is_dictionary(data_type) else data_type


def _as_objects(keys: list[str], columns: list[pa.Array], n_rows: int) -> list[JsonObject]:
    if not columns:
        return [{} for _ in range(n_rows)]
    rows = zip(*map(_as_values, columns), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _as_values(array: pa.Array) -> list[JsonValue]:
    """Dates and decimals are spelled as in a flat column, however deep they lie."""
    data_type = array.type
    if pa.types.is_run_end_encoded(data_type):
        return _as_values(runs_as_dictionary(array))
    if pa.types.is_dictionary(data_type):
        distinct = _as_values(array.dictionary)
        return [None if code is None else distinct[code] for code in array.indices.to_pylist()]
    if is_bytes_type(data_type):
        cells = array.to_pylist()
        return [None if cell is None else cell.decode(errors="backslashreplace") for cell in cells]
    if is_label_type(data_type):
        return as_series(pa.chunked_array([array])).to_list()

    containers = _as_containers(array)
    if not array.null_count:
        return containers
    validity = array.is_valid().to_pylist()
    return [each if is_valid else None for each, is_valid in zip(containers, validity, strict=True)]


def _as_containers(array: pa.Array) -> list[JsonValue]:
    """An object or a list for each row, even for a null."""
    data_type = array.type
    if pa.types.is_struct(data_type):
        keys = [field.name for field in data_type]
        return _as_objects(keys, array.flatten(), len(array))
    if pa.types.is_map(data_type):
        entry_type = pa.struct([data_type.key_field, data_type.item_field])
        rows = _as_values(array.cast(pa.list_(entry_type)))
        return [_entries_as_object(entries or []) for entries in rows]
    if isinstance(array, _LIST_ARRAYS):
        items = _as_values(array.flatten())
        lengths = array.value_lengths().fill_null(0).to_pylist()
        return [items[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]
    # JSON has nothing for this type. An object is refused both as a number and as a label.
    return [{"type": str(data_type)}] * len(array)


def _entries_as_object(entries: list[JsonObject]) -> JsonObject:
    return {str(key): item for key, item in map(dict.values, entries)}
