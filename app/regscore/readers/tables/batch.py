"""What the reader of each format yields."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.paths import field_name, role_of
from regscore.core.messages import Note
from regscore.readers.tables.column_units import ColumnUnit, ColumnUnits
from regscore.readers.tables.selection import Selection
from regscore.schemas.roles import kind_of

RowNumbers = range | NDArray[np.int64]
# For each row, its place in its record's list of predictions, or -1. None where no record has one.
Items = NDArray[np.int64] | None


@dataclass(frozen=True)
class Batch:
    """Some data rows of the chosen columns, which are keyed by their position in the file."""

    selection: Selection
    numbers: dict[int, Floats]
    labels: dict[int, pl.Series]
    rows: RowNumbers  # where each row stands in the file
    notes: list[Note] = field(default_factory=list)
    items: Items = None
    units: dict[int, str] = field(default_factory=dict)  # such as "kg", of the columns of numbers

    def column_units(self) -> ColumnUnits:
        """The unit of each column of numbers that has at least one number in this batch."""
        units = {}
        for path, positions in self.selection.paths.items():
            for output, at in enumerate(positions):
                if not kind_of(path).holds_labels and _has_a_number(self.numbers[at]):
                    name = self.selection.names[at]
                    unit = ColumnUnit(role_of(path), output, name, self.units.get(at, ""))
                    units[field_name(path).casefold(), output] = unit
        return units

    def select(self, kept: Mask) -> "Batch":
        return replace(
            self,
            numbers={position: values[kept] for position, values in self.numbers.items()},
            labels={position: cells.filter(kept) for position, cells in self.labels.items()},
            rows=rows_where(self.rows, kept),
            items=None if self.items is None else self.items[kept],
        )


def _has_a_number(values: Floats) -> bool:
    """The first cell is tried first, since it nearly always has one."""
    return bool(np.isfinite(values[:1]).any() or np.isfinite(values).any())


def row_array(rows: RowNumbers) -> NDArray[np.int64]:
    if isinstance(rows, range):
        return np.arange(rows.start, rows.stop)
    return rows


def rows_where(rows: RowNumbers, kept: Mask) -> RowNumbers:
    if isinstance(rows, range):
        return np.flatnonzero(kept) + rows.start
    return rows[kept]
