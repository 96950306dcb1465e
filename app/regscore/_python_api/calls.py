"""Turns the arguments of a Python call into a source, and runs the operation on it."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.pipeline.objects import Objects, is_frame
from regscore.pipeline.operations import MERGE, REPORT, Answer, Operation
from regscore.readers.labels.alignment import in_order_of_outputs
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import NO_LIMITS
from regscore.schemas.parameters import LIST_OPTIONS
from regscore.schemas.requests import DATA_FIELDS, Route
from regscore.schemas.roles import PREDICTION_ROLES

# In a field of one of these kinds, a frame stands for a dict of its columns.
_HOLD_NAMED_COLUMNS = (
    DataKind.FEATURES,
    DataKind.LABEL_LISTS,
    DataKind.MODELS,
    DataKind.QUANTILES,
    DataKind.TABLE,
)


def answer(operation: Operation, first: object, keywords: Mapping[str, object]) -> Answer:
    """Runs the operation. `first` is the call's first argument: the true values, or a frame."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if "output_weights" in given:
        y_true = given.get("y_true", first)
        given["output_weights"] = in_order_of_outputs(given["output_weights"], y_true)
    fields = {name: _plain(name, value) for name, value in given.items()}
    if operation is REPORT and _are_models(fields.get("y_pred"), fields.get("y_true", first)):
        fields["models"] = fields.pop("y_pred")
    if first is not None:
        fields = {_name_of_first(first, fields): _computed(first), **fields}

    # The frames' sources are imported late: a call with arrays must not wait for table libraries.
    if Route.compare in operation.routes and _has_frame_for_each_model(fields):
        from regscore.pipeline.frames import ModelFrames

        return operation.run(ModelFrames(cast(Any, fields.pop("models")), fields), NO_LIMITS)

    if "data" in fields and operation is not MERGE:
        from regscore.pipeline.frames import Frames

        return operation.run(Frames(fields.pop("data"), fields), NO_LIMITS)

    for name, value in fields.items():
        if DATA_FIELDS.get(name) in _HOLD_NAMED_COLUMNS and is_frame(value):
            fields[name] = _columns_by_name(value)
    if "models" in fields and Route.compare in operation.routes:
        fields.setdefault("baseline", _first_model(fields["models"]))
    return operation.run(Objects(fields), NO_LIMITS)


def _plain(name: str, value: Any) -> object:
    """A keyword's value in the form that a request takes.

    A list option may come as a tuple, an array or one item, a reference as one summary, and a
    number as a numpy scalar.
    """
    if name == "reference" and not is_frame(value):
        return [value] if isinstance(value, Mapping) else list(value)
    if name in LIST_OPTIONS:
        return np.atleast_1d(np.array(value, dtype=object)).tolist()
    return value.item() if isinstance(value, np.generic) else _computed(value)


def _computed(value: Any) -> object:
    """The value, with Dask's arrays and frames computed. `np.asarray` would lose a mask."""
    if type(value) is dict:
        return {name: _computed(member) for name, member in value.items()}
    return value.compute() if hasattr(type(value), "__dask_graph__") else value


def _name_of_first(first: object, fields: Mapping[str, object]) -> str:
    """The field that the call's first argument stands for: `data` or `y_true`."""
    if is_frame(first) and "data" not in fields and _predictions_are_names(fields):
        return "data"
    if "y_true" in fields:
        message = "y_true is given twice. Put a frame first, or the values."
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "y_true")
    return "y_true"


def _has_frame_for_each_model(fields: Mapping[str, Any]) -> bool:
    """Whether `models` maps names to tables, whose columns the other fields name.

    Where the truth is given as values, a model's frame holds its outputs instead.
    """
    models = fields.get("models")
    if not isinstance(models, Mapping) or not models or not all(map(is_frame, models.values())):
        return False
    # With no `y_true`, the truth is the column of its usual name.
    return "data" not in fields and _is_one_or_more_names(fields.get("y_true", ""))


def _is_one_or_more_names(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(type(each) is str for each in value)
    return isinstance(value, str)


def _columns_by_name(frame: Any) -> dict[str, object]:
    # The `columns` of an Arrow table are its arrays, and not their names.
    names = frame.column_names if hasattr(frame, "column_names") else frame.columns
    return {str(name): frame[name] for name in names}


def _first_model(models: object) -> str:
    """The default baseline. Invalid `models` get any name, so that the refusal is about them."""
    if isinstance(models, Mapping) and models:
        return str(next(iter(models)))
    return "none"


def _predictions_are_names(fields: Mapping[str, Any]) -> bool:
    """Whether every field of predictions is absent or names columns, so that none has values."""
    for name in PREDICTION_ROLES:
        if name in fields:
            given = fields[name]
            items = given.values() if isinstance(given, Mapping) else np.ravel(given)
            if not isinstance(next(iter(items), None), str):
                return False
    return True


def _are_models(predictions: Any, y_true: Any) -> bool:
    """Whether a report's `y_pred` holds several models, and not one model's outputs.

    It does if it is a mapping, or if it has or names several columns for one column of truth.
    """
    if isinstance(predictions, Mapping):
        return True
    if is_frame(predictions):
        return len(predictions.columns) > 1 and np.ndim(y_true) == 1
    if not isinstance(predictions, list | tuple) or len(predictions) < 2:
        return False
    return isinstance(predictions[0], str) and (isinstance(y_true, str) or is_frame(y_true))
