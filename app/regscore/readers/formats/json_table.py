"""A table in one JSON value: an array of records, an object of columns, or a single record."""

from collections.abc import Iterator

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, route
from regscore.core.phrases import counted, quoted
from regscore.readers.formats.text import whole_text
from regscore.readers.json_decoding import enforce_decoding_cost, invalid_json
from regscore.readers.json_shape import is_by_index, is_request
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import TWICE, JsonObject, JsonValue, from_json
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.names import enforce_width
from regscore.readers.tables.read_job import ReadJob

_CHUNK_RECORDS = 2**15

_Columns = dict[str, list[JsonValue]]  # all equally long
_RecordsOrColumns = list[JsonValue] | _Columns


def batches(job: ReadJob) -> Iterator[Batch]:
    table = _decode_table(job)
    columns = survey(_chunks(table), job)
    yield from log_batches(_chunks(table), columns, job)


def chunks(job: ReadJob) -> Iterator[Records]:
    yield from _chunks(_decode_table(job))


def _decode_table(job: ReadJob) -> _RecordsOrColumns:
    text = whole_text(job)
    enforce_decoding_cost(text, job.limits)
    try:
        value = from_json(text)
    except ValueError as error:
        raise invalid_json(text, str(error), is_whole=True) from None
    if type(value) is list:
        return value
    if type(value) is dict:
        return _table_in_object(value)
    return [value]  # It is refused as a record that is not an object.


def _table_in_object(fields: JsonObject) -> _RecordsOrColumns:
    enforce_width(len(fields))
    for name, value in fields.items():
        if value is TWICE:
            message = Message("The table has the key {} twice. Give it once.", quoted(name))
            raise InputError(ErrorCode.INVALID_JSON, message)
    if is_request(fields):
        message = Message(
            "Only table files go with others, and this is a JSON request. "
            "Give it alone to {}, and the summaries to {}.",
            route("summarize"),
            route("merge"),
        )
        raise InputError(ErrorCode.NOT_A_TABLE, message)

    if is_by_index(fields):  # as pandas writes by default
        index: JsonObject = next(iter(fields.values()), {})
        return {name: [cells[row] for row in index] for name, cells in fields.items()}
    if all(type(value) is list for value in fields.values()):
        _check_lengths(fields)
        return fields
    return [fields]


def _check_lengths(columns: _Columns) -> None:
    first_name = next(iter(columns))
    n_rows = len(columns[first_name])
    for name, cells in columns.items():
        if len(cells) != n_rows:
            message = Message(
                "Column {} has {}, but {} has {:,}. The columns of a table must be equally long.",
                quoted(name),
                counted(len(cells), "value"),
                quoted(first_name),
                n_rows,
            )
            raise InputError(ErrorCode.LENGTH_MISMATCH, message)


def _chunks(table: _RecordsOrColumns) -> Iterator[Records]:
    for start in range(0, _count_rows(table), _CHUNK_RECORDS):
        check_cancelled()
        records = _records_in(table, slice(start, start + _CHUNK_RECORDS))
        first_number = start + 1
        for number, record in enumerate(records, first_number):
            if type(record) is not dict:
                detail = (
                    f"Record {number} is not a JSON object. "
                    "A JSON table is an array of objects, or an object of columns."
                )
                raise InputError(ErrorCode.INVALID_TYPE, detail)
        yield Records(records, np.arange(first_number, first_number + len(records)))


def _count_rows(table: _RecordsOrColumns) -> int:
    if isinstance(table, list):
        return len(table)
    return max(map(len, table.values()), default=0)


def _records_in(table: _RecordsOrColumns, rows: slice) -> list[JsonValue]:
    if isinstance(table, list):
        return table[rows]
    columns = [cells[rows] for cells in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
