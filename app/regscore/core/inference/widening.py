"""Widens intervals for the dependence that the rows show, or withholds them."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dependence import Persistence
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import Intervals, Uncertainty, ranges_of_scores
from regscore.core.inference.withholding import Withheld
from regscore.core.metrics.measure import Measure


def widest(usual: Uncertainty, other: Uncertainty, models: Sequence[Mask] = ()) -> Uncertainty:
    """Each interval holds both, and is withheld if either is.

    `models` says whose scores, and whose differences, are widened. By default all are.
    """
    widened = []
    for index, (own, others) in enumerate(
        zip(usual.all_intervals, other.all_intervals, strict=True)
    ):
        both = Intervals(
            low=np.minimum(own.low, others.low),
            high=np.maximum(own.high, others.high),
            standard_error=np.maximum(own.standard_error, others.standard_error),
            withheld=np.where(own.is_given, others.withheld, own.withheld),
        )
        widened.append(own.replaced(_by_model(models[index]), both) if models else both)
    of_scores, *of_differences = widened
    sizes = usual.sizes._replace(units=np.minimum(usual.sizes.units, other.sizes.units))
    return Uncertainty(of_scores, next(iter(of_differences), None), sizes)


def withhold_if_lasting(
    uncertainty: Uncertainty, persistence: Sequence[Persistence], groups: Mask | bool = True
) -> None:
    for intervals, of_losses in zip(uncertainty.all_intervals, persistence, strict=False):
        lasts = _by_model(of_losses.outlasts_span) & groups
        intervals.withhold(intervals.is_given & lasts, Withheld.PERSISTENT)


def withhold_for_few_times(uncertainty: Uncertainty, groups: Mask) -> None:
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
    """One model's intervals, if each group varies by a factor more, which few units have told."""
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
    return chosen.reshape(-1, 1, 1, 1)
