"""What a JSON object holds: a table, or a request and which of its fields."""

import re
from collections.abc import Container, Mapping
from typing import Any

from regscore.readers.tables.names import has_usual_name
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Layout, Request

OPENS_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
# These are common names for a table's columns. Any other field would be silently ignored in a table.
_HARMLESS_KINDS = (Kind.labels, Kind.ids, Kind.times)
# These are optional only beside one of the fields that may take their place. Elsewhere, an empty one is a fault.
_STAND_INS = {"y_true": ("truth",), "y_pred": ("truth", "models", "quantiles", "samples"), "summaries": ()}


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
