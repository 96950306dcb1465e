"""A table for each model, read as one table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import Labels
from regscore.core.data.paths import FieldPath, field_name
from regscore.core.errors import InputError, refusals_opening_with
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.phrases import counted
from regscore.readers.join.pairing import first_unlike_row
from regscore.readers.local_files import name_of_file
from regscore.readers.many_tables import notes_of
from regscore.readers.stacking import stacked
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.column_units import refuse_unlike_units
from regscore.readers.tables.entries import named_columns
from regscore.readers.tables.names import ColumnNames, MissingColumnError, folded
from regscore.readers.tables.places import Places
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.scored_columns import has_truth
from regscore.readers.tables.table import Table
from regscore.schemas.limits import Limits
from regscore.schemas.requests import MODEL_FIELDS


@dataclass(frozen=True)
class NamedSource:
    """A `TableSource` whose refusals open with its name, as those of a file do."""

    source: TableSource
    name: str

    def header(self, query: TableQuery) -> list[str]:
        with refusals_opening_with(self.name):
            return self.source.header(query)

    def read(self, query: TableQuery) -> Table:
        with refusals_opening_with(self.name):
            return self.source.read(query)


class ModelTable(NamedTuple):
    """The table that holds one model's predictions."""

    name: str  # of the model
    path: Path  # as a message names the table
    source: TableSource  # Its refusals already open with the table's name.

    def has_truth(self, query: TableQuery) -> bool:
        return has_truth(ColumnNames(self.source.header(query)), query)

    def read(self, query: TableQuery) -> Table:
        """Reads the table. If no column has a usual name for predictions, it tries a guess."""
        try:
            return self.source.read(query)
        except MissingColumnError as error:
            lacks_usual_name = error.field == "y_pred" and error.column is None
            if not lacks_usual_name:
                raise
            column = self._guess_predictions(error.available_columns or (), query)
            if column is None:
                error.message += Message(
                    " Each table is taken as one model. If the models are columns, name each "
                    "with {}.",
                    option("models"),
                )
                raise
        return self.source.read(replace(query, choice={**query.choice, "y_pred": [column]}))

    def _guess_predictions(self, header: Sequence[str], query: TableQuery) -> str | None:
        """The column that is named like the model, or else the only one beside the id."""
        if self.name in ColumnNames(header):
            return self.name
        ids = ColumnNames(query.choice.get("id", []))
        others = [name for name in header if name not in ids]
        if len(others) == 1 and not self.has_truth(query):
            return others[0]
        return None


@dataclass(frozen=True)
class TablesById:
    """A `TableSource` with the tables end to end, and each one's model as the `variant`."""

    models: Sequence[ModelTable]
    limits: Limits

    def header(self, query: TableQuery) -> list[str]:
        """The columns of all the tables, less those that the query names and some table lacks.

        The query's `y_pred` is always listed. A table that lacks it is then refused as it is read,
        under its own name.
        """
        headers = [ColumnNames(model.source.header(query)) for model in self.models]
        all_names = chain.from_iterable(header.available for header in headers)
        distinct_names = {
            folded(name): name for name in (*query.choice.get("y_pred", ()), *all_names)
        }
        named = ColumnNames([name for role, name in named_columns(query) if role != "y_pred"])
        return [
            name
            for name in distinct_names.values()
            if name not in named or all(name in header for header in headers)
        ]

    def read(self, query: TableQuery) -> Table:
        tables = list(_read_each(self.models, [query] * len(self.models), self.limits))
        column_names = _column_names(tables)
        # Each table may have its own name for a column, which `stacked` would refuse.
        unnamed = [replace(table, column_names={}) for table in tables]
        paths = [model.path for model in self.models]
        rows = stacked(list(zip(paths, unnamed, strict=True)), _notes(self.models, tables))

        codes = np.repeat(np.arange(len(tables)), [table.n_rows for table in tables])
        names = [model.name for model in self.models]
        variant = Labels.from_codes(codes, names, ordered=False)
        return replace(
            rows, arrays=rows.arrays | {("variant",): variant}, column_names=column_names
        )


@dataclass(frozen=True)
class TablesByPosition:
    """A `TableSource` with the tables side by side. The first gives all but the predictions."""

    models: Sequence[ModelTable]
    limits: Limits

    def header(self, query: TableQuery) -> list[str]:
        return self.models[0].source.header(query)

    def read(self, query: TableQuery) -> Table:
        tables = self._read_all(query)
        refuse_unlike_units(chain.from_iterable(table.units.values() for table in tables))

        first = tables[0]
        first_path = self.models[0].path
        arrays = {path: array for path, array in first.arrays.items() if not _is_prediction(path)}
        sources = {}
        for model, table in zip(self.models, tables, strict=True):
            with refusals_opening_with(name_of_file(model.path)):
                _check_same_truths(table, first, first_path)
            for path in filter(_is_prediction, table.arrays):
                model_path = ("models", model.name, *path)
                arrays[model_path] = table.arrays[path]
                source = _FieldSource(model.path, table.places, field_name(path))
                sources[field_name(model_path)] = source
        return replace(
            first,
            arrays=arrays,
            column_names=_column_names(tables),
            notes=_notes(self.models, tables),
            places=_PlacesSideBySide(first_path, first.places, sources),
        )

    def _read_all(self, query: TableQuery) -> list[Table]:
        """Reads all that the query asks for from the first table.

        The others give only their predictions, and their truth to check the order of their rows by.
        """
        roles = ("y_true", *MODEL_FIELDS)
        choice = {role: entries for role, entries in query.choice.items() if role in roles}
        queries = [query] + [replace(query, choice=choice)] * (len(self.models) - 1)
        try:
            return list(_read_each(self.models, queries, self.limits))
        except MissingColumnError as error:
            if error.field == "y_true":
                error.message += Message(
                    " If only one table has the truth, give {}; if none has, give {}.",
                    option("id"),
                    option("truth"),
                )
            raise


def _read_each(
    models: Sequence[ModelTable], queries: Sequence[TableQuery], limits: Limits
) -> Iterator[Table]:
    """Reads the tables in turn. After each, it checks the limit on the values of all so far."""
    n_values = 0
    for model, query in zip(models, queries, strict=True):
        table = model.read(query)
        n_columns = sum(len(names) for names in table.column_names.values())
        n_values += table.n_rows * n_columns
        limits.enforce_values(n_values)
        yield table


def _is_prediction(path: FieldPath) -> bool:
    return path[0] in MODEL_FIELDS


def _column_names(tables: Sequence[Table]) -> dict[str, list[str]]:
    """The first table's column names by role, with every table's name for its predictions."""
    names = dict(tables[0].column_names)
    if "y_pred" in names:
        all_names = chain.from_iterable(table.column_names.get("y_pred", ()) for table in tables)
        names["y_pred"] = list(dict.fromkeys(all_names))
    return names


def _notes(models: Sequence[ModelTable], tables: Sequence[Table]) -> list[Note]:
    notes = []
    for model, table in zip(models, tables, strict=True):
        notes += notes_of(model.path, table.notes)
    return notes


def _check_same_truths(table: Table, first: Table, first_path: Path) -> None:
    """Refuses a table whose true values are not those of the first table, row for row."""
    cause: Wording
    if table.n_rows != first.n_rows:
        rows = counted(table.n_rows, "row")
        cause = f"It has {rows}, and {name_of_file(first_path)} has {first.n_rows:,}."
    else:
        row = first_unlike_row(table.arrays["y_true",], first.arrays["y_true",])
        if row is None:
            return
        cell = table.places.cell("y_true", row)
        cause = Message("{} has another truth than {} has there.", cell, name_of_file(first_path))
    message = Message(
        "{} Tables meet by position only if each holds the same truths in the same order. "
        "Name the columns that tell the rows apart with {}.",
        cause,
        option("id"),
    )
    raise InputError(ErrorCode.MISSING_FIELD, message, "id")


class _FieldSource(NamedTuple):
    """The table that a field came from, and what the field is called there."""

    path: Path
    places: Places
    field: str


@dataclass(frozen=True)
class _PlacesSideBySide:
    first_path: Path
    first_places: Places
    sources: Mapping[str, _FieldSource]  # of the models' fields

    def row_number(self, index: int) -> int:
        return self.first_places.row_number(index)

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        source = self.sources.get(field) or _FieldSource(self.first_path, self.first_places, field)
        cell = source.places.cell(source.field, index, output)
        return Message("{}: {}", name_of_file(source.path), cell)
