"""Intervals of shares, such as coverage, allow for misses that the rows happen not to show."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import EffectiveSizes, Intervals
from regscore.core.metrics.measure import Measure


@np.errstate(all="ignore")
def independent_trials(
    shares: Floats, intervals: Intervals, sizes: EffectiveSizes, tail: float
) -> Floats:
    """How many independent rows would make each overall share as sure as it is; NaN at 0 and 1.

    A few long blocks or large clusters can be worth very many. But few units tell their variance
    poorly, so the count shrinks by the squared ratio of Student's t for the rows to that for the
    units (Korn and Graubard, 1998).
    """
    n_units = sizes.units[..., np.newaxis, np.newaxis, :]
    n_rows = sizes.rows[..., np.newaxis, np.newaxis, :]
    binomial_variance = np.where((shares > 0) & (shares < 1), shares * (1 - shares), np.nan)
    trials = binomial_variance / intervals.standard_error**2
    trials *= np.square(critical_value(tail, n_rows) / critical_value(tail, n_units))
    of_overall_share = trials[:, :, :1]
    return np.minimum(of_overall_share, n_rows)


@np.errstate(divide="ignore")
def with_unseen_misses(
    intervals: Intervals,
    estimates: Floats,
    measures: Sequence[Measure],
    risk: Floats,
    trials: Floats,
) -> Intervals:
    """Widens the intervals of shares to the exact binomial bound for no miss in so many `trials`.

    If no row misses, no resample does, though new rows might. `risk` is the chance left on each
    side. An interval stays as it is where `trials` is NaN.
    """
    is_share = np.array([measure.metric.rests_on == "share" for measure in measures])
    applies = is_share.reshape(-1, 1, 1) & intervals.is_given
    margin = np.where(applies, 1 - risk ** (1 / trials), np.nan)
    low = np.fmin(intervals.low, estimates - margin)
    high = np.fmax(intervals.high, estimates + margin)
    return intervals._replace(low=low, high=high)
