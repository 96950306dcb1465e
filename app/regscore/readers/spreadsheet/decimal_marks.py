"""Whether each column's decimal mark is a point or a comma, as the first rows show it."""

import re
from dataclasses import replace

from regscore.core.codes import NoteCode
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import quoted
from regscore.readers.spreadsheet.head import Head
from regscore.readers.tables.number_spellings import digits_of, looks_numeric, mark_shown
from regscore.readers.tables.places import cell_place
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table_format import TableFormat

# 950 and 1.234, but not 0.987 or 2.5
_WHOLE_IF_POINT_PARTS_THOUSANDS = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{3})?)")


def with_decimal_marks(selection: Selection, data_rows: Head, job: ReadJob) -> Selection:
    """The selection, with the mark of each column whose mark is known."""
    columns = {at: _cells_that_may_show_a_mark(data_rows, at, job) for at in selection.positions}
    shown = {at: mark_shown(cells) for at, cells in columns.items()}
    numbers_show_commas = any(shown[at] == "," for at in selection.numbers)

    marks = {}
    for at, cells in columns.items():
        mark = job.options.decimal or shown[at]
        if job.shares_options and shown[at]:  # The option may be meant for the other file.
            mark = shown[at]
        if mark is None and numbers_show_commas and "." not in "".join(cells):
            mark = ","
        marks[at] = mark
    rules = [(at, rule._replace(decimal=marks[at])) for at, rule in selection.rules]
    return replace(selection, marks=marks, rules=rules)


def notes_on_thousands(selection: Selection, data_rows: Head, separator: str) -> list[Note]:
    """Where commas are the custom, 1.234 is a whole number, and no cell of its column shows it."""
    commas_are_likely = separator == ";" or "," in selection.marks.values()
    for at in selection.numbers:
        if selection.marks[at] is not None:
            continue
        cells = _numeric_cells(data_rows, at)
        row = _first_doubtful_point(cells, separator, commas_are_likely)
        if row is not None:
            message = Message(
                "{} holds {}, which was read as a fraction. "
                "Use {} if the point parts thousands, or {} to end this note.",
                cell_place(selection.names[at], row),
                quoted(cells[row]),
                option("decimal", ","),
                option("decimal", "."),
            )
            return [Note(NoteCode.POSSIBLE_THOUSANDS, message)]
    return []


def _cells_that_may_show_a_mark(rows: Head, position: int, job: ReadJob) -> list[str]:
    cells = [row[position] for row in rows.values() if position < len(row)]
    if job.table_format == TableFormat.xlsx:
        # A typed number comes with a point, whatever the sheet shows.
        return [cell for cell in cells if "," in cell]
    return cells


def _numeric_cells(rows: Head, position: int) -> dict[int, str]:
    """By row number."""
    cells = {}
    for number, row in rows.items():
        if position < len(row) and looks_numeric(row[position]):
            cells[number] = row[position].strip()
    return cells


def _first_doubtful_point(
    cells: dict[int, str], separator: str, commas_are_likely: bool
) -> int | None:
    """The first row with a point, if the column's points may well part thousands."""
    digits = {row: digits_of(cell) for row, cell in cells.items()}
    rows_with_point = [row for row in digits if "." in digits[row]]
    could_be_whole = all(map(_WHOLE_IF_POINT_PARTS_THOUSANDS.fullmatch, digits.values()))
    if not rows_with_point or not could_be_whole:
        return None
    # Hardly any money has three decimals.
    is_money = any(cell != digits[row] and "%" not in cell for row, cell in cells.items())
    # A program that writes three decimals between tabs gives them to every cell.
    has_uneven_decimals = separator != "," and len(rows_with_point) < len(cells)
    if commas_are_likely or is_money or has_uneven_decimals:
        return rows_with_point[0]
    return None
