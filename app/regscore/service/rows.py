"""A request's rows: sorted into typed columns, checked as a whole, and ready to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.checking import check_columns
from regscore.core.data.columns import Columns, NumberColumn
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.inference.dependence import estimate_uncertainty
from regscore.core.inference.sampling_units import MOST_UNBUCKETED
from regscore.core.messages import Note
from regscore.core.metrics.inputs import PredictionForm
from regscore.core.phrases import counted, quoted, shortened
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.forecasting import with_forecasts
from regscore.service.models import Models, models_of
from regscore.service.plan import Plan, make_plan, method_of
from regscore.service.slices import WHOLE, ScoredSlice, score_rows, without_rows
from regscore.service.slicings import make_slicings
from regscore.service.variants import score_variants


@dataclass(kw_only=True)
class CheckedRows:
    options: Options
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
        return {
            by: [] if self.kept is None else self.labels_of(by).unused_keys()
            for by in self.columns.groups
        }

    def whose(self, model: int) -> str:
        """To follow a noun in a message. Variants share their column of predictions, so none is named."""
        return f" of {quoted(self.columns.model_names[model])}" if self.columns.model_names else ""

    def resampling_sizes(self) -> list[tuple[int, int]]:
        n_rows = self.dataset.n_rows
        n_groups = [1, *(len(labels.keys) for labels in self.columns.groups.values())]
        n_ways = (
            3 if "time" in self.columns.times and self.dataset.labels else 1
        )  # by time, by label, and by both
        return [(min(n_rows, each * MOST_UNBUCKETED), n_rows) for each in n_groups] * n_ways

    def score(self, by: str, plan: Plan, models: Models | None) -> ScoredSlice:
        keys, dataset = (
            ([WHOLE], self.dataset) if by == WHOLE else self.dataset.grouped(self.labels_of(by))
        )
        method, margin = method_of(self.options), self.options.margin or 0
        if self.columns.variant is not None and models and method:
            scored = score_variants(plan, by, keys, dataset, models, method, margin)
        else:
            n_models = len(dataset.predictions)
            scored = (
                score_rows(plan, by, keys, dataset)
                if dataset.n_rows
                else without_rows(plan, by, keys, n_models)
            )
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
            has_all = np.logical_and.reduce(
                [asked, *(self.present[each] for each in needed if each in self.present)]
            )
            return np.bincount(codes, has_all, minlength=1)[scored].astype(np.float64)

        asked_of = [(np.ones(columns.n_rows, bool), model) for model in columns.models]
        if self.columns.variant is not None and self.models is not None:
            places = self.columns.variant.places_among(self.models.names)
            asked_of = [(places == at, columns.models[0]) for at in range(len(self.models.names))]
        answered = [
            count(asked, columns.y_true, *model.inputs.values()) for asked, model in asked_of
        ]
        return np.array(answered), np.array([count(asked, columns.y_true) for asked, _ in asked_of])


def check_rows(
    options: Options,
    columns: Columns,
    limits: Limits,
    *,
    for_report: bool = False,
    may_be_empty: bool = False,
) -> CheckedRows:
    for column in columns.numbers:
        if not len(column.values) and (columns.n_rows or not may_be_empty):
            detail = f"{shortened(column.field)} holds no numbers. Send at least one row."
            raise InputError(ErrorCode.EMPTY_ARRAY, detail, column.field)
    way_out = "Send a row for each case, not for each output."
    limits.enforce("max_outputs", columns.n_outputs, "outputs", way_out, "y_true")
    limits.enforce_values(columns.n_values)

    forms = [
        PredictionForm(
            each.bounds is not None,
            tuple(each.quantiles),
            each.samples is not None,
            each.absent_point,
        )
        for each in columns.models
    ]
    plan = make_plan(
        options,
        columns.n_outputs,
        forms,
        has_history=columns.history is not None,
        for_report=for_report,
    )
    models = models_of(options, columns, plan)
    names = models.names if models else ()
    plan.enforce_result_size(
        {by: labels.keys for by, labels in columns.groups.items()}, names, limits
    )
    dataset, kept, present = check_columns(
        columns, plan.levels, drop_missing=options.missing == "drop"
    )
    if dataset.n_rows == 0 and (for_report or not may_be_empty):
        if columns.weights is not None and np.all(columns.weights.values == 0):
            raise InputError(
                ErrorCode.ZERO_WEIGHTS,
                "sample_weight is all zero. Make some weight positive.",
                "sample_weight",
            )
        raise no_rows_left(columns.n_rows)

    notes: list[Note] = []
    if options.by:
        baseline = models.baseline if models and columns.model_names else 0
        slicings, notes = make_slicings(options.by, columns, baseline, kept, limits)
        columns.groups = {**columns.groups, **slicings}
        plan.enforce_result_size(
            {by: labels.keys for by, labels in columns.groups.items()}, names, limits
        )
    if dataset.n_rows and any(measure.metric.needs_history for measure in plan.measures):
        dataset, on_history = with_forecasts(dataset, columns, options.season, plan.measures)
        notes += on_history
    return CheckedRows(
        options=options,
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
        ErrorCode.NO_ROWS,
        f"{cause if n_dropped else 'There are no rows'}, so there is nothing to score.",
    )
