"""Chooses what to resample, from how the rows depend on each other; and compares models with rows of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.bootstrap import build_intervals
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
    clipped,
    ranges_of_differences,
)
from regscore.core.inference.populations import MomentPopulation, Population, RowPopulation
from regscore.core.inference.resampling import Replicates, replicate
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.inference.verdicts import differences
from regscore.core.inference.withholding import FEWEST_TIMES, FEWEST_UNITS, Withheld
from regscore.core.metrics.metric_set import MetricSet


class ResamplingScheme(NamedTuple):
    """What the intervals of the first group rest on; and the groups whose intervals hold only for their own times."""

    unit: str
    n: int
    at_given_times: Sequence[int] = ()


def estimate_uncertainty(
    dataset: Dataset,
    metric_set: MetricSet,
    scores: Floats,
    method: IntervalOptions,
    baseline: int | None,
) -> tuple[Uncertainty, ResamplingScheme]:
    def resampling(units: SamplingUnits) -> Uncertainty:
        return _resample(dataset, units, metric_set, scores, method, baseline)

    rows = dataset.grouping
    if (clusters := dataset.labels.get("clusters")) is not None:
        # By their first rows, so that the draws do not depend on what the clusters are called.
        unit, across = "cluster", SamplingUnits.sharing(clusters.codes, rows, by_first_row=True)
    elif (series := dataset.labels.get("series")) is not None:
        unit, across = (
            "series",
            SamplingUnits.sharing(series.places_among(sorted(series.keys)), rows),
        )
    else:
        unit, across = "row", SamplingUnits(rows)
    n_across = int(across.grouping.sizes[0])
    if "time" not in dataset.times:
        return resampling(across), ResamplingScheme(unit, n_across)

    blocks, n_times = SamplingUnits.time_blocks(dataset)
    found, drawn = resampling(blocks), ResamplingScheme("time_block", int(blocks.grouping.sizes[0]))
    is_short = (n_times < FEWEST_TIMES) | (found.sizes.units < FEWEST_UNITS)
    enough = across.effective_count(dataset.scaled_weights) >= FEWEST_UNITS
    # Too few series to resample are taken as given: the interval is then for these series, at other times.
    if across.of_row is not None and enough.any() and not is_short.all():
        ways = found, resampling(across), resampling(across.crossed(blocks, rows))
        found = _over_both(ways, enough, metric_set, scores, baseline)
    if across.of_row is not None and enough[0]:
        drawn = ResamplingScheme(f"{unit}_and_time_block", min(drawn.n, n_across))
    # And so are too few times: it is then for these times, and other series.
    if ("series" in dataset.labels or method.is_about_these_times) and (
        given := is_short & enough
    ).any():
        found.take_over(given, resampling(across))
        drawn = ResamplingScheme(unit, n_across) if given[0] else drawn
        drawn, is_short = (
            drawn._replace(at_given_times=np.flatnonzero(given).tolist()),
            is_short & ~given,
        )
    for intervals in filter(None, (found.of_scores, found.of_differences)):
        could_have_one = ~np.isin(intervals.withheld, (Withheld.NO_VALUE, Withheld.EXTREME))
        intervals.withhold(is_short & could_have_one, Withheld.FEW_TIMES)
    return found, drawn


def _over_both(
    ways: Sequence[Uncertainty],
    where: Mask,
    metric_set: MetricSet,
    scores: Floats,
    baseline: int | None,
) -> Uncertainty:
    measures = metric_set.measures
    of_scores = _two_way(scores, where, *(each.of_scores for each in ways))
    found = replace(
        ways[0], of_scores=clipped(of_scores, np.array([each.metric.range for each in measures]))
    )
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
        by_series = (
            where
            & ~(series.standard_error <= times.standard_error)
            & (times.withheld == Withheld.NO)
        )
        larger = Intervals(
            *(np.where(by_series, *pair) for pair in zip(series, times, strict=True))
        )
        own, other, shared = (
            np.square(each.standard_error / larger.standard_error) for each in ways
        )
        stretch = np.where(where, np.sqrt(np.fmax(own + other - shared, 1)), 1)
        low, high = (estimates + stretch * (end - estimates) for end in (larger.low, larger.high))
        # Few blocks call for a wider margin than many series do, so neither way's own interval is cut into.
        low, high = np.minimum(low, times.low), np.maximum(high, times.high)
    return Intervals(low, high, stretch * larger.standard_error, larger.withheld)


def _resample(
    dataset: Dataset,
    units: SamplingUnits,
    metric_set: MetricSet,
    scores: Floats,
    method: IntervalOptions,
    baseline: int | None,
) -> Uncertainty:
    """Metrics that merge are scored from the moments of what is drawn, and the others from its rows."""
    weights = dataset.scaled_weights
    sizes = EffectiveSizes(
        units.effective_count(weights), SamplingUnits(dataset.grouping).effective_count(weights)
    )
    buckets = units.in_buckets(method.seed)
    on_moments = np.array(
        [buckets.of_row is not None and each.reductions is not None for each in metric_set.measures]
    )
    of_scores = Intervals.absent(scores.shape)
    of_differences = None if baseline is None else Intervals.absent(scores[:, :, :1].shape)
    for positions in filter(len, (np.flatnonzero(on_moments), np.flatnonzero(~on_moments))):
        part = metric_set.only(positions.tolist())

        def draw(
            chosen: Mask, part: MetricSet = part, merges: bool = on_moments[positions[0]]
        ) -> Iterator[Replicates]:
            population: Population = RowPopulation(dataset, buckets)
            if merges:
                population = MomentPopulation.of(dataset, buckets, part.all_reductions)
            return replicate(population, part, chosen, method.resamples, method.seed)

        found = build_intervals(draw, sizes, scores[:, positions], part.measures, method, baseline)
        of_scores.put((slice(None), positions), found.of_scores)
        if of_differences is not None and found.of_differences is not None:
            of_differences.put((slice(None), positions), found.of_differences)
    return Uncertainty(of_scores, of_differences, sizes)
