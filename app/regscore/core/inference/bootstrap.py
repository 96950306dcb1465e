"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.interval_methods import (
    bca_interval,
    critical_value,
    median_bias,
    percentile_interval,
    standard_error,
)
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
    clipped,
    ranges_of_differences,
)
from regscore.core.inference.resampling import Replicates
from regscore.core.inference.shares import independent_trials, risk_of_a_side, with_unseen_misses
from regscore.core.inference.verdicts import differences
from regscore.core.inference.withholding import (
    FEWEST_UNITS,
    MOST_UNDEFINED_SHARE,
    Withheld,
    fewest_resamples,
)
from regscore.core.metrics.measure import Measure

# Past this, one end of a corrected interval lies beyond the resamples.
_MOST_BIAS = 1.0


def build_intervals(
    draw: Callable[[Mask], Iterable[Replicates]],
    sizes: EffectiveSizes,
    scores: Floats,
    measures: Sequence[Measure],
    method: IntervalOptions,
    baseline: int | None,
) -> Uncertainty:
    """Of the scores and, with a `baseline`, of the differences. `draw` resamples the groups that it is given."""

    def compared(values: Floats) -> Floats:
        return differences(values[..., :1, :], measures, baseline or 0)

    of_scores = _IntervalBuilder(scores, measures, sizes, method, method.tail())
    of_differences = None
    if baseline is not None:
        of_differences = _IntervalBuilder(
            compared(scores), measures, sizes, method, method.tail(len(scores) - 1)
        )

    if (of_scores.found.withheld == Withheld.NO).any():
        # Which groups are drawn depends on their size alone, so that no interval depends on the other measures.
        for batch in draw(sizes.units >= FEWEST_UNITS):
            groups = batch.groups
            bias = median_bias(scores[..., groups], batch.bootstrap)
            is_biased = np.abs(bias) > _MOST_BIAS
            ends = bca_interval(
                batch.bootstrap, bias, batch.jackknife, of_scores.tail, sizes.units[groups]
            )
            of_scores.add(groups, batch.bootstrap, is_biased, *ends)
            if of_differences is not None:
                # On heavy tails BCa calls an equal challenger better more often than plain percentiles do.
                replicates = compared(batch.bootstrap)
                ends = percentile_interval(replicates, of_differences.tail, sizes.units[groups])
                of_differences.add(
                    groups, replicates, (is_biased | is_biased[baseline])[:, :, :1], *ends
                )
    found = of_scores.finish(
        np.isin(scores, (0, 1)), sizes.units, np.array([each.metric.range for each in measures])
    )
    if of_differences is None:
        return Uncertainty(found, None, sizes)
    trials = independent_trials(scores, found, sizes, of_differences.tail)
    trials = np.fmax(np.fmin(trials, trials[baseline]), sizes.units)
    return Uncertainty(
        found, of_differences.finish(np.True_, trials, ranges_of_differences(measures)), sizes
    )


class _IntervalBuilder:
    def __init__(
        self,
        estimates: Floats,
        measures: Sequence[Measure],
        sizes: EffectiveSizes,
        method: IntervalOptions,
        tail: float,
    ) -> None:
        self._estimates, self._measures, self._sizes, self.tail = estimates, measures, sizes, tail
        self._reach = (
            critical_value(tail, sizes.units.clip(2), sizes.rows) if method.sequential else None
        )
        self.found = Intervals.absent(estimates.shape, Withheld.NO)

        # A later reason overrides an earlier one.
        withheld = self.found.withheld
        for position, measure in enumerate(measures):
            if measure.metric.rests_on == "quantile":
                (q,) = measure.parameter or (0.5,)
                # The chance that every row falls on one side of the true quantile.
                withheld[:, position, :, max(q, 1 - q) ** sizes.units > tail] = Withheld.THIN_TAIL
        if method.resamples < fewest_resamples(tail):
            withheld[:] = Withheld.FEW_RESAMPLES
        withheld[..., sizes.units < FEWEST_UNITS] = Withheld.FEW_UNITS
        lacks_a_sequence = [
            method.sequential and measure.reductions is None for measure in measures
        ]
        withheld[:, lacks_a_sequence] = Withheld.NOT_SEQUENTIAL
        withheld[:, [measure.metric.rests_on == "extreme" for measure in measures]] = (
            Withheld.EXTREME
        )
        withheld[np.isnan(estimates)] = Withheld.NO_VALUE

    def add(
        self, groups: Integers, bootstrap: Floats, is_biased: Mask, low: Floats, high: Floats
    ) -> None:
        estimates = self._estimates[..., groups]
        error = standard_error(bootstrap, estimates)
        if self._reach is not None:
            with np.errstate(over="ignore"):
                low, high = (
                    estimates - self._reach[groups] * error,
                    estimates + self._reach[groups] * error,
                )
        unsound = (np.isnan(bootstrap).mean(axis=0) > MOST_UNDEFINED_SHARE) | ~(
            np.isfinite(low) & np.isfinite(high)
        )
        earlier = self.found.withheld[..., groups]
        reasons: list[Any] = [earlier, Withheld.UNDEFINED_RESAMPLES, Withheld.BIASED_RESAMPLES]
        withheld = np.select([earlier != Withheld.NO, unsound, is_biased], reasons)
        # An interval holds its value, so that a gate on it is never easier than a gate on the value.
        self.found.put(
            (..., groups),
            (np.minimum(low, estimates), np.maximum(high, estimates), error, withheld),
        )

    def finish(self, may_hide_misses: Mask | np.bool_, trials: Floats, ranges: Floats) -> Intervals:
        given = self.found.withheld == Withheld.NO
        self.found.withhold(~given, self.found.withheld[~given])
        risk = risk_of_a_side(self.tail, self._reach)
        found = with_unseen_misses(
            self.found, self._estimates, self._measures, may_hide_misses, risk, trials
        )
        return clipped(found, ranges)
