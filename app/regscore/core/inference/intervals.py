"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.interval_methods import (
    bca_interval,
    median_bias,
    percentile_interval,
    reach,
    standard_error,
)
from regscore.core.inference.resampling import Replicates
from regscore.core.inference.verdicts import differences
from regscore.core.messages import Note, option
from regscore.core.metrics.catalog import Measure

FEWEST_UNITS = 10
FEWEST_TIMES = 20
MOST_UNDEFINED_SHARE = 0.01
# Past this, one end of a corrected interval lies beyond the resamples.
_MOST_BIAS = 1.0


class Withheld(IntEnum):
    NO = 0
    NO_VALUE = 1
    EXTREME = 2
    FEW_UNITS = 3
    FEW_RESAMPLES = 4
    THIN_TAIL = 5
    UNDEFINED_RESAMPLES = 6
    BIASED_RESAMPLES = 7
    NOT_SEQUENTIAL = 8
    FEW_TIMES = 9
    NO_BUCKETS = 10


# Each message is a clause.
WHY_WITHHELD = {
    Withheld.EXTREME: Note(
        NoteCode.NO_INTERVAL_FOR_EXTREME, "a value that rests on the most extreme rows cannot be bootstrapped"
    ),
    Withheld.FEW_UNITS: Note(
        NoteCode.TOO_FEW_ROWS_FOR_INTERVAL,
        f"there are fewer than {FEWEST_UNITS} rows, clusters or series, counting unevenly weighted ones as fewer",
    ),
    Withheld.FEW_RESAMPLES: Note(NoteCode.TOO_FEW_RESAMPLES, "there are too few resamples for this confidence"),
    Withheld.BIASED_RESAMPLES: Note(
        NoteCode.BIASED_RESAMPLES,
        "nearly all resamples lie to one side of the value, as with few rows for many outputs",
    ),
    Withheld.NOT_SEQUENTIAL: Note(
        NoteCode.NO_SEQUENTIAL_INTERVAL, "only a metric that merges has one that holds at every look"
    ),
    Withheld.FEW_TIMES: Note(
        NoteCode.TOO_FEW_TIMES_FOR_INTERVAL,
        f"the span has fewer than {FEWEST_TIMES} distinct times, or most of its weight lies at a few. That is too "
        "short to tell a lasting difference from a passing one. For a verdict on these times alone, "
        f"give {FEWEST_UNITS} or more {option('series')}",
    ),
    Withheld.NO_BUCKETS: Note(NoteCode.NO_INTERVAL_IN_SUMMARY, "some of the summaries were made without confidence"),
    Withheld.THIN_TAIL: Note(NoteCode.TOO_FEW_ROWS_FOR_QUANTILE, "too few rows lie beyond the quantile"),
    Withheld.UNDEFINED_RESAMPLES: Note(
        NoteCode.UNDEFINED_RESAMPLES,
        f"the metric is undefined in more than {MOST_UNDEFINED_SHARE:.0%} of the resamples",
    ),
}


@dataclass(frozen=True)
class Method:
    confidence: float
    resamples: int
    seed: int
    sequential: bool = False
    is_about_these_times: bool = False  # as an alarm is, which asks what happened and not what will

    def tail(self, n_tests: int = 1) -> float:
        """The chance left on each side, split among the tests by Bonferroni's rule."""
        return (1 - self.confidence) / 2 / n_tests


class Intervals(NamedTuple):
    """Shaped (models, measures, outputs, groups). The numbers are NaN wherever `withheld` gives a reason."""

    low: Floats
    high: Floats
    standard_error: Floats
    withheld: Integers

    @classmethod
    def absent(cls, shape: tuple[int, ...], reason: Withheld = Withheld.NO_VALUE) -> "Intervals":
        low, high, error = np.full((3, *shape), np.nan)
        return cls(low, high, error, np.full(shape, reason, np.int8))

    def put(self, at: Any, other: Iterable[np.ndarray]) -> None:
        for own, values in zip(self, other, strict=True):
            own[at] = values

    def withhold(self, where: Any, reason: Withheld | Integers) -> None:
        self.put(where, (np.nan, np.nan, np.nan, reason))  # type: ignore[arg-type]


class Sizes(NamedTuple):
    """Kish's effective numbers, for each group."""

    units: Floats  # of what is drawn
    rows: Floats


@dataclass(frozen=True)
class Uncertainty:
    of_scores: Intervals
    of_differences: Intervals | None
    sizes: Sizes

    @classmethod
    def absent(cls, shape: tuple[int, ...], reason: Withheld = Withheld.NO_VALUE) -> "Uncertainty":
        of_differences = Intervals.absent((*shape[:2], 1, shape[3]), reason)
        return cls(Intervals.absent(shape, reason), of_differences, Sizes(*np.zeros((2, shape[3]))))

    def take_over(self, groups: Mask, other: "Uncertainty") -> None:
        own, others = ([*each.of_scores, *(each.of_differences or ()), *each.sizes] for each in (self, other))
        for target, values in zip(own, others, strict=True):
            target[..., groups] = values[..., groups]


def fewest_resamples(tail: float) -> int:
    """With fewer, the interval's end lies beyond the most extreme resample."""
    return int(np.ceil(1 / tail - 1 - 1e-6))


def build_intervals(
    draw: Callable[[Mask], Iterable[Replicates]],
    sizes: Sizes,
    scores: Floats,
    measures: Sequence[Measure],
    method: Method,
    baseline: int | None,
) -> Uncertainty:
    """Of the scores and, with a `baseline`, of the differences. `draw` resamples the groups that it is given."""

    def compared(values: Floats) -> Floats:
        return differences(values[..., :1, :], measures, baseline or 0)

    of_scores = _IntervalBuilder(scores, measures, sizes, method, method.tail())
    of_differences = None
    if baseline is not None:
        of_differences = _IntervalBuilder(compared(scores), measures, sizes, method, method.tail(len(scores) - 1))

    if (of_scores.found.withheld == Withheld.NO).any():
        # Which groups are drawn depends on their size alone, so that no interval depends on the other measures.
        for batch in draw(sizes.units >= FEWEST_UNITS):
            groups = batch.groups
            bias = median_bias(scores[..., groups], batch.bootstrap)
            is_biased = np.abs(bias) > _MOST_BIAS
            ends = bca_interval(batch.bootstrap, bias, batch.jackknife, of_scores.tail, sizes.units[groups])
            of_scores.add(groups, batch.bootstrap, is_biased, *ends)
            if of_differences is not None:
                # On heavy tails BCa calls an equal challenger better more often than plain percentiles do.
                replicates = compared(batch.bootstrap)
                ends = percentile_interval(replicates, of_differences.tail, sizes.units[groups])
                of_differences.add(groups, replicates, (is_biased | is_biased[baseline])[:, :, :1], *ends)
    found = of_scores.finish(np.isin(scores, (0, 1)), sizes.units, np.array([each.metric.range for each in measures]))
    if of_differences is None:
        return Uncertainty(found, None, sizes)
    trials = independent_trials(scores, found, sizes, of_differences.tail)
    trials = np.fmax(np.fmin(trials, trials[baseline]), sizes.units)
    return Uncertainty(found, of_differences.finish(np.True_, trials, ranges_of_differences(measures)), sizes)


def ranges_of_differences(measures: Sequence[Measure]) -> Floats:
    return np.array([(least - most, most - least) for least, most in (each.metric.range for each in measures)])


def independent_trials(shares: Floats, found: Intervals, sizes: Sizes, tail: float) -> Floats:
    """How many independent rows would make each share as sure as it is (Korn and Graubard, 1998); NaN at 0 and 1.

    A few long blocks or large clusters can hold very many. But few units tell their variance poorly, so the count
    shrinks by the squared ratio of Student's t for the rows to that for the units.
    """
    units, rows = (each[..., np.newaxis, np.newaxis, :] for each in sizes)
    with np.errstate(all="ignore"):
        trials = np.where((shares > 0) & (shares < 1), shares * (1 - shares) / found.standard_error**2, np.nan)
        trials *= np.square(reach(tail, rows) / reach(tail, units))
    return np.minimum(trials[:, :, :1], sizes.rows[..., np.newaxis, np.newaxis, :])


def with_unseen_misses(
    found: Intervals, estimates: Floats, measures: Sequence[Measure], where: Mask | np.bool_, risk: Floats, n: Floats
) -> Intervals:
    """If no row misses, no resample does, though new rows might. The exact binomial bound allows for that."""
    is_share = np.array([measure.metric.rests_on == "share" for measure in measures]).reshape(-1, 1, 1)
    unseen = np.where(where & is_share & (found.withheld == Withheld.NO), 1 - risk ** (1 / n), np.nan)
    return found._replace(low=np.fmin(found.low, estimates - unseen), high=np.fmax(found.high, estimates + unseen))


def clipped(found: Intervals, ranges: Floats) -> Intervals:
    """`ranges` has the least and the greatest value of each measure."""
    least, greatest = ranges.T[..., np.newaxis, np.newaxis]
    return found._replace(low=found.low.clip(least, greatest), high=found.high.clip(least, greatest))


def risk_of_a_side(tail: float, sequential_reach: Floats | None) -> Floats:
    """Looking again and again leaves each look only the risk that its wider reach implies."""
    return np.array(tail) if sequential_reach is None else np.exp(-np.square(sequential_reach) / 2)


class _IntervalBuilder:
    def __init__(
        self, estimates: Floats, measures: Sequence[Measure], sizes: Sizes, method: Method, tail: float
    ) -> None:
        self._estimates, self._measures, self._sizes, self.tail = estimates, measures, sizes, tail
        self._reach = reach(tail, sizes.units.clip(2), sizes.rows) if method.sequential else None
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
        lacks_a_sequence = [method.sequential and measure.reductions is None for measure in measures]
        withheld[:, lacks_a_sequence] = Withheld.NOT_SEQUENTIAL
        withheld[:, [measure.metric.rests_on == "extreme" for measure in measures]] = Withheld.EXTREME
        withheld[np.isnan(estimates)] = Withheld.NO_VALUE

    def add(self, groups: Integers, bootstrap: Floats, is_biased: Mask, low: Floats, high: Floats) -> None:
        estimates = self._estimates[..., groups]
        error = standard_error(bootstrap, estimates)
        if self._reach is not None:
            with np.errstate(over="ignore"):
                low, high = estimates - self._reach[groups] * error, estimates + self._reach[groups] * error
        unsound = (np.isnan(bootstrap).mean(axis=0) > MOST_UNDEFINED_SHARE) | ~(np.isfinite(low) & np.isfinite(high))
        earlier = self.found.withheld[..., groups]
        reasons: list[Any] = [earlier, Withheld.UNDEFINED_RESAMPLES, Withheld.BIASED_RESAMPLES]
        withheld = np.select([earlier != Withheld.NO, unsound, is_biased], reasons)
        # An interval holds its value, so that a gate on it is never easier than a gate on the value.
        self.found.put((..., groups), (np.minimum(low, estimates), np.maximum(high, estimates), error, withheld))

    def finish(self, may_hide_misses: Mask | np.bool_, trials: Floats, ranges: Floats) -> Intervals:
        given = self.found.withheld == Withheld.NO
        self.found.withhold(~given, self.found.withheld[~given])
        risk = risk_of_a_side(self.tail, self._reach)
        found = with_unseen_misses(self.found, self._estimates, self._measures, may_hide_misses, risk, trials)
        return clipped(found, ranges)
