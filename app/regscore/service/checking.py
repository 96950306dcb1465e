"""Checks a request's columns as a whole, and makes its plan, its groups and its forecasts."""

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.checking import check_columns
from regscore.core.data.columns import Columns, ModelColumns
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note
from regscore.core.metrics.inputs import PredictionForm
from regscore.core.phrases import counted, shortened
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.dependence import with_dependence
from regscore.service.forecasting import with_forecasts
from regscore.service.models import Models, models_of
from regscore.service.plan import Plan, make_plan
from regscore.service.rows import CheckedRows
from regscore.service.slicings import make_slicings
from regscore.service.workload import enforce_result_size, enforce_search_size


def check_rows(
    options: Options,
    columns: Columns,
    limits: Limits,
    *,
    for_report: bool = False,
    may_be_empty: bool = False,
) -> CheckedRows:
    """Refuse what cannot be scored, and give the rows that are ready to be scored.

    The label lists that `by` asks for are added to `columns.groups`. With `may_be_empty`, having
    no rows is no fault, except in a report that has no reference to show.
    """
    _check_size(columns, limits, may_be_empty)
    plan = make_plan(
        options,
        columns.n_outputs,
        [_form_of(model) for model in columns.models],
        has_history=columns.history is not None,
        for_report=for_report,
    )
    models = models_of(options, columns, plan)
    _enforce_result_size(plan, columns, models, limits)
    _enforce_values_of_quantiles(plan, columns, limits)
    if options.segments:
        n_features = len(columns.features) + len(columns.groups)
        enforce_search_size(options.segments, n_features, len(columns.models), limits)

    has_no_labels_yet = bool(options.reference) and bool(np.isnan(columns.y_true.values).all())
    drop_missing = options.missing == "drop" or has_no_labels_yet
    dataset, kept, present = check_columns(columns, plan.levels, drop_missing=drop_missing)
    report_needs_rows = for_report and not options.reference
    if dataset.n_rows == 0 and (report_needs_rows or not may_be_empty):
        raise _nothing_to_score(columns)

    notes: list[Note] = []
    if options.by:
        baseline = _position_of_baseline_columns(models)
        slicings, notes = make_slicings(options.by, columns, baseline, kept, limits)
        columns.groups = {**columns.groups, **slicings}
        _enforce_result_size(plan, columns, models, limits)  # again, with the new groups
    if dataset.n_rows and any(measure.metric.needs_history for measure in plan.measures):
        dataset, on_history = with_forecasts(dataset, columns, options.season, plan.measures)
        notes += on_history
    if options.sequential is None and models and models.are_variants:
        options = options.changed(sequential=True)  # A canary is looked at again and again.
    rows = CheckedRows(
        options=options,
        plan=plan,
        models=models,
        columns=columns,
        dataset=dataset,
        kept=kept,
        present=present,
        notes=notes,
    )
    if options.level is not None:
        rows.dataset = with_dependence(rows)
    return rows


def no_rows_left(n_dropped: int) -> InputError:
    cause = "There are no rows"
    if n_dropped:
        cause = f"All of the {counted(n_dropped, 'row')} had a missing value or a weight of zero"
    return InputError(ErrorCode.NO_ROWS, f"{cause}, so there is nothing to score.")


def _position_of_baseline_columns(models: Models | None) -> int:
    """The baseline's position in `Columns.models`. Variants all share the first entry."""
    if models is None or models.are_variants:
        return 0
    return models.baseline


def _check_size(columns: Columns, limits: Limits, may_be_empty: bool) -> None:
    needs_values = columns.n_rows > 0 or not may_be_empty
    for column in columns.numbers:
        if needs_values and not len(column.values):
            message = Message(
                "{} holds no numbers. Send at least one row.", shortened(column.field)
            )
            raise InputError(ErrorCode.EMPTY_ARRAY, message, column.field)
    limits.enforce_outputs(columns.n_outputs)
    limits.enforce_values(columns.n_values)


def _enforce_values_of_quantiles(plan: Plan, columns: Columns, limits: Limits) -> None:
    """Samples become a quantile at each level, which can be far more values than were sent."""
    n_sampled = sum(form.has_samples for form in plan.forms)
    if n_sampled:
        limits.enforce_values(n_sampled * len(plan.levels) * columns.n_rows)


def _form_of(model: ModelColumns) -> PredictionForm:
    return PredictionForm(
        has_bounds=model.bounds is not None,
        levels=tuple(model.quantiles),
        has_samples=model.samples is not None,
        absent_point=model.absent_point,
    )


def _enforce_result_size(
    plan: Plan, columns: Columns, models: Models | None, limits: Limits
) -> None:
    keys_by_list = {by: labels.keys for by, labels in columns.groups.items()}
    enforce_result_size(plan, keys_by_list, models.names if models else (), limits)


def _nothing_to_score(columns: Columns) -> InputError:
    if columns.weights is not None and np.all(columns.weights.values == 0):
        message = "sample_weight is all zero. Make some weight positive."
        return InputError(ErrorCode.ZERO_WEIGHTS, message, "sample_weight")
    return no_rows_left(columns.n_rows)
