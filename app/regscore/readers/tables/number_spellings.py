"""Reads the spellings of a number that have one meaning, and the unit that may stand beside it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_patterns import (
    AMOUNT,
    FRACTION,
    LOOSE_NUMBER,
    ONE_GROUP,
    PRINTED_NUMBER,
    THOUSANDS_SPACE,
)

MISSING_WORDS = ("", "na", "n/a", "nan", "#n/a", "<na>", "null", "none", "?")

_LONGEST_NUMBER = 64  # characters of a cell that a loose match looks at
# The typographic minus, and the full-width forms of East Asian text.
_AS_ASCII = {
    "\u2212": "-",
    "\uff0d": "-",
    "\uff0e": ".",
    "\uff05": "%",
    **{chr(0xFF10 + digit): str(digit) for digit in range(10)},
}
# What all the signs and brackets of an amount come to. Any other mixture is not read.
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}


class NumberCells(NamedTuple):
    """A column of text, read as numbers."""

    values: pl.Series  # null where the cell is missing or unread
    unread: pl.Series  # the indices of the cells that are neither a number nor missing
    units: pl.Series | None = None  # of each finite number, "" for none; None if no cell has one

    def unit_among(self, rows: pl.Series | None = None) -> str:
        """The commonest unit among the rows of this mask, or among all."""
        if self.units is None:
            return ""
        units = self.units if rows is None else self.units.filter(rows)
        units = units.drop_nulls()
        commonest = units.unique_counts().arg_max()
        if commonest is None:
            return ""
        return str(units.unique(maintain_order=True)[commonest])

    def faults(self) -> pl.Series:
        """The indices of the cells that keep the column from being numbers of one unit."""
        if self.units is None:
            return self.unread
        of_other_units = (self.units != self.unit_among()).arg_true()
        return pl.concat([self.unread, of_other_units]).sort()


def looks_numeric(cell: str) -> bool:
    """A loose test, for telling rows of data from headers and titles."""
    return LOOSE_NUMBER.fullmatch(cell.strip(PADDING)[:_LONGEST_NUMBER]) is not None


def digits_of(cell: str) -> str:
    """The digits of an amount with a unit. Any other cell only loses its outer spaces."""
    text = cell.strip(PADDING)
    amount = re.match(AMOUNT, text[:_LONGEST_NUMBER])
    if amount and (amount["before"] or amount["after"]):
        return amount["digits"]
    return text


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark that the cells show. None if they show neither mark, or both.

    745,79 shows a decimal comma, but 1,234 and 1,234,567 do not.
    """
    marks: set[str] = set()
    unseen = {".", ","}
    for cell in cells:
        if unseen.isdisjoint(cell):  # It has nothing new to show.
            continue
        digits = digits_of(cell).lstrip("+-\u2212")
        fraction = FRACTION.fullmatch(digits)
        if fraction and fraction["mark"] != fraction["group"] and not ONE_GROUP.fullmatch(digits):
            marks.add(fraction["mark"])
            unseen -= marks
    if len(marks) != 1:
        return None
    return marks.pop()


def numbers_in(cells: pl.Series, decimal: str | None) -> NumberCells:
    """Reads a column of text. `decimal` is its decimal mark, if that is known."""
    check_cancelled()
    values = _as_floats(cells, decimal)
    # Every cell is a plain number.
    if values.null_count() == cells.null_count():
        return NumberCells(values, unread=pl.Series(dtype=pl.UInt32))

    odd_indices = (values.is_null() & cells.is_not_null()).arg_true()
    odd = _read_odd_cells(cells.gather(odd_indices), decimal)
    values = values.scatter(odd_indices, odd.values)
    unread = odd_indices.gather(odd.unread)
    if odd.units is None:
        return NumberCells(values, unread)
    units = pl.repeat("", len(cells), eager=True).scatter(odd_indices, odd.units)
    is_finite = values.is_finite().fill_null(False)
    return NumberCells(values, unread, units.set(~is_finite, None))


def _read_odd_cells(cells: pl.Series, decimal: str | None) -> NumberCells:
    """Cells that are not plain numbers. Each step is taken only if some are still unread."""
    texts = cells.str.strip_chars(PADDING)
    is_filled = ~texts.str.to_lowercase().is_in(MISSING_WORDS)
    values = _as_floats(texts, decimal)

    if (values.is_null() & is_filled).any():
        texts = texts.str.replace(PRINTED_NUMBER, "${1}${2}${3}").str.replace_many(_AS_ASCII)
        values = _as_floats(_without_thousands(texts, decimal), decimal)

    units = None
    if (values.is_null() & is_filled).any():
        texts, found_units = _without_units(texts)
        values = _as_floats(_without_thousands(texts, decimal), decimal)
        if ((found_units != "") & values.is_not_null()).any():
            units = found_units

    unread = (values.is_null() & is_filled).arg_true()
    return NumberCells(values, unread, units)


def _without_units(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The texts without their units, and the units.

    Beside a unit, brackets and a minus at the end are an accountant's signs for a negative amount.
    """
    parts = texts.str.extract_groups(AMOUNT).struct.unnest().fill_null("")
    units = parts["before"] + " " + parts["after"]
    units = units.str.strip_chars().str.replace_all(r"\s+", " ")
    signs = parts["outer"] + parts["inner"] + parts["closing"] + parts["last"]
    amounts = signs.replace_strict(_SIGNS, default=None) + parts["digits"]
    is_amount = (units != "") & amounts.is_not_null()
    return amounts.zip_with(is_amount, texts), units


def _as_floats(texts: pl.Series, decimal: str | None) -> pl.Series:
    if decimal == ",":
        # Swapped, so that a point makes the cell unreadable instead of passing for a decimal mark.
        texts = texts.str.replace_many([",", "."], [".", ","])
    return texts.cast(pl.Float64, strict=False)


def _without_thousands(texts: pl.Series, decimal: str | None) -> pl.Series:
    """Takes out thousands separators where they can be nothing else."""
    if decimal == ",":
        mark = ","
        group = r"\."
    else:
        mark = r"\."
        group = ","
    lead = r"^[-+]?[1-9]\d{0,2}"
    fraction = rf"{mark}\d+"
    thousand = rf"{group}\d{{3}}"

    # 1,234 alone could be a fraction. It takes a known mark to tell, or a cell such as 1,234.5
    # or 1,234,567.
    separator = THOUSANDS_SPACE
    if decimal or texts.str.contains(f"{lead}({thousand})+({thousand}|{fraction})$").any():
        separator = f"(?:{THOUSANDS_SPACE}|{group})"
    is_grouped = texts.str.contains(rf"{lead}({separator}\d{{3}})+({fraction})?$")
    return texts.str.replace_all(separator, "").zip_with(is_grouped, texts)
