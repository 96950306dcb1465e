"""Widens intervals for the dependence that the rows show, or withholds them."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Mask
from regscore.core.data.dependence import Persistence
from regscore.core.inference.intervals import Intervals, Uncertainty
from regscore.core.inference.withholding import Withheld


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


def _by_model(chosen: Mask) -> Mask:
    return chosen.reshape(-1, 1, 1, 1)
