"""The columns of a pandas, polars or Arrow frame, as Arrow. pandas is never imported here."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import shortened
from regscore.readers.labels.spellings import spell_object


def columns_of_frame(frame: Any, field: str) -> list[tuple[object, object]]:
    """Each column's name and values. The named levels of a pandas index count as columns."""
    if isinstance(frame, pl.DataFrame):
        return list(frame.to_dict().items())
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(zip(frame.column_names, frame.columns, strict=True))
    is_pandas_frame = hasattr(frame, "iloc") and hasattr(frame, "columns")
    if is_pandas_frame:
        levels = [
            (name, frame.index.get_level_values(level))
            for level, name in enumerate(frame.index.names)
            if name is not None and name not in frame
        ]
        return [*frame.items(), *levels]
    message = Message(
        "{} must be a pandas or polars DataFrame or an Arrow table here, not a {}.",
        option(field),
        shortened(type(frame).__name__),
    )
    raise InputError(ErrorCode.INVALID_TYPE, message, field)


def as_arrow(column: object) -> pa.ChunkedArray:
    if isinstance(column, pl.Series):
        column = _from_polars(column)
    elif not isinstance(column, pa.Array | pa.ChunkedArray):
        column = _from_pandas(column)
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _from_polars(column: pl.Series) -> pa.Array:
    if column.dtype == pl.Object:
        return _as_text(column)
    try:
        return column.to_arrow()
    except pa.ArrowInvalid:  # Arrow has no integers of 128 bits.
        return _as_text(column)


def _from_pandas(column: Any) -> pa.Array:
    if column.dtype.name == "category":
        codes = column.array.codes
        categories = as_arrow(column.dtype.categories).combine_chunks()
        return pa.DictionaryArray.from_arrays(
            codes, categories, mask=codes < 0, ordered=column.dtype.ordered
        )
    if column.dtype.name.startswith(("interval", "period")):
        return _as_text(column)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return _as_text(column)


def _as_text(column: Collection[object]) -> pa.Array:
    """The column as strings. This is for mixed types, and for the types that Arrow lacks."""
    texts: list[str | None] = []
    for cell in map(spell_object, column):
        if cell is None or isinstance(cell, str):
            texts.append(cell)
        elif isinstance(cell, float | Integral):  # `spell_object` leaves only NaN and whole ones.
            is_nan = cell != cell
            texts.append(None if is_nan else str(int(cell)))
        else:
            # An object with no spelling gets a type that the reader refuses.
            unreadable = pa.opaque(pa.null(), type(cell).__name__, "python")
            return unreadable.wrap_array(pa.nulls(len(column)))
    return pa.array(texts, pa.string())
