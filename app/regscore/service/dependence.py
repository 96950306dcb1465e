"""Gives a dataset the dependence that its rows show, unless `allow` says that there is none."""

from dataclasses import replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import by_output
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import INDEPENDENT, Dependence
from regscore.core.data.labels import Labels
from regscore.core.dependence.finding import DependenceSearch, series_of_models
from regscore.core.dependence.losses import contrast_of, losses_of, tamed
from regscore.core.dependence.repeats import codes_of_truths, find_cases
from regscore.core.dependence.sorting import is_merely_sorted
from regscore.core.inference.strata import periods_of_a_ramp, strata_of
from regscore.service.models import Models
from regscore.service.rows import CheckedRows


def with_dependence(rows: CheckedRows) -> Dataset:
    if not rows.dataset.n_rows:
        return rows.dataset
    plan = rows.plan
    is_about_bias = plan.measures[plan.asked[0]].metric.best == "zero"
    if rows.models is not None and rows.models.are_variants:
        return _of_variants(rows, rows.models, signed=is_about_bias)
    return _of_shared_rows(rows, signed=is_about_bias)


def _of_shared_rows(rows: CheckedRows, *, signed: bool) -> Dataset:
    dataset = rows.dataset
    baseline = None if rows.models is None else rows.models.baseline
    series = series_of_models(dataset, baseline, signed=signed)
    if any(measure.metric.reads != "point" for measure in rows.plan.measures):
        # The difference of the misses says little of bounds, so each model's own miss stands in.
        series = [series[0]] * len(series)

    cases = None
    if _may_have_repeats(rows):
        # By the series that decides. The baseline's own difference is zero throughout.
        all_truths = by_output(rows.columns.y_true.values)[0]
        cases = find_cases(dataset.y_true[0], series[-1].sum(axis=0), all_truths)
    if not _may_have_alike_neighbours(rows):
        return replace(dataset, dependence=Dependence(cases=cases))

    search = DependenceSearch(
        dataset=dataset,
        series=series,
        errors=losses_of(dataset, signed=True),
        groups=map(rows.labels_of, rows.columns.groups),
    )
    if cases is not None:
        search = search.without_repeats(cases)
    found = Dependence(along_rows=search.along_rows(), over_time=search.over_time(), cases=cases)
    return replace(dataset, dependence=found)


def _of_variants(rows: CheckedRows, models: Models, *, signed: bool) -> Dataset:
    dataset = rows.dataset
    model_of_row = dataset.labels["variant"].places_among(models.names).astype(np.intp)
    is_challenger = model_of_row != models.baseline
    losses = tamed(losses_of(dataset, signed=signed))

    found = INDEPENDENT
    if _may_have_alike_neighbours(rows):
        dataset = _in_periods(dataset, periods_of_a_ramp(is_challenger))
        strata = strata_of(dataset, is_challenger)
        contrast = contrast_of(losses, model_of_row, is_challenger, strata)
        # Times only make strata here, so they do not account for any neighbours.
        timeless = replace(dataset, times={})
        search = DependenceSearch(dataset=timeless, series=[contrast], errors=contrast)
        found = Dependence(along_rows=search.along_rows())
    if _may_have_repeats(rows):
        # Within the baseline, since variants may well have been given the same cases.
        y_true = dataset.y_true[0, ~is_challenger]
        if find_cases(y_true, losses[0, ~is_challenger], y_true) is not None:
            found = replace(found, cases=codes_of_truths(dataset.y_true[0]))
    return replace(dataset, dependence=found)


def _in_periods(dataset: Dataset, periods: Integers | None) -> Dataset:
    """Where a canary's share grows along the rows, it is compared period by period."""
    has_strata = "strata" in dataset.labels or "time" in dataset.times
    if periods is None or has_strata or is_merely_sorted(dataset):
        return dataset
    strata = Labels(periods, [str(period) for period in range(periods[-1] + 1)])
    return replace(dataset, labels={**dataset.labels, "strata": strata})


def _may_have_alike_neighbours(rows: CheckedRows) -> bool:
    return not rows.options.allows(NoteCode.AUTOCORRELATED_ERRORS)


def _may_have_repeats(rows: CheckedRows) -> bool:
    """Clusters and times already say which rows belong together."""
    is_said = rows.dataset.clusters is not None or "time" in rows.dataset.times
    return not is_said and not rows.options.allows(NoteCode.REPEATED_ROWS)
