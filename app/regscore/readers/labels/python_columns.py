"""A Python caller's columns of labels, made into what a JSON request would hold.

A column may be a list, or come from numpy, pandas, polars or pyarrow. Only numpy is imported, so
the others are known by their attributes, and have the type `Any`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np

from regscore.core.data.labels import Labels, normalised
from regscore.core.errors import InputError
from regscore.readers.labels.spellings import spell_object
from regscore.schemas.arrays.items import is_polars_column
from regscore.schemas.arrays.labels import PLAIN_LABEL_TYPES, read_labels
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import DATA_FIELDS

_FRACTION_TYPES = (float, np.floating, Decimal)


def with_plain_labels(fields: Mapping[str, object]) -> dict[str, object]:
    """A request's fields, with the typed values in each column of labels spelled as text.

    What cannot be spelled stays as it is, and is refused where JSON is.
    """
    return {name: _spell_field(value, DATA_FIELDS.get(name)) for name, value in fields.items()}


def in_order(labels: Labels, order: Sequence[Any]) -> Labels:
    """The labels, with their keys in the order of these categories. Any other key is last."""
    places = {}
    for place, category in enumerate(order):
        # `spell_object` leaves only whole numbers as floats, and their labels have no .0.
        if isinstance(category, float):
            category = int(category)
        places[normalised(category)] = place
    keys = sorted(labels.keys, key=lambda key: places.get(key, len(order)))
    codes = labels.places_among(keys).astype(labels.codes.dtype)
    return Labels(codes, keys)


def _spell_field(value: object, kind: DataKind | None) -> object:
    if kind is DataKind.TABLE and isinstance(value, Mapping):
        return with_plain_labels(value)
    if kind is None or not kind.holds_labels:
        return value
    if isinstance(value, Mapping):
        return {name: _spell_field(column, kind) for name, column in value.items()}

    # The readers of ids and times take these types as they are.
    if kind in (DataKind.IDS, DataKind.TIMES) and is_polars_column(value):
        return value
    if kind is DataKind.TIMES and _dtype_attribute(value, "kind") == "M":
        return value

    keeps_numbers = kind in (DataKind.FEATURES, DataKind.IDS, DataKind.TIMES)
    plain = _spell_column(value, keeps_numbers)
    if kind is DataKind.LABEL_LISTS and _has_own_order(value):
        order = [spell_object(each) for each in _dtype_attribute(value, "categories")]
        with suppress(InputError):  # It is refused later, under the name of its field.
            return in_order(read_labels(plain, "groups", ordered=True), order)
    return plain


def _spell_column(column: Any, keeps_numbers: bool) -> Any:
    if is_polars_column(column):
        return _spell_polars_column(column, keeps_numbers)
    if _dtype_attribute(column, "name") == "category":
        return _spell_pandas_categories(column, keeps_numbers)
    if hasattr(column, "__array__"):
        return _spell_array(column, keeps_numbers)
    if isinstance(column, list | tuple):
        return _spell_items(column, keeps_numbers)
    return column


def _spell_polars_column(column: Any, keeps_numbers: bool) -> object:
    if column.dtype.is_integer() or column.dtype.to_python() is str:
        return column
    if column.dtype.is_float():
        return _spell_array(column.to_numpy(), keeps_numbers)
    return _spell_items(column.to_list(), keeps_numbers)


def _spell_pandas_categories(column: Any, keeps_numbers: bool) -> object:
    categorical = getattr(column, "array", column)
    categories = _spell_column(categorical.categories, keeps_numbers)
    by_code = np.fromiter([*categories, None], object)  # A gap has the code -1.
    return by_code[categorical.codes].tolist()


def _spell_array(column: Any, keeps_numbers: bool) -> object:
    array = column if isinstance(column, np.ndarray) else np.asarray(column)
    if array.dtype.kind == "f" and _stores_integers(column):
        # Beside a gap, numpy has made floats of the integers, and rounded the long ones.
        items = column.to_pylist() if hasattr(column, "to_pylist") else column.tolist()
        return list(map(spell_object, items))

    # numpy's letters for booleans, dates, objects and floats.
    spelled_kinds = "bMO" if keeps_numbers else "bMOf"
    if array.ndim != 1 or array.dtype.kind not in spelled_kinds:
        return column
    if array.dtype.kind == "O" or np.ma.isMaskedArray(array):
        return _spell_items(array.tolist(), keeps_numbers)
    distinct, codes = np.unique(array, return_inverse=True)
    spellings = np.array([spell_object(each) for each in distinct], dtype=object)
    return spellings[codes].tolist()


def _spell_items(items: Sequence[object], keeps_numbers: bool) -> Sequence[object]:
    if PLAIN_LABEL_TYPES.issuperset(map(type, items)):
        return items
    kept_types = _FRACTION_TYPES if keeps_numbers else ()
    return [each if isinstance(each, kept_types) else spell_object(each) for each in items]


def _stores_integers(column: object) -> bool:
    arrow_type = getattr(column, "type", "")
    stored_type = getattr(column, "dtype", arrow_type)
    return str(stored_type).lower().startswith(("int", "uint"))


def _has_own_order(column: object) -> bool:
    """Whether it is an ordered pandas column or a polars Enum."""
    dtype = getattr(column, "dtype", None)
    return getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"


def _dtype_attribute(column: object, name: str) -> Any:
    """None if the column has no dtype, or one without that attribute."""
    return getattr(getattr(column, "dtype", None), name, None)
