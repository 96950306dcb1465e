"""Guesses the header from the look of the rows, where no row names the wanted columns."""

import re
from itertools import pairwise

from regscore.readers.spreadsheet.head import Head, Row
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS, looks_numeric

_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20)\d\d")
_SIGNS_OF_NO_VALUE = (*MISSING_WORDS, "-", "–", ".")


def likeliest_header(head: Head) -> int:
    """The number of the row with the most names, among those where the data starts."""
    row_numbers = _without_rows_of_missing_data(head)
    start, stop = _longest_run_with_numbers([head[number] for number in row_numbers])

    above = row_numbers[:start][-2:]
    # A row that is set apart by an empty one is a title.
    candidates = [number for number in reversed(above) if number >= above[-1] - 1]
    # A header with a column named 2025 starts the run itself, as may a title with a number.
    for number, following in pairwise(row_numbers[start:stop][:3]):
        if _could_name(head[number], head[following]):
            candidates.append(number)
    return max(candidates, key=lambda number: _count_names(head[number]), default=min(head))


def _longest_run_with_numbers(rows: list[Row]) -> tuple[int, int]:
    """The start and the stop of the longest run of rows that hold numbers. In a tie, the later."""
    best_start = 0
    best_stop = 0
    start = 0
    for stop, row in enumerate(rows, 1):
        if not any(map(looks_numeric, row)):
            start = stop
        elif stop - start >= best_stop - best_start:
            best_start = start
            best_stop = stop
    return best_start, best_stop


def _without_rows_of_missing_data(head: Head) -> list[int]:
    """The numbers of the rows, leaving out data that holds no number: it would pass for names."""
    numeric_columns = {number: _numeric_positions(row) for number, row in head.items()}
    data_rows = [number for number in head if numeric_columns[number]]
    if not data_rows:
        return list(head)
    usual_columns = numeric_columns[data_rows[-1]]
    shapes_of_data = set()
    for number in data_rows:
        for at, cell in enumerate(head[number]):
            if not _is_missing(cell):
                shapes_of_data.add((at, _shape_of(cell)))

    def is_missing_data(number: int) -> bool:
        if numeric_columns[number]:
            return False
        row = head[number]
        lacks_values = all(_is_missing(row[at]) for at in usual_columns if at < len(row))
        looks_like_data = not shapes_of_data.isdisjoint(enumerate(map(_shape_of, row)))
        follows_data = numeric_columns.get(number - 1) == usual_columns
        return lacks_values or looks_like_data or follows_data

    return [number for number in head if not is_missing_data(number)]


def _numeric_positions(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if looks_numeric(cell)]


def _shape_of(cell: str) -> str:
    """A17 and A4 have one shape."""
    return _DIGITS.sub("0", cell)


def _could_name(row: Row, row_below: Row) -> bool:
    """Whether a row has only words and years, one of which stands above a number of data."""
    if any(looks_numeric(cell) and not _is_year(cell) for cell in row):
        return False
    for name, cell in zip(row, row_below, strict=False):
        are_both_years = _is_year(name) and _is_year(cell)
        if looks_numeric(cell) and not _is_missing(name) and not are_both_years:
            return True
    return False


def _count_names(row: Row) -> int:
    """How many distinct names a row has. A cell in brackets is a unit, and no name."""
    names = {cell.strip(PADDING) for cell in row}
    return sum(1 for name in names if name and not name.startswith(("(", "[")))


def _is_missing(cell: str) -> bool:
    return cell.strip(PADDING).lower() in _SIGNS_OF_NO_VALUE


def _is_year(cell: str) -> bool:
    return _YEAR.fullmatch(cell.strip(PADDING)) is not None
