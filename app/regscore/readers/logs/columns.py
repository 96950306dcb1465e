"""The chosen columns of a log: the path to each, and what its first records showed of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from regscore.readers.logs.paths import Move, Steps
from regscore.readers.tables.selection import Selection


@dataclass(frozen=True)
class LogColumn:
    steps: Steps  # The first is a key of the record. `_item` has none.
    # Whether it holds a model server's replies. Words in the place of one then tell of an error.
    holds_replies: bool = False
    outputs: int = 1  # How many numbers each item has.
    output: int = 0  # Which of them this column takes.

    @property
    def is_by_item(self) -> bool:
        """Whether it has a value for each item of a batch, and not one for the whole record."""
        return not self.steps or Move.each in self.steps

    @property
    def is_flat(self) -> bool:
        """Whether it is just a key of the record, as a table's column is."""
        return len(self.steps) == 1 and self.outputs == 1 and not self.holds_replies


@dataclass(frozen=True)
class LogColumns:
    selection: Selection
    columns: Mapping[int, LogColumn]  # by position in the selection
    is_settled: bool  # Whether each column of numbers was seen to hold a number or a reply.

    @property
    def are_flat(self) -> bool:
        return all(column.is_flat for column in self.columns.values())
