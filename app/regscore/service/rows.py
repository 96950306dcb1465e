"""A request's rows: sorted into typed columns, checked as a whole, and ready to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.checking import check_columns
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
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.inference.dependence import estimate_uncertainty
from regscore.core.inference.sampling_units import MOST_UNBUCKETED
from regscore.core.messages import Note, option
from regscore.core.metrics.inputs import PredictionForm
from regscore.core.phrases import counted, quoted, shortened
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Request
from regscore.schemas.limits import Limits
from regscore.service.forecasting import with_forecasts
from regscore.service.models import Models, models_of
from regscore.service.plan import Plan, make_plan, method_of
from regscore.service.slices import WHOLE, ScoredSlice, score_rows, without_rows
from regscore.service.slicings import make_slicings
from regscore.service.variants import score_variants

_SCORED_KINDS = (Kind.numbers, Kind.weights, Kind.models, Kind.quantiles, Kind.samples)


@dataclass(kw_only=True)
class CheckedRows:
    request: Request
    plan: Plan
    models: Models | None
    columns: Columns  # as they were sent
    dataset: Dataset  # without the rows that were dropped
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[NumberColumn, Mask]
    notes: Sequence[Note]

    @property
    def n_dropped(self) -> int:
        return self.columns.n_rows - self.dataset.n_rows

    def labels_of(self, by: str) -> Labels:
        """A label list, for the rows that are scored."""
        sent = self.columns.groups[by]
        return sent if self.kept is None else sent.select(self.kept)

    @property
    def dropped_keys(self) -> dict[str, list[str]]:
        return {by: [] if self.kept is None else self.labels_of(by).unused_keys() for by in self.columns.groups}

    def whose(self, model: int) -> str:
        """To follow a noun in a message. Variants share their column of predictions, so none is named."""
        return f" of {quoted(list(self.request.models)[model])}" if self.request.models else ""

    def resampling_sizes(self) -> list[tuple[int, int]]:
        n_rows = self.dataset.n_rows
        n_groups = [1, *(len(labels.keys) for labels in self.columns.groups.values())]
        n_ways = 3 if self.request.time is not None and self.dataset.labels else 1  # by time, by label, and by both
        return [(min(n_rows, each * MOST_UNBUCKETED), n_rows) for each in n_groups] * n_ways

    def score(self, by: str, plan: Plan, models: Models | None) -> ScoredSlice:
        keys, dataset = ([WHOLE], self.dataset) if by == WHOLE else self.dataset.grouped(self.labels_of(by))
        method, margin = method_of(self.request), self.request.margin or 0
        if self.request.variant is not None and models and method:
            scored = score_variants(plan, by, keys, dataset, models, method, margin)
        else:
            n_models = len(dataset.predictions)
            scored = score_rows(plan, by, keys, dataset) if dataset.n_rows else without_rows(plan, by, keys, n_models)
            if method is not None and dataset.n_rows:
                baseline = None if models is None else models.baseline
                scored.uncertainty, scored.resampling = estimate_uncertainty(
                    dataset, plan.metric_set, scored.scores, method, baseline
                )
            if models is not None:
                scored.judge(models, margin)
        if self.n_dropped or not dataset.n_rows:
            with np.errstate(invalid="ignore"):
                scored.answer_rates = np.divide(*self.count_answers(by))
        return scored

    def count_answers(self, by: str) -> tuple[Floats, Floats]:
        """How many rows with a truth each model has a prediction for, and how many such rows there are.

        Both are shaped (models, groups), for the groups that are scored.
        """
        columns = self.columns
        codes = np.zeros(columns.n_rows, np.intp) if by == WHOLE else columns.groups[by].codes
        scored = [0] if by == WHOLE else np.unique(self.labels_of(by).codes)

        def count(asked: Mask, *needed: NumberColumn) -> Floats:
            has_all = np.logical_and.reduce([asked, *(self.present[each] for each in needed if each in self.present)])
            return np.bincount(codes, has_all, minlength=1)[scored].astype(np.float64)

        asked_of = [(np.ones(columns.n_rows, bool), model) for model in columns.models]
        if self.request.variant is not None and self.models is not None:
            places = self.request.variant.places_among(self.models.names)
            asked_of = [(places == at, columns.models[0]) for at in range(len(self.models.names))]
        answered = [count(asked, columns.y_true, *model.inputs.values()) for asked, model in asked_of]
        return np.array(answered), np.array([count(asked, columns.y_true) for asked, _ in asked_of])


def check_rows(
    request: Request, limits: Limits, *, for_report: bool = False, may_be_empty: bool = False
) -> CheckedRows:
    columns = columns_of(request)
    for column in columns.numbers:
        if not len(column.values) and (columns.n_rows or not may_be_empty):
            detail = f"{shortened(column.field)} holds no numbers. Send at least one row."
            raise InputError(ErrorCode.EMPTY_ARRAY, detail, column.field)
    way_out = "Send a row for each case, not for each output."
    limits.enforce("max_outputs", columns.n_outputs, "outputs", way_out, "y_true")
    limits.enforce_values(sum(getattr(column, "size", None) or len(column) for _, column in flattened(request.data)))

    forms = [
        PredictionForm(each.bounds is not None, tuple(each.quantiles), each.samples is not None, each.absent_point)
        for each in columns.models
    ]
    plan = make_plan(request, columns.n_outputs, forms, for_report=for_report)
    models = models_of(request, columns.models, plan)
    names = models.names if models else ()
    plan.enforce_result_size({by: labels.keys for by, labels in columns.groups.items()}, names, limits)
    dataset, kept, present = check_columns(columns, plan.levels, drop_missing=request.missing == "drop")
    if dataset.n_rows == 0 and (for_report or not may_be_empty):
        if columns.weights is not None and np.all(columns.weights.values == 0):
            raise InputError(
                ErrorCode.ZERO_WEIGHTS, "sample_weight is all zero. Make some weight positive.", "sample_weight"
            )
        raise no_rows_left(columns.n_rows)

    notes: list[Note] = []
    if request.by:
        baseline = models.baseline if models and request.models else 0
        slicings, notes = make_slicings(request, columns, baseline, kept, limits)
        columns.groups = {**columns.groups, **slicings}
        plan.enforce_result_size({by: labels.keys for by, labels in columns.groups.items()}, names, limits)
    if dataset.n_rows and any(measure.metric.needs_history for measure in plan.measures):
        dataset, on_history = with_forecasts(dataset, request, plan.measures)
        notes += on_history
    return CheckedRows(
        request=request,
        plan=plan,
        models=models,
        columns=columns,
        dataset=dataset,
        kept=kept,
        present=present,
        notes=notes,
    )


def no_rows_left(n_dropped: int) -> InputError:
    cause = f"All of the {counted(n_dropped, 'row')} had a missing value or a weight of zero"
    return InputError(
        ErrorCode.NO_ROWS, f"{cause if n_dropped else 'There are no rows'}, so there is nothing to score."
    )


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
        raise InputError(ErrorCode.MISSING_FIELD, f"{shortened(point_field)} is required.", point_field)
    if samples is not None and quantiles:
        detail = f"{option('samples')} have quantiles of their own. Leave out those or {option('quantiles')}."
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, detail, samples.field)
    for given, absent in (("y_lower", "y_upper"), ("y_upper", "y_lower")):
        if given in fields and absent not in fields:
            field = fields[given].field.removesuffix(given) + absent
            way_out = f"Give both {option('y_lower')} and {option('y_upper')}, or neither."
            raise InputError(ErrorCode.MISSING_FIELD, f"{shortened(field)} is absent. {way_out}", field)
    bounds = (fields["y_lower"], fields["y_upper"]) if "y_lower" in fields else None
    return ModelColumns(point, bounds, quantiles, samples, point_field if point is None else None)
