"""What a formula may ask of the data.

Every answer is shaped (..., outputs, groups), with a leading axis for resamples. A formula never sees weights,
groups, resamples or shards: the subclasses answer from rows, from resampled rows, or from merged summaries.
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

ReductionKind = Literal["sum", "count", "min", "max", "residual", "covariance"]


class Reduction(NamedTuple):
    """A reduction that merges. `residual` is the mean distance from the rounded mean: the digits that it lost."""

    kind: ReductionKind
    term: Term
    other: Term | None = None

    @property
    def key(self) -> str:
        """Its name in a summary."""
        return f"{self.kind}({self.term.name}" + (
            ")" if self.other is None else f",{self.other.name})"
        )


def distinct_reductions(reductions: Iterable[Reduction]) -> list[Reduction]:
    found = list(dict.fromkeys(reductions))
    if len({reduction.key for reduction in found}) < len(found):
        raise LookupError("two different terms have one name")
    return found


def where_drawn(draws: Floats | None, values: Floats, otherwise: float) -> Floats:
    return values if draws is None else np.where(draws > 0, values, otherwise)


class NeedsRowsError(Exception):
    """A formula asked for something that does not merge."""


class Statistics(ABC):
    total_weight: Floats

    def __init__(self) -> None:
        self.known: dict[Hashable, Floats] = {}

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
        """The mean of a term that is zero only for a perfect prediction; NaN where it underflowed."""
        key = ("loss", term)
        if key not in self.known:
            mean = self.mean(term)
            if not all_true(trusted := mean >= SMALLEST_TRUSTED):
                mean = np.where(trusted | (self.maximum(ABSOLUTE_ERROR) == 0), mean, np.nan)
            self.known[key] = mean
        return self.known[key]

    def variance(self, term: Term) -> Floats:
        """The population variance: exactly zero where min = max and nowhere else, and NaN where it underflowed."""
        key = ("variance", term)
        if key not in self.known:
            variance = self.covariance(term, term)
            # The extremes are costly in a resample, so they are read only if the spread could be rounding noise.
            if not all_true(variance > SMALLEST_TRUSTED + (1e-12 * self.mean(term)) ** 2):
                trusted = np.where(variance >= SMALLEST_TRUSTED, variance, np.nan)
                variance = np.where(self.minimum(term) == self.maximum(term), 0.0, trusted)
            self.known[key] = variance
        return self.known[key]

    def deviation(self, term: Term) -> Floats:
        return np.sqrt(self.variance(term))

    def is_constant(self, term: Term) -> Mask:
        return np.equal(self.variance(term), 0)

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
        """The mean of each forecast's value of a formula over its scale; if `weighted`, by its rows' mean weight."""
        raise NeedsRowsError

    def find_forecast(self, test: Callable[[Forecasts], Mask]) -> Floats:
        """The number, from 1, of the first forecast that a test holds for; or 0."""
        raise NeedsRowsError

    @property
    def forecasts(self) -> Forecasts | None:
        return None


class Recorder(Statistics):
    """Finds the reductions behind a formula by answering each with the same number.

    A formula asks for more when an answer looks doubtful. So the answer NaN makes it ask for all that it could ever
    need, and the answer 1 for what it usually needs.
    """

    def __init__(self, answer: float) -> None:
        super().__init__()
        self.total_weight = np.ones((1, 1))
        self._answer = np.full((1, 1), answer)
        self.reductions: list[Reduction] = []

    def _compute(self, reduction: Reduction) -> Floats:
        if reduction.other is not None:
            # Covariances merge around the parts' means, so those come along.
            for term in (reduction.term, reduction.other):
                self.reduce("sum", term)
                self.reduce("residual", term)
        self.reductions.append(reduction)
        return self._answer

    def row_count(self) -> Floats:
        return self._answer
