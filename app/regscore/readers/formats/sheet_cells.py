"""A sheet's chosen cells, mended by what its markup tells."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from regscore.core.errors import InputError
from regscore.readers.formats.sheet_markup import SheetMarkup
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import cell_place

# Times and durations come as dates near the day from which a workbook counts.
_EARLY_DATE = r"^(18\d\d|19[0-2]\d)-\d\d-\d\d "


@dataclass(frozen=True)
class SheetCells:
    """A grid starts at row 1, and at `first_column`. Its rows of data start at the index `header_row`."""

    markup: SheetMarkup
    first_column: int
    header_row: int
    selection: Selection

    def check_formulas(self, grid: pl.DataFrame) -> None:
        """Libraries store 0 or nothing for a formula, and LibreOffice saves that 0 again as if it were a result."""
        fields = self.selection.texts | self.selection.numbers
        is_blank = {at: (grid.to_series(at).fill_null("") == "").to_numpy() for at in fields}
        is_void = {at: is_blank[at] | grid.to_series(at).eq_missing("0").to_numpy() for at in fields}
        doubted = {at for at in fields if is_void[at][self.header_row :].any()}
        first_rows: dict[int, int] = {}
        for area, is_text in self.markup.formulas({at + self.first_column for at in doubted}) if doubted else ():
            rows = slice(max(area.rows.start, self.header_row), area.rows.stop)
            for at in [at for at in doubted if at + self.first_column in area.columns and rows.start < rows.stop]:
                first_rows.setdefault(at, rows.start)
                if is_text or not is_void[at][rows].all():
                    doubted.remove(at)
            if not doubted:
                return
        for at in sorted(doubted & first_rows.keys(), key=first_rows.__getitem__):
            row = first_rows[at]
            # Among typed numbers, a spreadsheet's own formula may well come to 0.
            if self.markup.awaits_calculation or is_blank[at][row:][:1].all() or is_void[at][self.header_row :].all():
                detail = (
                    f"{cell_place(self.selection.names[at], row + 1)} is a formula, and every formula in that column "
                    "holds 0 or nothing, as when it was never calculated. Recalculate the workbook (Ctrl+Shift+F9 in "
                    "LibreOffice) and save it, or write values in place of formulas."
                )
                raise InputError("uncalculated_formula", detail, fields[at])

    def times_in(self, grid: pl.DataFrame) -> dict[int, list[int]]:
        """For the columns of labels, the rows that hold a time or a duration."""
        doubted = {at for at in self.selection.texts if grid.to_series(at).str.contains(_EARLY_DATE).any()}
        rows: dict[int, list[int]] = {}
        for column, row in self.markup.times() if doubted else ():
            if column - self.first_column in doubted and row < grid.height:
                rows.setdefault(column - self.first_column, []).append(row)
        return rows

    def with_merged_labels(self, grid: pl.DataFrame) -> pl.DataFrame:
        """pandas and people merge a group's label down over its rows, and only the top cell stores it."""
        tops = {at: np.arange(grid.height) for at in self.selection.texts if at not in self.selection.numbers}
        for columns, rows in self.markup.merged_areas() if tops else ():
            if rows.start >= self.header_row and columns.start - self.first_column in tops:
                tops[columns.start - self.first_column][rows.start : rows.stop] = rows.start
        return grid.with_columns(grid.to_series(at).gather(rows) for at, rows in tops.items())


def spell_durations(texts: pl.Series, spans: pl.Series, rows: list[int]) -> pl.Series:
    """A date that is only shown as a time stays a date."""
    are_early = texts.gather(rows).str.contains(_EARLY_DATE) & spans.gather(rows).is_not_null()
    early = pl.Series(rows).filter(are_early)
    return texts.clone().scatter(early, pl.Series(map(_as_clock, spans.gather(early)), dtype=pl.String))


def _as_clock(span: timedelta) -> str:
    """The hours go on past 24."""
    minutes, milliseconds = divmod(round(abs(span) / timedelta(milliseconds=1)), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{'-' * (span < timedelta(0))}{minutes // 60:02}:{minutes % 60:02}:{seconds}"
