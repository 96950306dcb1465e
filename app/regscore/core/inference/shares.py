"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.inference.interval_methods import (
    critical_value,
)
from regscore.core.inference.intervals import (
    EffectiveSizes,
    Intervals,
)
from regscore.core.inference.withholding import (
    Withheld,
)
from regscore.core.metrics.measure import Measure


def independent_trials(
    shares: Floats, found: Intervals, sizes: EffectiveSizes, tail: float
) -> Floats:
    """How many independent rows would make each share as sure as it is (Korn and Graubard, 1998); NaN at 0 and 1.

    A few long blocks or large clusters can hold very many. But few units tell their variance poorly, so the count
    shrinks by the squared ratio of Student's t for the rows to that for the units.
    """
    units, rows = (each[..., np.newaxis, np.newaxis, :] for each in sizes)
    with np.errstate(all="ignore"):
        trials = np.where(
            (shares > 0) & (shares < 1), shares * (1 - shares) / found.standard_error**2, np.nan
        )
        trials *= np.square(critical_value(tail, rows) / critical_value(tail, units))
    return np.minimum(trials[:, :, :1], sizes.rows[..., np.newaxis, np.newaxis, :])


def with_unseen_misses(
    found: Intervals,
    estimates: Floats,
    measures: Sequence[Measure],
    where: Mask | np.bool_,
    risk: Floats,
    n: Floats,
) -> Intervals:
    """If no row misses, no resample does, though new rows might. The exact binomial bound allows for that."""
    is_share = np.array([measure.metric.rests_on == "share" for measure in measures]).reshape(
        -1, 1, 1
    )
    unseen = np.where(
        where & is_share & (found.withheld == Withheld.NO), 1 - risk ** (1 / n), np.nan
    )
    return found._replace(
        low=np.fmin(found.low, estimates - unseen), high=np.fmax(found.high, estimates + unseen)
    )


def risk_of_a_side(tail: float, sequential_reach: Floats | None) -> Floats:
    """Looking again and again leaves each look only the risk that its wider reach implies."""
    return np.array(tail) if sequential_reach is None else np.exp(-np.square(sequential_reach) / 2)
