"""Sorts a request's arrays into `Columns`, by what each is for."""

from collections.abc import Mapping, Sequence
from typing import Any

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
from regscore.core.data.paths import Arrays, FieldPath, field_name, nested, role_of
from regscore.core.data.slicing import SLICING_OPTIONS
from regscore.core.data.times import Times
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import shortened
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import PREDICTION_ROLES

_NUMBER_ROLES = frozenset({"y_true", "sample_weight", *PREDICTION_ROLES})


def sort_columns(
    arrays: Arrays,
    times: Mapping[FieldPath, Times],
    history: Arrays | None,
    model_names: Sequence[str],
) -> Columns:
    """`times` has each array of times, parsed. Models that `arrays` has need not be named."""
    numbers: dict[FieldPath, NumberColumn] = {}
    labels: dict[str, Labels] = {}
    named: dict[str, Arrays] = {"groups": {}, "features": {}}
    for_slicing: Arrays = {}
    for path, array in arrays.items():
        if path[0] in _NUMBER_ROLES:
            numbers[path] = _number_column(path, array)
        elif path[0] in SLICING_OPTIONS:
            for_slicing[path] = array
        elif path[0] in named:
            named[path[0]][path] = array
        elif path not in times:
            labels[path[0]] = array

    for_slicing |= {path: each for path, each in times.items() if path[0] in SLICING_OPTIONS}

    fields = nested(numbers)
    names = list(dict.fromkeys([*model_names, *fields.get("models", ())]))
    return Columns(
        y_true=fields["y_true"],
        models=[_columns_of_model(fields, name) for name in names or [""]],
        model_names=names,
        weights=fields.get("sample_weight"),
        numbers=list(numbers.values()),
        labels=labels,
        times={path[0]: each for path, each in times.items() if len(path) == 1},
        groups={path[1]: each for path, each in named["groups"].items()},
        features={path[1]: each for path, each in named["features"].items()},
        for_slicing=for_slicing,
        history=None if history is None else _history(history, times),
        lengths={field_name(path): len(array) for path, array in arrays.items()},
        n_values=sum(map(count_values, (*arrays.values(), *(history or {}).values()))),
    )


def with_unknown_truth(arrays: Arrays) -> Arrays:
    """For a monitor whose labels have not come yet."""
    path = next(path for path in arrays if path[0] in MODEL_FIELDS)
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


def _columns_of_model(common: Mapping[str, Any], name: str) -> ModelColumns:
    """A model's own bounds and quantiles come before the common ones."""
    own = common.get("models", {}).get(name, {})
    if isinstance(own, NumberColumn):
        own = {"y_pred": own}
    fields = {**common, **own}
    point_field = f"models.{name}.y_pred" if name else "y_pred"
    if fields.keys().isdisjoint(MODEL_FIELDS):
        message = Message("{} is required.", shortened(point_field))
        raise InputError(ErrorCode.MISSING_FIELD, message, point_field)

    by_level = {float(level): column for level, column in fields.get("quantiles", {}).items()}
    quantiles = {level: by_level[level] for level in sorted(by_level)}
    samples = fields.get("samples")
    if samples is not None and quantiles:
        message = Message(
            "{} have quantiles of their own. Leave out those or {}.",
            option("samples"),
            option("quantiles"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, samples.field)

    point = fields.get("y_pred")
    if point is None:
        point = quantiles.get(0.5) if samples is None else samples.median
    absent_point = point_field if point is None else None
    return ModelColumns(point, _bounds(fields), quantiles, samples, absent_point)


def _bounds(fields: Mapping[str, NumberColumn]) -> tuple[NumberColumn, NumberColumn] | None:
    if "y_lower" in fields and "y_upper" in fields:
        return fields["y_lower"], fields["y_upper"]
    for given, absent in (("y_lower", "y_upper"), ("y_upper", "y_lower")):
        if given in fields:
            field = fields[given].field.removesuffix(given) + absent
            message = Message(
                "{} is absent. Give both {} and {}, or neither.",
                shortened(field),
                option("y_lower"),
                option("y_upper"),
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, field)
    return None
