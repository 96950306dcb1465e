"""Doubts a column whose points may separate thousands: with decimal commas, 1.234 is 1234."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from regscore.core.codes import DoubtCode
from regscore.core.data.arrays import Floats
from regscore.core.doubts import Doubt
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.readers.spreadsheet.head import Head
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.number_spellings import digits_of, looks_numeric
from regscore.readers.tables.places import cell_place
from regscore.readers.tables.selection import Selection

# 950 and 1.234, but not 0.987 or 2.5
_WHOLE_IF_POINT_PARTS_THOUSANDS = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{3})?)")


def watch_for_thousands(
    batches: Iterable[Batch], selection: Selection, head: Head, separator: str
) -> Iterator[Batch]:
    """Passes the batches on. If a column is in doubt, adds one with no rows and that doubt.

    `head` has the first rows of data as they are written. Of later rows only the numbers are
    known, but those can still show that a point is a decimal mark, or bring the first point.
    """
    suspects = {}
    ordered_by_rules = {at: rule.field for at, rule in selection.rules if not rule.is_equality}
    fields = ordered_by_rules | selection.numbers
    for at in fields:
        cells = _numeric_cells(head, at)
        if selection.marks[at] is None and _may_part_thousands(cells, selection, separator):
            suspects[at] = _Points(cells)

    for batch in batches:
        for at, points in list(suspects.items()):
            if at in batch.numbers and not points.add(batch.numbers[at], batch):
                del suspects[at]
        yield batch

    for at, points in suspects.items():
        if points.first is not None:
            doubt = _doubt(selection.names[at], fields[at], *points.first)
            no_rows = batch.select(np.zeros(len(batch.rows), bool))
            yield replace(no_rows, notes=[doubt])
            return


class _Points:
    """Follows a column in doubt. `first` is the row and the text of its first cell with a point."""

    def __init__(self, cells: dict[int, str]) -> None:
        with_point = ((row, cell) for row, cell in cells.items() if "." in digits_of(cell))
        self.first = next(with_point, None)

    @np.errstate(all="ignore")
    def add(self, values: Floats, batch: Batch) -> bool:
        """Takes in a batch's values, and tells whether their points could still part thousands."""
        sizes = np.abs(values)
        has_point = sizes % 1 > 0
        with_point = sizes[has_point]
        is_too_fine = with_point.round(3) != with_point
        if (with_point < 1).any() or (with_point >= 1000).any() or is_too_fine.any():
            return False
        # Once parsed, 1.5 and 1.500 are one number. Only a third decimal shows the spelling.
        has_third_decimal = has_point & (sizes.round(2) != sizes)
        if self.first is None and has_third_decimal.any():
            index = int(has_third_decimal.argmax())
            self.first = (int(batch.rows[index]), f"{values[index]:.3f}")
        return True


def _numeric_cells(rows: Head, position: int) -> dict[int, str]:
    """The cells of a column that look like numbers, by row number."""
    cells = {}
    for number, row in rows.items():
        if position < len(row) and looks_numeric(row[position]):
            cells[number] = row[position].strip()
    return cells


def _may_part_thousands(cells: dict[int, str], selection: Selection, separator: str) -> bool:
    digits = [digits_of(cell) for cell in cells.values()]
    if not all(map(_WHOLE_IF_POINT_PARTS_THOUSANDS.fullmatch, digits)):
        return False
    marks = [selection.marks[at] for at in selection.numbers]
    commas_are_likely = "," in selection.marks.values() or (separator == ";" and "." not in marks)
    # Hardly any money has three decimals.
    is_money = any(cell != digits_of(cell) and "%" not in cell for cell in cells.values())
    # A program that writes three decimals gives them to every cell.
    has_uneven_decimals = separator != "," and not all("." in each for each in digits)
    return commas_are_likely or is_money or has_uneven_decimals


def _doubt(column: str, field: str, row: int, cell: str) -> Doubt:
    message = Message(
        "{} holds {}, whose point may part thousands, and would be read as a fraction.",
        cell_place(column, row),
        quoted(cell),
    )
    way_out = Message(
        "Use {} if it parts thousands, or {} if it is the decimal mark.",
        option("decimal", ","),
        option("decimal", "."),
    )
    return Doubt(DoubtCode.POSSIBLE_THOUSANDS, message, way_out, field)
