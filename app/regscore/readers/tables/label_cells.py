"""Cells as labels, and a feature's cells as numbers or as labels."""

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import Labels
from regscore.readers.label_spellings import spell_cells
from regscore.readers.tables.number_spellings import numbers_in
from regscore.schemas.limits import NO_LIMITS, Limits

# Such as 007, and whole numbers that a float would round.
_CODE = r"^\s*(0\d+|\d{16,})\s*$"
# Such as SKU 12 and 3B, whose letters are no unit.
_NAME_WITH_NUMBER = r"^\s*(\p{L}+\.?\s*\d{1,3}|\d+[A-Z])\s*$"


def as_labels(cells: pl.Series, limits: Limits, *, are_groups: bool) -> Labels:
    if cells.is_empty():
        return Labels.from_codes(np.empty(0, np.intp), [])
    # pyarrow encodes in a third of the time that polars takes.
    encoded = pa.chunked_array(cells.rechunk()).dictionary_encode("encode").combine_chunks()
    if are_groups:
        # Checked before each label costs a Python string.
        limits.enforce_groups(len(encoded.dictionary))
    spellings = spell_cells(pl.Series(encoded.dictionary)).to_list()
    return Labels.from_codes(pl.Series(encoded.indices).to_numpy(), spellings, ordered=are_groups)


def as_feature(cells: pl.Series, decimal: str | None) -> Floats | Labels:
    """Numbers if all the cells are, and otherwise labels."""
    if cells.dtype.is_float() or (cells.dtype.is_integer() and not (cells.cast(pl.Float64).abs() >= 2**53).any()):
        return cells.cast(pl.Float64).to_numpy()
    if cells.dtype == pl.String and numbers_in(cells.head(100), decimal).unread.is_empty():
        numbers = numbers_in(cells, decimal)
        if numbers.faults().is_empty() and not cells.str.contains(f"{_CODE}|{_NAME_WITH_NUMBER}").any():
            return numbers.values.to_numpy()
    return as_labels(cells, NO_LIMITS, are_groups=False)
