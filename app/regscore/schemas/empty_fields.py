"""Leaves out the empty lists and objects that generated clients send for fields that are unset."""

from collections.abc import Container, Mapping

from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import ALL_FIELDS, DATA_FIELDS, SECOND_TABLES, Route, fields_of

# Required fields, each with the fields that may take its place. If none of those is there, an
# empty one is kept, so that it is refused for being empty and not for being absent.
_STAND_INS = {
    "y_true": ("truth",),
    "y_pred": ("truth", "models", "quantiles", "samples"),
    "summaries": (),
}


def without_empty_fields(fields: Mapping[str, object], *routes: Route) -> dict[str, object]:
    """The fields less the empty ones that those routes take. Others stay, to be refused."""
    kept = _without_empty(fields, fields_of(*routes))
    for name, stand_ins in _STAND_INS.items():
        was_left_out = name in fields and name not in kept
        if was_left_out and kept.keys().isdisjoint(stand_ins):
            kept[name] = fields[name]
    return kept


def _without_empty(fields: Mapping[str, object], known: Container[str]) -> dict[str, object]:
    kept = {}
    for name, value in fields.items():
        value = _without_empty_members(value, DATA_FIELDS.get(name), known)
        if name not in known or not _is_unset(name, value, fields):
            kept[name] = value
    return kept


def _without_empty_members(value: object, kind: DataKind | None, known: Container[str]) -> object:
    """The value less the empty fields inside it, if it is a second table or `models`."""
    if not isinstance(value, dict):
        return value
    if kind is DataKind.TABLE:
        # A generated client has one class for the truth of all routes, with the fields of all.
        return _without_empty(value, ALL_FIELDS)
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
    return not _has_a_value_per_row(name) or _has_rows(fields)


def _has_a_value_per_row(name: str) -> bool:
    return name in DATA_FIELDS and name not in SECOND_TABLES


def _has_rows(fields: Mapping[str, object]) -> bool:
    return any(_holds_data(value) for name, value in fields.items() if _has_a_value_per_row(name))


def _holds_data(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_data, value.values()))
    return bool(value)
