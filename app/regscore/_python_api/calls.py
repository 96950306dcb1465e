"""Turns the arguments of a Python call into the fields of a request."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_args

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.pipeline.operations import EVALUATE, MERGE, REPORT, Answer, Operation
from regscore.pipeline.sources import Objects
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS, LIST_OPTIONS, MODEL_FIELDS, Layout, Request
from regscore.schemas.limits import NO_LIMITS

Function = TypeVar("Function", bound=Callable[..., Any])

_MEANINGS = {name: each.meaning for name, each in (Request.declared | Layout.declared).items()} | {
    "y_true_or_data": "The true values, or a frame that stands for `data`.",
    "data": "A pandas or polars frame, or an Arrow table. The data fields then name its columns.",
}
_NAMED_COLUMNS = (Kind.features, Kind.label_lists, Kind.models, Kind.quantiles, Kind.table)


def with_keywords_spelled_out(function: Function) -> Function:
    """Type checkers and editors read the type of `**options`. This shows its keywords to `help` and to notebooks."""
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    for name, annotation in get_args(options.annotation)[0].__annotations__.items():
        default = getattr(Request, name, None)
        parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=default, annotation=annotation))
    meanings = "".join(f"\n    {each.name}: {_MEANINGS[each.name]}" for each in parameters)
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    function.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{meanings}"
    return function


def evaluation(first: Any, keywords: Mapping[str, Any]) -> Any:
    fields = _fields(EVALUATE, first, keywords)
    return _run(EVALUATE, fields).reply()


def answer(operation: Operation, first: Any, keywords: Mapping[str, Any]) -> Answer:
    return _run(operation, _fields(operation, first, keywords))


def _fields(operation: Operation, first: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """`first` is the argument that is either the true values or a frame."""
    fields = {name: _plain(name, value) for name, value in keywords.items() if value is not None}
    if operation is REPORT and _are_models(fields.get("y_pred"), fields.get("y_true", first)):
        fields["models"] = fields.pop("y_pred")
    if first is not None:
        name = "data" if _is_frame(first) and "data" not in fields and _name_columns(fields) else "y_true"
        if name in fields:
            raise InputError(
                ErrorCode.CONFLICTING_OPTIONS, "y_true is given twice. Put a frame first, or the values.", name
            )
        fields = {name: first, **fields}
    return fields


def _run(operation: Operation, fields: dict[str, Any]) -> Answer:
    if "data" in fields and operation is not MERGE:
        from regscore.pipeline.frames import (
            Frames,  # the call with arrays must not wait for a table library
        )

        return operation.run(Frames(fields.pop("data"), fields), NO_LIMITS)
    for name, value in fields.items():
        if DATA_FIELDS.get(name) in _NAMED_COLUMNS and _is_frame(value):
            fields[name] = {str(each): value[each] for each in getattr(value, "column_names", value.columns)}
    # Whatever is not a mapping is refused as such, and not for its baseline.
    if (models := fields.get("models")) is not None and Route.compare in operation.routes:
        fields.setdefault("baseline", str(next(iter(models), "none")) if isinstance(models, Mapping) else "none")
    return operation.run(Objects(fields), NO_LIMITS)


def _plain(name: str, value: Any) -> Any:
    """Let a list option come as a tuple, an array or one item, and a number as a numpy scalar."""
    if name == "reference":
        return [value] if isinstance(value, Mapping) else list(value)
    if name in LIST_OPTIONS:
        return np.atleast_1d(np.array(value, dtype=object)).tolist()
    return value.item() if isinstance(value, np.generic) else value


def _is_frame(value: Any) -> bool:
    return hasattr(type(value), "columns")


def _name_columns(fields: Mapping[str, Any]) -> bool:
    """Whether the predictions are named, or left to their usual name, and not given as values."""
    given = (fields[name] for name in ("models", *MODEL_FIELDS) if name in fields)
    firsts = (next(iter(each.values() if isinstance(each, Mapping) else np.ravel(each)), None) for each in given)
    return all(isinstance(first, str) for first in firsts)


def _are_models(predictions: Any, y_true: Any) -> bool:
    """Several columns of predictions for one of truth can only be models."""
    if _is_frame(predictions):
        return len(predictions.columns) > 1 and np.ndim(y_true) == 1
    names_several = isinstance(predictions, list | tuple) and len(predictions) > 1 and isinstance(predictions[0], str)
    return isinstance(predictions, Mapping) or (names_several and (isinstance(y_true, str) or _is_frame(y_true)))
