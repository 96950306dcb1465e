"""In JSON, an empty list or object stands for a field that is absent. Generated clients send one for each such field."""

from collections.abc import Mapping
from typing import Any

from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, Request

# These are optional only beside one of the fields that may take their place. Elsewhere, an empty one is a fault.
_STAND_INS = {"y_true": ("truth",), "y_pred": ("truth", "models", "quantiles"), "summaries": ()}


def without_empty_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Of a request. Where it has no rows, as a window of time may not, an empty list is data and stays."""
    kept = _without_empty(fields)
    for name, stand_ins in _STAND_INS.items():
        if name in fields and kept.keys().isdisjoint((name, *stand_ins)):
            kept[name] = fields[name]
    return kept


def _without_empty(fields: Mapping[str, Any]) -> dict[str, Any]:
    has_rows = any(
        _has_rows(value) for name, value in fields.items() if DATA_FIELDS.get(name) not in (None, Kind.table)
    )
    kept = {}
    for name, value in fields.items():
        kind = DATA_FIELDS.get(name)
        if kind is Kind.table and type(value) is dict:
            value = _without_empty(value)
        elif kind is Kind.models and type(value) is dict:
            value = {model: _without_empty(each) if type(each) is dict else each for model, each in value.items()}
        is_absent = value == {} or (value == [] and (has_rows or kind in (None, Kind.table)))
        if not (is_absent and name in Request.declared):
            kept[name] = value
    return kept


def _has_rows(value: Any) -> bool:
    return any(map(_has_rows, value.values())) if type(value) is dict else bool(value)
