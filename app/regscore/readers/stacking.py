"""The tables of several files, end to end. The columns take the first file's spelling."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import quoted
from regscore.readers.labels.spellings import spell_cells
from regscore.readers.local_files import name_of_file, naming_file
from regscore.readers.tables.column_units import ColumnUnits, pool_units
from regscore.readers.tables.names import folded
from regscore.readers.tables.places import Places
from regscore.readers.tables.table import Table


def stacked(tables: Sequence[tuple[Path, Table]], notes: list[Note]) -> Table:
    """The arrays are taken out of the `tables`, since they may be most of the memory in use."""
    first_file, first = tables[0]
    units: ColumnUnits = {}
    own_paths = []
    for file, table in tables:
        with naming_file(file):
            check_same_columns(first.column_names, table.column_names)
            units = pool_units(units, table.units)
            own_paths.append(_counterparts(first, table))
        with naming_file(first_file):
            _counterparts(table, first)  # Or a later file's extra column would be lost unseen.

    arrays: Arrays = {}
    for path in list(first.arrays):
        pieces = zip(tables, own_paths, strict=True)
        arrays[path] = _stack([table.arrays.pop(paths[path]) for (_, table), paths in pieces])
    starts = [0, *accumulate(table.n_rows for _, table in tables)]
    places = _PlacesInFiles([(file, table.places) for file, table in tables], starts, own_paths)
    return replace(first, arrays=arrays, n_rows=starts[-1], notes=notes, units=units, places=places)


def check_same_columns(first: Mapping[str, list[str]], other: Mapping[str, list[str]]) -> None:
    """A usual name may pick another column in another file."""
    for role in ("y_true", "y_pred"):
        for expected, found in zip(first.get(role, ()), other.get(role, ()), strict=True):
            if expected.casefold() != found.casefold():
                message = Message(
                    "{} would be {} here, but {} in an earlier file. Name the column with {}.",
                    role,
                    quoted(found),
                    quoted(expected),
                    option(role),
                )
                raise InputError(ErrorCode.AMBIGUOUS_COLUMN, message, role)


def _counterparts(other: Table, table: Table) -> dict[FieldPath, FieldPath]:
    """For each path of `other`, that of `table` in its own letter case. Refuses if it has none."""
    by_folded = {tuple(map(folded, path)): path for path in table.arrays}
    counterparts = {}
    for path in other.arrays:
        own = path if path in table.arrays else by_folded.get(tuple(map(folded, path)))
        if own is None:
            message = Message(
                "There is no column {}, which {} found in another file. Name the columns.",
                quoted(path[-1]),
                option(path[0]),
            )
            raise InputError(ErrorCode.COLUMN_NOT_FOUND, message, path[0])
        counterparts[path] = own
    return counterparts


def _stack(pieces: Sequence[Any]) -> pl.Series | Labels | Floats:
    if isinstance(pieces[0], Labels):
        return _stack_labels(pieces)
    if isinstance(pieces[0], pl.Series):
        return _stack_cells(pieces)
    return np.concatenate(pieces)


def _stack_cells(pieces: Sequence[pl.Series]) -> pl.Series:
    if len({piece.dtype for piece in pieces}) == 1:
        return pl.concat(pieces)
    return pl.concat(map(spell_cells, pieces))


def _stack_labels(pieces: Sequence[Labels]) -> Labels:
    keys: list[str] = []
    codes = []
    for piece in pieces:
        codes.append(piece.codes.astype(np.intp) + len(keys))
        keys += piece.keys
    return Labels.from_codes(np.concatenate(codes), keys)


@dataclass(frozen=True)
class _PlacesInFiles:
    files: Sequence[tuple[Path, Places]]
    starts: Sequence[int]  # the index of each file's first row
    own_paths: Sequence[Mapping[FieldPath, FieldPath]]

    def row_number(self, index: int) -> int:
        """Counted through the data rows of all the files."""
        return index + 1

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        at = bisect_right(self.starts, index) - 1
        file, places = self.files[at]
        own_fields = {field_name(path): field_name(own) for path, own in self.own_paths[at].items()}
        cell = places.cell(own_fields[field], index - self.starts[at], output)
        return Message("{}: {}", name_of_file(file), cell)
