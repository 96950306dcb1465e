"""The fields as query parameters and flags, where every value is text.

There, a data field names a table's columns.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaValue

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.inference.gates import from_percent
from regscore.core.messages import Message, option
from regscore.core.spellings import NUMBER_PATTERN
from regscore.schemas.data_types import annotations_of, without_none
from regscore.schemas.kinds import DataKind
from regscore.schemas.misplaced import refuse_misplaced
from regscore.schemas.options import Metavar, Options, TakesPercent
from regscore.schemas.requests import DATA_FIELDS, MODEL_FIELDS, SECOND_TABLES, Route, fields_of
from regscore.schemas.table_options import TableOptions
from regscore.schemas.validation import Schema, refuse_unknown, validate

# Query parameters or flags: the values of each name, in the order in which they came.
Texts = Mapping[str, Sequence[str]]

FILE_FIELDS = (*SECOND_TABLES, "reference")  # They come as files, beside the main one.

_Model = TypeVar("_Model", bound=Schema)
_COMMA_SEPARATED = ("metrics", "allow")  # The values of any other list may hold commas.
_LONGEST_PERCENTAGE = 100  # in characters
_COLUMNS_IN_WORDS = {
    DataKind.NUMBERS: "A column for each output.",
    DataKind.FEATURES: "`*` is each column with no other role.",
    DataKind.QUANTILES: "Each is written `0.1:COLUMN`.",
    DataKind.SAMPLES: "A column for each draw.",
    DataKind.MODELS: "A column for each, the baseline first.",
}


@dataclass(frozen=True)
class QueryParameter:
    """What a query string, a flag and their help need to know of a pydantic field."""

    name: str
    field: FieldInfo

    @property
    def names_columns(self) -> bool:
        return self.name in DATA_FIELDS

    @property
    def value_type(self) -> Any:
        """The field's plain type, without `| None` and without `Annotated`."""
        annotation = without_none(self.field.annotation)
        if get_origin(annotation) is Annotated:
            return get_args(annotation)[0]
        return annotation

    @property
    def is_list(self) -> bool:
        """Whether it may be repeated."""
        if self.names_columns:
            return DATA_FIELDS[self.name].takes_several_columns
        return get_origin(self.value_type) is list

    @property
    def choices(self) -> tuple[str, ...]:
        """Its values, if they are a closed set."""
        if get_origin(self.value_type) is Literal:
            return get_args(self.value_type)
        return ()

    @property
    def takes_percent(self) -> bool:
        return TakesPercent() in annotations_of(self.field)

    @property
    def metavar(self) -> str:
        """What `--help` calls its value."""
        if self.names_columns:
            is_by_level = DATA_FIELDS[self.name] is DataKind.QUANTILES
            return "LEVEL:COLUMN" if is_by_level else "COLUMN"
        for annotation in annotations_of(self.field):
            if isinstance(annotation, Metavar):
                return annotation.word
        if self.choices:
            return "|".join(self.choices)
        return {int: "N", bool: "true|false"}.get(self.value_type, "NAME")

    @property
    def help(self) -> str:
        sentences = [self.field.description or ""]
        if self.names_columns and DATA_FIELDS[self.name] in _COLUMNS_IN_WORDS:
            sentences.append(_COLUMNS_IN_WORDS[DATA_FIELDS[self.name]])
        if self.name in ("y_true", "y_pred"):
            sentences.append("Default: a usual name.")
        elif self.name in MODEL_FIELDS:
            sentences.append("`{model}` stands for each model's name.")
        return " ".join(sentences)

    def json_schema(self) -> JsonSchemaValue:
        schema = TypeAdapter(self._type_in_a_query()).json_schema()
        schema.pop("description", None)
        return schema

    def _type_in_a_query(self) -> Any:
        """Text for a data field, which names columns. An option keeps its type and its bounds."""
        if self.names_columns:
            return list[str] if self.is_list else str
        annotation = without_none(self.field.annotation)
        for constraint in self.field.metadata:
            annotation = Annotated[annotation, constraint]
        return annotation

    def read(self, texts: Sequence[str]) -> str | list[str]:
        """Its values as pydantic takes them: a list of texts, or one."""
        if self.name in _COMMA_SEPARATED:
            return [name.strip() for name in ",".join(texts).split(",")]
        if self.is_list:
            return list(texts)
        if len(texts) > 1:
            message = Message("{} is given {} times. Give it once.", option(self.name), len(texts))
            if self.names_columns:
                message += " To go by several columns, join them into one in the table."
            raise InputError(ErrorCode.INVALID_VALUE, message, self.name)
        (text,) = texts
        if self.takes_percent and _is_percentage(text):
            return str(from_percent(text.removesuffix("%")))
        return text


def _is_percentage(text: str) -> bool:
    return len(text) < _LONGEST_PERCENTAGE and bool(re.fullmatch(f"{NUMBER_PATTERN}%", text))


@cache
def parameters_of(*routes: Route) -> Mapping[str, QueryParameter]:
    """What may stand in a query string or on the command line."""
    fields = dict(fields_of(*routes))
    if "y_true" in fields:  # Rows may come as a table.
        fields |= TableOptions.model_fields
    return {
        name: QueryParameter(name, field)
        for name, field in fields.items()
        if name not in (*FILE_FIELDS, "summaries")
    }


# The options whose value is a list, such as `gates`.
LIST_OPTIONS = frozenset(
    name
    for name, parameter in parameters_of(*Route).items()
    if name in Options.model_fields and parameter.is_list
)


class ParsedParameters(NamedTuple):
    options: Options
    table_options: TableOptions
    choice: Texts  # the columns that are named for each data field


def parse_parameters(route: Route, given: Texts) -> ParsedParameters:
    """Validates a route's parameters, and sorts them into options and names of columns."""
    parameters = parameters_of(route)
    _refuse_names_of_files(route, given)
    refuse_misplaced(given, parameters)
    choice = {name: texts for name, texts in given.items() if name in DATA_FIELDS}
    for name, texts in choice.items():
        parameters[name].read(texts)  # It refuses several columns for a field that takes one.
    return ParsedParameters(_parse(Options, given), _parse(TableOptions, given), choice)


def _refuse_names_of_files(route: Route, given: Texts) -> None:
    """Refuses a query parameter such as `truth=t.csv`, if the route takes that file."""
    for name in FILE_FIELDS:
        if name in given and name in fields_of(route):
            message = (
                f"{name} is a file, and cannot be named in the query. Send both files as parts of "
                f"a form, as in: curl -F file=@data.csv -F {name}=@{name}.csv"
            )
            raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)


def parse_table_options(given: Texts) -> TableOptions:
    refuse_unknown(given, TableOptions.model_fields)
    return _parse(TableOptions, given)


def _parse(model: type[_Model], given: Texts) -> _Model:
    """Validates those of the given parameters that are fields of the model."""
    parameters = parameters_of(*Route)
    values = {
        name: parameters[name].read(texts)
        for name, texts in given.items()
        if name in model.model_fields
    }
    return validate(model, values, strict=False)
