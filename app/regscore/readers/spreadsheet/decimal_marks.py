"""Whether each column's decimal mark is a point or a comma, as the first rows show it."""

from dataclasses import replace

from regscore.readers.spreadsheet.head import Head
from regscore.readers.tables.number_spellings import mark_shown
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection


def with_decimal_marks(selection: Selection, data_rows: Head, job: ReadJob) -> Selection:
    """The selection, with the decimal mark of each column, or None where it is not known."""
    columns = {at: _cells_that_may_show_a_mark(data_rows, at, job) for at in selection.positions}
    shown = {at: mark_shown(cells) for at, cells in columns.items()}
    numbers_show_commas = any(shown[at] == "," for at in selection.numbers)

    marks = {}
    for at, cells in columns.items():
        mark = job.options.decimal or shown[at]
        if job.shares_options and shown[at]:  # The option may be meant for the other file.
            mark = shown[at]
        # A column that shows no mark, and has no point, follows the columns of numbers.
        if mark is None and numbers_show_commas and "." not in "".join(cells):
            mark = ","
        marks[at] = mark
    rules = [(at, rule._replace(decimal=marks[at])) for at, rule in selection.rules]
    return replace(selection, marks=marks, rules=rules)


def _cells_that_may_show_a_mark(rows: Head, position: int, job: ReadJob) -> list[str]:
    cells = [row[position] for row in rows.values() if position < len(row)]
    if job.is_workbook:
        # A typed number comes with a point, whatever the sheet shows.
        return [cell for cell in cells if "," in cell]
    return cells
