"""Chooses what to resample, from how the rows depend on each other; and compares models with rows of their own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    clipped,
    ranges_of_differences,
)
from regscore.core.inference.shares import independent_trials, risk_of_a_side, with_unseen_misses
from regscore.core.inference.verdicts import differences
from regscore.core.inference.withholding import Withheld
from regscore.core.metrics.measure import Measure


class UnpairedScores(NamedTuple):
    """Scores and their intervals, shaped (models, measures, outputs, groups), and sizes shaped (models, groups)."""

    scores: Floats
    intervals: Intervals
    sizes: EffectiveSizes

    def pair(self, baseline: int, model: int) -> "UnpairedScores":
        both = [baseline, model]
        intervals = Intervals._make(each[both] for each in self.intervals)
        return UnpairedScores(
            self.scores[both], intervals, EffectiveSizes._make(each[both] for each in self.sizes)
        )


def unpaired_difference(
    pair: UnpairedScores, measures: Sequence[Measure], method: IntervalOptions, tail: float
) -> tuple[Floats, Intervals]:
    """The second sample's scores less the first's, shaped (measures, 1, groups).

    Both are given the larger of their variances for one unit. A small sample often lacks the rare large errors, and
    then looks both better and surer than it is.
    """
    difference = differences(pair.scores[:, :, :1], measures, baseline=0)[1]
    units, fewest = (
        pair.sizes.units[:, np.newaxis, np.newaxis],
        pair.sizes.units.min(axis=0).clip(2),
    )
    with np.errstate(all="ignore"):
        spread_of_a_unit = (pair.intervals.standard_error[:, :, :1] * np.sqrt(units)).max(axis=0)
        error = spread_of_a_unit * np.sqrt((1 / units).sum(axis=0))
        n_rows = 1 / (1 / pair.sizes.rows).sum(axis=0) if method.sequential else None
        multiple = critical_value(tail, fewest, n_rows)
        low, high = difference - multiple * error, difference + multiple * error
    withheld = pair.intervals.withheld[:, :, :1].max(axis=0)
    withheld[(withheld == Withheld.NO) & ~(np.isfinite(low) & np.isfinite(high))] = (
        Withheld.UNDEFINED_RESAMPLES
    )
    found = Intervals(low, high, error, withheld)
    found.withhold(withheld != Withheld.NO, withheld[withheld != Withheld.NO])
    risk = risk_of_a_side(tail, multiple if method.sequential else None)
    trials = np.fmax(independent_trials(*pair, tail), units).min(axis=0).clip(2)
    found = with_unseen_misses(found, difference, measures, np.True_, risk, trials)
    return difference, clipped(found, ranges_of_differences(measures))
