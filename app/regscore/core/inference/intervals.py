"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.withholding import (
    Withheld,
)
from regscore.core.metrics.measure import Measure


@dataclass(frozen=True)
class IntervalOptions:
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


class EffectiveSizes(NamedTuple):
    """Kish's effective numbers, for each group."""

    units: Floats  # of what is drawn
    rows: Floats


@dataclass(frozen=True)
class Uncertainty:
    of_scores: Intervals
    of_differences: Intervals | None
    sizes: EffectiveSizes

    @classmethod
    def absent(cls, shape: tuple[int, ...], reason: Withheld = Withheld.NO_VALUE) -> "Uncertainty":
        of_differences = Intervals.absent((*shape[:2], 1, shape[3]), reason)
        return cls(
            Intervals.absent(shape, reason),
            of_differences,
            EffectiveSizes(*np.zeros((2, shape[3]))),
        )

    def take_over(self, groups: Mask, other: "Uncertainty") -> None:
        own, others = (
            [*each.of_scores, *(each.of_differences or ()), *each.sizes] for each in (self, other)
        )
        for target, values in zip(own, others, strict=True):
            target[..., groups] = values[..., groups]


def ranges_of_differences(measures: Sequence[Measure]) -> Floats:
    return np.array(
        [(least - most, most - least) for least, most in (each.metric.range for each in measures)]
    )


def clipped(found: Intervals, ranges: Floats) -> Intervals:
    """`ranges` has the least and the greatest value of each measure."""
    least, greatest = ranges.T[..., np.newaxis, np.newaxis]
    return found._replace(
        low=found.low.clip(least, greatest), high=found.high.clip(least, greatest)
    )
