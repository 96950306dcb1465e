"""Ids and times. They stay as they were sent until the join or the parser of times reads them."""

from datetime import date
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import CellError
from regscore.core.messages import Message
from regscore.schemas.arrays.items import LongArray, as_list, describe, is_polars_column, items_of
from regscore.schemas.arrays.labels import LABELS_IN_WORDS, as_labels

if TYPE_CHECKING:
    import polars as pl

Cells: TypeAlias = "list[Any] | np.ndarray | pl.Series"

# The kinds of numpy's dtypes that are taken as they are.
_ID_KINDS = "iu"  # integers
_TIME_KINDS = "iufM"  # integers, floats and datetime64
_PLAIN_TIME_TYPES = frozenset({str, int, float, type(None)})


def read_ids(value: object, field: str) -> Cells:
    cells = _cells(value, field, LABELS_IN_WORDS, numpy_kinds=_ID_KINDS)
    if isinstance(cells, list):
        return as_labels(cells, field)
    return cells


def read_time_cells(value: object, field: str) -> Cells:
    cells = _cells(value, field, "times", numpy_kinds=_TIME_KINDS)
    if not isinstance(cells, list) or _PLAIN_TIME_TYPES.issuperset(map(type, cells)):
        return cells
    return [_as_time(item, field, row) for row, item in enumerate(cells)]


def _cells(value: object, field: str, noun: str, numpy_kinds: str) -> Cells:
    """A polars column, or a flat numpy array of those kinds, as it is. Anything else as a list."""
    if is_polars_column(value):
        return value
    if isinstance(value, LongArray):
        return list(chain.from_iterable(value.pieces()))
    items = items_of(value, field, noun, allow_dates="M" in numpy_kinds)
    if isinstance(items, np.ndarray) and items.dtype.kind in numpy_kinds and items.ndim == 1:
        return items
    return as_list(items)


def _as_time(item: object, field: str, row: int) -> str | float | None:
    if isinstance(item, date | np.datetime64):
        is_missing = item != item  # NaT is the one time that differs from itself.
        return None if is_missing else str(item)
    if isinstance(item, np.integer):
        return int(item)
    if isinstance(item, np.floating):
        return float(item)
    if item is None or (isinstance(item, str | int | float) and not isinstance(item, bool)):
        return item
    problem = Message("is {}. Send a number, or a date such as 2026-01-31.", describe(item))
    raise CellError(ErrorCode.INVALID_TIME, problem, field, row)
