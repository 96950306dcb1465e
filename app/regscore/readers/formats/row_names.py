"""R's `write.table` starts each row with a name, for which the header has no cell.

In a file separated by commas, a decimal comma adds a cell too, so one cell more is no proof.
"""

from collections.abc import Sequence

from regscore.readers.spreadsheet.head import Row, is_blank
from regscore.readers.tables.headers import holds_columns
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob


def have_row_names(
    header: Row, rows: Sequence[Row], lines: Sequence[bytes], separator: str, job: ReadJob
) -> bool:
    """Whether these rows start with names. `lines` has the text of each row."""
    if not _have_one_cell_more(header, rows):
        return False
    first_cells = [row[0] for row in rows]
    are_distinct = len(set(first_cells)) == len(first_cells)
    if not are_distinct or not all(map(_could_be_row_name, first_cells)):
        return False

    first_column_is_scored = holds_columns(header, job) and not holds_columns(header[1:], job)
    if all(_is_quoted_as_by_r(line, n_cells=len(header) + 1) for line in lines):
        if separator != ",":
            return True
        # A decimal point elsewhere shows that the extra cell comes from no decimal comma.
        return first_column_is_scored or any(_has_decimal_point(row[1:]) for row in rows)
    if separator == ",":
        return False

    are_row_numbers = first_cells == [str(index + 1) for index in range(len(rows))]
    if are_row_numbers and len(rows) > 2:
        return True
    return first_column_is_scored and not any(map(looks_numeric, first_cells))


def _have_one_cell_more(header: Row, rows: Sequence[Row]) -> bool:
    if any(len(row) != len(header) + 1 for row in rows):
        return False
    last_cells = [row[-1] for row in rows]
    return not is_blank(last_cells)


def _could_be_row_name(cell: str) -> bool:
    # R names a row that was sampled twice 7 and 7.1.
    is_row_number = cell.replace(".", "", 1).isdigit()
    return is_row_number or not looks_numeric(cell)


def _is_quoted_as_by_r(line: bytes, n_cells: int) -> bool:
    """R quotes names, and never numbers."""
    has_bare_cell = line.count(b'"') < 2 * n_cells
    return line.lstrip().startswith(b'"') and has_bare_cell


def _has_decimal_point(cells: Row) -> bool:
    return any("." in cell and looks_numeric(cell) for cell in cells)
