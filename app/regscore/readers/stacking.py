"""The tables of several files, end to end. The columns take the first file's spelling."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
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
from regscore.readers.labels.whole_numbers import plain_spellings
from regscore.readers.local_files import name_of_file, naming_file
from regscore.readers.tables.column_units import ColumnUnits, pool_units
from regscore.readers.tables.names import folded
from regscore.readers.tables.places import Places
from regscore.readers.tables.table import Table


def stacked(tables: Sequence[tuple[Path, Table]], notes: list[Note]) -> Table:
    """One table with the rows of all the files' tables, and with the given notes.

    It takes the arrays out of the `tables` as it goes, since they may be most of the memory in use.
    """
    first_file, first = tables[0]
    units: ColumnUnits = {}
    counterparts = []  # for each table, its own spelling of each of the first table's fields
    for file, table in tables:
        with naming_file(file):
            check_same_columns(first.column_names, table.column_names)
            units = pool_units(units, table.units)
            counterparts.append(_find_counterparts(first.arrays, table))
        # The other way round too, or a later file's extra column would be lost unseen.
        with naming_file(first_file):
            _find_counterparts(table.arrays, first)

    arrays: Arrays = {}
    for path in list(first.arrays):
        pieces = []
        for (_, table), own_paths in zip(tables, counterparts, strict=True):
            pieces.append(table.arrays.pop(own_paths[path]))
        arrays[path] = _stack(pieces)
    starts = [0, *accumulate(table.n_rows for _, table in tables)]
    places = _PlacesInFiles([(file, table.places) for file, table in tables], starts, counterparts)
    return replace(first, arrays=arrays, n_rows=starts[-1], notes=notes, units=units, places=places)


def check_same_columns(first: Mapping[str, list[str]], other: Mapping[str, list[str]]) -> None:
    """Refuses files whose truth or predictions were found under different usual names."""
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


def _find_counterparts(paths: Iterable[FieldPath], table: Table) -> dict[FieldPath, FieldPath]:
    """Each field's path as the table spells it, in its own letter case. Refuses if it lacks one."""
    by_folded = {tuple(map(folded, path)): path for path in table.arrays}
    counterparts = {}
    for path in paths:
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
    """Files that give a column different types have all its cells spelled as text."""
    if len({piece.dtype for piece in pieces}) == 1:
        return pl.concat(pieces)
    return pl.concat(map(spell_cells, pieces))


def _stack_labels(pieces: Sequence[Labels]) -> Labels:
    spellings = plain_spellings(piece.keys for piece in pieces)
    keys: list[str] = []
    codes = []
    for piece in pieces:
        codes.append(piece.codes.astype(np.intp) + len(keys))
        keys += [spellings.get(key, key) for key in piece.keys]
    return Labels.from_codes(np.concatenate(codes), keys)


@dataclass(frozen=True)
class _PlacesInFiles:
    files: Sequence[tuple[Path, Places]]
    starts: Sequence[int]  # the index of each file's first row
    counterparts: Sequence[Mapping[FieldPath, FieldPath]]  # each file's spelling of the fields

    def row_number(self, index: int) -> int:
        """The row's number among the data rows of all the files, counted from 1."""
        return index + 1

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        file_index = bisect_right(self.starts, index) - 1
        file, places = self.files[file_index]
        own_paths = self.counterparts[file_index]
        own_fields = {field_name(path): field_name(own) for path, own in own_paths.items()}
        cell = places.cell(own_fields[field], index - self.starts[file_index], output)
        return Message("{}: {}", name_of_file(file), cell)
