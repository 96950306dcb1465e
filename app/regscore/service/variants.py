"""Scores variants: models that each answered rows of their own, as a champion and its canary do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import gather_by_code
from regscore.core.inference.dependence import estimate_uncertainty
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
)
from regscore.core.inference.strata import balancing_weights, strata_of
from regscore.core.inference.unpaired import UnpairedScores, unpaired_difference
from regscore.core.inference.verdicts import judge_differences
from regscore.core.messages import Note
from regscore.core.phrases import counted, quoted
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import WHOLE, ScoredSlice, score_rows, without_rows


def score_variants(
    plan: Plan, by: str, keys: Sequence[str], dataset: Dataset, models: Models, method: IntervalOptions, margin: float
) -> ScoredSlice:
    model_of_row = dataset.labels["variant"].places_among(models.names).astype(np.intp)
    groups = dataset.grouping.row_codes().astype(np.intp)
    scored, samples = _score_apart(plan, by, keys, dataset, model_of_row, groups, len(models.names), method)

    shape = samples.scores[:, :, :1].shape
    difference, reference, intervals = np.full(shape, np.nan), np.full(shape, np.nan), Intervals.absent(shape)
    for model in models.challengers:
        pair = samples.pair(models.baseline, model)
        rows = np.flatnonzero(np.isin(model_of_row, (models.baseline, model)))
        if len(rows) and ("strata" in dataset.labels or "time" in dataset.times):
            both, is_second = dataset.select(rows, gather_by_code(groups[rows])[2]), model_of_row[rows] == model
            strata = strata_of(both, is_second)
            weights = np.ones(len(rows)) if both.scaled_weights is None else both.scaled_weights[0]
            weights = balancing_weights(groups[rows] * (strata.max() + 1) + strata, is_second, weights)
            kept = np.flatnonzero(weights)
            # What a period does to both variants cancels within it, so time blocks are not needed here.
            balanced = replace(both, weights=weights, times={}).select(kept, both.grouping)
            sides = is_second[kept].astype(np.intp)
            _, pair = _score_apart(plan, by, keys, balanced, sides, groups[rows][kept], 2, method)
            scored.notes += [_stratified(models.names[model], len(rows) - len(kept))] if by == WHOLE else []
        difference[model], found = unpaired_difference(pair, plan.measures, method, method.tail(len(models.challengers)))
        reference[model] = pair.scores[0, :, :1]
        intervals.put(model, found)

    with_rows = np.where(samples.sizes.units > 0, samples.sizes.units, np.inf)
    sizes = EffectiveSizes(with_rows.min(axis=0), samples.sizes.rows.sum(axis=0))
    scored.uncertainty = Uncertainty(samples.intervals, intervals, sizes)
    scored.verdicts = judge_differences(difference, intervals.low, intervals.high, plan.measures, reference, margin)
    return scored


def _score_apart(
    plan: Plan,
    by: str,
    keys: Sequence[str],
    dataset: Dataset,
    model_of_row: Integers,
    groups: Integers,
    n_models: int,
    method: IntervalOptions,
) -> tuple[ScoredSlice, UnpairedScores]:
    """Each model's rows in each group are scored and resampled as a group of their own, then put in their place."""
    scored = without_rows(plan, by, keys, n_models)
    scored.own_sizes = np.zeros((n_models, len(keys)), np.intp)
    samples = UnpairedScores(scored.scores, Intervals.absent(scored.scores.shape), EffectiveSizes(*np.zeros((2, n_models, len(keys)))))
    if not len(model_of_row):
        return scored, samples
    order, cells, grouping = gather_by_code(model_of_row * len(keys) + groups)
    apart, at = dataset.select(order, grouping), np.divmod(cells, len(keys))
    of_cells = score_rows(plan, by, [keys[group] for group in at[1].tolist()], apart)
    uncertainty, resampling = estimate_uncertainty(apart, plan.metric_set, of_cells.scores, method, baseline=None)

    groups_of_cells = at[1][list(resampling.at_given_times)]
    scored.resampling = resampling._replace(at_given_times=groups_of_cells.tolist())
    place = (at[0], slice(None), slice(None), at[1])
    scored.scores[place] = np.moveaxis(of_cells.scores[0], -1, 0)
    samples.intervals.put(place, (np.moveaxis(each[0], -1, 0) for each in uncertainty.of_scores))
    for target, values in zip((scored.own_sizes, *samples.sizes), (grouping.sizes, *uncertainty.sizes), strict=True):
        target[at] = values
    scored.sizes = scored.own_sizes.sum(axis=0)
    cell_of = np.zeros((n_models, len(keys)), np.intp)
    cell_of[at] = np.arange(len(cells))
    for (_, measure), causes in of_cells.causes.items():
        for model, own in enumerate(cell_of):
            scored.causes[model, measure] = replace(causes, first=causes.first[:, own], rows=causes.rows[:, own])
    return scored, samples


def _stratified(name: str, n_left_out: int) -> Note:
    message = (
        f"{quoted(name)} is compared with the baseline within each stratum or period. The overall scores also reflect "
        "the traffic that each was given, so they may differ by more or less."
    )
    if n_left_out:
        message += f" The comparison leaves out {counted(n_left_out, 'row')} where only one of the two was served."
    return Note(NoteCode.STRATIFIED, message)
