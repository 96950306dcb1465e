"""The spellings of a number that have one meaning, and the unit that may stand beside it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from regscore.readers.tables.names import PADDING

MISSING_WORDS = ("", "na", "n/a", "nan", "#n/a", "<na>", "null", "none", "?")

_PLAIN_SIGNS = {"\u2212": "-", "\uff0d": "-", "\uff0e": ".", "\uff05": "%"} | {
    chr(0xFF10 + digit): str(digit) for digit in range(10)
}
_SPACES = "[ \u00a0\u2009\u202f'\u2019]"
_PYTHON_TYPE = r"(?:\w+\.)*(?i:tensor|\w*array|decimal|u?int\d+|b?float\d+|(?:long)?double)"
# Such as [1.5], np.float64(1.5), tensor([1.5], device='cuda:0') and <tf.Tensor: shape=(), numpy=1.5>.
_PRINTED = (
    r"^\[+\s*([^\[\]\s,()]+)\s*\]+$"
    rf"|^\[*{_PYTHON_TYPE}\([\['\s]*([^\[\]\s,'()]+)[\]'\s]*(?:,\s*\w+=(?:[^()]|\([\d,]*\))*)?\)\]*$"
    r"|^<tf\.Tensor: .*numpy=([^\s,()]+)>$"
)
_CURRENCY_SIGN = "[$¢-¥֏؋৳฿៛₠-\u20cf﷼\uff04￠￡￥￦]"
# Letters before a number need a space after them, or Q1 and PM2.5 would be amounts.
_BEFORE = rf"[A-Z]{{0,3}}{_CURRENCY_SIGN}|%|(?:R[pMs]?|kr|USD|EUR|GBP|CHF)\.?|[^\W\d_]{{2,3}}[./]?\s"
_AFTER = rf"[%‰]|[A-Z]{{0,3}}{_CURRENCY_SIGN}(?:/\w+)?|(?:[°℃℉]|[^\W\d_])(?:[^\W\d_]|[²³/.]){{0,8}}[23]?"
_AMOUNT = (
    rf"^(?P<outer>[-+(]?)\s*(?P<before>{_BEFORE})?\s*(?P<inner>[-+(]?)\s*"
    rf"(?P<digits>[.,]?[0-9]+(?:(?:[.,]|{_SPACES})[0-9]+)*(?:[eE][-+]?[0-9]+)?)"
    rf"\s*(?P<closing>[-)]?)\s*(?P<after>{_AFTER})?\s*(?P<last>[-)]?)$"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_LOOSE_NUMBER = re.compile(
    r"[\[(]*[-+\u2212]?[.,]?\d[\d.,\s']*([eE][-+]?\d+)?[\])%]*"
    rf"|{_PYTHON_TYPE}\([\['\s]*-?\d.*"
    rf"|[-(]?[A-Z]{{0,3}}{_CURRENCY_SIGN}[-(\s]*\d[\d.,\s']*\)?|[-(]?\d[\d.,\s']*{_CURRENCY_SIGN}\)?"
    # With letters, only a fraction tells an amount from a name such as 2025 Q1.
    rf"|[-(]?(?:{_BEFORE})\s*[\d.,]+[.,]\d\d+\)?|-?[\d.,]+[.,]\d+\s*(?:{_AFTER})"
)
_FRACTION = re.compile(rf"\d*(?:(?P<group>[.,]|{_SPACES})\d{{3}})*(?P<mark>[.,])\d+(?:[eE][-+]?\d+)?")
_ONE_GROUP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class NumberCells(NamedTuple):
    values: pl.Series  # null where the cell is missing or unread
    unread: pl.Series  # the indices of the cells that are neither a number nor missing
    units: pl.Series | None = None  # of each finite number, "" for none; None if no cell has one

    def unit_among(self, rows: pl.Series | None = None) -> str:
        """The one that most of these rows have."""
        if self.units is None:
            return ""
        units = (self.units if rows is None else self.units.filter(rows)).drop_nulls()
        return str(units.unique(maintain_order=True)[units.unique_counts().arg_max() or 0]) if len(units) else ""

    def faults(self) -> pl.Series:
        """The indices of the cells that keep the column from being numbers of one unit."""
        if self.units is None:
            return self.unread
        return pl.concat([self.unread, (self.units != self.unit_among()).arg_true()]).sort()


def looks_numeric(cell: str) -> bool:
    """A loose test, for telling rows of data from headers and titles."""
    return _LOOSE_NUMBER.fullmatch(cell.strip(PADDING)[:64]) is not None


def digits_of(cell: str) -> str:
    """Without its unit, if it has one."""
    amount = re.match(_AMOUNT, cell.strip(PADDING)[:64])
    return amount["digits"] if amount and (amount["before"] or amount["after"]) else cell.strip(PADDING)


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some cells show one and none the other. 745,79 shows it, but 1,234 and 1,234,567 do not."""
    marks = set()
    for cell in cells:
        digits = digits_of(cell).lstrip("+-\u2212")
        found = _FRACTION.fullmatch(digits)
        if found and found["mark"] != found["group"] and not _ONE_GROUP.fullmatch(digits):
            marks.add(found["mark"])
    return marks.pop() if len(marks) == 1 else None


def numbers_in(cells: pl.Series, decimal: str | None) -> NumberCells:
    values = _as_floats(cells, decimal)
    if values.null_count() == cells.null_count():
        return NumberCells(values, pl.Series(dtype=pl.UInt32))
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    texts = cells.gather(odd).str.strip_chars(PADDING)
    mended, units = _as_floats(texts, decimal), None
    expected = ~texts.str.to_lowercase().is_in(MISSING_WORDS)
    if (mended.is_null() & expected).any():
        texts = texts.str.replace(_PRINTED, "${1}${2}${3}").str.replace_many(_PLAIN_SIGNS)
        mended = _as_floats(_without_thousands(texts, decimal), decimal)
    if (mended.is_null() & expected).any():
        texts, units = _without_units(texts)
        mended = _as_floats(_without_thousands(texts, decimal), decimal)
    values, unread = values.scatter(odd, mended), odd.filter(mended.is_null() & expected)
    if units is None or not ((units != "") & mended.is_not_null()).any():
        return NumberCells(values, unread)
    units = pl.repeat("", len(cells), eager=True).scatter(odd, units)
    return NumberCells(values, unread, units.set(~values.is_finite().fill_null(False), None))


def _without_units(texts: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Beside a unit, brackets and a minus at the end are an accountant's signs for a negative amount."""
    parts = texts.str.extract_groups(_AMOUNT).struct.unnest().fill_null("")
    unit = (parts["before"] + " " + parts["after"]).str.strip_chars().str.replace_all(r"\s+", " ")
    signs = parts["outer"] + parts["inner"] + parts["closing"] + parts["last"]
    amounts = signs.replace_strict(_SIGNS, default=None) + parts["digits"]
    return amounts.zip_with((unit != "") & amounts.is_not_null(), texts), unit


def _as_floats(texts: pl.Series, decimal: str | None) -> pl.Series:
    if decimal == ",":
        # Swapped, so that a point makes the cell unreadable instead of passing for a decimal mark.
        texts = texts.str.replace_many([",", "."], [".", ","])
    return texts.cast(pl.Float64, strict=False)


def _without_thousands(texts: pl.Series, decimal: str | None) -> pl.Series:
    """Take out thousands separators where they can be nothing else."""
    mark, group = (",", r"\.") if decimal == "," else (r"\.", ",")
    # 1,234 alone could be a fraction. It takes a known mark or a cell such as 1,234.5 or 1,234,567 to tell.
    proof = rf"^[-+]?[1-9]\d{{0,2}}({group}\d{{3}})+({group}\d{{3}}|{mark}\d+)$"
    separator = f"(?:{_SPACES}|{group})" if decimal or texts.str.contains(proof).any() else _SPACES
    grouped = texts.str.contains(rf"^[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+({mark}\d+)?$")
    return texts.str.replace_all(separator, "").zip_with(grouped, texts)
