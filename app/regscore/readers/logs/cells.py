"""The cells that a column has in some records."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import polars as pl

from regscore.core.errors import InputError
from regscore.core.messages import counted, escaped, listed
from regscore.readers.label_spellings import spell_json_value
from regscore.readers.logs.paths import LogColumn, Steps, format_path
from regscore.readers.logs.records import PathValues, Records
from regscore.readers.logs.values import ABSENT, BadValueError, Marker, refuse_several_numbers
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import cell_place
from regscore.readers.tables.where import Rule, rows_satisfying

_PLAIN_NUMBERS = {float, int, type(None), Marker}


@contextmanager
def placing_faults(name: str, field: str, records: Records, job: ReadJob) -> Iterator[None]:
    """A bad value is refused with its column and its line."""
    try:
        yield
    except BadValueError as fault:
        place = cell_place(name, records.numbers[fault.record], noun=job.record_noun)
        raise InputError(fault.code, f"{place} {fault.problem}", field) from None


def records_kept(records: Records, rules: Iterable[tuple[Steps, Rule]], job: ReadJob) -> Records:
    """Rule by rule, so that a later one does not look into a record that is left out."""
    for steps, rule in rules:
        with placing_faults(rule.column, rule.field, records, job):
            cells = as_cells(records.at(steps).values)
        records = records.select(rows_satisfying([(cells, rule)], len(records)))
    return records


def labels_in(records: Records, column: LogColumn, tensor: str | None) -> PathValues:
    reached, replies = records.items_at(column.steps, tensor, as_numbers=False)
    reached = reached.spread(replies) if replies else reached
    if not reached.kinds & {dict, list}:
        return reached
    return (reached.map(unwrap) if reached.is_batch.any() else reached).map(_one_label)


def items_in(records: Records, column: LogColumn, tensor: str | None) -> tuple[PathValues, bool]:
    """The numbers or rows of numbers that a column has, and whether any came from a reply."""
    reached, replies = records.items_at(column.steps, tensor, as_numbers=True)
    if replies or column.holds_replies:
        others = zip(reached.values, replies or [None] * len(reached.values), strict=True)
        reached = reached._replace(values=[None if items else _unless_error(value) for value, items in others])
        reached = reached.spread(replies) if replies else reached
    kinds = reached.kinds
    if str in kinds and (replies or column.holds_replies or column.steps[1:]):
        reached.map(refuse_several_numbers)
    return reached.map(unwrap) if list in kinds else reached, bool(replies)


def one_output(reached: PathValues, column: LogColumn) -> PathValues:
    """Of each item, the number that belongs to this column's output."""

    def number_of(item: Any) -> Any:
        if item is None or item is ABSENT:
            return None
        if type(item) is dict:
            problem = f"is not a number, but an object with {listed(list(item)) or 'no key'}. Go on to one of its keys."
            raise BadValueError("not_a_number", problem)
        width = len(item) if type(item) is list else 1
        if width == column.outputs:
            return unwrap(item[column.output]) if width > 1 else item
        if column.outputs == 1 and not reached.is_batch.any():
            way_out = f"For a row of each, name {escaped(format_path(column.steps)[:100])}[*]"
            raise BadValueError("not_a_number", f"is not a number, but a list of {width:,}. {way_out}.")
        problem = f"has a row of {counted(width, 'output')}, where {column.outputs:,} should be."
        raise BadValueError("shape_mismatch", f"{problem} To take the first of each row, end a path with [*][0].")

    return reached.map(number_of) if column.outputs > 1 or reached.kinds & {dict, list} else reached


def unwrap(value: Any) -> Any:
    while type(value) is list and len(value) <= 1:
        value = value[0] if value else None
    return value


def as_cells(values: list[Any], *, are_numbers: bool = False) -> pl.Series:
    """Floats where all are plain numbers, and otherwise text, which meets the rules of any table."""
    if are_numbers and set(map(type, values)) <= _PLAIN_NUMBERS:
        with suppress(OverflowError, TypeError):
            return pl.Series(np.array([None if value is ABSENT else value for value in values], np.float64))
    return pl.Series([None if value is ABSENT else spell_json_value(value) for value in values], dtype=pl.String)


def _unless_error(value: Any) -> Any:
    """In a reply's place, words and other objects tell of a failure. What may be a prediction is never dropped."""
    if type(value) is str:
        return value if looks_numeric(value) else None
    return None if type(value) is dict else value


def _one_label(value: Any) -> Any:
    if type(value) in (dict, list):
        raise BadValueError("not_a_label", "is not a label. Go on into it with a key, an index such as [0], or [*].")
    return value
