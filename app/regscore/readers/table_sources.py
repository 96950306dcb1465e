"""Where a table comes from. Each source gives its header first, and then the chosen columns."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from regscore.core.codes import NoteCode
from regscore.core.errors import refusals_opening_with
from regscore.core.messages import Note
from regscore.readers.reading import read_header, read_table
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.entries import EVERY_COLUMN, named_columns
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import empty_table
from regscore.readers.tables.table import Table, table_of
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import NO_LIMITS, Limits


class TableSource(Protocol):
    def header(self, query: TableQuery) -> list[str]:
        """The table's column names, or none if it is empty. A log finds them by the query."""

    def read(self, query: TableQuery) -> Table:
        """The columns and the rows that the query asks for. Refuses a table with no rows."""


@dataclass(frozen=True)
class TableFile:
    """An upload, or one file on this machine."""

    content: bytes | Path
    table_format: TableFormat | None  # None for JSON
    limits: Limits
    name: str | None = None  # If it has one, each refusal opens with it.

    def header(self, query: TableQuery) -> list[str]:
        with self._naming_refusals():
            return read_header(self._job(query))

    def read(self, query: TableQuery) -> Table:
        with self._naming_refusals():
            return read_table(self._job(query))

    def _job(self, query: TableQuery) -> ReadJob:
        return ReadJob.of(query, self.content, self.table_format, self.limits)

    def _naming_refusals(self) -> AbstractContextManager[None]:
        return nullcontext() if self.name is None else refusals_opening_with(self.name)


def table_without_rows(query: TableQuery) -> Table:
    """What an empty file would give, if it had each column that the query looks for."""
    named = [name for _, name in named_columns(query) if name != EVERY_COLUMN]
    selection = select_columns(list(dict.fromkeys([*query.required, *named])), query)
    message = empty_table(query.options, "The table has no rows.").message
    batch = Batch(
        selection=selection,
        numbers=dict.fromkeys(selection.numbers, np.empty(0)),
        labels=dict.fromkeys(selection.labels, pl.Series(dtype=pl.String)),
        rows=range(0),
        notes=[Note(NoteCode.EMPTY_FILE, message)],
    )
    return table_of([batch], NO_LIMITS)
