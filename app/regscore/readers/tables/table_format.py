"""The table formats, and what tells one: a media type, a file's name, or the shape of JSON.

JSON that is in doubt is a request, so that a misspelt field is refused as one.
"""

import re
from collections.abc import Container, Mapping
from enum import StrEnum
from pathlib import PurePath
from typing import Any

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import quoted
from regscore.readers.tables.names import has_usual_name
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Layout, Request

OPENS_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
# These are common names for a table's columns. Any other field would be silently ignored in a table.
_HARMLESS_KINDS = (Kind.labels, Kind.ids, Kind.times)
# These are optional only beside one of the fields that may take their place. Elsewhere, an empty one is a fault.
_STAND_INS = {"y_true": ("truth",), "y_pred": ("truth", "models", "quantiles", "samples"), "summaries": ()}


class TableFormat(StrEnum):
    csv = "csv"
    tsv = "tsv"
    ndjson = "ndjson"
    json = "json"
    parquet = "parquet"
    arrow = "arrow"
    xlsx = "xlsx"


# The media types of each, and its extensions.
_NAMES = {
    TableFormat.csv: (["text/csv"], [".csv", ".txt"]),
    TableFormat.tsv: (["text/tab-separated-values"], [".tsv", ".tab"]),
    TableFormat.ndjson: (["application/x-ndjson"], [".ndjson", ".jsonl"]),
    TableFormat.parquet: (["application/vnd.apache.parquet"], [".parquet", ".pq"]),
    TableFormat.arrow: (
        ["application/vnd.apache.arrow.stream", "application/vnd.apache.arrow.file"],
        [".arrow", ".arrows", ".feather", ".ipc"],
    ),
    TableFormat.xlsx: (["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"], [".xlsx"]),
}
MEDIA_TYPES = {name: each for each, (media_types, _) in _NAMES.items() for name in media_types}
EXTENSIONS = {name: each for each, (_, extensions) in _NAMES.items() for name in extensions}


def format_of_file(path: PurePath) -> TableFormat | None:
    """By the extension; None for JSON, which may be a request or a table."""
    extension = path.suffix.lower()
    if extension != ".json" and extension not in EXTENSIONS:
        known = ", ".join([*EXTENSIONS, ".json"])
        detail = f"The name {quoted(path.name)} does not tell a format that is served. It must end in one of {known}."
        if extension in (".xls", ".xlsb", ".xlsm", ".ods", ".numbers"):
            detail = f"{quoted(path.name)} is a kind of workbook that is not served. Open it and save it as .xlsx."
        raise InputError(ErrorCode.UNSUPPORTED_FILE_TYPE, detail, "file")
    return EXTENSIONS.get(extension)


def is_table(fields: Mapping[str, Any], parameters: Container[str]) -> bool:
    """In doubt it is a request, so that a misspelt field is refused as one."""
    if is_request(fields):
        return False
    if is_by_index(fields) and fields.keys() - {"truth", "models", "groups", "summary"}:
        return True
    if any(name in parameters for name in (*DATA_FIELDS, *Layout.declared)):
        return True
    others = fields.keys() & Request.declared.keys() - {"y_true", "y_pred"}
    if fields.keys() >= {"y_true", "y_pred"} or any(DATA_FIELDS.get(name) not in _HARMLESS_KINDS for name in others):
        return False
    return has_usual_name(fields, "y_true") and has_usual_name(fields, "y_pred")


def is_request(fields: Mapping[str, Any]) -> bool:
    """Whether it has the data of a request, and no key that a request lacks."""
    has_truth = ("y_true" in fields and type(fields["y_true"]) is not dict) or "truth" in fields
    has_data = "summaries" in fields or (has_truth and not fields.keys().isdisjoint(("models", *MODEL_FIELDS)))
    return has_data and fields.keys() <= Request.declared.keys()


def is_by_index(fields: Mapping[str, Any]) -> bool:
    """Whether this is what pandas writes by default: for each column, its cells under the frame's index."""
    first: Any = next(iter(fields.values()), None)
    return all(type(cells) is dict and cells.keys() == first.keys() for cells in fields.values())


def without_empty_fields(fields: Mapping[str, Any], *routes: Route) -> dict[str, Any]:
    """Generated clients send an empty list or object for each unset field. With no rows, such a list is data."""
    kept = _without_empty(fields, routes)
    for name, stand_ins in _STAND_INS.items():
        if name in fields and kept.keys().isdisjoint((name, *stand_ins)):
            kept[name] = fields[name]
    return kept


def _without_empty(fields: Mapping[str, Any], routes: tuple[Route, ...]) -> dict[str, Any]:
    kept = {}
    for name, value in fields.items():
        kind = DATA_FIELDS.get(name)
        if kind is Kind.table and type(value) is dict:
            value = _without_empty(value, tuple(Route))  # a client has one class for the truth of all routes
        elif kind is Kind.models and type(value) is dict:
            value = {key: _without_empty(each, routes) if type(each) is dict else each for key, each in value.items()}
        is_absent = value == {} or (value == [] and (kind in (None, Kind.table) or _has_rows(fields)))
        if not (is_absent and name in Request.declared and set(routes) & set(Request.declared[name].scope.routes)):
            kept[name] = value
    return kept


def _has_rows(fields: Mapping[str, Any]) -> bool:
    return any(_holds_data(value) for name, value in fields.items() if DATA_FIELDS.get(name) not in (None, Kind.table))


def _holds_data(value: Any) -> bool:
    return any(map(_holds_data, value.values())) if type(value) is dict else bool(value)
