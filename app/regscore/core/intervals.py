"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from regscore.core.arrays import Floats, Integers
from regscore.core.comparison import differences
from regscore.core.interval_methods import bca_interval, percentile_interval
from regscore.core.resampling import Units, replicate
from regscore.core.sample import Sample
from regscore.core.scoring import Scorer
from regscore.core.segments import Segments

FEWEST_UNITS = 10
MOST_UNDEFINED_SHARE = 0.01


class Withheld(IntEnum):
    NO = 0
    NO_VALUE = 1
    EXTREME = 2
    FEW_UNITS = 3
    FEW_RESAMPLES = 4
    THIN_TAIL = 5
    UNDEFINED_RESAMPLES = 6


@dataclass(frozen=True)
class Intervals:
    """Shaped (models, measures, layers, segments). The ends are NaN wherever `withheld` gives a reason."""

    low: Floats
    high: Floats
    withheld: Integers


@dataclass(frozen=True)
class Bootstrap:
    confidence: float
    resamples: int
    seed: int
    baseline: int | None = None  # the model that the others are compared with

    def tail(self, n_challengers: int = 1) -> float:
        """The chance left on each side, split among the challengers by Bonferroni's rule."""
        return (1 - self.confidence) / 2 / n_challengers


@dataclass(frozen=True)
class Uncertainty:
    of_scores: Intervals
    of_differences: Intervals | None
    n_units: Floats  # the effective number of independent rows or clusters in each segment


def fewest_resamples(tail: float) -> int:
    """With fewer, the interval's end lies beyond the most extreme resample."""
    return int(np.ceil(1 / tail - 1 - 1e-6))


def estimate_uncertainty(sample: Sample, scorer: Scorer, scores: Floats, plan: Bootstrap) -> Uncertainty:
    n_units = Units.of(sample).effective_count(sample.scaled_weights)

    def compared(values: Floats) -> Floats:
        return differences(values[..., :1, :], scorer.measures, plan.baseline or 0)

    of_scores = _IntervalBuilder(scores, scorer, n_units, plan.tail(), plan.resamples)
    of_differences = None
    if plan.baseline is not None:
        tail = plan.tail(n_challengers=len(scores) - 1)
        of_differences = _IntervalBuilder(compared(scores), scorer, n_units, tail, plan.resamples)

    # Which segments are drawn depends on their size alone, so that no interval depends on the other measures.
    large = n_units >= FEWEST_UNITS
    if (of_scores.withheld == Withheld.NO).any():
        if not large.all():
            rows = np.flatnonzero(np.repeat(large, sample.segments.sizes))
            sample = sample.select(rows, Segments(sample.segments.sizes[large]))
        for batch in replicate(sample, scorer, plan.resamples, plan.seed):
            segments = np.flatnonzero(large)[batch.segments]
            ends = bca_interval(scores[..., segments], batch.bootstrap, batch.jackknife, plan.tail(), n_units[segments])
            of_scores.add(segments, batch.bootstrap, *ends)
            if of_differences is not None:
                # On heavy tails BCa calls an equal challenger better more often than plain percentiles do.
                replicates = compared(batch.bootstrap)
                ends = percentile_interval(replicates, of_differences.tail, n_units[segments])
                of_differences.add(segments, replicates, *ends)
    of_scores.widen_unanimous_shares()
    return Uncertainty(of_scores.finish(), of_differences.finish() if of_differences else None, n_units)


class _IntervalBuilder:
    def __init__(self, estimates: Floats, scorer: Scorer, n_units: Floats, tail: float, resamples: int) -> None:
        self._estimates = estimates
        self._measures = scorer.measures
        self._n_units = n_units
        self.tail = tail
        self._low = np.full(estimates.shape, np.nan)
        self._high = np.full(estimates.shape, np.nan)
        self.withheld = np.zeros(estimates.shape, dtype=np.int8)

        # A later reason overrides an earlier one.
        for position, measure in enumerate(self._measures):
            if measure.metric.rests_on == "quantile":
                (q,) = measure.parameter or (0.5,)
                # The chance that every row falls on one side of the true quantile.
                self.withheld[:, position, :, max(q, 1 - q) ** n_units > tail] = Withheld.THIN_TAIL
        if resamples < fewest_resamples(tail):
            self.withheld[:] = Withheld.FEW_RESAMPLES
        self.withheld[..., n_units < FEWEST_UNITS] = Withheld.FEW_UNITS
        self.withheld[:, [measure.metric.rests_on == "extreme" for measure in self._measures]] = Withheld.EXTREME
        self.withheld[np.isnan(estimates)] = Withheld.NO_VALUE

    def add(self, segments: Integers, bootstrap: Floats, low: Floats, high: Floats) -> None:
        unsound = (np.isnan(bootstrap).mean(axis=0) > MOST_UNDEFINED_SHARE) | ~(np.isfinite(low) & np.isfinite(high))
        self._low[..., segments] = np.where(unsound, np.nan, low)
        self._high[..., segments] = high

    def widen_unanimous_shares(self) -> None:
        """A share of 0 or 1 is the same in every resample, yet not certain: use the exact binomial bound."""
        least = self.tail ** (1 / self._n_units)
        for position, measure in enumerate(self._measures):
            if measure.metric.rests_on == "share":
                share = self._estimates[:, position]
                self._low[:, position] = np.where(share == 1, least, self._low[:, position])
                self._high[:, position] = np.where(share == 0, 1 - least, self._high[:, position])

    def finish(self) -> Intervals:
        self.withheld[(self.withheld == Withheld.NO) & np.isnan(self._low)] = Withheld.UNDEFINED_RESAMPLES
        given = self.withheld == Withheld.NO
        return Intervals(np.where(given, self._low, np.nan), np.where(given, self._high, np.nan), self.withheld)
