"""Where a value stood in the caller's file, for a message."""

from collections.abc import Sequence
from typing import Protocol

from regscore.core.data.paths import field_name
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.readers.tables.batch import Batch

NO_ITEM = -1


class Places(Protocol):
    def row_number(self, index: int) -> int:
        """Where a data row stands in its file, counting from 1, and counting every row."""

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        """Such as "Column 'sold', row 17"."""


def cell_place(column: str, row: int, item: int = NO_ITEM, noun: str = "row") -> Message:
    """Such as "Column 'sold', row 17". `item` is the index in a log record's list, if any."""
    place = Message("Column {}, {} {}", quoted(column), noun, row)
    if item >= 0:
        place += f", item {item}"
    return place


class PlacesInFile:
    def __init__(self, batches: Sequence[Batch]) -> None:
        self._selection = batches[0].selection
        self._runs = [(batch.rows, batch.items) for batch in batches]

    def row_number(self, index: int) -> int:
        row, _ = self._row_and_item(index)
        return row

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        selection = self._selection
        path = next(path for path in selection.paths if field_name(path) == field)
        column = selection.names[selection.paths[path][output or 0]]
        row, item = self._row_and_item(index)
        return cell_place(column, row, item, selection.row_noun)

    def _row_and_item(self, index: int) -> tuple[int, int]:
        for rows, items in self._runs:
            if index < len(rows):
                item = NO_ITEM if items is None else int(items[index])
                return int(rows[index]), item
            index -= len(rows)
        raise IndexError("the table has no such row")
