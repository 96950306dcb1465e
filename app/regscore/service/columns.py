"""Sorts a request's arrays into `Columns`, by what each is for."""

from collections.abc import Mapping, Sequence

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.columns import (
    Columns,
    HistoryColumns,
    ModelColumns,
    NumberColumn,
    SampleColumn,
    UnevenSampleColumn,
    count_values,
)
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name, role_of
from regscore.core.data.slicing import SLICING_OPTIONS
from regscore.core.data.times import Times
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import shortened
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import PREDICTION_ROLES

_NUMBER_ROLES = frozenset({"y_true", "sample_weight", *PREDICTION_ROLES})
_UNNAMED = ""  # the one model of an evaluation

_NumberColumns = dict[FieldPath, NumberColumn]


def sort_columns(
    arrays: Arrays,
    times: Mapping[FieldPath, Times],
    history: Arrays | None,
    model_names: Sequence[str],
) -> Columns:
    """The request's arrays as `Columns`.

    `times` has the parsed form of each array of times. The models are those of `model_names`, and
    then any others that `arrays` has.
    """
    numbers: _NumberColumns = {}
    labels: dict[str, Labels] = {}
    groups: dict[str, Labels] = {}
    features: dict[str, Floats | Labels] = {}
    for_slicing: Arrays = {}
    for path, array in arrays.items():
        field = path[0]
        if field in _NUMBER_ROLES:
            numbers[path] = _number_column(path, array)
        elif field in SLICING_OPTIONS:
            for_slicing[path] = array
        elif field == "groups":
            groups[path[1]] = array
        elif field == "features":
            features[path[1]] = array
        elif path not in times:
            labels[field] = array

    times_by_field: dict[str, Times] = {}
    for path, parsed in times.items():
        if path[0] in SLICING_OPTIONS:
            for_slicing[path] = parsed  # in place of the cells as they were sent
        is_own_field = len(path) == 1  # time or cutoff, and not a history's or a slicing's times
        if is_own_field:
            times_by_field[path[0]] = parsed

    common = {path: column for path, column in numbers.items() if path[0] in MODEL_FIELDS}
    own = _own_columns_by_model(numbers)
    names = list(dict.fromkeys([*model_names, *own]))
    models = [_columns_of_model(name, own.get(name, {}), common) for name in names or [_UNNAMED]]
    all_arrays = [*arrays.values(), *(history or {}).values()]
    return Columns(
        y_true=numbers[("y_true",)],
        models=models,
        model_names=names,
        weights=numbers.get(("sample_weight",)),
        numbers=list(numbers.values()),
        labels=labels,
        times=times_by_field,
        groups=groups,
        features=features,
        for_slicing=for_slicing,
        history=None if history is None else _history(history, times),
        lengths={field_name(path): len(array) for path, array in arrays.items()},
        n_values=sum(map(count_values, all_arrays)),
    )


def with_unknown_truth(arrays: Arrays) -> Arrays:
    """The arrays with a `y_true` that is all missing, for a monitor that has no truths yet."""
    path = next(path for path in arrays if path[0] in MODEL_FIELDS)
    # The second axis of samples is that of the draws, and not that of outputs.
    shape = len(arrays[path]) if path[0] == "samples" else arrays[path].shape
    return {("y_true",): np.full(shape, np.nan), **arrays}


def _number_column(path: FieldPath, array: Floats | UnevenSamples) -> NumberColumn:
    if isinstance(array, UnevenSamples):
        return UnevenSampleColumn(field_name(path), array)
    column_type = SampleColumn if role_of(path) == "samples" else NumberColumn
    return column_type(field_name(path), array)


def _history(arrays: Arrays, times: Mapping[FieldPath, Times]) -> HistoryColumns:
    return HistoryColumns(
        y_true=arrays.get(("y_true",)),
        series=arrays.get(("series",)),
        time=times.get(("history", "time")),
    )


def _own_columns_by_model(numbers: _NumberColumns) -> dict[str, _NumberColumns]:
    """The columns of each entry of `models`, by their paths within that entry."""
    by_model: dict[str, _NumberColumns] = {}
    for path, column in numbers.items():
        if path[0] == "models":
            within_entry = path[2:] or ("y_pred",)  # An entry may be a bare array of predictions.
            by_model.setdefault(path[1], {})[within_entry] = column
    return by_model


def _columns_of_model(name: str, own: _NumberColumns, common: _NumberColumns) -> ModelColumns:
    """A model's own columns, and the `common` ones of each field that it does not give itself."""
    own_fields = {path[0] for path in own}
    columns = {path: column for path, column in common.items() if path[0] not in own_fields}
    columns |= own
    point_field = f"models.{name}.y_pred" if name else "y_pred"
    if not columns:
        message = Message("{} is required.", shortened(point_field))
        raise InputError(ErrorCode.MISSING_FIELD, message, point_field)

    quantiles = _quantiles(columns)
    samples = columns.get(("samples",))
    assert samples is None or isinstance(samples, SampleColumn)
    if samples is not None and quantiles:
        message = Message(
            "{} have quantiles of their own. Leave out those or {}.",
            option("samples"),
            option("quantiles"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, samples.field)

    point = columns.get(("y_pred",))
    if point is None:  # The median stands in for it, if the model gives one.
        point = quantiles.get(0.5) if samples is None else samples.median
    absent_point = point_field if point is None else None
    return ModelColumns(point, _bounds(columns), quantiles, samples, absent_point)


def _quantiles(columns: _NumberColumns) -> dict[float, NumberColumn]:
    """A model's quantiles by their level, ascending."""
    by_level = {}
    for path, column in columns.items():
        if path[0] == "quantiles":
            by_level[float(path[1])] = column
    return {level: by_level[level] for level in sorted(by_level)}


def _bounds(columns: _NumberColumns) -> tuple[NumberColumn, NumberColumn] | None:
    """A model's lower and upper bound, or None if it has neither."""
    lower = columns.get(("y_lower",))
    upper = columns.get(("y_upper",))
    if lower is not None and upper is not None:
        return lower, upper
    if lower is not None:
        raise _absent_bound(lower.field.removesuffix("y_lower") + "y_upper")
    if upper is not None:
        raise _absent_bound(upper.field.removesuffix("y_upper") + "y_lower")
    return None


def _absent_bound(field: str) -> InputError:
    message = Message(
        "{} is absent. Give both {} and {}, or neither.",
        shortened(field),
        option("y_lower"),
        option("y_upper"),
    )
    return InputError(ErrorCode.MISSING_FIELD, message, field)
