"""A request's numbers, labels, ids and times, validated straight into arrays up to the first fault."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError, InputError
from regscore.core.phrases import counted, quoted, shortened
from regscore.schemas.limits import Limits

_PLAIN_NUMBER_TYPES = frozenset({float, int, type(None)})
PLAIN_LABEL_TYPES = frozenset({str, int, type(None)})
_ROW_TYPES = (list, tuple, np.ndarray)
# Spellings that differ only in spaces or accents share a group, so a few of them may count as one.
_SPELLINGS_OF_A_GROUP = 4

# Ids and times stay as they were sent until a table library reads them: a list, a numpy array or a polars column.
Cells = Any


class LongArray(ABC):
    """An array that is decoded piece by piece, so that it never exists as Python objects all at once."""

    @abstractmethod
    def pieces(self) -> Iterator[list[Any]]: ...

    @abstractmethod
    def number_pieces(self) -> Iterator[list[Any] | Floats]:
        """Like `pieces`, but one that holds nothing but numbers may come as an array."""


def read_numbers(value: Any, field: str) -> Floats:
    if isinstance(value, Labels):
        raise InputError(ErrorCode.NOT_A_NUMBER, f"{shortened(field)} holds labels.", field)
    if isinstance(value, LongArray):
        pieces = value.number_pieces()
    else:
        items = items_of(value, field, "numbers")
        if isinstance(items, np.ndarray) and items.dtype.kind in "fiu":
            return _numeric_array(items, field)
        pieces = iter([items if isinstance(items, list) else items.tolist()])

    parts: list[Floats] = []
    n_rows = 0
    for piece in pieces:
        if len(piece):
            first = parts[0][0] if parts else piece[0]
            width = len(first) if isinstance(first, _ROW_TYPES) else None
            is_ready = isinstance(piece, np.ndarray) and width is None
            parts.append(np.asarray(piece) if is_ready else _convert(piece, width, field, n_rows))
            n_rows += len(piece)
    return _numeric_array(parts[0] if len(parts) == 1 else np.concatenate(parts or [np.empty(0)]), field)


def items_of(value: Any, field: str, noun: str, *, allow_dates: bool = False) -> list[Any] | np.ndarray:
    if isinstance(value, list):
        return value
    if isinstance(value, tuple | range):
        return list(value)
    if isinstance(value, np.ma.MaskedArray) and value.ndim:
        return list(value.tolist())  # masked values become None; asarray would unmask them
    if hasattr(value, "__array__") and (array := np.asarray(value)).ndim:
        # As Python objects, times in nanoseconds would pass for integers.
        if array.dtype.kind in ("m" if allow_dates else "mM"):
            raise InputError(
                ErrorCode.INVALID_TYPE, f"{shortened(field)} holds times. Convert them to {noun} first.", field
            )
        return array
    raise InputError(
        ErrorCode.INVALID_TYPE, f"{shortened(field)} must be an array of {noun}, not {described(value)}.", field
    )


def _numeric_array(values: np.ndarray, field: str) -> Floats:
    if len(values) and not values.size:
        raise InputError(ErrorCode.EMPTY_ARRAY, f"{shortened(field)} has rows, but no numbers in them.", field)
    if values.ndim > 2:
        detail = f"{shortened(field)} has {values.ndim} dimensions. Send numbers, or rows of numbers."
        raise InputError(ErrorCode.SHAPE_MISMATCH, detail, field)
    return values.astype(np.float64, copy=False)


def _convert(items: Sequence[Any] | Floats, width: int | None, field: str, offset: int) -> Floats:
    """Items that start at row `offset`, each a number or else a row of `width` numbers."""
    if width is not None and not (set(map(type, items)) == {list} and set(map(len, items)) == {width}):
        for index, row in enumerate(items, offset):
            if not isinstance(row, _ROW_TYPES) or len(row) != width:
                _convert(items[: index - offset], width, field, offset)  # an earlier fault comes first
                found = f"has {counted(len(row), 'value')}" if isinstance(row, _ROW_TYPES) else "is not a row"
                problem = f"{found}, but the first row has {counted(width, 'value')}."
                raise CellError(ErrorCode.RAGGED_ARRAY, f"{problem} Give each row one for each output.", field, index)
    cells = items if width is None else list(chain.from_iterable(items))
    shape = (len(items),) if width is None else (len(items), width)
    if _PLAIN_NUMBER_TYPES.issuperset(map(type, cells)):
        try:
            return np.array(cells, dtype=np.float64).reshape(shape)
        except OverflowError:
            pass  # an integer beyond float64, which `_number` reads as infinite

    numbers = []
    for position, cell in enumerate(cells):
        number = _number(cell)
        if number is None:
            place = (offset + position,) if width is None else (offset + position // width, position % width)
            if width is None and isinstance(cell, _ROW_TYPES):
                problem = "is a row, but the first entry is not. Send one or the other."
                raise CellError(ErrorCode.RAGGED_ARRAY, problem, field, *place)
            problem = f"is {described(cell)}. Send a number, or null if it is missing."
            raise CellError(ErrorCode.NOT_A_NUMBER, problem, field, *place)
        numbers.append(number)
    return np.array(numbers).reshape(shape)


def _number(cell: Any) -> float | None:
    if cell is None or is_pandas_gap(cell):
        return math.nan
    if isinstance(cell, bool) or not isinstance(cell, float | int | Real | Decimal):
        return None
    try:
        return float(cell)
    except OverflowError:
        return math.inf


def read_labels(value: Any, field: str, limits: Limits | None = None, *, ordered: bool = False) -> Labels:
    if isinstance(value, Labels):
        return value
    if is_polars_column(value):
        return _of_polars(value, field, limits, ordered)
    if isinstance(value, LongArray):
        pieces = value.pieces()
    else:
        items = items_of(value, field, "labels (strings or integers)")
        if isinstance(items, np.ndarray) and items.dtype.kind in "iuU" and items.ndim == 1 and len(items):
            # Labels often come in runs, of which only the first rows need be looked up.
            starts = np.flatnonzero(np.append(True, items[1:] != items[:-1]))
            firsts = items[starts]
            distinct = np.unique(firsts)  # by hashing; asked for the inverse, it would sort every row
            codes, lengths = np.searchsorted(distinct, firsts), np.diff(starts, append=len(items))
            return _of_runs(distinct.tolist(), codes, lengths, limits, ordered)
        pieces = iter([items if isinstance(items, list) else items.tolist()])

    code_of: dict[str | int | None, int] = {}
    parts = [np.empty(0, dtype=np.int32)]
    n_rows = 0
    for piece in pieces:
        labels = _as_labels(piece, field, n_rows)
        for spelling in dict.fromkeys(labels):
            code_of.setdefault(spelling, len(code_of))
        _enforce_groups(len(code_of), limits)
        parts.append(np.fromiter(map(code_of.__getitem__, labels), dtype=np.int32, count=len(labels)))
        n_rows += len(labels)
    return Labels.from_codes(np.concatenate(parts), list(code_of), ordered)


def is_polars_column(value: Any) -> bool:
    """Told without importing polars, which only such a caller has need of."""
    return type(value).__module__.startswith("polars") and hasattr(value, "rle")


def is_pandas_gap(item: Any) -> bool:
    return type(item).__name__ in ("NAType", "NaTType")


def _of_polars(column: Any, field: str, limits: Limits | None, ordered: bool) -> Labels:
    lengths, values = column.rle().struct.unnest()
    distinct = values.unique(maintain_order=True)
    codes = values.replace_strict(distinct, range(len(distinct))).to_numpy().astype(np.intp)
    try:
        return _of_runs(_as_labels(distinct.to_list(), field), codes, lengths.to_numpy(), limits, ordered)
    except CellError as error:
        raise CellError(error.code, error.problem, field, column.index_of(distinct[error.index])) from None


def _of_runs(distinct: list[Any], codes: Integers, lengths: Integers, limits: Limits | None, ordered: bool) -> Labels:
    _enforce_groups(len(distinct), limits)
    of_runs = Labels.from_codes(codes, distinct, ordered)
    return Labels(np.repeat(of_runs.codes, lengths), of_runs.keys)


def _enforce_groups(n_spellings: int, limits: Limits | None) -> None:
    if limits is not None:
        limits.enforce_groups(n_spellings // _SPELLINGS_OF_A_GROUP)


def _as_labels(items: list[Any], field: str, offset: int = 0) -> list[Any]:
    if PLAIN_LABEL_TYPES.issuperset(map(type, items)):
        return items
    return [as_label(item, field, index) for index, item in enumerate(items, offset)]


def as_label(item: Any, field: str, index: int) -> str | int | None:
    if item is None or isinstance(item, str):
        return item
    if isinstance(item, int | np.integer) and not isinstance(item, bool):
        return int(item)
    # A dataframe turns a column of integers with a gap into floats and NaN.
    if isinstance(item, float) and (math.isnan(item) or (item.is_integer() and abs(item) < 2**53)):
        return None if math.isnan(item) else int(item)
    problem = f"is {described(item)}. A label is a string or an integer, so send it as text."
    raise CellError(ErrorCode.INVALID_LABEL, problem, field, index)


def described(value: Any) -> str:
    if isinstance(value, str):
        return f"the string {quoted(value)}"
    if isinstance(value, bool | np.bool_):
        return "a boolean"
    if isinstance(value, float | int):
        return f"the number {shortened(str(value))}"
    if isinstance(value, (*_ROW_TYPES, LongArray)):
        return "an array"
    return "null" if value is None else "an object"


def id_cells(value: Any, field: str) -> Cells:
    cells = _cells(value, field, "labels (strings or integers)", kinds="iu")
    if isinstance(cells, list) and not PLAIN_LABEL_TYPES.issuperset(map(type, cells)):
        return [as_label(item, field, index) for index, item in enumerate(cells)]
    return cells


def time_cells(value: Any, field: str) -> Cells:
    cells = _cells(value, field, "times", kinds="iufM")
    if not isinstance(cells, list) or {str, int, float, type(None)}.issuperset(map(type, cells)):
        return cells
    return [_time(item, field, index) for index, item in enumerate(cells)]


def _cells(value: Any, field: str, noun: str, kinds: str) -> Cells:
    if is_polars_column(value):
        return value
    if isinstance(value, LongArray):
        return list(chain.from_iterable(value.pieces()))
    items = items_of(value, field, noun, allow_dates="M" in kinds)
    return items if isinstance(items, list) or (items.dtype.kind in kinds and items.ndim == 1) else items.tolist()


def _time(item: Any, field: str, index: int) -> str | float | None:
    if isinstance(item, date | np.datetime64):
        return None if item != item else str(item)  # NaT is the one time that differs from itself
    if item is None or (isinstance(item, str | int | float | np.number) and not isinstance(item, bool)):
        return item.item() if isinstance(item, np.generic) else item
    raise CellError(
        ErrorCode.INVALID_TIME, f"is {described(item)}. Send a number, or a date such as 2026-01-31.", field, index
    )
