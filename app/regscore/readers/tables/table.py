"""What the readers yield, batch by batch, and the table that the batches are joined into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Protocol

import numpy as np
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.columns import FieldPath, field_name, field_of, nested
from regscore.core.data.labels import Labels
from regscore.core.messages import Note
from regscore.core.phrases import quoted
from regscore.readers.labels.spellings import spell_cells
from regscore.readers.tables.column_units import ColumnUnit, ColumnUnits, notes_on_units, pool_units
from regscore.readers.tables.names import parameter_of
from regscore.readers.tables.number_spellings import mark_shown, numbers_in
from regscore.readers.tables.selection import Selection
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS
from regscore.schemas.limits import NO_LIMITS, Limits

RowNumbers = range | NDArray[np.int64]
# For each row, its place in its record's batch, or -1. None where no record is a batch.
Items = NDArray[np.int64] | None
# Such as 007, and whole numbers that a float would round.
_CODE = r"^\s*(0\d+|\d{16,})\s*$"
# Such as SKU 12 and 3B, whose letters are no unit.
_NAME_WITH_NUMBER = r"^\s*(\p{L}+\.?\s*\d{1,3}|\d+[A-Z])\s*$"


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

    def column_units(self) -> ColumnUnits:
        """Of the columns that hold a number. The first cell nearly always tells."""
        shown = {at for at, each in self.numbers.items() if np.isfinite(each[:1]).any() or np.isfinite(each).any()}
        return {
            (field_name(path).casefold(), output): ColumnUnit(
                parameter_of(field_of(path)), output, self.selection.names[at], self.units.get(at, "")
            )
            for path, positions in self.selection.paths.items()
            for output, at in enumerate(positions)
            if at in shown and not DATA_FIELDS[path[0]].holds_labels
        }

    def select(self, kept: Mask) -> "Batch":
        numbers = {position: values[kept] for position, values in self.numbers.items()}
        labels = {position: cells.filter(kept) for position, cells in self.labels.items()}
        items = None if self.items is None else self.items[kept]
        return replace(self, numbers=numbers, labels=labels, rows=rows_where(self.rows, kept), items=items)


class AnyTable(Protocol):
    """Request fields that were read from one table or from several."""

    fields: dict[str, Any]  # Missing numbers are NaN, and the arrays may be read-only.
    columns: dict[str, list[str]]  # the names of those that were read, by field
    notes: list[Note]
    units: ColumnUnits

    def row_number(self, index: int) -> int:
        """Where a data row stands in its file, counted from 1 with every row that was passed over."""

    def place(self, field: str, index: int, output: int | None = None) -> str:
        """A cell, in the words of its owner."""


class Table(AnyTable):
    progress = 1.0  # Of a part that is read in batches, the fraction that is done with this one.

    def __init__(self, batches: Sequence[Batch], limits: Limits, earlier_units: ColumnUnits | None = None) -> None:
        self._selection = selection = batches[0].selection
        self._row_runs = [(batch.rows, batch.items) for batch in batches]
        self.units = reduce(pool_units, (batch.column_units() for batch in batches), earlier_units or {})
        self.fields = nested(_join_columns(batches, limits))
        self.field_names = list(map(field_name, selection.paths))
        self.notes = [note for batch in batches for note in batch.notes]
        self.notes += notes_on_units(self.units, earlier_units or {})
        self.columns = {}
        for served, positions in selection.fields.items():
            listed = self.columns.setdefault(parameter_of(served), [])
            earlier = set(listed)
            listed += [selection.names[at] for at in positions if selection.names[at] not in earlier]

    def __len__(self) -> int:
        return sum(len(rows) for rows, _ in self._row_runs)

    def row_number(self, index: int) -> int:
        return self._row_and_item(index)[0]

    def _row_and_item(self, index: int) -> tuple[int, int]:
        for rows, items in self._row_runs:
            if index < len(rows):
                return int(rows[index]), -1 if items is None else int(items[index])
            index -= len(rows)
        raise IndexError("the table has no such row")

    def place(self, field: str, index: int, output: int | None = None) -> str:
        positions = list(self._selection.paths.values())[self.field_names.index(field)]
        row, item = self._row_and_item(index)
        return cell_place(self._selection.names[positions[output or 0]], row, item, self._selection.row_noun)


def cell_place(column: str, row: int, item: int = -1, noun: str = "row") -> str:
    return f"Column {quoted(column)}, {noun} {row}" + (f", item {item}" if item >= 0 else "")


def row_array(rows: RowNumbers) -> NDArray[np.int64]:
    return np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows


def rows_where(rows: RowNumbers, kept: Mask) -> RowNumbers:
    return np.flatnonzero(kept) + rows.start if isinstance(rows, range) else rows[kept]


def _join_columns(batches: Sequence[Batch], limits: Limits) -> dict[FieldPath, Any]:
    selection, numbers = batches[0].selection, batches[0].numbers
    if len(batches) > 1:  # the numbers of a single batch are not copied
        numbers = {at: np.concatenate([batch.numbers[at] for batch in batches]) for at in selection.numbers}
    columns: dict[FieldPath, Any] = {}
    for path, (first, *others) in selection.paths.items():
        kind = DATA_FIELDS[path[0]]
        if not kind.holds_labels:
            columns[path] = np.stack([numbers[at] for at in (first, *others)]).T if others else numbers[first]
        elif first in batches[0].labels:
            columns[path] = cells = pl.concat([batch.labels[first] for batch in batches])
            if kind in (Kind.labels, Kind.label_lists):
                columns[path] = _as_labels(cells, limits, are_groups=kind is Kind.label_lists)
    return columns


def _as_labels(cells: pl.Series, limits: Limits, *, are_groups: bool) -> Labels:
    if cells.is_empty():
        return Labels.from_codes(np.empty(0, np.intp), [])
    # pyarrow encodes in a third of the time that polars takes.
    encoded = pa.chunked_array(cells.rechunk()).dictionary_encode("encode").combine_chunks()
    if are_groups:
        # Checked before each label costs a Python string.
        limits.enforce_groups(len(encoded.dictionary))
    spellings = spell_cells(pl.Series(encoded.dictionary)).to_list()
    return Labels.from_codes(pl.Series(encoded.indices).to_numpy(), spellings, ordered=are_groups)


def as_feature(cells: pl.Series, decimal: str | None) -> Floats | Labels:
    """Numbers if all the cells are, and otherwise labels."""
    if cells.dtype.is_float() or (cells.dtype.is_integer() and not (cells.cast(pl.Float64).abs() >= 2**53).any()):
        return cells.cast(pl.Float64).to_numpy()
    if cells.dtype == pl.String:
        decimal = mark_shown(cells.drop_nulls().head(100)) or decimal
    if cells.dtype == pl.String and numbers_in(cells.head(100), decimal).unread.is_empty():
        numbers = numbers_in(cells, decimal)
        if numbers.faults().is_empty() and not cells.str.contains(f"{_CODE}|{_NAME_WITH_NUMBER}").any():
            return numbers.values.to_numpy()
    return _as_labels(cells, NO_LIMITS, are_groups=False)
