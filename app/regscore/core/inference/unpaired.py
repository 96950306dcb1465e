"""Differences between scores on separate rows, such as a canary's and its champion's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.inference.interval_methods import (
    critical_value,
    sequential_critical_value,
    sequential_risk,
)
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    ranges_of_differences,
)
from regscore.core.inference.shares import independent_trials, with_unseen_misses
from regscore.core.inference.verdicts import overall_differences
from regscore.core.inference.withholding import Withheld
from regscore.core.metrics.measure import Measure


class UnpairedScores(NamedTuple):
    """The scores of models that each have rows of their own."""

    scores: Floats  # (models, measures, outputs, groups)
    intervals: Intervals  # of those scores
    sizes: EffectiveSizes  # (models, groups)

    def pair(self, baseline: int, model: int) -> "UnpairedScores":
        both = [baseline, model]
        return UnpairedScores(
            scores=self.scores[both],
            intervals=Intervals._make(values[both] for values in self.intervals),
            sizes=EffectiveSizes._make(values[both] for values in self.sizes),
        )


def unpaired_difference(
    pair: UnpairedScores, measures: Sequence[Measure], options: IntervalOptions, tail: float
) -> tuple[Floats, Intervals]:
    """The second model's overall scores less the first's, and their intervals.

    Both are shaped (measures, 1, groups).
    """
    difference = overall_differences(pair.scores, measures, baseline=0)[1]
    overall = np.s_[:, :, :1]  # the overall score is first on the axis of outputs
    n_units = pair.sizes.units[:, np.newaxis, np.newaxis]
    n_rows = pair.sizes.rows[:, np.newaxis, np.newaxis]
    with np.errstate(all="ignore"):
        error = error_of_difference(pair.intervals.standard_error[overall], n_rows)
        z = _critical_value_of_pair(pair.sizes, tail, sequential=options.sequential)
        low = difference - z * error
        high = difference + z * error

    # A difference is withheld if either score is, since any reason is greater than `Withheld.NO`.
    withheld = pair.intervals.withheld[overall].max(axis=0)
    intervals = Intervals(low, high, error, withheld)
    is_finite = np.isfinite(low) & np.isfinite(high)
    intervals.withhold(intervals.is_given & ~is_finite, Withheld.UNDEFINED_RESAMPLES)
    intervals.blank(~intervals.is_given)

    risk = sequential_risk(z) if options.sequential else np.array(tail)
    # A difference of shares rests on the trials of the less sure model, or at least its units.
    of_each_model = independent_trials(pair.scores, pair.intervals, pair.sizes, tail)
    trials = np.fmax(of_each_model, n_units).min(axis=0).clip(2)
    intervals = with_unseen_misses(intervals, difference, measures, risk, trials)
    return difference, intervals.clipped(ranges_of_differences(measures))


def error_of_difference(standard_errors: Floats, n_rows: Floats) -> Floats:
    """The standard error of a difference, taking for both models the larger variance of a row.

    A small sample often lacks the rare large errors, and then looks better and surer than it is.
    """
    deviation_of_a_row = (standard_errors * np.sqrt(n_rows)).max(axis=0)
    error: Floats = deviation_of_a_row * np.sqrt((1 / n_rows).sum(axis=0))
    return error


def _critical_value_of_pair(sizes: EffectiveSizes, tail: float, *, sequential: bool) -> Floats:
    fewest_units = sizes.units.min(axis=0).clip(2)
    if not sequential:
        return critical_value(tail, fewest_units)
    # The difference of two means is as sure as one mean of this many rows.
    n_rows = 1 / (1 / sizes.rows).sum(axis=0)
    return sequential_critical_value(tail, fewest_units, n_rows)
