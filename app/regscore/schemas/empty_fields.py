"""Generated clients send an empty list or object for each field that is not set."""

from collections.abc import Container, Mapping

from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import ALL_FIELDS, DATA_FIELDS, SECOND_TABLES, Route, fields_of

# Each is optional only beside a field that may take its place. Elsewhere an empty one is a fault.
_STAND_INS = {
    "y_true": ("truth",),
    "y_pred": ("truth", "models", "quantiles", "samples"),
    "summaries": (),
}


def without_empty_fields(fields: Mapping[str, object], *routes: Route) -> dict[str, object]:
    """Only the fields that those routes take are left out. Any other is to be refused."""
    kept = _without_empty(fields, fields_of(*routes))
    for name, stand_ins in _STAND_INS.items():
        if name in fields and kept.keys().isdisjoint((name, *stand_ins)):
            kept[name] = fields[name]
    return kept


def _without_empty(fields: Mapping[str, object], known: Container[str]) -> dict[str, object]:
    kept = {}
    for name, value in fields.items():
        value = _without_empty_members(value, DATA_FIELDS.get(name), known)
        if not (name in known and _is_unset(name, value, fields)):
            kept[name] = value
    return kept


def _without_empty_members(value: object, kind: DataKind | None, known: Container[str]) -> object:
    if not isinstance(value, dict):
        return value
    if kind is DataKind.TABLE:
        return _without_empty(value, ALL_FIELDS)  # A client has one class for every route's truth.
    if kind is DataKind.MODELS:
        return {
            name: _without_empty(model, known) if isinstance(model, dict) else model
            for name, model in value.items()
        }
    return value


def _is_unset(name: str, value: object, fields: Mapping[str, object]) -> bool:
    if value == {}:
        return True
    if value != []:
        return False
    # Where there are no rows, an empty array is data.
    return not _is_of_the_rows(name) or _has_rows(fields)


def _is_of_the_rows(name: str) -> bool:
    return name in DATA_FIELDS and name not in SECOND_TABLES


def _has_rows(fields: Mapping[str, object]) -> bool:
    return any(_holds_data(value) for name, value in fields.items() if _is_of_the_rows(name))


def _holds_data(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_data, value.values()))
    return bool(value)
