"""What every way of reading gives: the chosen columns as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, nested
from regscore.core.messages import Note
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.column_units import ColumnUnits, notes_on_units, pool_units
from regscore.readers.tables.label_cells import groups_of_cells, labels_of_cells
from regscore.readers.tables.places import Places, PlacesInFile
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import Limits
from regscore.schemas.requests import DATA_FIELDS
from regscore.schemas.roles import kind_of


@dataclass(frozen=True, kw_only=True)
class Table:
    arrays: Arrays  # Missing numbers are NaN, and the arrays may be read-only.
    n_rows: int
    column_names: dict[str, list[str]]  # of the columns that were read, by role
    notes: list[Note]
    units: ColumnUnits
    places: Places

    @property
    def fields(self) -> dict[str, Any]:
        """The arrays of data fields, nested as in a JSON request."""
        return nested({path: each for path, each in self.arrays.items() if path[0] in DATA_FIELDS})

    @property
    def named_by_options(self) -> Arrays:
        """The other arrays, such as the column that `by` cuts."""
        return {path: each for path, each in self.arrays.items() if path[0] not in DATA_FIELDS}


def table_of(
    batches: Sequence[Batch], limits: Limits, earlier_units: ColumnUnits | None = None
) -> Table:
    """`earlier_units` are those of the rows above, where a file is read piece by piece."""
    earlier_units = earlier_units or {}
    units = reduce(pool_units, (batch.column_units() for batch in batches), earlier_units)
    notes = [note for batch in batches for note in batch.notes]
    return Table(
        arrays=_arrays_of(batches, limits),
        n_rows=sum(len(batch.rows) for batch in batches),
        column_names=batches[0].selection.names_by_role(),
        notes=notes + notes_on_units(units, earlier_units),
        units=units,
        places=PlacesInFile(batches),
    )


def _arrays_of(batches: Sequence[Batch], limits: Limits) -> Arrays:
    selection = batches[0].selection
    numbers = batches[0].numbers  # Those of a single batch are not copied.
    if len(batches) > 1:
        numbers = {at: np.concatenate([each.numbers[at] for each in batches]) for at in numbers}

    arrays: Arrays = {}
    for path, positions in selection.paths.items():
        kind = kind_of(path)
        first = positions[0]
        if not kind.holds_labels:
            arrays[path] = _side_by_side([numbers[position] for position in positions])
        elif first in batches[0].labels:  # An optional column may have been passed over.
            cells = pl.concat([batch.labels[first] for batch in batches])
            arrays[path] = _as_kind(cells, kind, limits)
    return arrays


def _side_by_side(columns: Sequence[Floats]) -> Floats:
    return columns[0] if len(columns) == 1 else np.stack(columns).T


def _as_kind(cells: pl.Series, kind: DataKind, limits: Limits) -> pl.Series | Labels:
    """Ids, times and features stay cells, since their type is decided by all their rows."""
    if kind is DataKind.LABEL_LISTS:
        return groups_of_cells(cells, limits)
    if kind is DataKind.LABELS:
        return labels_of_cells(cells)
    return cells
