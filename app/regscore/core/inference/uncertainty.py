"""Chooses what to resample, from how the rows depend on each other; and compares models with rows of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.units import Units
from regscore.core.inference.interval_methods import reach
from regscore.core.inference.intervals import (
    FEWEST_TIMES,
    FEWEST_UNITS,
    Intervals,
    Method,
    Sizes,
    Uncertainty,
    Withheld,
    build_intervals,
    clipped,
    independent_trials,
    ranges_of_differences,
    risk_of_a_side,
    with_unseen_misses,
)
from regscore.core.inference.resampling import (
    MomentPopulation,
    Population,
    Replicates,
    RowPopulation,
    replicate,
)
from regscore.core.inference.verdicts import differences
from regscore.core.metrics.catalog import Measure
from regscore.core.metrics.metric_set import MetricSet

_ROWS_IN_A_PERIOD = 5  # of the smaller sample
_MOST_PERIODS = 200


class Resampling(NamedTuple):
    """What the intervals of the first group rest on; and the groups whose intervals hold only for their own times."""

    unit: str
    n: int
    at_given_times: Sequence[int] = ()


def estimate_uncertainty(
    dataset: Dataset, metric_set: MetricSet, scores: Floats, method: Method, baseline: int | None
) -> tuple[Uncertainty, Resampling]:
    def resampling(units: Units) -> Uncertainty:
        return _resample(dataset, units, metric_set, scores, method, baseline)

    rows = dataset.grouping
    if (clusters := dataset.labels.get("clusters")) is not None:
        # By their first rows, so that the draws do not depend on what the clusters are called.
        unit, across = "cluster", Units.sharing(clusters.codes, rows, by_first_row=True)
    elif (series := dataset.labels.get("series")) is not None:
        unit, across = "series", Units.sharing(series.places_among(sorted(series.keys)), rows)
    else:
        unit, across = "row", Units(rows)
    n_across = int(across.grouping.sizes[0])
    if "time" not in dataset.times:
        return resampling(across), Resampling(unit, n_across)

    blocks, n_times = Units.time_blocks(dataset)
    found, drawn = resampling(blocks), Resampling("time_block", int(blocks.grouping.sizes[0]))
    is_short = (n_times < FEWEST_TIMES) | (found.sizes.units < FEWEST_UNITS)
    enough = across.effective_count(dataset.scaled_weights) >= FEWEST_UNITS
    # Too few series to resample are taken as given: the interval is then for these series, at other times.
    if across.of_row is not None and enough.any() and not is_short.all():
        ways = found, resampling(across), resampling(across.crossed(blocks, rows))
        found = _over_both(ways, enough, metric_set, scores, baseline)
    if across.of_row is not None and enough[0]:
        drawn = Resampling(f"{unit}_and_time_block", min(drawn.n, n_across))
    # And so are too few times: it is then for these times, and other series.
    if ("series" in dataset.labels or method.is_about_these_times) and (given := is_short & enough).any():
        found.take_over(given, resampling(across))
        drawn = Resampling(unit, n_across) if given[0] else drawn
        drawn, is_short = drawn._replace(at_given_times=np.flatnonzero(given).tolist()), is_short & ~given
    for intervals in filter(None, (found.of_scores, found.of_differences)):
        could_have_one = ~np.isin(intervals.withheld, (Withheld.NO_VALUE, Withheld.EXTREME))
        intervals.withhold(is_short & could_have_one, Withheld.FEW_TIMES)
    return found, drawn


def _over_both(
    ways: Sequence[Uncertainty], where: Mask, metric_set: MetricSet, scores: Floats, baseline: int | None
) -> Uncertainty:
    measures = metric_set.measures
    of_scores = _two_way(scores, where, *(each.of_scores for each in ways))
    found = replace(ways[0], of_scores=clipped(of_scores, np.array([each.metric.range for each in measures])))
    if baseline is None:
        return found
    changes = differences(scores[:, :, :1], measures, baseline)
    of_differences = _two_way(changes, where, *filter(None, (each.of_differences for each in ways)))
    return replace(found, of_differences=clipped(of_differences, ranges_of_differences(measures)))


def _two_way(estimates: Floats, where: Mask, *ways: Intervals) -> Intervals:
    """The variances over times and over series add up, less that of their cells, which each of them holds.

    The interval of the larger is stretched to that sum, and so keeps its shape (Cameron, Gelbach and Miller, 2011).
    """
    times, series, _ = ways
    with np.errstate(all="ignore"):
        by_series = where & ~(series.standard_error <= times.standard_error) & (times.withheld == Withheld.NO)
        larger = Intervals(*(np.where(by_series, *pair) for pair in zip(series, times, strict=True)))
        own, other, shared = (np.square(each.standard_error / larger.standard_error) for each in ways)
        stretch = np.where(where, np.sqrt(np.fmax(own + other - shared, 1)), 1)
        low, high = (estimates + stretch * (end - estimates) for end in (larger.low, larger.high))
        # Few blocks call for a wider margin than many series do, so neither way's own interval is cut into.
        low, high = np.minimum(low, times.low), np.maximum(high, times.high)
    return Intervals(low, high, stretch * larger.standard_error, larger.withheld)


def _resample(
    dataset: Dataset, units: Units, metric_set: MetricSet, scores: Floats, method: Method, baseline: int | None
) -> Uncertainty:
    """Metrics that merge are scored from the moments of what is drawn, and the others from its rows."""
    weights = dataset.scaled_weights
    sizes = Sizes(units.effective_count(weights), Units(dataset.grouping).effective_count(weights))
    buckets = units.in_buckets(method.seed)
    on_moments = np.array([buckets.of_row is not None and each.reductions is not None for each in metric_set.measures])
    of_scores = Intervals.absent(scores.shape)
    of_differences = None if baseline is None else Intervals.absent(scores[:, :, :1].shape)
    for positions in filter(len, (np.flatnonzero(on_moments), np.flatnonzero(~on_moments))):
        part = metric_set.only(positions.tolist())

        def draw(chosen: Mask, part: MetricSet = part, merges: bool = on_moments[positions[0]]) -> Iterator[Replicates]:
            population: Population = RowPopulation(dataset, buckets)
            if merges:
                population = MomentPopulation.of(dataset, buckets, part.all_reductions)
            return replicate(population, part, chosen, method.resamples, method.seed)

        found = build_intervals(draw, sizes, scores[:, positions], part.measures, method, baseline)
        of_scores.put((slice(None), positions), found.of_scores)
        if of_differences is not None and found.of_differences is not None:
            of_differences.put((slice(None), positions), found.of_differences)
    return Uncertainty(of_scores, of_differences, sizes)


class Samples(NamedTuple):
    """Scores and their intervals, shaped (models, measures, outputs, groups), and sizes shaped (models, groups)."""

    scores: Floats
    intervals: Intervals
    sizes: Sizes

    def pair(self, baseline: int, model: int) -> "Samples":
        both = [baseline, model]
        intervals = Intervals._make(each[both] for each in self.intervals)
        return Samples(self.scores[both], intervals, Sizes._make(each[both] for each in self.sizes))


def difference_of(pair: Samples, measures: Sequence[Measure], method: Method, tail: float) -> tuple[Floats, Intervals]:
    """The second sample's scores less the first's, shaped (measures, 1, groups).

    Both are given the larger of their variances for one unit. A small sample often lacks the rare large errors, and
    then looks both better and surer than it is.
    """
    difference = differences(pair.scores[:, :, :1], measures, baseline=0)[1]
    units, fewest = pair.sizes.units[:, np.newaxis, np.newaxis], pair.sizes.units.min(axis=0).clip(2)
    with np.errstate(all="ignore"):
        spread_of_a_unit = (pair.intervals.standard_error[:, :, :1] * np.sqrt(units)).max(axis=0)
        error = spread_of_a_unit * np.sqrt((1 / units).sum(axis=0))
        n_rows = 1 / (1 / pair.sizes.rows).sum(axis=0) if method.sequential else None
        multiple = reach(tail, fewest, n_rows)
        low, high = difference - multiple * error, difference + multiple * error
    withheld = pair.intervals.withheld[:, :, :1].max(axis=0)
    withheld[(withheld == Withheld.NO) & ~(np.isfinite(low) & np.isfinite(high))] = Withheld.UNDEFINED_RESAMPLES
    found = Intervals(low, high, error, withheld)
    found.withhold(withheld != Withheld.NO, withheld[withheld != Withheld.NO])
    risk = risk_of_a_side(tail, multiple if method.sequential else None)
    trials = np.fmax(independent_trials(*pair, tail), units).min(axis=0).clip(2)
    found = with_unseen_misses(found, difference, measures, np.True_, risk, trials)
    return difference, clipped(found, ranges_of_differences(measures))


def strata_of(dataset: Dataset, is_second: Mask) -> Integers:
    """Each row's stratum: its label, its period of time, or both. Periods are short enough to follow a ramp."""
    strata = np.zeros(dataset.n_rows, np.int64)
    if "strata" in dataset.labels:
        strata += dataset.labels["strata"].codes
    if (times := dataset.times.get("time")) is not None:
        smaller = min(np.count_nonzero(is_second), np.count_nonzero(~is_second))
        n_periods = int(np.clip(smaller // (_ROWS_IN_A_PERIOD * len(np.unique(strata))), 2, _MOST_PERIODS))
        edges = np.unique(times)
        if len(edges) > n_periods:
            edges = np.unique(np.quantile(times, np.arange(1, n_periods) / n_periods, method="inverted_cdf"))
        strata = strata * (len(edges) + 1) + np.searchsorted(edges, times)
    return strata


def balancing_weights(strata: Integers, is_second: Mask, weights: Floats) -> Floats:
    """Weights that give both samples one mix of the strata, and 0 to a stratum that either lacks.

    The mix is Mantel and Haenszel's, which counts a stratum by how well it compares the two.
    """
    _, strata = np.unique(strata, return_inverse=True)
    first, second = (np.bincount(strata, weights * side) for side in (~is_second, is_second))
    with np.errstate(invalid="ignore"):
        share_of_the_other = np.where(is_second, first[strata], second[strata]) / (first + second)[strata]
    balanced: Floats = weights * np.nan_to_num(share_of_the_other)
    return balanced
