"""The head of CSV or a sheet: its first rows as text, from which its layout is worked out."""

from collections.abc import Sequence

from regscore.readers.tables.names import PADDING

HEAD_ROWS = 100

Row = Sequence[str]
# The first rows that are not empty, by row number.
Head = dict[int, Row]


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip(PADDING)


def rows_below(head: Head, row_number: int) -> Head:
    return {number: row for number, row in head.items() if number > row_number}
