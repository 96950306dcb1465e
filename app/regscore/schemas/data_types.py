"""The pydantic types of data fields. Each reads its JSON straight into numpy arrays."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted, shortened, suggestion
from regscore.schemas.arrays.cells import read_time_cells
from regscore.schemas.arrays.labels import read_labels
from regscore.schemas.arrays.named import read_features, read_key, read_label_lists, read_quantiles
from regscore.schemas.arrays.numbers import read_numbers, read_samples
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import NO_LIMITS, Limits

# Takes the value that was sent, the field's full name for a refusal, and the limits.
Reader = Callable[[object, str, Limits], object]


@dataclass(frozen=True, eq=False)
class DataForm:
    """An annotation that tells pydantic how to read a data field, and how to describe it."""

    kind: DataKind
    read: Reader
    json_schema: JsonSchemaValue  # Generated clients get only the first choice of an `anyOf`.
    json_in_words: str = ""  # It ends the field's description in the OpenAPI document.

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, _schema: object, _handler: object) -> JsonSchemaValue:
        return deepcopy(self.json_schema)

    def _validate(self, value: object, info: core_schema.ValidationInfo) -> object:
        limits = info.context or NO_LIMITS  # `validate` passes them as pydantic's context.
        return self.read(value, info.field_name or "", limits)


def without_none(annotation: Any) -> Any:
    """The X of `X | None`. Any other type is returned as it is."""
    if get_origin(annotation) in (Union, UnionType):
        return next(member for member in get_args(annotation) if member is not NoneType)
    return annotation


def annotations_of(field: FieldInfo) -> list[object]:
    """What `Annotated` adds to the field's type, also inside `Annotated[...] | None`."""
    return [*field.metadata, *getattr(without_none(field.annotation), "__metadata__", ())]


def data_forms(fields: Mapping[str, FieldInfo]) -> dict[str, DataForm]:
    """The form of each data field among a model's fields, by name. Options have none."""
    forms = {}
    for name, field in fields.items():
        for annotation in annotations_of(field):
            if isinstance(annotation, DataForm):
                forms[name] = annotation
    return forms


def read_members(
    value: object, field: str, limits: Limits, forms: Mapping[str, DataForm]
) -> dict[str, object]:
    """Reads an object that holds data fields of its own, as `history` does."""
    if not isinstance(value, Mapping):
        example = '{"y_true": [1.5]}'
        message = Message("{} must be an object of arrays, as in {}.", field, example)
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    for name in value:
        if name not in forms:
            hint = suggestion(str(name), forms) or f" It takes {', '.join(forms)}."
            message = Message("{} has {}.{}", shortened(field), quoted(str(name)), hint)
            raise InputError(ErrorCode.UNKNOWN_FIELD, message, field)
    return {
        name: forms[name].read(member, f"{field}.{name}", limits)
        for name, member in value.items()
        if member is not None
    }


def object_schema(forms: Mapping[str, DataForm]) -> JsonSchemaValue:
    properties = {name: deepcopy(form.json_schema) for name, form in forms.items()}
    return {"type": "object", "properties": properties}


def by_name_schema(schema: JsonSchemaValue) -> JsonSchemaValue:
    """The schema of an object that has a value of this schema under any name."""
    return {"type": "object", "additionalProperties": schema}


def _array_schema(*types: str) -> JsonSchemaValue:
    """The schema of an array whose items have one of these JSON types, or are null."""
    choices = [{"type": json_type} for json_type in (*types, "null")]
    return {"type": "array", "items": {"anyOf": choices}}


def _ignoring_limits(read: Callable[[object, str], object]) -> Reader:
    return lambda value, field, _limits: read(value, field)


FLAT_SCHEMA = _array_schema("number")
ROWS_SCHEMA = {"type": "array", "items": FLAT_SCHEMA}
_NUMBERS_SCHEMA = {"anyOf": [FLAT_SCHEMA, ROWS_SCHEMA]}
_LABELS_SCHEMA = _array_schema("string", "integer")

Numbers = Annotated[
    Floats,
    DataForm(
        DataKind.NUMBERS,
        _ignoring_limits(read_numbers),
        _NUMBERS_SCHEMA,
        "Numbers, or rows with a number for each output. `null` is a missing value.",
    ),
]
Weights = Annotated[Floats, DataForm(DataKind.WEIGHTS, _ignoring_limits(read_numbers), FLAT_SCHEMA)]
Draws = Annotated[
    Floats,
    DataForm(
        DataKind.SAMPLES,
        _ignoring_limits(read_samples),
        ROWS_SCHEMA,
        "For each truth, a row of equally many draws.",
    ),
]
Quantiles = Annotated[
    dict[str, Floats],
    DataForm(
        DataKind.QUANTILES,
        _ignoring_limits(read_quantiles),
        by_name_schema(_NUMBERS_SCHEMA),
        "By level, such as `0.1`: numbers shaped like y_true.",
    ),
]
LabelList = Annotated[
    Labels,
    DataForm(
        DataKind.LABELS, _ignoring_limits(read_labels), _LABELS_SCHEMA, "A label for each row."
    ),
]
LabelLists = Annotated[
    dict[str, Labels],
    DataForm(
        DataKind.LABEL_LISTS,
        read_label_lists,
        {"anyOf": [by_name_schema(_LABELS_SCHEMA), _LABELS_SCHEMA]},
        "By name: a label for each row.",
    ),
]
Features = Annotated[
    dict[str, Floats | Labels],
    DataForm(
        DataKind.FEATURES,
        _ignoring_limits(read_features),
        by_name_schema({"type": "array", "items": {}}),
        "By name: numbers, or labels.",
    ),
]
Ids = Annotated[
    object,
    DataForm(
        DataKind.IDS,
        _ignoring_limits(read_key),
        {"anyOf": [_LABELS_SCHEMA, by_name_schema(_LABELS_SCHEMA)]},
        "A label for each row, or a named list for each part of a key.",
    ),
]
TimeCells = Annotated[
    object,
    DataForm(
        DataKind.TIMES,
        _ignoring_limits(read_time_cells),
        _array_schema("string", "number"),
        "A number, or a date or time, for each row.",
    ),
]
