"""Numbers, or rows of numbers, as one array of floats with NaN for a missing value."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.labels import Labels
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message
from regscore.core.phrases import counted, shortened
from regscore.schemas.arrays.items import (
    LongArray,
    as_list,
    describe,
    is_gap,
    is_row,
    items_of,
)

_PLAIN_TYPES = frozenset({float, int, type(None)})

_Items = Sequence[Any] | Floats


def read_numbers(value: object, field: str) -> Floats:
    """The value as floats, shaped (rows,) or (rows, outputs)."""
    if isinstance(value, Labels):
        message = Message("{} holds labels.", shortened(field))
        raise InputError(ErrorCode.NOT_A_NUMBER, message, field)
    if isinstance(value, LongArray):
        return _checked_shape(_read_pieces(value.number_pieces(), field), field)
    items = items_of(value, field, "numbers")
    if isinstance(items, np.ndarray) and items.dtype.kind in "fiu":  # floats or integers
        return _checked_shape(items, field)
    return _checked_shape(_read_pieces([as_list(items)], field), field)


def read_samples(value: object, field: str) -> Floats | UnevenSamples:
    """A row of draws for each truth. Only a long table can give rows of uneven lengths."""
    return value if isinstance(value, UnevenSamples) else read_numbers(value, field)


def _checked_shape(values: np.ndarray, field: str) -> Floats:
    if len(values) and not values.size:
        message = Message("{} has rows, but no numbers in them.", shortened(field))
        raise InputError(ErrorCode.EMPTY_ARRAY, message, field)
    if values.ndim > 2:
        message = Message(
            "{} has {} dimensions. Send numbers, or rows of numbers.", shortened(field), values.ndim
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, field)
    return values.astype(np.float64, copy=False)


def _read_pieces(pieces: Iterable[_Items], field: str) -> Floats:
    """The pieces as one array. Its very first item says whether it has rows, and how wide."""
    parts: list[Floats] = []
    n_rows = 0
    for piece in pieces:
        if not len(piece):
            continue
        first_item = parts[0][0] if parts else piece[0]
        if is_row(first_item):
            parts.append(_read_rows(piece, len(first_item), field, n_rows))
        else:
            parts.append(_read_flat(piece, field, n_rows))
        n_rows += len(piece)
    if not parts:
        return np.empty(0)
    if len(parts) == 1:
        return parts[0]
    return np.concatenate(parts)


def _read_flat(items: _Items, field: str, first_row: int) -> Floats:
    if isinstance(items, np.ndarray):
        return items
    numbers = _as_floats(items)
    if len(numbers) == len(items):
        return numbers
    item = items[len(numbers)]
    row = first_row + len(numbers)
    if is_row(item):
        problem = "is a row, but the first entry is not. Send one or the other."
        raise CellError(ErrorCode.RAGGED_ARRAY, problem, field, row)
    raise _not_a_number(item, field, row)


def _read_rows(rows: _Items, width: int, field: str, first_row: int) -> Floats:
    n_even = _count_even_rows(rows, width)
    cells = list(chain.from_iterable(rows[:n_even]))
    numbers = _as_floats(cells)
    if len(numbers) < len(cells):
        row, output = divmod(len(numbers), width)
        raise _not_a_number(cells[len(numbers)], field, first_row + row, output)
    if n_even < len(rows):
        raise _uneven_row(rows[n_even], width, field, first_row + n_even)
    return numbers.reshape(len(rows), width)


def _count_even_rows(rows: _Items, width: int) -> int:
    """How many rows come before the first that has another width."""
    if set(map(type, rows)) == {list} and set(map(len, rows)) == {width}:  # the usual case, quickly
        return len(rows)
    for index, row in enumerate(rows):
        if not is_row(row) or len(row) != width:
            return index
    return len(rows)


def _as_floats(cells: Sequence[Any]) -> Floats:
    """The cells as floats, up to the first that is no number. So a short result shows a fault."""
    if _PLAIN_TYPES.issuperset(map(type, cells)):
        with suppress(OverflowError):  # an integer beyond float64, which is read as infinite below
            return np.array(cells, dtype=np.float64)
    numbers = []
    for cell in cells:
        number = _as_float(cell)
        if number is None:
            break
        numbers.append(number)
    return np.array(numbers)


def _as_float(cell: object) -> float | None:
    """The cell as a float: NaN if it is missing, and None if it is no number."""
    if cell is None or is_gap(cell):
        return math.nan
    if isinstance(cell, np.ndarray) and not cell.ndim:
        return _as_float(cell[()])  # the one value in an array with no axis
    if isinstance(cell, bool) or not isinstance(cell, float | int | Real | Decimal):
        return None
    try:
        return float(cell)
    except OverflowError:
        return math.inf


def _not_a_number(cell: object, field: str, row: int, output: int | None = None) -> CellError:
    problem = Message("is {}. Send a number, or null if it is missing.", describe(cell))
    return CellError(ErrorCode.NOT_A_NUMBER, problem, field, row, output)


def _uneven_row(row: object, width: int, field: str, index: int) -> CellError:
    found = "is not a row"
    if is_row(row):
        found = f"has {counted(len(row), 'value')}"
    problem = (
        f"{found}, but the first row has {counted(width, 'value')}. "
        "Give each row one for each output."
    )
    return CellError(ErrorCode.RAGGED_ARRAY, problem, field, index)
