"""Turns the columns of a Python call into labels that JSON could hold, whatever library they come from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from regscore.core.data.labels import Labels, normalised
from regscore.core.errors import InputError
from regscore.readers.label_spellings import spell_object
from regscore.schemas.arrays import PLAIN_LABEL_TYPES, is_polars_column, read_labels
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS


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
