"""Scores variants: models that each answered rows of their own, as a champion and its canary do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import gather_by_code
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
)
from regscore.core.inference.schemes import estimate_uncertainty
from regscore.core.inference.strata import balancing_weights, strata_of
from regscore.core.inference.unpaired import UnpairedScores, unpaired_difference
from regscore.core.inference.verdicts import Verdicts, judge_differences
from regscore.core.messages import Message, Note
from regscore.core.phrases import counted, quoted
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import OVERALL, WHOLE, ScoredSlice, score_rows, without_rows

# The places of the two models in a pair.
_BASELINE = 0
_CHALLENGER = 1


@dataclass(frozen=True)
class _VariantRows:
    """Rows of which each belongs to one model and one group."""

    dataset: Dataset
    model_of_row: Integers
    group_of_row: Integers
    n_models: int


def score_variants(
    plan: Plan,
    by: str,
    keys: Sequence[str],
    dataset: Dataset,
    models: Models,
    options: IntervalOptions,
    margin: float,
) -> ScoredSlice:
    """Score each variant on its own rows, and judge each challenger against the baseline."""
    rows = _VariantRows(
        dataset=dataset,
        model_of_row=dataset.labels["variant"].places_among(models.names).astype(np.intp),
        group_of_row=dataset.grouping.row_codes().astype(np.intp),
        n_models=len(models.names),
    )
    scored, of_each = _score_apart(plan, by, keys, rows, options)

    has_strata = "strata" in dataset.labels or "time" in dataset.times
    pairs = {}
    for model in models.challengers:
        pair = of_each.pair(models.baseline, model)
        of_both = np.flatnonzero(np.isin(rows.model_of_row, (models.baseline, model)))
        if has_strata and len(of_both):
            balanced = _balanced(rows, of_both, challenger=model)
            _, pair = _score_apart(plan, by, keys, balanced, options)
            scored.compared_scores[model] = pair.scores[:, :, OVERALL]
            if by == WHOLE:
                n_left_out = len(of_both) - len(balanced.model_of_row)
                scored.notes.append(_note_on_strata(models.names[model], n_left_out))
        pairs[model] = pair

    scored.verdicts, of_differences = _judge_pairs(pairs, scored, options, margin)
    scored.uncertainty = Uncertainty(of_each.intervals, of_differences, _joint_sizes(of_each.sizes))
    return scored


def _judge_pairs(
    pairs: Mapping[int, UnpairedScores],
    scored: ScoredSlice,
    options: IntervalOptions,
    margin: float,
) -> tuple[Verdicts, Intervals]:
    """The verdicts, and the intervals of the differences from the baseline.

    `pairs` has for each challenger the baseline's scores, and then the challenger's own.
    """
    measures = scored.plan.measures
    overall = np.s_[:, :1]  # of an array shaped (measures, outputs, groups); it keeps all 3 axes
    shape = (scored.n_models, len(measures), 1, len(scored.keys))
    difference = np.full(shape, np.nan)
    intervals = Intervals.absent(shape)
    of_baseline = np.full(shape, np.nan)
    baseline_high = np.full(shape, np.nan)
    own_low = np.full(shape, np.nan)
    for model, pair in pairs.items():
        tail = options.tail(n_tests=len(pairs))
        difference[model], own_intervals = unpaired_difference(pair, measures, options, tail)
        intervals.put(model, own_intervals)
        of_baseline[model] = pair.scores[_BASELINE][overall]
        baseline_high[model] = pair.intervals.high[_BASELINE][overall]
        own_low[model] = pair.intervals.low[_CHALLENGER][overall]

    verdicts = judge_differences(
        difference, intervals.low, intervals.high, measures, of_baseline, margin
    )
    return verdicts.with_possible_shares(own_low, baseline_high), intervals


def _joint_sizes(of_each: EffectiveSizes) -> EffectiveSizes:
    """For each group, the fewest units of any variant that has rows there, and the rows of all."""
    n_units = np.where(of_each.units > 0, of_each.units, np.inf)
    return EffectiveSizes(units=n_units.min(axis=0), rows=of_each.rows.sum(axis=0))


def _balanced(rows: _VariantRows, of_both: Integers, challenger: int) -> _VariantRows:
    """The rows of the baseline and a challenger, weighted to one mix of the strata."""
    groups = rows.group_of_row[of_both]
    _, _, grouping = gather_by_code(groups)
    both = rows.dataset.select(of_both, grouping)
    is_challenger = rows.model_of_row[of_both] == challenger
    strata = strata_of(both, is_challenger)
    own_weights = np.ones(len(of_both)) if both.scaled_weights is None else both.scaled_weights[0]
    strata_within_groups = groups * (strata.max() + 1) + strata
    weights = balancing_weights(strata_within_groups, is_challenger, own_weights)
    kept = np.flatnonzero(weights)
    # What a period does to both variants cancels within it, so blocks of time are not needed.
    dataset = replace(both, weights=weights, times={}).select(kept, both.grouping)
    return _VariantRows(dataset, is_challenger[kept].astype(np.intp), groups[kept], n_models=2)


def _score_apart(
    plan: Plan, by: str, keys: Sequence[str], rows: _VariantRows, options: IntervalOptions
) -> tuple[ScoredSlice, UnpairedScores]:
    """Score each model on its own rows in each group, with intervals but no verdicts.

    The scores come in two forms: as a slice, and as `unpaired_difference` takes them. A cell is one
    model's rows in one group. The cells are scored as the groups of a single model, and each score
    is then put in its place.
    """
    shape = (rows.n_models, len(keys))
    scored = without_rows(plan, by, keys, rows.n_models)
    scored.own_sizes = np.zeros(shape, np.intp)
    of_each = UnpairedScores(
        scores=scored.scores,  # the same array, so both are filled in at once
        intervals=Intervals.absent(scored.scores.shape),
        sizes=EffectiveSizes(units=np.zeros(shape), rows=np.zeros(shape)),
    )
    if not len(rows.model_of_row):
        return scored, of_each

    cell_of_row = rows.model_of_row * len(keys) + rows.group_of_row
    order, cells, grouping = gather_by_code(cell_of_row)
    model_of_cell, group_of_cell = np.divmod(cells, len(keys))
    by_cell = rows.dataset.select(order, grouping)
    of_cells = score_rows(plan, by, [keys[group] for group in group_of_cell.tolist()], by_cell)
    uncertainty, scheme = estimate_uncertainty(
        by_cell, plan.metric_set, of_cells.scores, options, baseline=None
    )

    places = (model_of_cell, slice(None), slice(None), group_of_cell)
    scored.scores[places] = _cells_first(of_cells.scores)
    of_each.intervals.put(places, map(_cells_first, uncertainty.of_scores))
    of_each.sizes.units[model_of_cell, group_of_cell] = uncertainty.sizes.units
    of_each.sizes.rows[model_of_cell, group_of_cell] = uncertainty.sizes.rows
    scored.own_sizes[model_of_cell, group_of_cell] = grouping.sizes
    scored.sizes = scored.own_sizes.sum(axis=0)
    groups_at_given_times = group_of_cell[list(scheme.at_given_times)].tolist()
    scored.resampling = scheme._replace(at_given_times=groups_at_given_times)

    cell_of = np.zeros(shape, np.intp)
    cell_of[model_of_cell, group_of_cell] = np.arange(len(cells))
    for (_, measure), causes in of_cells.causes.items():
        for model, own_cells in enumerate(cell_of):
            scored.causes[model, measure] = causes.of_groups(own_cells)
    return scored, of_each


def _cells_first(values: np.ndarray) -> np.ndarray:
    """From the shape (1, measures, outputs, cells) to (cells, measures, outputs)."""
    return np.moveaxis(values.squeeze(axis=0), -1, 0)


def _note_on_strata(name: str, n_left_out: int) -> Note:
    message = Message(
        "{} is compared with the baseline within each stratum or period. The overall scores also "
        "reflect the traffic that each was given, so they may differ by more or less.",
        quoted(name),
    )
    if n_left_out:
        rows = counted(n_left_out, "row")
        message += f" The comparison leaves out {rows} where only one of the two was served."
    return Note(NoteCode.STRATIFIED, message)
