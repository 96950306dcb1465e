"""Finds the rows that satisfy the rules of `where`."""

import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats, Mask
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of, numbers_in
from regscore.readers.tables.rules import Rule
from regscore.readers.tables.time_filter import satisfies_as_time

# Unlike NUMBER_PATTERN it bounds the exponent: an id such as 12e4567 is text, not infinity.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)


def rows_satisfying(
    ruled: Iterable[tuple[pl.Series, Rule]], n_rows: int, time_format: str | None
) -> Mask:
    """`ruled` has each rule with the cells of its column."""
    kept = np.ones(n_rows, np.bool_)
    for cells, rule in ruled:
        # A row that is left out may hold anything, so a later rule does not look at it.
        kept[kept] = _satisfies(cells.filter(kept), rule, time_format)
    return kept


def _satisfies(cells: pl.Series, rule: Rule, time_format: str | None) -> Mask:
    """Times are compared as instants and numbers by value. All else is compared as text."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    texts = cells.cast(pl.String).str.strip_chars(PADDING).fill_null("")
    as_time = satisfies_as_time(texts, rule, time_format)
    if as_time is not None:
        return as_time
    as_text = _satisfies_as_text(texts, rule)
    limit, unit = _number_and_unit(rule)
    if not _NUMBER.fullmatch(limit):
        return as_text

    holds = rule.holds
    numbers = _comparable_numbers(texts, rule, unit)
    satisfied: Mask = np.where(np.isnan(numbers), as_text, holds(numbers, float(limit)))
    if abs(float(limit)) >= 2**53:  # Long ids that differ may be the same float.
        for row in np.flatnonzero(numbers == float(limit)).tolist():
            if _NUMBER.fullmatch(texts[row]):
                satisfied[row] = holds(Decimal(texts[row]), Decimal(limit))
    return satisfied


def _satisfies_as_text(texts: pl.Series, rule: Rule) -> Mask:
    value = rule.value
    if value.lower() in ("true", "false"):
        texts = texts.str.to_lowercase()
        value = value.lower()
    satisfied: Mask = rule.holds(texts, value).to_numpy(writable=True)
    if not rule.is_equality:
        satisfied &= ~texts.str.to_lowercase().is_in(MISSING_WORDS).to_numpy()
    return satisfied


def _number_and_unit(rule: Rule) -> tuple[str, str]:
    """Of a value such as $1,200. One that is no number comes back much as it is."""
    if digits_of(rule.value) != rule.value:
        amount = numbers_in(pl.Series([rule.value]), rule.decimal)
        if amount.units is not None:
            return str(amount.values[0]), amount.unit_among()
    return rule.value.replace(rule.decimal or ".", "."), ""


def _comparable_numbers(texts: pl.Series, rule: Rule, unit: str) -> Floats:
    """NaN for the other cells. $120 is above 100, but the code AB 7 is not 7."""
    found = numbers_in(texts, rule.decimal)
    numbers: Floats = found.values.to_numpy()
    if not unit and not rule.is_equality:
        return numbers
    if found.units is None:
        return np.full(len(numbers), np.nan) if unit else numbers
    return np.where(found.units.fill_null(unit) == unit, numbers, np.nan)
