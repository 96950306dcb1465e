"""A column's cells as labels, as groups, or as a feature."""

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.data.arrays import EXACT_INTEGER_LIMIT, Floats
from regscore.core.data.labels import Labels
from regscore.readers.labels.spellings import spell_cells
from regscore.readers.tables.number_spellings import mark_shown, numbers_in
from regscore.schemas.limits import NO_LIMITS, Limits

# Labels that would pass for numbers: codes such as 007, and whole numbers that a float would round.
_CODE = r"^\s*(0\d+|\d{16,})\s*$"
# Such as SKU 12 and 3B, whose letters are no unit.
_NAME_WITH_NUMBER = r"^\s*(\p{L}+\.?\s*\d{1,3}|\d+[A-Z])\s*$"
_FIRST_CELLS = 100  # which are tried as numbers before the whole column is


def labels_of_cells(cells: pl.Series) -> Labels:
    return _encoded(cells, NO_LIMITS, ordered=False)


def groups_of_cells(cells: pl.Series, limits: Limits) -> Labels:
    """The cells as labels, whose keys come in the order of a reply. Refuses too many groups."""
    return _encoded(cells, limits, ordered=True)


def _encoded(cells: pl.Series, limits: Limits, ordered: bool) -> Labels:
    if cells.is_empty():
        return Labels.from_codes(np.empty(0, np.intp), [])
    # pyarrow encodes in a third of the time that polars takes.
    encoded = pa.chunked_array(cells.rechunk()).dictionary_encode("encode").combine_chunks()
    limits.enforce_groups(len(encoded.dictionary))  # before each label costs a Python string
    spellings = spell_cells(pl.Series(encoded.dictionary)).to_list()
    return Labels.from_codes(pl.Series(encoded.indices).to_numpy(), spellings, ordered)


def as_feature(cells: pl.Series, decimal: str | None) -> Floats | Labels:
    """Numbers if all the cells are, and otherwise labels."""
    numbers = None
    if cells.dtype == pl.String:
        numbers = _numbers_in_text(cells, decimal)
    elif cells.dtype.is_float() or _are_exact_as_floats(cells):
        numbers = cells.cast(pl.Float64).to_numpy()
    return labels_of_cells(cells) if numbers is None else numbers


def _are_exact_as_floats(cells: pl.Series) -> bool:
    return (
        cells.dtype.is_integer() and not (cells.cast(pl.Float64).abs() >= EXACT_INTEGER_LIMIT).any()
    )


def _numbers_in_text(cells: pl.Series, decimal: str | None) -> Floats | None:
    decimal = mark_shown(cells.drop_nulls().head(_FIRST_CELLS)) or decimal
    if not numbers_in(cells.head(_FIRST_CELLS), decimal).unread.is_empty():
        return None
    numbers = numbers_in(cells, decimal)
    if not numbers.faults().is_empty() or cells.str.contains(f"{_CODE}|{_NAME_WITH_NUMBER}").any():
        return None
    return numbers.values.to_numpy()
