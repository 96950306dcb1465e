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

    A group's weight and its sums are held in units of 2**weight_exponent, so that no scale of
    weights overflows.
    """

    def __init__(
        self, values: dict[str, Floats], sizes: Integers, weight: Floats, weight_exponent: Integers
    ) -> None:
        super().__init__()
        self.values = values
        self.sizes = sizes
        self.total_weight = weight
        self.weight_exponent = weight_exponent

    @classmethod
    def unweighted(cls, values: dict[str, Floats], sizes: Integers) -> Self:
        return cls(values, sizes, sizes.astype(np.float64), np.zeros(len(sizes), np.int32))

    @classmethod
    def joined(cls, parts: Sequence["Moments"], reductions: Sequence[Reduction]) -> Self:
        """All the parts' groups, side by side."""
        values = {}
        for reduction in reductions:
            key = reduction.key
            values[key] = np.concatenate([part.values[key] for part in parts], axis=-1)
        return cls(
            values,
            sizes=np.concatenate([part.sizes for part in parts]),
            weight=np.concatenate([part.total_weight for part in parts]),
            weight_exponent=np.concatenate([part.weight_exponent for part in parts]),
        )

    def _compute(self, reduction: Reduction) -> Floats:
        if reduction.key not in self.values:
            raise NeedsRowsError
        return self.values[reduction.key]

    def row_count(self) -> Floats:
        return self.sizes.astype(np.float64)

    def pooled(self, codes: Integers, reductions: Sequence[Reduction]) -> "Moments":
        """Merges the groups that share a code, into one group for each code, in their order."""
        order, _, pools = gather_by_code(codes)
        with np.errstate(all="ignore"):
            pooled = PooledStatistics(self.select(order), pools)
            values = {reduction.key: pooled.reduce(*reduction) for reduction in reductions}
        return Moments(
            values,
            sizes=pooled.row_count().astype(np.intp),
            weight=pooled.total_weight,
            weight_exponent=pooled.weight_exponent,
        )

    def select(self, groups: Integers | slice) -> "Moments":
        return Moments(
            {key: values[:, groups] for key, values in self.values.items()},
            sizes=self.sizes[groups],
            weight=self.total_weight[groups],
            weight_exponent=self.weight_exponent[groups],
        )


class PooledStatistics(Statistics):
    """The statistics of pools of consecutive parts, each pool taken as one data set.

    The parts are the groups of a `Moments`. `draws`, shaped (resamples, 1, parts), says how often
    each part was drawn.
    """

    def __init__(self, parts: Moments, pools: Grouping, draws: Floats | None = None) -> None:
        super().__init__()
        self._parts = parts
        self._pools = pools
        self._draws = draws
        # Each part's weight and sums are brought to the largest exponent in its pool.
        self.weight_exponent = pools.maximum(parts.weight_exponent)
        exponent_in_pool = parts.weight_exponent - pools.broadcast(self.weight_exponent)
        self._to_pool_scale: Floats = np.ldexp(1.0, exponent_in_pool)
        self._weights = parts.total_weight * self._to_pool_scale
        self.total_weight = self._total(self._weights)

    def row_count(self) -> Floats:
        return self._total(self._parts.row_count())

    def _compute(self, reduction: Reduction) -> Floats:
        kind, term, other = reduction
        if other is not None:
            return self._covariance(term, other)
        if kind == "residual":
            return self._average(self._offset_from_rounded_mean(term))
        of_parts = self._parts.reduce(kind, term)
        if kind == "sum":
            return self._total(of_parts * self._to_pool_scale)
        if kind == "count":
            return self._total(of_parts)
        if kind == "min":
            return self._pools.minimum(where_drawn(self._draws, of_parts, np.inf))
        return self._pools.maximum(where_drawn(self._draws, of_parts, -np.inf))

    def _covariance(self, term: Term, other: Term) -> Floats:
        """Chan's rule: the mean covariance within the parts, plus the covariance of their means."""
        within_parts = self._parts.covariance(term, other)
        offset = self._offset_from_mean(term)
        other_offset = offset if other == term else self._offset_from_mean(other)
        return self._average(within_parts + offset * other_offset)

    def _offset_from_mean(self, term: Term) -> Floats:
        """How far each part's exact mean lies from its pool's exact mean."""
        residual_of_pool = self._pools.broadcast(self.reduce("residual", term))
        return self._offset_from_rounded_mean(term) - residual_of_pool

    def _offset_from_rounded_mean(self, term: Term) -> Floats:
        """How far each part's exact mean lies from its pool's mean as float64 holds it."""
        mean_of_pool = self._pools.broadcast(self.mean(term))
        return self._parts.mean(term) - mean_of_pool + self._parts.reduce("residual", term)

    def _total(self, of_parts: Floats) -> Floats:
        if self._draws is None:
            return self._pools.sum(of_parts)
        return self._pools.dot(self._draws, of_parts)

    def _average(self, of_parts: Floats) -> Floats:
        return self._total(of_parts * self._weights) / self.total_weight
