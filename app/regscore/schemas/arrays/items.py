"""What an array may be sent as: a list, a numpy array, a frame's column, or long JSON text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording
from regscore.core.phrases import quoted, shortened

if TYPE_CHECKING:
    import polars as pl

ROW_TYPES = (list, tuple, np.ndarray)


class LongArray(ABC):
    """An array that is decoded piece by piece, so that it is never Python objects all at once."""

    @abstractmethod
    def pieces(self) -> Iterator[list[Any]]: ...

    @abstractmethod
    def number_pieces(self) -> Iterator[list[Any] | Floats]:
        """Like `pieces`, but a piece that holds only numbers may come as a numpy array."""


def items_of(
    value: object, field: str, noun: str, *, allow_dates: bool = False
) -> list[Any] | np.ndarray:
    """The value as a list or a numpy array. `noun` says what a refusal should ask for."""
    if isinstance(value, list):
        return value
    if isinstance(value, tuple | range):
        return list(value)
    if isinstance(value, np.ma.MaskedArray) and value.ndim:
        return list(value.tolist())  # Masked values become None. asarray would unmask them.
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.ndim:
            _refuse_times(array, field, noun, allow_dates)
            return array
    message = Message("{} must be an array of {}, not {}.", shortened(field), noun, describe(value))
    raise InputError(ErrorCode.INVALID_TYPE, message, field)


def as_list(items: list[Any] | np.ndarray) -> list[Any]:
    if isinstance(items, list):
        return items
    return list(items.tolist())


def _refuse_times(array: np.ndarray, field: str, noun: str, allow_dates: bool) -> None:
    """Refuses durations and unwanted dates, whose nanoseconds would pass for integers."""
    is_duration = array.dtype.kind == "m"
    is_date = array.dtype.kind == "M"
    if is_duration or (is_date and not allow_dates):
        message = Message("{} holds times. Convert them to {} first.", shortened(field), noun)
        raise InputError(ErrorCode.INVALID_TYPE, message, field)


def is_polars_column(value: object) -> TypeGuard["pl.Series"]:
    """Whether it is a polars Series. polars is slow to import, so this tells without it."""
    is_from_polars = type(value).__module__.startswith("polars")
    return is_from_polars and hasattr(value, "rle")  # A frame lacks this method.


def is_gap(item: object) -> bool:
    """Whether it is pandas' NA or NaT, or numpy's `masked`."""
    return type(item).__name__ in ("NAType", "NaTType", "MaskedConstant")


def is_row(item: object) -> TypeGuard[Sequence[Any]]:
    """Whether an item is a row of values. A numpy array with no axis is a single value."""
    return isinstance(item, ROW_TYPES) and getattr(item, "ndim", 1) > 0


def describe(value: object) -> Wording:
    """What a value is, in JSON's terms."""
    if value is None:
        return "null"
    if isinstance(value, str):
        return Message("the string {}", quoted(value))
    if isinstance(value, bool | np.bool_):
        return "a boolean"
    if isinstance(value, float | int):
        return Message("the number {}", shortened(str(value)))
    if isinstance(value, (*ROW_TYPES, LongArray)):
        return "an array"
    return "an object"
