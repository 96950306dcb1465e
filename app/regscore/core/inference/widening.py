"""Widens intervals for the dependence that the rows show, or withholds them."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dependence import Autocorrelation, Persistence
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import Intervals, Uncertainty, ranges_of_scores
from regscore.core.inference.withholding import Withheld
from regscore.core.metrics.measure import Measure


def widest(
    usual: Uncertainty, other: Uncertainty, only_where: Persistence | None = None
) -> Uncertainty:
    """Intervals that span both the usual one and the other, and are withheld if either is.

    With `only_where`, only the models whose losses show autocorrelation are widened.
    """
    for_scores = only_where.of_scores if only_where else None
    of_scores = _holding_both(usual.of_scores, other.of_scores, for_scores)
    of_differences = None
    if usual.of_differences is not None and other.of_differences is not None:
        for_differences = only_where.of_differences if only_where else None
        of_differences = _holding_both(usual.of_differences, other.of_differences, for_differences)
    sizes = usual.sizes._replace(units=np.minimum(usual.sizes.units, other.sizes.units))
    return Uncertainty(of_scores, of_differences, sizes)


def _holding_both(
    usual: Intervals, other: Intervals, only_where: Autocorrelation | None
) -> Intervals:
    both = Intervals(
        low=np.minimum(usual.low, other.low),
        high=np.maximum(usual.high, other.high),
        standard_error=np.maximum(usual.standard_error, other.standard_error),
        withheld=np.where(usual.is_given, other.withheld, usual.withheld),
    )
    if only_where is None:
        return both
    return usual.replaced(_by_model(only_where.is_seen), both)


def withhold_if_lasting(
    uncertainty: Uncertainty, persistence: Persistence | None, groups: Mask | bool = True
) -> None:
    """Withholds the intervals of models whose losses stay alike for most of the span."""
    if persistence is None:
        return

    def withhold(intervals: Intervals, shown: Autocorrelation) -> None:
        lasts = _by_model(shown.outlasts_span) & groups
        intervals.withhold(intervals.is_given & lasts, Withheld.PERSISTENT)

    withhold(uncertainty.of_scores, persistence.of_scores)
    if uncertainty.of_differences is not None:
        withhold(uncertainty.of_differences, persistence.of_differences)


def withhold_for_few_times(uncertainty: Uncertainty, groups: Mask) -> None:
    """Withholds some groups' intervals. Where no number of times would help, the reason stays."""
    for intervals in uncertainty.all_intervals:
        could_have_one = ~np.isin(intervals.withheld, (Withheld.NO_VALUE, Withheld.EXTREME))
        intervals.withhold(groups & could_have_one, Withheld.FEW_TIMES)


@np.errstate(all="ignore")
def stretched(
    uncertainty: Uncertainty,
    scores: Floats,
    measures: Sequence[Measure],
    *,
    variance_factor: Floats,
    n_units: Floats,
    tail: float,
) -> Uncertainty:
    """One model's intervals, with each group's variance multiplied by `variance_factor`.

    That factor was estimated from `n_units`. The fewer they are, the wider the interval.
    """
    own = uncertainty.of_scores
    usual_units = uncertainty.sizes.units
    fewer_units = np.minimum(usual_units, n_units)
    for_few_units = critical_value(tail, fewer_units) / critical_value(tail, usual_units)
    stretch = np.sqrt(variance_factor) * for_few_units
    wider = own._replace(
        low=scores + stretch * (own.low - scores),
        high=scores + stretch * (own.high - scores),
        standard_error=np.sqrt(variance_factor) * own.standard_error,
    )
    sizes = uncertainty.sizes._replace(units=fewer_units)
    return Uncertainty(wider.clipped(ranges_of_scores(measures)), None, sizes)


def _by_model(chosen: Mask) -> Mask:
    """A mask of the models, ready to broadcast against intervals."""
    return chosen.reshape(-1, 1, 1, 1)
