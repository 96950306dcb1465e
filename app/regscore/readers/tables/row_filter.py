"""Finds the rows that satisfy the rules of `where`."""

import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import polars as pl

from regscore.core.data.arrays import EXACT_INTEGER_LIMIT, Floats, Mask
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of, numbers_in
from regscore.readers.tables.rule_refusals import (
    refuse_name_of_month,
    refuse_near_miss,
    refuse_unknown_category,
    refuse_unlike_cells,
)
from regscore.readers.tables.rules import Rule
from regscore.readers.tables.time_filter import satisfies_as_time

# Unlike NUMBER_PATTERN it bounds the exponent: an id such as 12e4567 is text, not infinity.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DIGITS_OF_A_RUN = 20  # Numbers within text are padded to this width, so that they sort by value.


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
    """Compares times as instants, categories by order, numbers by value and the rest as text."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    texts = cells.cast(pl.String).str.strip_chars(PADDING).fill_null("")
    as_time = satisfies_as_time(texts, rule, time_format)
    if as_time is not None:
        return as_time
    if _goes_by_categories(rule):
        return _is_in_order_of_categories(texts, rule)
    limit, unit = _number_and_unit(rule)
    if _NUMBER.fullmatch(limit):
        satisfied = _satisfies_as_number(texts, rule, limit, unit)
    elif rule.is_equality:
        satisfied = _equals_as_text(texts, rule)
    else:
        satisfied = _is_in_order_as_text(texts, rule)
    if rule.sign == "!=" and satisfied.all():
        refuse_near_miss(texts, rule)
    return satisfied


def _goes_by_categories(rule: Rule) -> bool:
    """Categories that are all numbers compare as numbers, as they do in any other column."""
    if rule.is_equality:
        return False
    categories = _trimmed_categories(rule)
    return rule.value in categories and not all(map(_NUMBER.fullmatch, categories))


def _is_in_order_of_categories(texts: pl.Series, rule: Rule) -> Mask:
    categories = _trimmed_categories(rule)
    limit = categories.index(rule.value)
    kept = [category for place, category in enumerate(categories) if rule.holds(place, limit)]
    is_kept = texts.is_in(pl.Series(kept, dtype=pl.String).implode())
    satisfied: Mask = (is_kept & (texts != "")).to_numpy()
    return satisfied


def _trimmed_categories(rule: Rule) -> list[str]:
    return [category.strip(PADDING) for category in rule.categories]


def _satisfies_as_number(texts: pl.Series, rule: Rule, limit: str, unit: str) -> Mask:
    """A word such as `unknown` is neither less nor greater than a number."""
    holds = rule.holds
    numbers = _comparable_numbers(texts, rule, unit)
    satisfied: Mask = holds(numbers, float(limit))
    is_unread = np.isnan(numbers)
    if rule.is_equality:
        satisfied[is_unread] = _equals_as_text(texts.filter(is_unread), rule)
    else:
        unread = texts.filter(is_unread)
        # A cell with a digit may be a number in another spelling, so it is not silently dropped.
        refuse_unlike_cells(unread.filter(unread.str.contains(r"\d")), rule)
    if abs(float(limit)) >= EXACT_INTEGER_LIMIT:  # Long ids that differ may be the same float.
        for row in np.flatnonzero(numbers == float(limit)).tolist():
            if _NUMBER.fullmatch(texts[row]):
                satisfied[row] = holds(Decimal(texts[row]), Decimal(limit))
    return satisfied


def _equals_as_text(texts: pl.Series, rule: Rule) -> Mask:
    """For `=` and `!=`."""
    value = rule.value
    if value.lower() in ("true", "false"):
        texts = texts.str.to_lowercase()
        value = value.lower()
    satisfied: Mask = rule.holds(texts, value).to_numpy()
    return satisfied


def _is_in_order_as_text(texts: pl.Series, rule: Rule) -> Mask:
    """Letters go by the alphabet and digits by their value, so that d_10 comes after d_9."""
    refuse_unknown_category(rule)
    refuse_name_of_month(rule)
    value = pl.Series([rule.value])
    # A cell that starts like a number or a date is in order only among those of its own form.
    with_digits_first = texts.filter(texts.str.contains(r"^\W*\d"))
    is_unlike = _forms(with_digits_first) != _forms(value).item()
    refuse_unlike_cells(with_digits_first.filter(is_unlike), rule)

    is_in_order = rule.holds(_padded(texts), _padded(value).item())
    satisfied: Mask = (is_in_order & ~texts.str.to_lowercase().is_in(MISSING_WORDS)).to_numpy()
    return satisfied


def _forms(texts: pl.Series) -> pl.Series:
    """Each text with 0 for every run of digits, so that 1.2.10 and 3.0.1 have one form."""
    return texts.str.replace_all(r"\d+", "0")


def _padded(texts: pl.Series) -> pl.Series:
    """Each run of digits gets zeros before it, up to one width."""
    with_zeros = texts.str.replace_all(r"\d+", "0" * _DIGITS_OF_A_RUN + "$0")
    return with_zeros.str.replace_all(rf"0*(\d{{{_DIGITS_OF_A_RUN},}})", "$1")


def _number_and_unit(rule: Rule) -> tuple[str, str]:
    """The rule's value as a number with a decimal point, and its unit: $1.5 gives 1.5 and $.

    A value that is no number comes back as text, with no unit.
    """
    if digits_of(rule.value) != rule.value:
        amount = numbers_in(pl.Series([rule.value]), rule.decimal)
        if amount.units is not None:
            return str(amount.values[0]), amount.unit_among()
    return rule.value.replace(rule.decimal or ".", "."), ""


def _comparable_numbers(texts: pl.Series, rule: Rule, unit: str) -> Floats:
    """The cells as numbers, with NaN for each that does not compare with a value in `unit`.

    A value with no unit is less or greater than any amount, but equals only a bare number: $120 is
    above 100, but the code AB 7 is not 7.
    """
    found = numbers_in(texts, rule.decimal)
    numbers: Floats = found.values.to_numpy()
    if not unit and not rule.is_equality:
        return numbers
    if found.units is None:
        return np.full(len(numbers), np.nan) if unit else numbers
    return np.where(found.units.fill_null(unit) == unit, numbers, np.nan)
