"""Counts the rows that are not data, so that none is left out without a word."""

from dataclasses import dataclass

from regscore.core.codes import NoteCode
from regscore.core.messages import Note
from regscore.core.phrases import counted


@dataclass
class RowCount:
    """How many rows there were of some kind, and the number of the first."""

    count: int = 0
    first_row: int = 0

    def add(self, row: int, count: int = 1) -> None:
        if not self.count:
            self.first_row = row
        self.count += count


class SkippedRows(RowCount):
    def __init__(self, code: NoteCode, noun: str) -> None:
        super().__init__()
        self._code = code
        self._noun = noun

    def notes(self) -> list[Note]:
        if not self.count:
            return []
        message = f"Left out {counted(self.count, self._noun)}, starting at row {self.first_row}."
        return [Note(self._code, message)]
