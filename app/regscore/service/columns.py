"""Sorts a request's data fields into typed columns."""

from collections.abc import Mapping
from typing import Any

from regscore.core.data.columns import (
    Columns,
    ModelColumns,
    NumberColumn,
    SampleColumn,
    field_name,
    field_of,
    flattened,
    nested,
)
from regscore.core.errors import InputError
from regscore.core.messages import option, shortened
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Request

_SCORED_KINDS = (Kind.numbers, Kind.weights, Kind.models, Kind.quantiles, Kind.samples)


def columns_of(request: Request) -> Columns:
    """The history is left out, since its rows are its own."""
    data = {name: value for name, value in request.data.items() if name != "history"}
    sent = dict(flattened(data))
    numbers = {
        path: (SampleColumn if field_of(path) == "samples" else NumberColumn)(field_name(path), values)
        for path, values in sent.items()
        if DATA_FIELDS[path[0]] in _SCORED_KINDS
    }
    fields = nested(numbers)
    return Columns(
        y_true=fields["y_true"],
        models=[_columns_of_model(fields, name) for name in request.models or [""]],
        weights=fields.get("sample_weight"),
        numbers=list(numbers.values()),
        labels={name: value for name, value in data.items() if DATA_FIELDS[name] is Kind.labels},
        times={name: value for name, value in data.items() if DATA_FIELDS[name] is Kind.times},
        groups=request.groups or {},
        lengths={field_name(path): len(column) for path, column in sent.items()},
    )


def _columns_of_model(common: Mapping[str, Any], name: str) -> ModelColumns:
    """A model's own bounds and quantiles come before the common ones. With no y_pred, the median stands for it."""
    own = common.get("models", {}).get(name, {})
    fields = {**common, "y_pred": own} if isinstance(own, NumberColumn) else {**common, **own}
    quantiles = dict(sorted((float(level), column) for level, column in fields.get("quantiles", {}).items()))
    samples = fields.get("samples")
    point = fields.get("y_pred", quantiles.get(0.5) if samples is None else samples.median)
    point_field = f"models.{name}.y_pred" if name else "y_pred"
    if fields.keys().isdisjoint(MODEL_FIELDS):
        raise InputError("missing_field", f"{shortened(point_field)} is required.", point_field)
    if samples is not None and quantiles:
        detail = f"{option('samples')} have quantiles of their own. Leave out those or {option('quantiles')}."
        raise InputError("conflicting_options", detail, samples.field)
    for given, absent in (("y_lower", "y_upper"), ("y_upper", "y_lower")):
        if given in fields and absent not in fields:
            field = fields[given].field.removesuffix(given) + absent
            way_out = f"Give both {option('y_lower')} and {option('y_upper')}, or neither."
            raise InputError("missing_field", f"{shortened(field)} is absent. {way_out}", field)
    bounds = (fields["y_lower"], fields["y_upper"]) if "y_lower" in fields else None
    return ModelColumns(point, bounds, quantiles, samples, point_field if point is None else None)
