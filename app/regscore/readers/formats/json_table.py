"""A table in one JSON value: an array of records, an object of columns, pandas' `to_json`, or a single record."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import route
from regscore.core.phrases import counted, quoted
from regscore.readers.formats.text import text_blocks
from regscore.readers.json_decoding import enforce_decoding_cost, invalid_json
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import TWICE, from_json
from regscore.readers.tables.names import enforce_width
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import Batch
from regscore.readers.tables.table_format import is_by_index, is_request

_CHUNK_RECORDS = 2**15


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
        raise InputError(ErrorCode.INVALID_JSON, f"The table has the key {quoted(repeated[0])} twice. Give it once.")
    if is_request(table):
        way_out = f"Give it alone to {route('summarize')}, and the summaries to {route('merge')}."
        detail = f"Only table files go with others, and this is a JSON request. {way_out}"
        raise InputError(ErrorCode.NOT_A_TABLE, detail)
    if is_by_index(table):
        index: dict[str, Any] = next(iter(table.values()), {})
        return {name: [cells[row] for row in index] for name, cells in table.items()}
    if not all(type(cells) is list for cells in table.values()):
        return [table]
    first, rows = next((name, len(cells)) for name, cells in table.items())
    for name, cells in table.items():
        if len(cells) != rows:
            counts = f"Column {quoted(name)} has {counted(len(cells), 'value')}, but {quoted(first)} has {rows:,}"
            raise InputError(ErrorCode.LENGTH_MISMATCH, f"{counts}. The columns of a table must be equally long.")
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
                raise InputError(ErrorCode.INVALID_TYPE, f"Record {number} is not a JSON object. {way_out}")
        yield Records(records, np.arange(start + 1, start + len(records) + 1))
