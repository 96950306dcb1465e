"""The numbers or the labels that one column has in a chunk of records."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import counted, escaped, listed, quoted
from regscore.readers.labels.spellings import spell_json_value
from regscore.readers.logs.columns import LogColumn
from regscore.readers.logs.paths import format_path
from regscore.readers.logs.records import PathValues, Records
from regscore.readers.logs.replies import REPLY_KEYS, content_items, reply_items
from regscore.readers.logs.values import ABSENT, BadValueError, JsonValue, Marker
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.places import cell_place
from regscore.readers.tables.read_job import ReadJob

_NUMBERS_AND_GAPS = {float, int, type(None), Marker}
_LONGEST_PATH_SHOWN = 100
_SEVERAL_NUMBERS = re.compile(
    r"\s*[-+]?\.?\d[-+.\deE]*"  # the first
    r"\s*[,\n]\s*"
    r"[-+]?\.?\d[-+.\deE,\s]*$"  # the others
)


@contextmanager
def placing_faults(name: str, field: str, records: Records, job: ReadJob) -> Iterator[None]:
    """Within the block, a bad value is refused with its column and its line."""
    try:
        yield
    except BadValueError as fault:
        place = cell_place(name, records.numbers[fault.record], noun=job.record_noun)
        raise InputError(fault.code, Message("{} {}", place, fault.problem), field) from None


def labels_in(records: Records, column: LogColumn, tensor_name: str | None) -> PathValues:
    """The labels that a column has: one for each record, or for each item of its batch."""
    labels = records.at(column.steps)  # A label that looks like JSON stays as it is written.
    replies = _items_of_replies(labels, column, tensor_name)
    if replies:
        labels = labels.spread(replies)
    if not labels.has_containers:
        return labels
    if labels.is_batch.any():
        labels = labels.map(_unwrapped)
    return labels.map(_one_label)


def items_in(
    records: Records, column: LogColumn, tensor_name: str | None
) -> tuple[PathValues, bool]:
    """The numbers or rows of numbers that a column has, and whether any came from a reply."""
    reached = records.opened_at(column.steps)
    replies = _items_of_replies(reached, column, tensor_name)
    if replies:
        pairs = zip(reached.values, replies, strict=True)
        others = [None if items else _unless_error(value) for value, items in pairs]
        reached = reached.with_values(others).spread(replies)
    elif column.holds_replies:
        reached = reached.map(_unless_error)

    types = reached.types
    # A path into a record is taken to lead to what a server wrote, as a reply is.
    is_from_a_server = replies or column.holds_replies or len(column.steps) > 1
    if str in types and is_from_a_server:
        reached.map(_refuse_several_numbers)
    if list in types:
        reached = reached.map(_unwrapped)
    return reached, bool(replies)


def one_output(items: PathValues, column: LogColumn) -> PathValues:
    """Of each item, the number that belongs to this column's output."""
    if column.outputs == 1 and not items.has_containers:
        return items

    def number_of(item: JsonValue) -> JsonValue:
        if item is None or item is ABSENT:
            return None
        if type(item) is dict:
            raise _object_for_number(list(item))
        width = len(item) if type(item) is list else 1
        if width != column.outputs:
            raise _wrong_width(width, column, is_in_batch=bool(items.is_batch.any()))
        if width == 1:
            return item
        return _unwrapped(item[column.output])

    return items.map(number_of)


def as_number_cells(values: list[JsonValue]) -> pl.Series:
    """Floats if all the values are plain numbers. Otherwise text, to be read as in any table."""
    if set(map(type, values)) <= _NUMBERS_AND_GAPS:
        with suppress(OverflowError, TypeError):
            numbers = [None if value is ABSENT else value for value in values]
            return pl.Series(np.array(numbers, np.float64))
    return as_text_cells(values)


def as_text_cells(values: list[JsonValue]) -> pl.Series:
    texts = [None if value is ABSENT else spell_json_value(value) for value in values]
    return pl.Series(texts, dtype=pl.String)


def _items_of_replies(
    reached: PathValues, column: LogColumn, tensor_name: str | None
) -> list[list[JsonValue] | None] | None:
    """The items of each value, with None for one that is no reply. None if no value is a reply."""
    if not reached.has_containers:
        return None
    # Where each record is itself a reply, the path ends at the reply's key, such as `predictions`.
    is_content = column.steps[-1] in REPLY_KEYS

    def items_of(value: JsonValue) -> list[JsonValue] | None:
        if type(value) is dict:
            items = reply_items(value, tensor_name)
            if items is not None:
                return items
        if is_content and type(value) in (dict, list):
            return content_items(value, tensor_name)
        return None

    lists = reached.map(items_of).values
    if lists.count(None) == len(lists):
        return None
    return lists


def _unwrapped(value: JsonValue) -> JsonValue:
    """[[1.5]] is 1.5, and [] is missing."""
    while type(value) is list and len(value) <= 1:
        value = value[0] if value else None
    return value


def _unless_error(value: JsonValue) -> JsonValue:
    """None for words or an object, which in a reply's place tell of a failure.

    Any other value may be a prediction, and stays as it is.
    """
    if type(value) is dict:
        return None
    if type(value) is str and not looks_numeric(value):
        return None
    return value


def _one_label(value: JsonValue) -> JsonValue:
    if type(value) in (dict, list):
        problem = "is not a label. Go on into it with a key, an index such as [0], or [*]."
        raise BadValueError(ErrorCode.NOT_A_LABEL, problem)
    return value


def _refuse_several_numbers(value: JsonValue) -> None:
    """A server's 1,234.5 is two predictions, where a spreadsheet's is one number."""
    if type(value) is str and _SEVERAL_NUMBERS.match(value):
        problem = Message(
            "holds several numbers in one string: {}. Log a batch as a JSON list.", quoted(value)
        )
        raise BadValueError(ErrorCode.NOT_A_NUMBER, problem)


def _object_for_number(keys: list[str]) -> BadValueError:
    problem = Message(
        "is not a number, but an object with {}. Go on to one of its keys.",
        listed(keys) or "no key",
    )
    return BadValueError(ErrorCode.NOT_A_NUMBER, problem)


def _wrong_width(width: int, column: LogColumn, *, is_in_batch: bool) -> BadValueError:
    if column.outputs == 1 and not is_in_batch:
        path = escaped(format_path(column.steps)[:_LONGEST_PATH_SHOWN])
        problem = f"is not a number, but a list of {width:,}. For a row of each, name {path}[*]."
        return BadValueError(ErrorCode.NOT_A_NUMBER, problem)
    problem = (
        f"has a row of {counted(width, 'output')}, where {column.outputs:,} should be. "
        "To take the first of each row, end a path with [*][0]."
    )
    return BadValueError(ErrorCode.SHAPE_MISMATCH, problem)
