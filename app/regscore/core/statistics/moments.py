"""Statistics without the rows: what a summary holds, and how summaries merge."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.statistics.base import NeedsRowsError, Reduction, Statistics, where_drawn
from regscore.core.statistics.terms import Term


class Moments(Statistics):
    """Reductions by key, each shaped (outputs, groups).

    A group's weights, and so its sums, are in units of 2**weight_exponent, so that no scale of weights overflows.
    """

    def __init__(self, values: dict[str, Floats], sizes: Integers, weight: Floats, weight_exponent: Integers) -> None:
        super().__init__()
        self.values = values
        self.sizes = sizes
        self.total_weight = weight
        self.weight_exponent = weight_exponent

    @classmethod
    def joined(cls, parts: Sequence["Moments"], reductions: Sequence[Reduction]) -> Self:
        """All the parts' groups, side by side."""
        keys = [reduction.key for reduction in reductions]
        return cls(
            {key: np.concatenate([part.values[key] for part in parts], axis=-1) for key in keys},
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.total_weight for part in parts]),
            np.concatenate([part.weight_exponent for part in parts]),
        )

    def _compute(self, reduction: Reduction) -> Floats:
        if reduction.key not in self.values:
            raise NeedsRowsError
        return self.values[reduction.key]

    def row_count(self) -> Floats:
        return self.sizes.astype(np.float64)

    def pooled(self, codes: Integers, reductions: Sequence[Reduction]) -> "Moments":
        """Merge the groups that share a code. The result has one group for each code, in their order."""
        order, _, pools = gather_by_code(codes)
        with np.errstate(all="ignore"):
            pool = PooledStatistics(self.select(order), pools)
            values = {reduction.key: pool.reduce(*reduction) for reduction in reductions}
        return Moments(values, pool.row_count().astype(np.intp), pool.total_weight, pool.weight_exponent)

    def select(self, groups: Integers | slice) -> "Moments":
        values = {key: each[:, groups] for key, each in self.values.items()}
        return Moments(values, self.sizes[groups], self.total_weight[groups], self.weight_exponent[groups])


class PooledStatistics(Statistics):
    """The statistics of pools of neighbouring parts, each pool taken as one data set.

    `draws`, shaped (resamples, 1, parts), says how often each part was drawn.
    """

    def __init__(self, parts: Moments, pools: Grouping, draws: Floats | None = None) -> None:
        super().__init__()
        self._parts, self._pools, self._draws = parts, pools, draws
        self.weight_exponent = pools.maximum(parts.weight_exponent)
        self._rescale: Floats = np.ldexp(1.0, parts.weight_exponent - pools.broadcast(self.weight_exponent))
        self._weights = parts.total_weight * self._rescale
        self.total_weight = self._total(self._weights)

    def row_count(self) -> Floats:
        return self._total(self._parts.row_count())

    def _compute(self, reduction: Reduction) -> Floats:
        kind, term, other = reduction
        of_parts = self._parts.reduce(kind, term, other)
        if other is not None:
            # Chan's rule: the mean covariance inside the parts, plus the covariance of the parts' means.
            offset = self._offset(term)
            return self._average(of_parts + offset * (offset if other == term else self._offset(other)))
        if kind == "residual":
            return self._average(self._offset_from_rounded_mean(term))
        if kind == "min":
            return self._pools.minimum(where_drawn(self._draws, of_parts, np.inf))
        if kind == "max":
            return self._pools.maximum(where_drawn(self._draws, of_parts, -np.inf))
        return self._total(of_parts * self._rescale if kind == "sum" else of_parts)

    def _total(self, of_parts: Floats) -> Floats:
        return self._pools.sum(of_parts) if self._draws is None else self._pools.dot(self._draws, of_parts)

    def _average(self, of_parts: Floats) -> Floats:
        return self._total(of_parts * self._weights) / self.total_weight

    def _offset_from_rounded_mean(self, term: Term) -> Floats:
        return self._parts.mean(term) - self._pools.broadcast(self.mean(term)) + self._parts.reduce("residual", term)

    def _offset(self, term: Term) -> Floats:
        return self._offset_from_rounded_mean(term) - self._pools.broadcast(self.reduce("residual", term))
