"""From tables to a request. The table libraries load with this file."""

from collections.abc import Mapping
from functools import partial

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.pipeline.documents import Document
from regscore.pipeline.sources import Input
from regscore.readers.join.tables import Reader, with_history, with_truth
from regscore.readers.many_tables import passing_over_empty
from regscore.readers.reading import outline_table, read_table
from regscore.readers.requests import TableRequest
from regscore.readers.tables.long_format import WideTable
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table import AnyTable
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.declaration import Route
from regscore.schemas.fields import LONG_OPTIONS, Request
from regscore.schemas.limits import Limits
from regscore.schemas.replies import TableOutline
from regscore.schemas.requests import parse_layout


def load(document: Document, route: Route, limits: Limits) -> Input:
    asked = TableRequest.parse(route, document.parameters).with_options(document.attached)
    if route is Route.merge:
        raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, "Summaries are JSON, not a table.")
    companions = {name: reader_of(each, limits) for name, each in document.companions.items()}
    return input_of_tables(asked, reader_of(document, limits), companions, limits)


def reader_of(document: Document, limits: Limits) -> Reader:
    return lambda asked: read_table(asked.job(document.content, document.table_format, limits))


def outline(document: Document, limits: Limits) -> TableOutline:
    table_format = document.table_format or TableFormat.json
    return outline_table(ReadJob(document.content, table_format, parse_layout(document.parameters), {}, limits))


def input_of_tables(asked: TableRequest, read: Reader, companions: Mapping[str, Reader], limits: Limits) -> Input:
    if "history" in companions and "history" not in Request.of(asked.route):
        detail = f"{option('history')} does not apply here: the metrics that need it do not merge."
        raise InputError(ErrorCode.UNKNOWN_FIELD, detail, "history")
    read = partial(_read_or_no_rows, read)
    others = {name: partial(_read_or_no_rows, reader) for name, reader in companions.items()}
    table = with_truth(asked, read, others["truth"]) if "truth" in others else read(asked)
    if not asked.choice.keys().isdisjoint(LONG_OPTIONS):
        table = WideTable(table, asked.options.get("duplicates"), limits)
    if "history" in others:
        table = with_history(asked, table, others["history"])
    return Input(asked.fill(table.fields, limits), table.notes, table.columns, table)


def _read_or_no_rows(read: Reader, asked: TableRequest) -> AnyTable:
    """A window of time may have no rows, and a rollout has none at first."""
    if asked.route is not Route.summarize and not Request(**asked.options).may_be_empty:
        return read(asked)
    with passing_over_empty():
        return read(asked)
    return asked.no_rows()
