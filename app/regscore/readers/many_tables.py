"""Several table files as one table, for work that needs all the rows at once."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from regscore.core.errors import InputError
from regscore.core.labels import Labels
from regscore.readers.requests import TableRequest
from regscore.readers.tables import Table, TableFormat
from regscore.schemas.limits import NO_LIMITS


class TableFile(NamedTuple):
    path: Path
    table_format: TableFormat


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = "standard input" if str(path) == "-" else path
        raise InputError(error.code, f"{name}: {error.detail}", error.field, error.index) from None


class JoinedTables:
    """The columns take the first file's spelling."""

    def __init__(self, tables: Sequence[tuple[Path, Table]]) -> None:
        self._tables = tables
        self._starts = [0, *accumulate(len(table) for _, table in tables)]
        self.columns = tables[0][1].columns
        self.notes = [(code, f"{path}: {message}") for path, table in tables for code, message in table.notes]
        self.fields = {name: _joined([table.fields[name] for _, table in tables]) for name in tables[0][1].fields}
        for _, table in tables:
            table.fields.clear()  # they are copied, and may be most of the memory in use

    def row_number(self, index: int) -> int:
        """Counted through the data rows of all the files."""
        return index + 1

    def place(self, field: str, index: int, output: int | None = None) -> str:
        at = bisect_right(self._starts, index) - 1
        path, table = self._tables[at]
        return f"{path}: {table.place(field, index - self._starts[at], output)}"


def read_tables(files: Sequence[TableFile], asked: TableRequest) -> JoinedTables:
    tables = []
    for path, table_format in files:
        try:
            with naming_file(path):
                tables.append((path, asked.read(path, table_format, NO_LIMITS)))
        except InputError as error:
            if error.code != "empty_table":
                raise
    if not tables:
        raise InputError("empty_table", "None of the files has a row of data.")
    return JoinedTables(tables)


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], dict):
        columns = zip(*(part.values() for part in parts), strict=True)
        return {name: _joined(column) for name, column in zip(parts[0], columns, strict=True)}
    if isinstance(parts[0], Labels):
        offsets = accumulate((len(part.keys) for part in parts), initial=0)
        codes = np.concatenate([part.codes.astype(np.intp) + at for part, at in zip(parts, offsets, strict=False)])
        return Labels.from_codes(codes, [key for part in parts for key in part.keys])
    return np.concatenate(parts)
