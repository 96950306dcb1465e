"""Several table files as one table, for work that needs all the rows at once."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import Note, option, route
from regscore.core.phrases import escaped, quoted, shortened
from regscore.readers.labels.spellings import spell_cells
from regscore.readers.reading import read_table, shared_log_columns
from regscore.readers.requests import TableRequest
from regscore.readers.tables.column_units import ColumnUnits, pool_units
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import empty_table, parse_rules
from regscore.readers.tables.table import AnyTable, Table
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import NO_LIMITS

_MOST_NOTES_OF_A_KIND = 20


class DataFile(NamedTuple):
    path: Path
    table_format: TableFormat | None  # None for JSON, which may be a request


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        in_file(path, error)
        raise


def in_file(path: Path, error: InputError) -> InputError:
    error.message = f"{'standard input' if str(path) == '-' else escaped(str(path))}: {error.message}"
    return error


@contextmanager
def passing_over_empty() -> Iterator[None]:
    """Among many shards, one with no rows is ordinary."""
    try:
        yield
    except InputError as error:
        if error.code != "empty_table":
            raise


def jobs_of(files: Sequence[DataFile], asked: TableRequest) -> list[tuple[Path, ReadJob]]:
    if pipes := [path for path, _ in files if not path.is_file()]:
        way_out = f"Give it alone to {route('summarize')}, and the summaries to {route('merge')}."
        detail = f"Only table files on disk can be pooled, not pipes. {way_out}"
        raise in_file(pipes[0], InputError(ErrorCode.NOT_A_TABLE, detail))
    jobs = [asked.job(path, table_format, NO_LIMITS) for path, table_format in files]
    shared = shared_log_columns(jobs)
    jobs = [replace(job, log_columns=shared) if job.may_nest else job for job in jobs]
    return [(file.path, job) for file, job in zip(files, jobs, strict=True)]


def all_files_empty(asked: TableRequest) -> InputError:
    return empty_table(asked.layout, "None of the files has a row of data.")


def empty_file_note(path: Path, asked: TableRequest) -> Note:
    if rules := parse_rules(asked.layout):  # Rules on a day empty most files of a log, so these notes become one.
        return Note(NoteCode.EMPTY_FILE, f"Some files have no rows that {option(rules[-1].field)} keeps.")
    return Note(NoteCode.EMPTY_FILE, f"{shortened(path.name)} has no rows.")


def without_repeats(notes: Sequence[Note]) -> list[Note]:
    """A folder may have thousands of files with the same note."""
    seen: Counter[str] = Counter()
    kept = []
    for note in dict.fromkeys(notes):
        seen[note.code] += 1
        if seen[note.code] <= _MOST_NOTES_OF_A_KIND:
            kept.append(note)
    more = {code: count - _MOST_NOTES_OF_A_KIND for code, count in seen.items() if count > _MOST_NOTES_OF_A_KIND}
    return kept + [Note(code, f"There are {count:,} more notes of this kind.") for code, count in more.items()]


def notes_of(path: Path, table: Table) -> list[Note]:
    return [Note(code, f"{shortened(path.name)}: {message}") for code, message in table.notes]


def check_same_columns(first: Mapping[str, list[str]], other: Mapping[str, list[str]]) -> None:
    """Each file's columns are found on their own, and a usual name may pick another column in another file."""
    for field in ("y_true", "y_pred"):
        for expected, found in zip(first.get(field, ()), other.get(field, ()), strict=True):
            if expected.casefold() != found.casefold():
                cause = f"{field} would be {quoted(found)} here, but {quoted(expected)} in an earlier file."
                raise InputError(ErrorCode.AMBIGUOUS_COLUMN, f"{cause} Name the column with {option(field)}.", field)


class StackedTables(AnyTable):
    """The columns take the first file's spelling."""

    def __init__(self, tables: Sequence[tuple[Path, Table]], notes: list[Note]) -> None:
        self._tables = tables
        self._starts = [0, *accumulate(len(table) for _, table in tables)]
        self.columns = tables[0][1].columns
        self.notes = notes
        self.units: ColumnUnits = {}
        for path, table in tables:
            with naming_file(path):
                check_same_columns(self.columns, table.columns)
                self.units = pool_units(self.units, table.units)
        self.fields = {name: _stack([table.fields[name] for _, table in tables]) for name in tables[0][1].fields}
        for _, table in tables:
            table.fields.clear()  # they are copied, and may be most of the memory in use

    def row_number(self, index: int) -> int:
        """Counted through the data rows of all the files."""
        return index + 1

    def place(self, field: str, index: int, output: int | None = None) -> str:
        at = bisect_right(self._starts, index) - 1
        path, table = self._tables[at]
        own_name = dict(zip(self._tables[0][1].field_names, table.field_names, strict=True))[field]
        return f"{escaped(str(path))}: {table.place(own_name, index - self._starts[at], output)}"


def read_tables(files: Sequence[DataFile], asked: TableRequest) -> StackedTables:
    tables, notes = [], []
    for path, job in jobs_of(files, asked):
        table = None
        with naming_file(path), passing_over_empty():
            table = read_table(job)
            tables.append((path, table))
        notes += [empty_file_note(path, asked)] if table is None else notes_of(path, table)
    if not tables:
        raise all_files_empty(asked)
    return StackedTables(tables, notes)


def _stack(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], dict):
        columns = zip(*(part.values() for part in parts), strict=True)
        return {name: _stack(column) for name, column in zip(parts[0], columns, strict=True)}
    if isinstance(parts[0], pl.Series):
        return pl.concat(parts if len({part.dtype for part in parts}) == 1 else map(spell_cells, parts))
    if isinstance(parts[0], Labels):
        offsets = accumulate((len(part.keys) for part in parts), initial=0)
        codes = np.concatenate([part.codes.astype(np.intp) + at for part, at in zip(parts, offsets, strict=False)])
        return Labels.from_codes(codes, [key for part in parts for key in part.keys])
    return np.concatenate(parts)
