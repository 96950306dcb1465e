"""The difference between two models that answered different rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.interval_methods import reach
from regscore.core.inference.intervals import (
    Intervals,
    Method,
    Sizes,
    Withheld,
    clipped,
    independent_trials,
    ranges_of_differences,
    risk_of_a_side,
    with_unseen_misses,
)
from regscore.core.inference.verdicts import differences
from regscore.core.metrics.catalog import Measure

_ROWS_IN_A_PERIOD = 5  # of the smaller sample
_MOST_PERIODS = 200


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
        error = (pair.intervals.standard_error[:, :, :1] * np.sqrt(units)).max(axis=0) * np.sqrt(
            (1 / units).sum(axis=0)
        )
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
