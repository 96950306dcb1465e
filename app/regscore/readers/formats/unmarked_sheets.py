"""A sheet of an xls or ods workbook. Only its values can be read, and not how cells are merged."""

from collections.abc import Iterator

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.readers.formats.sheet_markup import Area, Formula
from regscore.readers.tables.places import cell_place
from regscore.readers.tables.selection import Selection


class NoMarkup:
    """Stands in for a `SheetMarkup`, and knows of no formula, merged cell or time."""

    awaits_calculation = False

    def formulas(self, _columns: set[int]) -> Iterator[Formula]:
        return iter(())

    def merged_areas(self) -> Iterator[Area]:
        return iter(())

    def time_cells(self) -> Iterator[tuple[int, int]]:
        return iter(())


def refuse_merged_labels(cells: pl.DataFrame, selection: Selection, first_row: int) -> None:
    """Refuses labels that look merged: many are blank, and none repeats the one above it.

    A label that is merged down stands only in its top cell, so the rows below would have none.
    """
    scored = selection.scored or selection.positions
    is_data = cells.to_series(scored[0]).fill_null("") != ""
    for at, role in selection.labels.items():
        labels = cells.to_series(at).filter(is_data).fill_null("")
        is_blank = labels == ""
        if role == "features" or not is_blank.any() or is_blank[0]:
            continue
        repeats_a_label = ((labels == labels.shift()) & ~is_blank).any()
        over_a_third_are_blank = 3 * is_blank.sum() > len(labels)
        if over_a_third_are_blank and not repeats_a_label:
            row = first_row + is_data.arg_true()[is_blank.arg_true()[0]]
            message = Message(
                "{} is empty, as under a label that is merged down, which this format does not "
                "show. Save the workbook as .xlsx, or write the label in every row.",
                cell_place(selection.names[at], row),
            )
            raise InputError(ErrorCode.MISSING_LABEL, message, role)
