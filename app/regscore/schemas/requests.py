"""The pydantic models of the declared fields, and the requests that they validate."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args

import pydantic

from regscore.core.codes import ErrorCode
from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.errors import InputError
from regscore.core.inference.gates import from_percent
from regscore.core.messages import option
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN
from regscore.schemas.arrays import time_cells
from regscore.schemas.declaration import Field, Route
from regscore.schemas.fields import (
    DATA_FIELDS,
    LONG_OPTIONS,
    MODEL_FIELDS,
    Layout,
    Request,
    latest_column,
    parameters_of,
)
from regscore.schemas.kinds import in_json
from regscore.schemas.limits import Limits
from regscore.schemas.validation import Schema, refuse_unknown, validate

# The columns that a caller names for each data field.
ColumnChoice = Mapping[str, Sequence[str]]

_DECLARED = Request.declared | Layout.declared
_NEEDS = (
    ("strata", "variant"),
    ("paired", "variant"),
    ("paired", "id"),
    ("duplicates", "id"),
    ("segments", "features"),
)
_DESCRIPTIONS = {
    Route.evaluate: "True values and one model's predictions.",
    Route.compare: "True values and the predictions of two or more models.",
    Route.summarize: "One shard or time window of true values and predictions.",
    Route.merge: "Summaries to pool.",
}


class Parameters(NamedTuple):
    """A query string, or the flags of a command."""

    options: dict[str, Any]
    layout: Layout
    choice: ColumnChoice


def parse_request(route: Route, fields: Mapping[str, Any], limits: Limits | None = None) -> Request:
    model = request_model(route)
    fields, revisions = _without_revisions(fields) if "duplicates" in fields else (fields, {})
    _refuse_misplaced(fields, model.__pydantic_fields__)
    valid = validate(model, fields, limits)
    given = {name: value for name in fields if (value := getattr(valid, name)) is not None}
    for side, cells in revisions.items():
        (given[side] if side else given)["revision"] = cells
    request = Request(**given)
    if route is not Route.merge:
        _check_together(route, request)
    return request


def _without_revisions(fields: Mapping[str, Any]) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The column that `duplicates` names has a name of the caller's choice, so no model can know it."""
    latest, rest, revisions = latest_column(fields["duplicates"]), dict(fields), {}
    if latest is None:
        return fields, {}
    sides = {"": rest}
    if isinstance(rest.get("truth"), Mapping):
        sides["truth"] = rest["truth"] = dict(rest["truth"])
    for side, held in sides.items():
        if latest in held and latest not in Request.of(*Route):
            revisions[side] = time_cells(held.pop(latest), latest)
    return rest, revisions


def _check_together(route: Route, request: Request) -> None:
    given = vars(request).keys() | (request.truth or {}).keys()
    if route is Route.compare and "variant" not in given and "y_pred" in given:
        raise y_pred_without_variant()
    if route is Route.summarize:
        _check_summary(request, given)
    if "variant" in given and "models" in given:
        detail = f"{option('variant')} takes the place of {option('models')}. Leave one out."
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, detail, "variant")
    for name in ("y_true", "models" if "baseline" in given and "variant" not in given else "y_pred"):
        if name not in given and (name != "y_pred" or given.isdisjoint(MODEL_FIELDS)):
            raise InputError(ErrorCode.MISSING_FIELD, f"{option(name)} is required.", name)
    for name, needed in _NEEDS:
        if name in given and needed not in given and not _is_default(request, name):
            detail = f"Give {option(needed)}, which {option(name)} needs, or leave that out."
            raise InputError(ErrorCode.MISSING_FIELD, detail, needed)
    if request.segments and "variant" in given and not request.paired:
        cause = f"{option('segments')} sets models against each other row by row."
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, f"{cause} Leave it out, or use {option('paired')}.", "segments")
    if request.paired and "strata" in given:
        raise InputError(
            ErrorCode.CONFLICTING_OPTIONS, f"Paired rows need no {option('strata')}. Leave one out.", "strata"
        )
    if request.duplicates not in ("error", "first", "last") and not latest_column(request.duplicates):
        detail = f"{option('duplicates')} must be error, first, last or latest:COLUMN."
        raise InputError(ErrorCode.INVALID_VALUE, detail, "duplicates")


def _is_default(request: Request, name: str) -> bool:
    """Generated clients send every default."""
    return name not in DATA_FIELDS and getattr(request, name) == Request.declared[name].default


def _check_summary(request: Request, given: Collection[str]) -> None:
    for name in ("clusters", "models", "baseline"):
        if name in given and request.confidence is None:
            needed = f"{option('confidence')}, which gives a summary intervals"
            detail = f"{option(name)} does not apply here without {needed}."
            raise InputError(ErrorCode.UNKNOWN_FIELD, detail, name)
    if "models" in given and ("y_pred" in given or "baseline" not in given):
        field, code = ("y_pred", "conflicting_options") if "y_pred" in given else ("baseline", "missing_field")
        raise InputError(code, "A summary of models takes baseline, and no y_pred.", field)


def y_pred_without_variant() -> InputError:
    detail = f"A comparison takes {option('models')}, and takes {option('y_pred')} only with {option('variant')}."
    return InputError(ErrorCode.UNKNOWN_FIELD, detail, "y_pred")


def parse_parameters(route: Route, given: Mapping[str, Sequence[str]]) -> Parameters:
    """`given` has each name's values as text, in the order that they came."""
    _refuse_misplaced(given, parameters_of(route))
    options = {name: values for name, values in given.items() if name in Request.declared and name not in DATA_FIELDS}
    layout = {name: values for name, values in given.items() if name in Layout.declared}
    choice = {name: values for name, values in given.items() if name in DATA_FIELDS}
    for name, values in choice.items():
        _one_or_all(name, values)
    valid = _from_text(options)
    if latest := latest_column(valid.get("duplicates")):
        choice["revision"] = [latest]
    choice |= {field: layout[name] for field, name in LONG_OPTIONS.items() if name in layout}
    # What `by` names is a column, unless the request has a field of that name.
    fields = {"y_true", "y_pred", *(name for name in choice if not DATA_FIELDS[name].takes_several_columns)}
    cuts = [part for written in valid.get("by", ()) for part in crossed_parts(written)]
    if of_table := [part for part in cuts if parse_slicing(part)[0].name not in fields]:
        choice["by"] = of_table
    return Parameters(valid, parse_layout(layout), choice)


def parse_layout(given: Mapping[str, Sequence[str]]) -> Layout:
    refuse_unknown(given, Layout.declared)
    return Layout(**_from_text(given))


@cache
def request_model(route: Route) -> type[Schema]:
    """`EvaluateRequest` and its like. Which data fields are required depends on the others, and is checked later."""
    declared = Request.of(route)
    defaults = {name: each.default for name, each in declared.items() if each.kind is None}
    if route is Route.summarize:
        del defaults["baseline"]  # it is required only with models
    fields: dict[str, Any] = {name: (_in_json(each, route), defaults.get(name)) for name, each in declared.items()}
    return pydantic.create_model(f"{route.title()}Request", __base__=Schema, __doc__=_DESCRIPTIONS[route], **fields)


def parameter_type(field: Field) -> Any:
    """In a query string, a data field names columns."""
    if field.kind is not None:
        return list[str] if field.is_list else str
    return _option_type(field)


def _in_json(field: Field, route: Route) -> Any:
    if field.kind is None:
        given, meaning = _option_type(field), field.meaning
    else:
        given, form = in_json(field.kind, field.name, route)
        meaning = f"{field.meaning} {form}".strip()
    return Annotated[given | None if field.default is None else given, pydantic.Field(description=meaning)]


def _option_type(field: Field) -> Any:
    """Without None, which stands for an option that was not given."""
    given = get_args(field.annotation)[0] if type(None) in get_args(field.annotation) else field.annotation
    # Past its first fault a list is not checked, since it may have a million.
    constraints = {**field.constraints, "fail_fast": True} if field.is_list else field.constraints
    return Annotated[given, pydantic.Field(**constraints)]


@cache
def _parameters_model() -> type[Schema]:
    fields: dict[str, Any] = {name: (parameter_type(each), None) for name, each in parameters_of(*Route).items()}
    return pydantic.create_model("Parameters", __base__=Schema, **fields)


def _from_text(given: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    texts = {name: _one_or_all(name, values) for name, values in given.items()}
    return validate(_parameters_model(), texts, strict=False).model_dump(exclude_unset=True)


def _one_or_all(name: str, values: Sequence[str]) -> str | list[str]:
    if name == "metrics":
        return [part.strip() for value in values for part in value.split(",")]
    if _DECLARED[name].is_list:
        return list(values)
    if len(values) > 1:
        raise InputError(ErrorCode.INVALID_VALUE, f"{quoted(name)} is given {len(values)} times. Give it once.", name)
    is_fraction = _DECLARED[name].annotation == float | None
    if is_fraction and len(values[0]) < 100 and re.fullmatch(rf"{NUMBER_PATTERN}%", values[0]):
        return str(from_percent(values[0].removesuffix("%")))
    return values[0]


def _refuse_misplaced(given: Iterable[str], known: Mapping[str, Any]) -> None:
    for name in given:
        # A summary sent in place of a request is known by its key `format`.
        field = Request.declared.get("summaries" if name == "format" else name)
        if name not in known and field is not None:
            raise InputError(
                ErrorCode.UNKNOWN_FIELD, f"{option(name)} does not apply here. {field.scope.elsewhere}", name
            )
    refuse_unknown(given, known)
