"""Finds the rows that satisfy the rules of `where`."""

import operator
import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats, Mask
from regscore.readers.labels.spellings import trim_times
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of, numbers_in
from regscore.readers.tables.rules import Rule

_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_EQUALITIES = ("=", "!=")
# Unlike NUMBER_PATTERN it bounds the exponent: an id such as 12e4567 is text, not infinity.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def rows_satisfying(ruled: Iterable[tuple[pl.Series, Rule]], n_rows: int) -> Mask:
    """`ruled` has each rule with the cells of its column."""
    kept = np.ones(n_rows, np.bool_)
    for cells, rule in ruled:
        kept &= _satisfies(cells, rule)
    return kept


def _satisfies(cells: pl.Series, rule: Rule) -> Mask:
    """A number is compared with a number by value. All else is compared as text."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    texts = cells.cast(pl.String).str.strip_chars(PADDING).fill_null("")
    as_text = _satisfies_as_text(texts, rule)
    limit, unit = _number_and_unit(rule)
    if not _NUMBER.fullmatch(limit):
        return as_text

    holds = _COMPARISONS[rule.sign]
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
    elif _DATE.match(value):
        texts = _as_moments(texts)
        value = _as_moments(pl.Series([value])).item()
    satisfied: Mask = _COMPARISONS[rule.sign](texts, value).to_numpy(writable=True)
    if rule.sign not in _EQUALITIES:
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
    if not unit and rule.sign not in _EQUALITIES:
        return numbers
    if found.units is None:
        return np.full(len(numbers), np.nan) if unit else numbers
    return np.where(found.units.fill_null(unit) == unit, numbers, np.nan)


def _as_moments(texts: pl.Series) -> pl.Series:
    """The spellings of ISO 8601 as one, in which the order of the text is that of time."""
    bare = texts.str.replace(r"^(.{10})T", "$1 ").str.replace(r"(Z|\+00:?00)$", "")
    return trim_times(bare.str.replace(r"^(.{10} \d\d:\d\d)$", "$1:00"))
