"""Reads the tables of a request: its rows, and the truth and the history beside them.

The headers are read first, to learn which table gives which column. Then each table is read once.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError, refusals_opening_with
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.phrases import listed
from regscore.pipeline.inputs import SentRows
from regscore.readers.reading import outline_table
from regscore.readers.second_tables.history import query_for_history, without_unfit_times
from regscore.readers.second_tables.truth import share_out
from regscore.readers.table_request import TableRequest
from regscore.readers.table_set import TableSet
from regscore.readers.table_sources import TableSource, table_without_rows
from regscore.readers.tables.long_format import widen
from regscore.readers.tables.names import ColumnNames, MissingColumnError
from regscore.readers.tables.query import ColumnChoice, TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.scored_columns import has_truth, lacks_usual_name
from regscore.readers.tables.table import Table
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import Limits
from regscore.schemas.parameters import Texts, parse_table_options
from regscore.schemas.replies import TableOutline

_NO_TRUTH = Note(
    NoteCode.NO_TRUTH,
    Message(
        "No column of true values was found. If there is one, name it with {}.", option("y_true")
    ),
)


def read_tables(
    request: TableRequest,
    source: TableSource,
    second_sources: Mapping[str, TableSource],
    limits: Limits,
) -> SentRows:
    """Reads the columns that the request needs, and validates them as its data fields.

    `source` is the main table. `second_sources` may have a "truth" and a "history".
    """
    if "truth" in second_sources:
        tables = _read_beside_truth(request, source, second_sources["truth"], limits)
    else:
        tables = _read_alone(request, source, limits)
    if "history" in second_sources:
        tables = _with_history(tables, request, second_sources["history"])

    sent = rows_of_tables(request, tables, limits)
    return replace(sent, shared_column=_shared_column(request.query, tables.column_names))


def rows_of_tables(request: TableRequest, tables: TableSet, limits: Limits) -> SentRows:
    """Validates the columns of tables that have been read, as the request's data fields."""
    return SentRows(
        request.fill(tables, limits),
        notes=tables.notes,
        column_names=tables.column_names,
        places=tables,
        has_named_outputs=True,
    )


def outline_upload(
    content: bytes | Path, table_format: TableFormat | None, parameters: Texts, limits: Limits
) -> TableOutline:
    """The columns and sheets of a table. `parameters` may hold only table options."""
    query = TableQuery(options=parse_table_options(parameters), choice={})
    return outline_table(ReadJob.of(query, content, table_format, limits))


def _read_alone(request: TableRequest, source: TableSource, limits: Limits) -> TableSet:
    """Reads a table that comes with no truth file.

    Beside a reference it needs no true values, since its predictions can still be monitored.
    """
    if request.options.reference and _has_no_truth_yet(request, source):
        rows = _read(source, request.query.without_truth(), request)
        rows = replace(rows, notes=[*rows.notes, _NO_TRUTH])
    else:
        rows = _read(source, request.query, request)
    return TableSet(_widened_if_long(rows, request, limits))


def _read_beside_truth(
    request: TableRequest, source: TableSource, truth_source: TableSource, limits: Limits
) -> TableSet:
    """Reads the predictions and their truth file. A later stage joins them."""
    query, truth_query = share_out(request.query, source, truth_source)
    try:
        rows = _read(source, query, request)
    except MissingColumnError as error:
        error.message += _advice_on_unnamed_truth(truth_source, truth_query)
        raise
    rows = _widened_if_long(rows, request, limits)

    with refusals_opening_with("In the truth"):
        truth = _read(truth_source, truth_query, request)
    return TableSet(rows).with_second_table("truth", truth)


def _with_history(tables: TableSet, request: TableRequest, source: TableSource) -> TableSet:
    with refusals_opening_with("In the history"):
        query = query_for_history(request.query, tables, source)
        history = _read(source, query, request)
    if not request.options.sum_by:  # Rows that are to be summed repeat their times.
        history = without_unfit_times(history, tables, request.options.time_format)
    return tables.with_second_table("history", history)


def _read(source: TableSource, query: TableQuery, request: TableRequest) -> Table:
    """Reads one table. An empty one is refused, unless the request may have no rows."""
    try:
        return source.read(query)
    except InputError as error:
        if error.code != ErrorCode.EMPTY_TABLE or not request.may_be_empty:
            raise
    return table_without_rows(query)


def _widened_if_long(rows: Table, request: TableRequest, limits: Limits) -> Table:
    if not request.query.is_long:
        return rows
    return widen(rows, request.options.duplicates, limits)


def _has_no_truth_yet(request: TableRequest, source: TableSource) -> bool:
    """Whether the table lacks a column of true values, and that is no mistake.

    A column that the caller named and that is absent counts as a typing mistake, unless the
    name is meant for the reference's table.
    """
    if "y_true" in request.query.choice and not request.has_table_as_reference:
        return False
    header = source.header(request.query)
    return bool(header) and not has_truth(ColumnNames(header), request.query)


def _advice_on_unnamed_truth(truth: TableSource, query: TableQuery) -> Wording:
    """A sentence that asks for y_true, if the truth file would be refused next for lacking it.

    It spares the caller a second refusal. It is empty if the truth's column can be found.
    """
    names = ColumnNames(truth.header(query))
    if not names.available or not lacks_usual_name(names, query, "y_true"):
        return ""
    return Message(" Give {} too: the truth has {}.", option("y_true"), listed(names.available))


def _shared_column(query: TableQuery, column_names: ColumnChoice) -> str | None:
    """The name of a column that was read both as the truth and as the predictions.

    None if there is no such name, or if the caller named the columns of both.
    """
    names_predictions = "y_pred" in query.choice or "models" in query.choice
    if "y_true" in query.choice and names_predictions:
        return None
    truth_columns = ColumnNames(column_names.get("y_true", ()))
    for name in (*column_names.get("y_pred", ()), *column_names.get("models", ())):
        if name in truth_columns:
            return name
    return None
