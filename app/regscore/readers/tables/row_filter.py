"""Which rows satisfy the rules of `where`."""

import operator
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np
import polars as pl

from regscore.core.data.arrays import Mask
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.number_spellings import MISSING_WORDS, digits_of, numbers_in
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import Rule
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import Batch, Items, RowNumbers, rows_where

_SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Unlike NUMBER_PATTERN it bounds the exponent: an id such as 12e4567 is text, not infinity.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def read_kept_cells(
    cells: Mapping[int, pl.Series],
    rows: RowNumbers,
    start: int,
    selection: Selection,
    job: ReadJob,
    items: Items = None,
) -> Batch:
    """As `read_cells`, but a row that a rule leaves out may hold anything."""
    if selection.rules:
        kept = satisfying(((cells[at], rule) for at, rule in selection.rules), len(rows))
        cells, rows = {at: column.filter(kept) for at, column in cells.items()}, rows_where(rows, kept)
        items = None if items is None else items[kept]
    return read_cells(cells, rows, start, selection, job, items)


def excusing(cells: Mapping[int, pl.Series], kept: Mask, selection: Selection, job: ReadJob) -> dict[int, pl.Series]:
    """Every row stays, but in one that is to be left out, a cell that is no number of the same unit is emptied."""
    excused = dict(cells)
    for at in (at for at in selection.numbers if cells[at].dtype == pl.String):
        values, _, units = numbers = numbers_in(cells[at], job.layout.decimal)
        fits = values.is_not_null() if units is None else units.eq_missing(numbers.unit_among(pl.Series(kept)))
        excused[at] = cells[at].zip_with(fits | pl.Series(kept), cells[at].clear(len(kept)))
    return excused


def satisfying(ruled: Iterable[tuple[pl.Series, Rule]], rows: int, decimal: str | None = None) -> Mask:
    kept = np.ones(rows, np.bool_)
    for cells, rule in ruled:
        kept &= _satisfies(cells, rule, decimal)
    return kept


def _satisfies(cells: pl.Series, rule: Rule, decimal: str | None) -> Mask:
    holds = _SIGNS[rule.sign]
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    texts, value = cells.cast(pl.String).str.strip_chars(PADDING).fill_null(""), rule.value
    if value.lower() in ("true", "false"):
        texts, value = texts.str.to_lowercase(), value.lower()
    elif _DATE.match(value):
        texts, value = _as_moments(texts), _as_moments(pl.Series([value])).item()
    satisfied: Mask = holds(texts, value).to_numpy(writable=True)
    if rule.sign not in ("=", "!="):
        satisfied &= ~texts.str.to_lowercase().is_in(MISSING_WORDS).to_numpy()
    unit = ""
    if digits_of(value) != value and (amount := numbers_in(pl.Series([value]), decimal)).units is not None:
        value, unit = str(amount.values[0]), amount.unit_among()
    value = value.replace(decimal or ".", ".")
    if _NUMBER.fullmatch(value):
        values, _, units = numbers_in(texts, decimal)
        numbers, limit = values.to_numpy(), float(value)
        # $120 is above 100, but the code AB 7 is not 7.
        if unit or rule.sign in ("=", "!="):
            numbers = np.where(not unit if units is None else units.fill_null(unit) == unit, numbers, np.nan)
        satisfied = np.where(np.isnan(numbers), satisfied, holds(numbers, limit))
        # Long ids that differ may be the same float.
        for at in np.flatnonzero(numbers == limit).tolist() if abs(limit) >= 2**53 else ():
            if _NUMBER.fullmatch(texts[at]):
                satisfied[at] = holds(Decimal(texts[at]), Decimal(value))
    return satisfied


def _as_moments(texts: pl.Series) -> pl.Series:
    """The spellings of ISO 8601 as one, in which the order of the text is that of time."""
    bare = texts.str.replace(r"^(.{10})T", "$1 ").str.replace(r"(Z|\+00:?00)$", "")
    bare = bare.str.replace(r"^(.{10} \d\d:\d\d)$", "$1:00").str.replace(r"\.0*$|(\.\d*[1-9])0+$", "$1")
    return bare.str.strip_suffix(" 00:00:00")
