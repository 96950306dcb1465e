"""Confidence intervals for scores and for their differences, and the options that they follow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.withholding import FEWEST_UNITS, Withheld
from regscore.core.metrics.measure import Measure

_AxisIndex = int | slice | EllipsisType | list[int] | Integers | Mask
Index = _AxisIndex | tuple[_AxisIndex, ...]


@dataclass(frozen=True)
class IntervalOptions:
    confidence: float
    resamples: int
    seed: int
    sequential: bool = False  # whether the intervals must hold at every look at growing data
    # Whether the intervals need hold only for the rows' own times, and not for later ones.
    # A diagnosis asks no more.
    is_about_these_times: bool = False
    fewest_units: float = FEWEST_UNITS  # that an interval may rest on

    def tail(self, n_tests: int = 1) -> float:
        """The chance left on each side, split among the tests by Bonferroni's rule."""
        return (1 - self.confidence) / 2 / n_tests


class Intervals(NamedTuple):
    """Each array is shaped (models, measures, outputs, groups).

    The numbers are NaN wherever `withheld` gives a reason.
    """

    low: Floats
    high: Floats
    standard_error: Floats
    withheld: Integers  # values of `Withheld`

    @classmethod
    def absent(cls, shape: tuple[int, ...], reason: Withheld = Withheld.NO_VALUE) -> "Intervals":
        low, high, standard_error = np.full((3, *shape), np.nan)
        return cls(low, high, standard_error, withheld=np.full(shape, reason, np.int8))

    @property
    def is_given(self) -> Mask:
        return np.equal(self.withheld, Withheld.NO)

    def put(self, at: Index, other: Iterable[Floats | Integers]) -> None:
        """Overwrites a part of each of the four arrays."""
        for own, values in zip(self, other, strict=True):
            own[at] = values

    def withhold(self, where: Mask, reason: Withheld) -> None:
        self.withheld[where] = reason
        self.blank(where)

    def blank(self, where: Mask) -> None:
        """Sets the numbers to NaN in some places, and leaves `withheld` as it is."""
        for numbers in (self.low, self.high, self.standard_error):
            numbers[where] = np.nan

    def replaced(self, where: Mask, other: "Intervals") -> "Intervals":
        """A copy, with the other's intervals in some places."""
        pairs = zip(other, self, strict=True)
        return Intervals._make(np.where(where, new, old) for new, old in pairs)

    def clipped(self, ranges: Floats) -> "Intervals":
        """A copy within `ranges`, which has each measure's least and greatest value as a row."""
        least, greatest = ranges.T[..., np.newaxis, np.newaxis]
        low = self.low.clip(least, greatest)
        high = self.high.clip(least, greatest)
        return self._replace(low=low, high=high)


class EffectiveSizes(NamedTuple):
    """Kish's effective numbers of units and of rows, for each group."""

    units: Floats  # A unit is what a resample draws.
    rows: Floats


@dataclass(frozen=True)
class Uncertainty:
    of_scores: Intervals
    of_differences: Intervals | None  # from the baseline, in the overall score alone
    sizes: EffectiveSizes

    @classmethod
    def absent(cls, shape: tuple[int, ...], reason: Withheld = Withheld.NO_VALUE) -> "Uncertainty":
        n_models, n_measures, _, n_groups = shape
        return cls(
            of_scores=Intervals.absent(shape, reason),
            of_differences=Intervals.absent((n_models, n_measures, 1, n_groups), reason),
            sizes=EffectiveSizes(units=np.zeros(n_groups), rows=np.zeros(n_groups)),
        )

    @property
    def all_intervals(self) -> list[Intervals]:
        if self.of_differences is None:
            return [self.of_scores]
        return [self.of_scores, self.of_differences]

    def overwrite(self, groups: Mask, other: "Uncertainty") -> None:
        """Takes the other's intervals and sizes for some groups."""
        for own, new in zip(self.all_intervals, other.all_intervals, strict=True):
            own.put((..., groups), [values[..., groups] for values in new])
        for own_sizes, new_sizes in zip(self.sizes, other.sizes, strict=True):
            own_sizes[groups] = new_sizes[groups]


def ranges_of_scores(measures: Sequence[Measure]) -> Floats:
    """The least and the greatest value of each measure, shaped (measures, 2)."""
    return np.array([measure.metric.range for measure in measures])


def ranges_of_differences(measures: Sequence[Measure]) -> Floats:
    least, greatest = ranges_of_scores(measures).T
    return np.stack([least - greatest, greatest - least], axis=1)
