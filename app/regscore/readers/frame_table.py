"""A data frame as a `TableSource`. Its columns become Arrow, and are read as a file's are."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa  # type: ignore[import-untyped]

from regscore.readers.formats.arrow_types import ordered_categories
from regscore.readers.formats.typed_columns import typed_batches
from regscore.readers.formats.typed_records import (
    as_records,
    columns_to_read,
    log_columns,
    may_be_log,
)
from regscore.readers.frame_columns import as_arrow, columns_of_frame
from regscore.readers.labels.python_columns import in_order
from regscore.readers.logs.names import names_in_log
from regscore.readers.logs.rows import log_batches
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.long_format_signs import watch_for_long_format
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import empty_table
from regscore.readers.tables.table import Table, table_of
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import Limits


class FrameTable:
    """A column is converted only when it is asked for, so the other columns may hold anything."""

    def __init__(self, frame: object, field: str, limits: Limits) -> None:
        named_columns = columns_of_frame(frame, field)
        self._names = [str(name) for name, _ in named_columns]
        self._columns = [column for _, column in named_columns]
        self._limits = limits

    def header(self, query: TableQuery) -> list[str]:
        job = self._job(query)
        candidates = self._candidate_columns(job)
        if not may_be_log(candidates.schema, job):
            return self._names
        records = as_records(candidates.to_batches(), self._names, job)
        return names_in_log(records, job) or self._names

    def read(self, query: TableQuery) -> Table:
        job = self._job(query)
        table = table_of(list(watch_for_long_format(self._batches(job))), self._limits)
        if not table.n_rows:
            raise empty_table(job.options, "The frame has no rows.")
        self._order_groups(table)
        return table

    def _order_groups(self, table: Table) -> None:
        """Puts the groups of an ordered categorical column in the order of its categories."""
        for name, column in zip(self._names, self._columns, strict=True):
            path = ("groups", name)
            if path in table.arrays and (order := ordered_categories(column)):
                table.arrays[path] = in_order(table.arrays[path], order)

    def _job(self, query: TableQuery) -> ReadJob:
        """A job with no bytes to read. It only carries the query and the limits."""
        return ReadJob.of(query, b"", TableFormat.arrow, self._limits)

    def _batches(self, job: ReadJob) -> Iterator[Batch]:
        candidates = self._candidate_columns(job)
        read_records = partial(as_records, candidates.to_batches(), self._names, job)
        if columns_of_log := log_columns(candidates.schema, read_records(), job):
            return log_batches(read_records(), columns_of_log, job)
        selection = select_columns(self._names, job)
        chosen = self._as_table(selection.positions)
        return typed_batches(chosen.to_batches(), chosen.schema, selection, job)

    def _candidate_columns(self, job: ReadJob) -> pa.Table:
        """The columns that the job may need, chosen by their names and then by their types."""
        untyped = pa.schema([(name, pa.null()) for name in self._names])
        by_name = self._as_table(columns_to_read(untyped, job))
        return by_name.select(columns_to_read(by_name.schema, job))  # `*` goes by the types too.

    def _as_table(self, positions: Sequence[int]) -> pa.Table:
        """The columns at those positions. Each stays converted, for the next time it is needed."""
        for position in positions:
            self._columns[position] = as_arrow(self._columns[position])
        columns = [self._columns[position] for position in positions]
        return pa.table(columns, [self._names[position] for position in positions])
