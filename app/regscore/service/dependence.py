"""Gives a dataset the dependence that its rows show, unless `allow` says that there is none."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers, Mask
from regscore.core.data.columns import by_output
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import INDEPENDENT, Dependence
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.dependence.losses import LossSeries, contrast_of, losses_of, squashed
from regscore.core.dependence.repeats import codes_of_truths, find_cases
from regscore.core.dependence.search import DependenceSearch
from regscore.core.dependence.sorting import is_merely_sorted
from regscore.core.inference.strata import (
    can_be_compared_within,
    periods_of_a_ramp,
    shares_differ_by_group,
    strata_of,
)
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.rows import CheckedRows
from regscore.service.slices import ScoredSlice


def with_dependence(rows: CheckedRows) -> Dataset:
    """The rows' dataset with its `dependence` filled in. Variants may also get strata."""
    if not rows.dataset.n_rows:
        return rows.dataset
    first_measure = rows.plan.measures[rows.plan.asked[0]]
    is_about_bias = first_measure.metric.best == "zero"
    if rows.models is not None and rows.models.are_variants:
        return _of_variants(rows, rows.models, signed=is_about_bias)
    return _of_shared_rows(rows, signed=is_about_bias)


def rescore_rows(rows: CheckedRows, by: str, plan: Plan, models: Models) -> ScoredSlice:
    """Score a slice against the baseline of `models`, which is not the request's baseline.

    The differences from that model have a dependence of their own, so it is looked for again.
    """
    if rows.models is not None and not rows.models.are_variants:
        rows = replace(rows, models=models)
        rows.dataset = with_dependence(rows)
    return rows.score(by, plan, models)


def _of_shared_rows(rows: CheckedRows, *, signed: bool) -> Dataset:
    dataset = rows.dataset
    # Differences of point errors say little about a metric of bounds or quantiles. With such a
    # metric, each model's own errors are tested instead.
    reads_points = all(measure.metric.reads == "point" for measure in rows.plan.measures)
    baseline = rows.models.baseline if rows.models and reads_points else None
    series = LossSeries.against(losses_of(dataset, signed=signed), baseline)

    cases = None
    if _may_have_repeats(rows):
        all_truths = by_output(rows.columns.y_true.values)[0]
        cases = find_cases(dataset.y_true[0], series.deciding.sum(axis=0), all_truths)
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
    model_of_row = rows.dataset.labels["variant"].places_among(models.names).astype(np.intp)
    is_challenger = model_of_row != models.baseline
    losses = squashed(losses_of(rows.dataset, signed=signed))  # shaped (1, rows)
    dataset = _with_needed_strata(rows, model_of_row, is_challenger)

    found = INDEPENDENT
    if _may_have_alike_neighbours(rows):
        strata = strata_of(dataset, is_challenger)
        contrast = contrast_of(losses, model_of_row, is_challenger, strata)
        # Times only make strata here, so they do not account for any neighbours.
        timeless = replace(dataset, times={})
        search = DependenceSearch(dataset=timeless, series=LossSeries(contrast), errors=contrast)
        found = Dependence(along_rows=search.along_rows())
    if _may_have_repeats(rows):
        # Only the baseline's rows are searched, since variants may well be given the same cases.
        y_true = dataset.y_true[0, ~is_challenger]
        if find_cases(y_true, losses[0, ~is_challenger], all_truths=y_true) is not None:
            found = replace(found, cases=codes_of_truths(dataset.y_true[0]))
    return replace(dataset, dependence=found)


def _with_needed_strata(rows: CheckedRows, model_of_row: Integers, is_challenger: Mask) -> Dataset:
    """The dataset with strata, if the variants' shares of the rows differ by period or by group."""
    dataset = rows.dataset
    if "strata" in dataset.labels:  # The caller has chosen them.
        return dataset
    if _may_have_alike_neighbours(rows):
        dataset = _within_periods(dataset, periods_of_a_ramp(is_challenger))
    for groups in _groups_given_beforehand(rows):
        if shares_differ_by_group(model_of_row, groups.codes):
            dataset = _within_groups(dataset, groups, is_challenger)
    return dataset


def _within_periods(dataset: Dataset, periods: Integers | None) -> Dataset:
    """The dataset with the periods as strata, unless it has times or its order means nothing."""
    if periods is None or "time" in dataset.times or is_merely_sorted(dataset):
        return dataset
    return _with_strata(dataset, periods, n_strata=periods[-1] + 1)


def _groups_given_beforehand(rows: CheckedRows) -> Iterator[Labels]:
    """The label lists that may serve as strata: those that are not cut by bins, period or y_pred.

    Bins are left out because they may be those of the variants' own predictions.
    """
    for by in rows.columns.groups:
        cuts = parse_slicing(by) if by in (rows.options.by or ()) else []
        if not any(cut.has_bins or cut.period or cut.name == "y_pred" for cut in cuts):
            yield rows.labels_of(by)


def _within_groups(dataset: Dataset, groups: Labels, is_challenger: Mask) -> Dataset:
    """The dataset with its strata split by the groups, if that leaves enough rows to compare."""
    codes = groups.codes.astype(np.intp)
    if "strata" in dataset.labels:
        codes += dataset.labels["strata"].codes.astype(np.intp) * len(groups.keys)
    distinct, codes = np.unique(codes, return_inverse=True)
    if not can_be_compared_within(codes, is_challenger):
        return dataset
    return _with_strata(dataset, codes, n_strata=len(distinct))


def _with_strata(dataset: Dataset, codes: Integers, n_strata: int) -> Dataset:
    strata = Labels(codes, [str(stratum) for stratum in range(n_strata)])
    return replace(dataset, labels={**dataset.labels, "strata": strata})


def _may_have_alike_neighbours(rows: CheckedRows) -> bool:
    return not rows.options.allows(NoteCode.AUTOCORRELATED_ERRORS)


def _may_have_repeats(rows: CheckedRows) -> bool:
    if rows.dataset.clusters is not None or "time" in rows.dataset.times:
        return False  # Clusters and times already say which rows belong together.
    return not rows.options.allows(NoteCode.REPEATED_ROWS)
