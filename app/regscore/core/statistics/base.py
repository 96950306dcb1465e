"""What a formula may ask of the data.

Every answer is shaped (..., outputs, groups), with a leading axis for resamples. A formula never
sees weights, groups, resamples or shards: the subclasses answer from rows, from resampled rows,
or from merged summaries.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import Literal, NamedTuple

import numpy as np

from regscore.core.arithmetic import SMALLEST_TRUSTED
from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Mask, all_true
from regscore.core.data.forecasts import Forecasts
from regscore.core.statistics.terms import ABSOLUTE_ERROR, Term

# "residual" is the mean of a term less its rounded mean: the digits that rounding took from it.
ReductionKind = Literal["sum", "count", "min", "max", "residual", "covariance"]

# A standard deviation below this share of the mean may be no more than the mean's rounding.
_ROUNDING_NOISE = 1e-12


class Reduction(NamedTuple):
    """A number that sums up a term over some rows, and that merges with those of other rows."""

    kind: ReductionKind
    term: Term
    other: Term | None = None  # the second term of a covariance

    @property
    def key(self) -> str:
        """The reduction's name in a summary, such as `sum(error)`."""
        if self.other is None:
            return f"{self.kind}({self.term.name})"
        return f"{self.kind}({self.term.name},{self.other.name})"


def distinct_reductions(reductions: Iterable[Reduction]) -> list[Reduction]:
    """Each reduction once, in the given order."""
    distinct = list(dict.fromkeys(reductions))
    if len({reduction.key for reduction in distinct}) < len(distinct):
        raise LookupError("two different terms have one name")
    return distinct


def where_drawn(draws: Floats | None, values: Floats, otherwise: float) -> Floats:
    """The values, with `otherwise` in place of those that a resample did not draw."""
    if draws is None:
        return values
    return np.where(draws > 0, values, otherwise)


class NeedsRowsError(Exception):
    """A formula asked for something that does not merge."""


class Statistics(ABC):
    """One model's data, as a formula sees it. Each answer is computed once."""

    total_weight: Floats

    def __init__(self) -> None:
        self.known: dict[Hashable, Floats] = {}  # the answers so far

    @abstractmethod
    def _compute(self, reduction: Reduction) -> Floats: ...

    @abstractmethod
    def row_count(self) -> Floats: ...

    def reduce(self, kind: ReductionKind, term: Term, other: Term | None = None) -> Floats:
        key = (kind, term, other)  # equal to the Reduction, and quicker to make
        value = self.known.get(key)
        if value is None:
            check_cancelled()
            value = self.known[key] = self._compute(Reduction(*key))
        return value

    def mean(self, term: Term) -> Floats:
        value = self.known.get(term)
        if value is None:
            value = self.known[term] = self.reduce("sum", term) / self.total_weight
        return value

    def count(self, term: Term) -> Floats:
        """How many rows a true-or-false term holds for, whatever their weights."""
        return self.reduce("count", term)

    def minimum(self, term: Term) -> Floats:
        return self.reduce("min", term)

    def maximum(self, term: Term) -> Floats:
        return self.reduce("max", term)

    def covariance(self, term: Term, other: Term) -> Floats:
        return self.reduce("covariance", term, other)

    def mean_loss(self, term: Term) -> Floats:
        """The mean of a term that is zero only for a perfect prediction; NaN if it underflowed."""
        key = ("loss", term)
        if key not in self.known:
            mean = self.mean(term)
            is_trusted = mean >= SMALLEST_TRUSTED
            if not all_true(is_trusted):
                is_perfect = self.maximum(ABSOLUTE_ERROR) == 0
                mean = np.where(is_trusted | is_perfect, mean, np.nan)
            self.known[key] = mean
        return self.known[key]

    def variance(self, term: Term) -> Floats:
        """The population variance. It is zero only for a constant term, and NaN on underflow."""
        key = ("variance", term)
        if key not in self.known:
            variance = self.covariance(term, term)
            noise = SMALLEST_TRUSTED + (_ROUNDING_NOISE * self.mean(term)) ** 2
            # The extremes are costly in a resample, so they are read only where there is doubt.
            if not all_true(variance > noise):
                variance = np.where(variance >= SMALLEST_TRUSTED, variance, np.nan)
                variance = np.where(self.minimum(term) == self.maximum(term), 0.0, variance)
            self.known[key] = variance
        return self.known[key]

    def deviation(self, term: Term) -> Floats:
        """The population standard deviation."""
        return np.sqrt(self.variance(term))

    def is_constant(self, term: Term) -> Mask:
        return np.equal(self.variance(term), 0)

    # What follows does not merge, so only the statistics of rows can answer it.

    def quantile(self, term: Term, q: float) -> Floats:
        raise NeedsRowsError

    def ranked(self) -> "Statistics":
        """The statistics of the mid-ranks of the truth and the prediction."""
        raise NeedsRowsError

    def predicting(self, constant: Floats) -> "Statistics":
        """The statistics of a model that predicts one value for each group."""
        raise NeedsRowsError

    def mean_over_forecasts(
        self,
        formula: Callable[["Statistics"], Floats],
        scale_of: Callable[[Forecasts], Floats],
        weighted: bool = False,
    ) -> Floats:
        """The mean over the forecasts of a formula's value, divided by the forecast's scale.

        Each forecast counts once, or if `weighted` by the mean weight of its rows.
        """
        raise NeedsRowsError

    def find_forecast(self, test: Callable[[Forecasts], Mask]) -> Floats:
        """The number, from 1, of the first forecast that a test holds for; or 0."""
        raise NeedsRowsError

    @property
    def forecasts(self) -> Forecasts | None:
        return None
