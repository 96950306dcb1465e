"""Mends the chosen columns of a sheet where fastexcel's text is not what the cell means."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Mask
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.readers.formats.sheet_choice import Sheet
from regscore.readers.formats.sheet_markup import SheetMarkup
from regscore.readers.formats.unmarked_sheets import NoMarkup
from regscore.readers.tables.places import cell_place
from regscore.readers.tables.selection import Selection

# Times and durations come as dates near the day from which a workbook counts.
_EARLY_DATE = r"^(18\d\d|19[0-2]\d)-\d\d-\d\d "
_DATE_AT_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


@dataclass(frozen=True)
class SheetCells:
    sheet: Sheet
    markup: SheetMarkup | NoMarkup
    selection: Selection
    data_start: int  # the index of the first row below the header

    def data_rows(self) -> pl.DataFrame:
        """Every column, as text. Refuses formulas that were never calculated."""
        texts = self._with_durations(self.sheet.texts)
        texts = self._with_exact_numbers(texts)
        self._refuse_uncalculated_formulas(texts)
        texts = self._with_merged_labels(texts)
        return texts.slice(self.data_start)

    def _with_durations(self, texts: pl.DataFrame) -> pl.DataFrame:
        """In the columns of labels, a time or a duration is spelled as a clock shows it."""
        doubted = {at for at in self.selection.texts if _are_early_dates(texts.to_series(at)).any()}
        if not doubted:
            return texts
        rows_by_position: dict[int, list[int]] = {}
        for column, row in self.markup.time_cells():
            at = column - self.sheet.first_column
            if at in doubted and row < texts.height:
                rows_by_position.setdefault(at, []).append(row)
        if not rows_by_position:
            return texts

        durations = self.sheet.cells_as("duration")
        return texts.with_columns(
            _spell_durations(texts.to_series(at), durations.to_series(at), rows)
            for at, rows in rows_by_position.items()
        )

    def _with_exact_numbers(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Gives numbers all their digits and their column's decimal mark. Dates lose 00:00:00."""
        selection = self.selection
        floats = self.sheet.cells_as("float")
        columns = texts.get_columns()
        for at in selection.positions:
            columns[at] = _without_rounding(columns[at], floats.to_series(at))
            if at in selection.texts:
                columns[at] = columns[at].str.replace(_DATE_AT_MIDNIGHT, "$1")

        may_be_numbers = {*selection.numbers, *selection.roles.get("features", ())}
        only_labels = selection.labels.keys() - may_be_numbers
        with_commas = {at for at, mark in selection.marks.items() if mark == ","} - only_labels
        if with_commas:
            # As booleans, cells of text are null. Nothing else tells the number 1.234 from the
            # text 1.234, which is 1234 in a column of decimal commas.
            booleans = self.sheet.cells_as("boolean")
            for at in with_commas:
                is_typed = booleans.to_series(at).is_not_null()
                with_comma = columns[at].str.replace(".", ",", literal=True)
                columns[at] = with_comma.zip_with(is_typed, columns[at])
        return pl.DataFrame(columns)

    def _refuse_uncalculated_formulas(self, texts: pl.DataFrame) -> None:
        """Refuses a chosen column whose formulas seem never to have been calculated.

        Libraries store 0 or nothing for a formula, and LibreOffice saves that 0 as a result. A cell
        that holds either is called void here.
        """
        fields = self.selection.texts | self.selection.numbers
        is_blank = {at: (texts.to_series(at).fill_null("") == "").to_numpy() for at in fields}
        is_void = {
            at: is_blank[at] | texts.to_series(at).eq_missing("0").to_numpy() for at in fields
        }

        first_rows = self._columns_of_void_formulas(is_void)
        for at in sorted(first_rows, key=lambda at: (first_rows[at], at)):
            row = first_rows[at]
            # Among typed numbers, a spreadsheet's own formula may well come to 0.
            has_no_result = is_blank[at][row : row + 1].all()
            has_no_value = is_void[at][self.data_start :].all()
            if self.markup.awaits_calculation or has_no_result or has_no_value:
                message = Message(
                    "{} is a formula, and every formula in that column holds 0 or nothing, as when "
                    "it was never calculated. Recalculate the workbook (Ctrl+Shift+F9 in "
                    "LibreOffice) and save it, or write values in place of formulas.",
                    cell_place(self.selection.names[at], row + 1),
                )
                raise InputError(ErrorCode.UNCALCULATED_FORMULA, message, fields[at])

    def _columns_of_void_formulas(self, is_void: dict[int, Mask]) -> dict[int, int]:
        """The columns whose formulas all hold 0 or nothing, each with the row of its first one."""
        doubted = {at for at in is_void if is_void[at][self.data_start :].any()}
        if not doubted:
            return {}
        first_column = self.sheet.first_column
        first_rows: dict[int, int] = {}
        for area, gives_text in self.markup.formulas({first_column + at for at in doubted}):
            rows = slice(max(area.rows.start, self.data_start), area.rows.stop)
            if rows.start >= rows.stop:
                continue
            for at in [at for at in doubted if first_column + at in area.columns]:
                first_rows.setdefault(at, rows.start)
                if gives_text or not is_void[at][rows].all():
                    doubted.remove(at)
            if not doubted:
                break
        return {at: row for at, row in first_rows.items() if at in doubted}

    def _with_merged_labels(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Copies each merged label down over its rows. Only the top cell stores it."""
        positions = self.selection.texts.keys() - self.selection.numbers.keys()
        if not positions:
            return texts
        source_rows = {at: np.arange(texts.height) for at in positions}
        for columns, rows in self.markup.merged_areas():
            at = columns.start - self.sheet.first_column
            if at in positions and rows.start >= self.data_start:
                source_rows[at][rows.start : rows.stop] = rows.start
        return texts.with_columns(texts.to_series(at).gather(source_rows[at]) for at in positions)


def _without_rounding(texts: pl.Series, floats: pl.Series) -> pl.Series:
    """The texts with all the digits of their floats. fastexcel's text has only nine decimals."""
    was_rounded = (texts.cast(pl.Float64, strict=False) != floats).fill_null(False)
    if not was_rounded.any():
        return texts
    return floats.cast(pl.String).zip_with(was_rounded, texts)


def _are_early_dates(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_EARLY_DATE)


def _spell_durations(texts: pl.Series, durations: pl.Series, rows: list[int]) -> pl.Series:
    """The texts, with those of `rows` spelled as a clock shows them.

    The rows are formatted as times, but one that holds a real date stays a date.
    """
    is_duration = _are_early_dates(texts.gather(rows)) & durations.gather(rows).is_not_null()
    duration_rows = pl.Series(rows).filter(is_duration)
    spellings = [_as_clock(each) for each in durations.gather(duration_rows)]
    return texts.clone().scatter(duration_rows, pl.Series(spellings, dtype=pl.String))


def _as_clock(duration: timedelta) -> str:
    """A duration as hours:minutes:seconds, such as 26:05:00. The hours go on past 24."""
    sign = "-" if duration < timedelta(0) else ""
    milliseconds = round(abs(duration) / timedelta(milliseconds=1))
    minutes, milliseconds = divmod(milliseconds, 60_000)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{sign}{hours:02}:{minutes:02}:{seconds}"
