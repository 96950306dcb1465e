"""From tables to a request. Their headers say which has each column, and each is read once."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from regscore.core.codes import NoteCode
from regscore.core.errors import refusals_opening_with
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.phrases import listed
from regscore.pipeline.inputs import SentRows
from regscore.readers.reading import outline_table, passing_over_empty
from regscore.readers.second_tables.history import query_for_history, without_unfit_times
from regscore.readers.second_tables.truth import share_out
from regscore.readers.table_request import TableRequest
from regscore.readers.table_set import TableSet
from regscore.readers.table_sources import TableSource, table_without_rows
from regscore.readers.tables.long_format import widen
from regscore.readers.tables.names import ColumnNames, MissingColumnError
from regscore.readers.tables.query import ColumnChoice, TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.scored_columns import lacks_usual_name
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
    """`second_sources` may have the truth and the history."""
    query = request.query
    if "truth" in second_sources:
        query, truth_query = share_out(query, source, second_sources["truth"])
    elif request.options.reference and _has_no_labels_yet(request, source):
        query = query.without_truth()

    try:
        rows = _read(source, query, request)
    except MissingColumnError as error:
        if "truth" in second_sources:
            error.message += _on_unnamed_truth(second_sources["truth"], truth_query)
        raise
    if "y_true" not in query.required and "truth" not in second_sources:
        rows = replace(rows, notes=[*rows.notes, _NO_TRUTH])
    if request.query.is_long:
        rows = widen(rows, request.options.duplicates, limits)
    tables = TableSet(rows)

    if "truth" in second_sources:
        with refusals_opening_with("In the truth"):
            truth = _read(second_sources["truth"], truth_query, request)
        tables = tables.with_second_table("truth", truth)

    if "history" in second_sources:
        with refusals_opening_with("In the history"):
            history_query = query_for_history(request.query, tables, second_sources["history"])
            history = _read(second_sources["history"], history_query, request)
        if not request.options.sum_by:  # Rows that are to be summed repeat their times.
            history = without_unfit_times(history, tables, request.options.time_format)
        tables = tables.with_second_table("history", history)

    given = rows_of_tables(request, tables, limits)
    return replace(given, shared_column=_shared_on_a_guess(request.query, tables.column_names))


def _shared_on_a_guess(query: TableQuery, column_names: ColumnChoice) -> str | None:
    """A name that both the truth and the predictions have, unless the caller gave it to both."""
    if "y_true" in query.choice and ("y_pred" in query.choice or "models" in query.choice):
        return None
    of_truth = ColumnNames(column_names.get("y_true", ()))
    of_predictions = [*column_names.get("y_pred", ()), *column_names.get("models", ())]
    return next((name for name in of_predictions if name in of_truth), None)


def _on_unnamed_truth(truth: TableSource, query: TableQuery) -> Wording:
    """To end a refusal of the predictions, if the truth's column must be named too."""
    names = ColumnNames(truth.header(query))
    if not names.available or not lacks_usual_name(names, query, "y_true"):
        return ""
    return Message(" Give {} too: the truth has {}.", option("y_true"), listed(names.available))


def has_truth(names: ColumnNames, query: TableQuery) -> bool:
    if named := query.choice.get("y_true"):
        return all(name in names for name in named)
    return not lacks_usual_name(names, query, "y_true")


def _has_no_labels_yet(request: TableRequest, source: TableSource) -> bool:
    """Whether a window lacks the column of true values altogether.

    A column that the caller named and that is absent counts as a typing mistake, unless the
    reference's table has it.
    """
    if "y_true" in request.query.choice and not request.has_table_as_reference:
        return False
    header = source.header(request.query)
    return bool(header) and not has_truth(ColumnNames(header), request.query)


def rows_of_tables(request: TableRequest, tables: TableSet, limits: Limits) -> SentRows:
    parsed = request.fill(tables, limits)
    return SentRows(parsed, tables.notes, tables.column_names, places=tables, names_outputs=True)


def outline_upload(
    content: bytes | Path, table_format: TableFormat | None, parameters: Texts, limits: Limits
) -> TableOutline:
    query = TableQuery(options=parse_table_options(parameters), choice={})
    return outline_table(ReadJob.of(query, content, table_format, limits))


def _read(source: TableSource, query: TableQuery, request: TableRequest) -> Table:
    if not request.may_be_empty:
        return source.read(query)
    with passing_over_empty():
        return source.read(query)
    return table_without_rows(query)  # It was refused for being empty.
