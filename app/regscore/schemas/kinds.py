"""For each kind of data field, its pydantic type and a sentence on its JSON."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainValidator, WithJsonSchema

from regscore.core.codes import ErrorCode
from regscore.core.data.dataset import as_level
from regscore.core.data.labels import BARE_GROUP_NAME
from regscore.core.errors import InputError
from regscore.core.phrases import counted, quoted, shortened, suggestion
from regscore.core.spellings import NUMBER_PATTERN
from regscore.schemas.arrays import id_cells, read_labels, read_numbers, time_cells
from regscore.schemas.declaration import Field, Kind, Route
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Request
from regscore.schemas.limits import Limits

MOST_NAMED_LISTS = 100

MOST_COLUMNS = 1_000


class _Form(NamedTuple):
    read: Callable[[Any, str, Limits | None], Any]  # takes the value, the field's name and the limits
    schema: dict[str, Any]  # of several forms, generated clients get the first
    sentence: str = ""


def in_json(kind: Kind, name: str, route: Route) -> tuple[Any, str]:
    form = _table_form(Request.declared[name], route) if kind is Kind.table else _FORMS[kind]
    validator = PlainValidator(lambda value, info: form.read(value, name, info.context))
    return Annotated[Any, validator, WithJsonSchema(form.schema)], form.sentence


def _named(value: Mapping[Any, Any], field: str, fewest: int, most: int = MOST_NAMED_LISTS) -> Mapping[str, Any]:
    if not fewest <= len(value) <= most:
        detail = f"{field} has {counted(len(value), 'name')}. Give from {fewest} to {most:,}."
        raise InputError(ErrorCode.INVALID_VALUE, detail, field)
    if not all(isinstance(name, str) and 0 < len(name) <= 200 for name in value):
        raise InputError(
            ErrorCode.INVALID_VALUE, f"Each name in {field} must be a string of 1 to 200 characters.", field
        )
    return value


def _label_lists(value: Any, field: str, limits: Limits | None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        return {BARE_GROUP_NAME: read_labels(value, field, limits, ordered=True)}
    named = _named(value, field, fewest=0)
    return {name: read_labels(labels, f"{field}.{name}", limits, ordered=True) for name, labels in named.items()}


def _quantiles(value: Any, field: str, _: Limits | None) -> dict[str, Any]:
    if not isinstance(value, Mapping) or not 0 < len(value) <= MOST_COLUMNS:
        detail = f'must map from 1 to {MOST_COLUMNS:,} levels to their predictions, as in {{"0.1": [1], "0.9": [3]}}.'
        raise InputError(ErrorCode.INVALID_TYPE, f"{shortened(field)} {detail}", field)
    by_level = {parse_level(str(level), field): values for level, values in value.items()}
    if len(by_level) < len(value):
        raise InputError(ErrorCode.INVALID_VALUE, f"{shortened(field)} has a level twice. Give each once.", field)
    return {level: read_numbers(values, f"{field}.{level}") for level, values in by_level.items()}


def level_and_column(choice: str) -> tuple[str, str]:
    level, colon, column = choice.partition(":")
    if not colon:
        detail = f"{quoted(choice)} needs a level before the column's name, as in 0.1:p10."
        raise InputError(ErrorCode.INVALID_VALUE, detail, "quantiles")
    return parse_level(level, "quantiles"), column


def parse_level(written: str, field: str) -> str:
    """In one spelling."""
    level = as_level(float(written)) if re.fullmatch(NUMBER_PATTERN, written.strip()) else -1
    if not 0 <= level <= 1:
        detail = f"{quoted(written)} is not a level. Give a fraction between 0 and 1, such as 0.9."
        raise InputError(ErrorCode.INVALID_VALUE, detail, field)
    return str(level + 0.0)


def _features(value: Any, field: str, _: Limits | None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(
            ErrorCode.INVALID_TYPE, f'{field} must map names to columns, as in {{"age": [61, 35]}}.', field
        )
    return {name: _feature(column, f"{field}.{name}") for name, column in _named(value, field, 1, MOST_COLUMNS).items()}


def _feature(column: Any, field: str) -> Any:
    """Numbers, unless something in it is not one, or is too long a whole number to be anything but a name."""
    with suppress(InputError):
        numbers = read_numbers(column, field)
        if numbers.ndim == 1 and not 2**53 <= np.fmax.reduce(np.abs(numbers), initial=0) <= 2**64:
            return numbers
    if isinstance(column, list):
        column = [str(item).lower() if isinstance(item, bool | float) and item == item else item for item in column]
    return read_labels(column, field)


def _ids(value: Any, field: str, _: Limits | None) -> Any:
    if not isinstance(value, Mapping):
        return id_cells(value, field)
    return {name: id_cells(cells, f"{field}.{name}") for name, cells in _named(value, field, fewest=1).items()}


def _models(value: Any, field: str, _: Limits | None) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        detail = 'models must map each name to its predictions, as in {"champion": [1.5, 2], "challenger": [1, 2]}.'
        raise InputError(ErrorCode.INVALID_TYPE, detail, field)
    return {name: _prediction(entry, f"{field}.{name}") for name, entry in _named(value, field, fewest=2).items()}


def _prediction(entry: Any, field: str) -> Any:
    if not isinstance(entry, Mapping):
        return read_numbers(entry, field)
    return _members(entry, field, None, MODEL_FIELDS)


def _table_form(table: Field, route: Route) -> _Form:
    """With no members of its own, it takes any field of the request's rows."""
    members = table.members or tuple(
        name for name, each in Request.of(route).items() if each.kind and each.is_parameter
    )

    def read(value: Any, field: str, limits: Limits | None) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise InputError(
                ErrorCode.INVALID_TYPE, f'{field} must be an object of arrays, as in {{"y_true": [1.5]}}.', field
            )
        return _members(value, field, limits, members)

    return _Form(read, _object_of(members))


def _members(value: Mapping[Any, Any], field: str, limits: Limits | None, known: tuple[str, ...]) -> dict[str, Any]:
    for name in value:
        if name not in known:
            hint = suggestion(str(name), known) or f" It takes {', '.join(known)}."
            raise InputError(ErrorCode.UNKNOWN_FIELD, f"{shortened(field)} has {quoted(str(name))}.{hint}", field)
    given = {name: each for name, each in value.items() if each is not None}
    return {name: _FORMS[DATA_FIELDS[name]].read(each, f"{field}.{name}", limits) for name, each in given.items()}


def _array_of(*types: str) -> dict[str, Any]:
    return {"type": "array", "items": {"anyOf": [{"type": each} for each in (*types, "null")]}}


def _named_arrays(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": schema}


def _object_of(members: tuple[str, ...]) -> dict[str, Any]:
    return {"type": "object", "properties": {name: _FORMS[DATA_FIELDS[name]].schema for name in members}}


_FLAT, _LABELS = _array_of("number"), _array_of("string", "integer")
_NUMBERS = [_FLAT, {"type": "array", "items": _FLAT}]

_FORMS = {
    Kind.numbers: _Form(
        lambda value, field, _: read_numbers(value, field),
        {"anyOf": _NUMBERS},
        "Numbers, or rows with a number for each output. `null` is a missing value.",
    ),
    Kind.weights: _Form(lambda value, field, _: read_numbers(value, field), _FLAT),
    Kind.samples: _Form(
        lambda value, field, _: read_numbers(value, field), _NUMBERS[1], "For each truth, a row of equally many draws."
    ),
    Kind.labels: _Form(lambda value, field, _: read_labels(value, field), _LABELS, "A label for each row."),
    Kind.label_lists: _Form(
        _label_lists,
        {"anyOf": [_named_arrays(_LABELS), _LABELS]},
        "By name: a label for each row.",
    ),
    Kind.quantiles: _Form(
        _quantiles, _named_arrays({"anyOf": _NUMBERS}), "By level, such as `0.1`: numbers shaped like y_true."
    ),
    Kind.features: _Form(_features, _named_arrays({"type": "array", "items": {}}), "By name: numbers, or labels."),
    Kind.ids: _Form(
        _ids,
        {"anyOf": [_LABELS, _named_arrays(_LABELS)]},
        "A label for each row, or a named list for each part of a key.",
    ),
    Kind.times: _Form(
        lambda value, field, _: time_cells(value, field),
        _array_of("string", "number"),
        "A number, or a date or time, for each row.",
    ),
}
_FORMS[Kind.models] = _Form(
    _models,
    {**_named_arrays({"anyOf": [_object_of(MODEL_FIELDS) | {"x-name": "Prediction"}, *_NUMBERS]}), "minProperties": 2},
    "By name: numbers shaped like y_true, or an object that also holds the model's own bounds, quantiles or samples.",
)
