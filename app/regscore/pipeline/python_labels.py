"""Python's dates, booleans, categories and bins as labels, spelled as a table's typed cells are."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from regscore.core.data.labels import Labels, normalised
from regscore.core.errors import InputError
from regscore.core.spellings import DECIMAL_PADDING
from regscore.schemas.arrays import PLAIN_LABEL_TYPES, is_pandas_gap, is_polars_column, read_labels
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS


def with_plain_labels(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What cannot be spelled stays as it is, and is refused where JSON is."""
    return {name: _of_field(value, DATA_FIELDS.get(name)) for name, value in fields.items()}


def _of_field(value: Any, kind: Kind | None) -> Any:
    if kind is Kind.table and isinstance(value, Mapping):
        return with_plain_labels(value)
    if kind is None or not kind.holds_labels:
        return value
    if isinstance(value, Mapping):
        return {name: _of_field(column, kind) for name, column in value.items()}
    # The readers of ids and times take these types as they are.
    is_dated = getattr(getattr(value, "dtype", None), "kind", None) == "M"
    if (kind in (Kind.ids, Kind.times) and is_polars_column(value)) or (kind is Kind.times and is_dated):
        return value
    plain = _spelled_column(value, keeps_numbers=kind in (Kind.features, Kind.ids, Kind.times))
    if kind is Kind.label_lists and (order := own_order(value)) is not None:
        with suppress(InputError):
            return in_order(read_labels(plain, "groups", ordered=True), order)
    return plain


def _spelled_column(column: Any, keeps_numbers: bool) -> Any:
    if is_polars_column(column):
        if column.dtype.is_integer() or column.dtype.to_python() is str:
            return column
        column = column.to_numpy() if column.dtype.is_float() else column.to_list()
    if getattr(getattr(column, "dtype", None), "name", None) == "category":
        held = getattr(column, "array", column)
        categories = _spelled_column(held.categories, keeps_numbers)
        return np.fromiter([*categories, None], object)[held.codes].tolist()  # a gap has the code -1
    if hasattr(column, "__array__"):
        array = column if isinstance(column, np.ndarray) else np.asarray(column)
        if array.ndim != 1 or array.dtype.kind not in ("bMO" if keeps_numbers else "bfMO"):
            return column
        if array.dtype.kind != "O" and not np.ma.isMaskedArray(array):
            distinct, codes = np.unique(array, return_inverse=True)
            return np.array([spelling(each) for each in distinct], dtype=object)[codes].tolist()
        column = array.tolist()
    if not isinstance(column, list | tuple) or PLAIN_LABEL_TYPES.issuperset(map(type, column)):
        return column
    return [
        each if keeps_numbers and isinstance(each, float | np.floating | Decimal) else spelling(each) for each in column
    ]


def spelling(item: Any) -> Any:
    if type(item) in PLAIN_LABEL_TYPES:
        return item
    if isinstance(item, np.datetime64):
        return None if np.isnat(item) else _without_idle_zeros(str(item.astype(np.result_type(item, "M8[s]"))))
    if is_pandas_gap(item):
        return None
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    if isinstance(item, float | np.floating):
        return _of_float(item)
    if isinstance(item, datetime) and item.tzinfo is not None:
        zone = "Z" if str(item.tzinfo) == "UTC" else item.strftime("%z")
        return _without_idle_zeros(item.replace(tzinfo=None).isoformat() + zone)
    if isinstance(item, date | time):
        return _without_idle_zeros(item.isoformat())
    if isinstance(item, Decimal):
        return re.sub(DECIMAL_PADDING, r"\1\2", str(item)) if item else "0"
    if isinstance(item, UUID) or _is_bin_or_period(item):
        return str(item)
    return item


def _of_float(number: float | np.floating[Any]) -> Any:
    """Whole numbers and NaN stay numbers, for which JSON's rules hold."""
    if number != number or number.is_integer():
        return float(number)
    if abs(float(number)) < 1e-5:
        return np.format_float_scientific(number, trim="-", exp_digits=1)
    return np.format_float_positional(number)


def _without_idle_zeros(moment: str) -> str:
    return re.sub(r"\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)", r"\1", moment.replace("T", " ")).removesuffix(" 00:00:00")


def _is_bin_or_period(item: Any) -> bool:
    return type(item).__name__ in ("Interval", "Period") and type(item).__module__.startswith("pandas")


def own_order(column: Any) -> list[Any] | None:
    """The categories of an ordered pandas column or of a polars Enum."""
    dtype: Any = getattr(column, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return [spelling(each) for each in dtype.categories] if is_ordered else None


def in_order(labels: Labels, order: Sequence[Any]) -> Labels:
    """The missing label comes last."""
    places = {normalised(int(each) if isinstance(each, float) else each): at for at, each in enumerate(order)}
    keys = sorted(labels.keys, key=lambda key: places.get(key, len(order)))
    return Labels(labels.places_among(keys).astype(labels.codes.dtype), keys)
