"""In JSON, an empty list or object stands for an absent field. Generated clients send one for each unset field."""

from collections.abc import Mapping
from typing import Any

from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS, Request

# These are optional only beside one of the fields that may take their place. Elsewhere, an empty one is a fault.
_STAND_INS = {"y_true": ("truth",), "y_pred": ("truth", "models", "quantiles", "samples"), "summaries": ()}


def without_empty_fields(fields: Mapping[str, Any], *routes: Route) -> dict[str, Any]:
    """Where a request has no rows, as a window of time may not, an empty list is data and stays."""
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
