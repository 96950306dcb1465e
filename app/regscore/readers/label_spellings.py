"""How a typed value or a Python column is spelled as labels, as a person would type them: 7, 0.5, true, 2026-01-31.

Stored summaries hold these spellings, so none may change. A call with two arrays passes here, so no table library is
imported: the functions for whole columns use only the methods of the polars column that they are given.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from regscore.core.data.labels import Labels, normalised
from regscore.core.errors import InputError
from regscore.core.spellings import DECIMAL_PADDING
from regscore.schemas.arrays import PLAIN_LABEL_TYPES, is_pandas_gap, is_polars_column, read_labels
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS

if TYPE_CHECKING:
    from polars import Series

# The zeros that end a fraction of a second. The two groups are what stays of a match.
_TIME_PADDING = r"\.0*(\D|$)|(\.\d*[1-9])0*"
_MIDNIGHT = " 00:00:00"


def spell_object(item: Any) -> Any:
    """A Python value as text. A whole number, or a value with no spelling, stays for JSON's rules to judge."""
    if type(item) in PLAIN_LABEL_TYPES:
        return item
    if isinstance(item, np.datetime64):
        return None if np.isnat(item) else _trim_time(str(item.astype(np.result_type(item, "M8[s]"))))
    if is_pandas_gap(item):
        return None
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    if isinstance(item, float | np.floating):
        if item != item or item.is_integer():
            return float(item)
        if abs(float(item)) < 1e-5:
            return np.format_float_scientific(item, trim="-", exp_digits=1)
        return np.format_float_positional(item)
    if isinstance(item, datetime) and item.tzinfo is not None:
        zone = "Z" if str(item.tzinfo) == "UTC" else item.strftime("%z")
        return _trim_time(item.replace(tzinfo=None).isoformat() + zone)
    if isinstance(item, date | time):
        return _trim_time(item.isoformat())
    if isinstance(item, Decimal):
        return re.sub(DECIMAL_PADDING, r"\1\2", str(item)) if item else "0"
    is_bin_or_period = type(item).__name__ in ("Interval", "Period") and type(item).__module__.startswith("pandas")
    return str(item) if is_bin_or_period or isinstance(item, UUID) else item


def spell_json_value(value: object) -> str | None:
    """A value of a log's record. A small fraction is spelled as JSON writes it: 1e-07, where the others have 1e-7."""
    if type(value) is str or type(value) is int:
        return str(value)
    if value is None or value != value:
        return None
    if type(value) is float:
        return str(int(value)) if value.is_integer() else repr(value)
    return json.dumps(value, default=str)


def spell_cells(cells: "Series") -> "Series":
    """An integer column with a gap in it becomes floats in pandas: 7.0 is the label 7, and NaN is the gap."""
    if not cells.dtype.is_float():
        return cells.cast(str)
    whole = cells.cast(int, strict=False)
    return whole.cast(str).zip_with(cells.eq_missing(whole), cells.fill_nan(None).cast(str))


def trim_decimals(texts: "Series") -> "Series":
    return texts.str.replace(r"^0E.*", "0").str.replace(DECIMAL_PADDING, "$1$2")


def trim_times(texts: "Series") -> "Series":
    return texts.str.replace(_TIME_PADDING, "$1$2").str.strip_suffix(_MIDNIGHT)


def _trim_time(text: str) -> str:
    return re.sub(_TIME_PADDING, r"\1\2", text.replace("T", " ")).removesuffix(_MIDNIGHT)


def with_plain_labels(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What cannot be spelled stays as it is, and is refused where JSON is."""
    return {name: _spell_field(value, DATA_FIELDS.get(name)) for name, value in fields.items()}


def _spell_field(value: Any, kind: Kind | None) -> Any:
    if kind is Kind.table and isinstance(value, Mapping):
        return with_plain_labels(value)
    if kind is None or not kind.holds_labels:
        return value
    if isinstance(value, Mapping):
        return {name: _spell_field(column, kind) for name, column in value.items()}
    # The readers of ids and times take these types as they are.
    is_dated = getattr(getattr(value, "dtype", None), "kind", None) == "M"
    if (kind in (Kind.ids, Kind.times) and is_polars_column(value)) or (kind is Kind.times and is_dated):
        return value
    plain = _spell_column(value, keeps_numbers=kind in (Kind.features, Kind.ids, Kind.times))
    if kind is Kind.label_lists and (order := _own_order(value)) is not None:
        with suppress(InputError):
            return in_order(read_labels(plain, "groups", ordered=True), order)
    return plain


def _spell_column(column: Any, keeps_numbers: bool) -> Any:
    if is_polars_column(column):
        if column.dtype.is_integer() or column.dtype.to_python() is str:
            return column
        column = column.to_numpy() if column.dtype.is_float() else column.to_list()
    if getattr(getattr(column, "dtype", None), "name", None) == "category":
        held = getattr(column, "array", column)
        categories = _spell_column(held.categories, keeps_numbers)
        return np.fromiter([*categories, None], object)[held.codes].tolist()  # a gap has the code -1
    if hasattr(column, "__array__"):
        array = column if isinstance(column, np.ndarray) else np.asarray(column)
        stored_type = str(getattr(column, "dtype", getattr(column, "type", "")))
        if array.dtype.kind == "f" and stored_type.lower().startswith(("int", "uint")):
            # Beside a gap, numpy has made floats of the integers, and rounded the long ones.
            items = column.to_pylist() if hasattr(column, "to_pylist") else column.tolist()
            return list(map(spell_object, items))
        if array.ndim != 1 or array.dtype.kind not in ("bMO" if keeps_numbers else "bfMO"):
            return column
        if array.dtype.kind != "O" and not np.ma.isMaskedArray(array):
            distinct, codes = np.unique(array, return_inverse=True)
            return np.array([spell_object(each) for each in distinct], dtype=object)[codes].tolist()
        column = array.tolist()
    if not isinstance(column, list | tuple) or PLAIN_LABEL_TYPES.issuperset(map(type, column)):
        return column
    kept_types = (float, np.floating, Decimal) if keeps_numbers else ()
    return [each if isinstance(each, kept_types) else spell_object(each) for each in column]


def _own_order(column: Any) -> list[Any] | None:
    """The categories of an ordered pandas column or of a polars Enum."""
    dtype: Any = getattr(column, "dtype", None)
    is_ordered = getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"
    return [spell_object(each) for each in dtype.categories] if is_ordered else None


def in_order(labels: Labels, order: Sequence[Any]) -> Labels:
    """The missing label comes last."""
    places = {normalised(int(each) if isinstance(each, float) else each): at for at, each in enumerate(order)}
    keys = sorted(labels.keys, key=lambda key: places.get(key, len(order)))
    return Labels(labels.places_among(keys).astype(labels.codes.dtype), keys)
