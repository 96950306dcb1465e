"""A table in one JSON value: an array of records, an object of columns, pandas' `to_json`, or a single record.

In doubt an object is a request and not a table, so that a misspelt field is refused as one.
"""

from collections.abc import Container, Iterator, Mapping
from typing import Any

import numpy as np

from regscore.core.errors import InputError, UnreadableError
from regscore.core.messages import counted, quoted, route
from regscore.readers.formats.text import text_blocks
from regscore.readers.json_body import enforce_decoding_cost, invalid_json
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import TWICE, from_json
from regscore.readers.tables.names import enforce_width, has_usual_name
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import Batch
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Layout, Request

_CHUNK_RECORDS = 2**15
# These are common names for a table's columns. Any other field would be silently ignored in a table.
_HARMLESS_KINDS = (Kind.labels, Kind.ids, Kind.times)


def batches(job: ReadJob) -> Iterator[Batch]:
    table = _decode_table(job)
    yield from log_batches(_chunks(table), survey(_chunks(table), job), job)


def chunks(job: ReadJob) -> Iterator[Records]:
    yield from _chunks(_decode_table(job))


def _decode_table(job: ReadJob) -> list[Any] | dict[str, list[Any]]:
    """Records, or columns of one length."""
    (text,) = text_blocks(job, in_lines=False)
    enforce_decoding_cost(text, job.limits)
    try:
        table = from_json(text)
    except ValueError as error:
        raise invalid_json(text, str(error), is_whole=True) from None
    if type(table) is not dict:
        return table if type(table) is list else [table]
    enforce_width(len(table))
    if repeated := [name for name, cells in table.items() if cells is TWICE]:
        raise UnreadableError("invalid_json", f"The table has the key {quoted(repeated[0])} twice. Give it once.")
    if is_request(table):
        way_out = f"Give it alone to {route('summarize')}, and the summaries to {route('merge')}."
        detail = f"Only table files go with others, and this is a JSON request. {way_out}"
        raise InputError("not_a_table", detail)
    if _is_by_index(table):
        index: dict[str, Any] = next(iter(table.values()), {})
        return {name: [cells[row] for row in index] for name, cells in table.items()}
    if not all(type(cells) is list for cells in table.values()):
        return [table]
    first, rows = next((name, len(cells)) for name, cells in table.items())
    for name, cells in table.items():
        if len(cells) != rows:
            counts = f"Column {quoted(name)} has {counted(len(cells), 'value')}, but {quoted(first)} has {rows:,}"
            raise InputError("length_mismatch", f"{counts}. The columns of a table must be equally long.")
    return table


def _chunks(table: list[Any] | dict[str, list[Any]]) -> Iterator[Records]:
    rows = len(table) if isinstance(table, list) else len(next(iter(table.values()), ()))
    for start in range(0, rows, _CHUNK_RECORDS):
        part = slice(start, start + _CHUNK_RECORDS)
        if isinstance(table, list):
            records = table[part]
        else:
            columns = [cells[part] for cells in table.values()]
            records = [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
        for number, record in enumerate(records, start + 1):
            if type(record) is not dict:
                way_out = "A JSON table is an array of objects, or an object of columns."
                raise InputError("invalid_type", f"Record {number} is not a JSON object. {way_out}")
        yield Records(records, np.arange(start + 1, start + len(records) + 1))


def is_table(fields: Mapping[str, Any], parameters: Container[str]) -> bool:
    if is_request(fields):
        return False
    if _is_by_index(fields) and fields.keys() - {"truth", "models", "groups", "summary"}:
        return True
    if any(name in parameters for name in (*DATA_FIELDS, *Layout.declared)):
        return True
    others = fields.keys() & Request.declared.keys() - {"y_true", "y_pred"}
    if fields.keys() >= {"y_true", "y_pred"} or any(DATA_FIELDS.get(name) not in _HARMLESS_KINDS for name in others):
        return False
    return has_usual_name(fields, "y_true") and has_usual_name(fields, "y_pred")


def is_request(fields: Mapping[str, Any]) -> bool:
    """Whether it has the data of a request, and no key that a request lacks."""
    has_truth = ("y_true" in fields and type(fields["y_true"]) is not dict) or "truth" in fields
    has_data = "summaries" in fields or (has_truth and not fields.keys().isdisjoint(("models", *MODEL_FIELDS)))
    return has_data and fields.keys() <= Request.declared.keys()


def _is_by_index(fields: Mapping[str, Any]) -> bool:
    """Whether this is what pandas writes by default: for each column, its cells under the frame's index."""
    first: Any = next(iter(fields.values()), None)
    return all(type(cells) is dict and cells.keys() == first.keys() for cells in fields.values())
