"""What the readers yield, batch by batch, and the table that the batches are joined into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats
from regscore.core.data.columns import field_name, nested
from regscore.core.messages import Note, quoted
from regscore.readers.tables.column_units import ColumnUnit, Units, notes_on_units, pooled_units
from regscore.readers.tables.label_cells import as_labels
from regscore.readers.tables.selection import Selection, field_of, parameter_of
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS
from regscore.schemas.limits import Limits

RowNumbers = range | NDArray[np.int64]
# For each row, its place in its record's batch, or -1. None where no record is a batch.
Items = NDArray[np.int64] | None


@dataclass(frozen=True)
class Batch:
    """Some data rows of the chosen columns, which are keyed by their position in the file."""

    selection: Selection
    numbers: dict[int, Floats]
    labels: dict[int, pl.Series]
    rows: RowNumbers
    notes: list[Note] = field(default_factory=list)
    items: Items = None
    units: dict[int, str] = field(default_factory=dict)

    def column_units(self) -> Units:
        shown = {
            at for at, values in self.numbers.items() if np.isfinite(values[:1]).any() or np.isfinite(values).any()
        }
        return {
            (field_name(path).casefold(), output): ColumnUnit(
                parameter_of(field_of(path)), output, self.selection.names[at], self.units.get(at, "")
            )
            for path, positions in self.selection.paths.items()
            for output, at in enumerate(positions)
            if at in shown and not DATA_FIELDS[path[0]].holds_labels
        }

    def keeping(self, kept: NDArray[np.bool_]) -> "Batch":
        numbers = {position: values[kept] for position, values in self.numbers.items()}
        labels = {position: cells.filter(kept) for position, cells in self.labels.items()}
        items = None if self.items is None else self.items[kept]
        return replace(self, numbers=numbers, labels=labels, rows=rows_where(self.rows, kept), items=items)


@dataclass(frozen=True)
class Table:
    """Request fields read from a table. Missing numbers are NaN, and the arrays may be read-only."""

    fields: dict[str, Any]
    notes: list[Note]
    _selection: Selection
    _row_runs: Sequence[tuple[RowNumbers, Items]]
    units: Units  # of these rows, and of the file's earlier ones
    progress: float = 1.0  # For a batch of a part: the fraction of the part that is read once this batch is done.

    @classmethod
    def joining(cls, batches: Sequence[Batch], limits: Limits, earlier: Units | None = None) -> Self:
        units = reduce(pooled_units, (batch.column_units() for batch in batches), earlier or {})
        selection = batches[0].selection
        numbers = {at: _joined([batch.numbers[at] for batch in batches]) for at in selection.numbers}
        columns: dict[Any, Any] = {}
        for path, (first, *others) in selection.paths.items():
            kind = DATA_FIELDS[path[0]]
            if not kind.holds_labels:
                columns[path] = np.stack([numbers[at] for at in (first, *others)]).T if others else numbers[first]
                continue
            if first not in batches[0].labels:
                continue
            columns[path] = cells = pl.concat([batch.labels[first] for batch in batches])
            if kind in (Kind.labels, Kind.label_lists):
                columns[path] = as_labels(cells, limits, are_groups=kind is Kind.label_lists)
        notes = [note for batch in batches for note in batch.notes] + notes_on_units(units, earlier or {})
        return cls(nested(columns), notes, selection, [(each.rows, each.items) for each in batches], units)

    @property
    def columns(self) -> dict[str, list[str]]:
        """The names of those that were read, by field."""
        names = self._selection.names
        columns: dict[str, list[str]] = {}
        for served, positions in self._selection.fields.items():
            listed = columns.setdefault(parameter_of(served), [])
            earlier = set(listed)
            listed += [names[at] for at in positions if names[at] not in earlier]
        return columns

    @property
    def field_names(self) -> list[str]:
        return list(map(field_name, self._selection.paths))

    def __len__(self) -> int:
        return sum(len(rows) for rows, _ in self._row_runs)

    def row_number(self, index: int) -> int:
        """Where a data row stands in the file, counted from 1 with every row that was passed over."""
        return self._row_and_item(index)[0]

    def _row_and_item(self, index: int) -> tuple[int, int]:
        for rows, items in self._row_runs:
            if index < len(rows):
                return int(rows[index]), -1 if items is None else int(items[index])
            index -= len(rows)
        raise IndexError("the table has no such row")

    def place(self, field: str, index: int, output: int | None = None) -> str:
        """A cell, in the words of its owner."""
        positions = list(self._selection.paths.values())[self.field_names.index(field)]
        return cell_place(
            self._selection.names[positions[output or 0]], *self._row_and_item(index), self._selection.row_noun
        )


def cell_place(column: str, row: int, item: int = -1, noun: str = "row") -> str:
    return f"Column {quoted(column)}, {noun} {row}" + (f", item {item}" if item >= 0 else "")


def row_array(rows: RowNumbers) -> NDArray[np.int64]:
    return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows


def rows_where(rows: RowNumbers, kept: NDArray[np.bool_]) -> RowNumbers:
    return np.flatnonzero(kept) + rows.start if isinstance(rows, range) else rows[kept]


def _joined(pieces: list[Floats]) -> Floats:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
