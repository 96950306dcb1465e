"""Statistics answered from the rows themselves."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask, all_true
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.grouping import Grouping
from regscore.core.statistics import order
from regscore.core.statistics.base import Reduction, Statistics, where_drawn
from regscore.core.statistics.by_forecast import ForecastCells
from regscore.core.statistics.terms import PREDICTION, TRUTH, Rows, Term, product

# Up to this ratio of the squared mean to the variance, rounding the mean costs the variance none
# of its digits.
_HARMLESS_OFFSET = 1e4


class RowStatistics(Statistics):
    """The statistics of each group of some rows.

    `weights` is shaped (1, rows). `draws`, shaped (resamples, 1, rows), says how often each row was
    drawn.
    """

    def __init__(
        self, rows: Rows, grouping: Grouping, weights: Floats | None, draws: Floats | None = None
    ) -> None:
        super().__init__()
        self.rows = rows
        self.grouping = grouping
        self.row_weights = weights
        self._draws = draws
        self._weights = _times_draws(weights, draws)
        if self._weights is None:
            self.total_weight = self.row_count()
        else:
            # Summed like any term, so that a share that holds for every row is exactly 1.
            ones = rows.remember("one", lambda: np.ones(rows.y_true.shape[-1]))
            self.total_weight = self._sum(ones)

    def row_count(self) -> Floats:
        if self._draws is None:
            return self.grouping.sizes.astype(np.float64)[np.newaxis]
        return self.grouping.sum(self._draws)

    # Reductions that merge

    def _compute(self, reduction: Reduction) -> Floats:
        kind, term, other = reduction
        if other is not None:
            return self._covariance(term, other)
        if kind == "residual":
            return self._residual(term)
        if kind == "sum" and term.compute is product and self._weights is None:
            # A dot product needs no array of the products.
            left, right = term.arguments
            return self.grouping.dot(self.rows[left], self.rows[right])
        values = self.rows[term]
        if kind == "sum":
            return self._sum(values)
        if kind == "count":
            return self._count(values)
        if kind == "min":
            return self.grouping.minimum(where_drawn(self._draws, values, np.inf))
        return self.grouping.maximum(where_drawn(self._draws, values, -np.inf))

    def _sum(self, values: Floats) -> Floats:
        if self._weights is None:
            return self.grouping.sum(values)
        return self.grouping.dot(self._weights, values)

    def _count(self, zeros_and_ones: Floats) -> Floats:
        if self._draws is None:
            return self.grouping.sum(zeros_and_ones)
        return self.grouping.dot(self._draws, zeros_and_ones)

    def centred(self, term: Term) -> Floats:
        """The term less its rounded mean. Squares of raw values would cancel at a large offset."""

        def compute() -> Floats:
            values = self.rows[term]
            mean = self.grouping.broadcast(self.mean(term))
            return np.subtract(values, mean, out=self.rows.spare())

        if self._draws is not None:  # `rows` is shared with resamples that have other means
            return compute()
        return self.rows.remember(("centred", term), compute)

    def _covariance(self, term: Term, other: Term) -> Floats:
        if other is term and self._has_harmless_offset(term):
            return self._variance_about_rounded_mean(term)
        left = self.centred(term) - self.grouping.broadcast(self.reduce("residual", term))
        right = self.centred(other) - self.grouping.broadcast(self.reduce("residual", other))
        return self._mean_product(left, right)

    def _residual(self, term: Term) -> Floats:
        if self._has_harmless_offset(term):
            return np.zeros_like(self._variance_about_rounded_mean(term))
        return self._sum(self.centred(term)) / self.total_weight

    def _has_harmless_offset(self, term: Term) -> bool:
        """Whether the rounding of the mean is nothing beside the spread, in every group."""
        squared_mean = np.square(self.mean(term))
        return all_true(squared_mean < _HARMLESS_OFFSET * self._variance_about_rounded_mean(term))

    def _variance_about_rounded_mean(self, term: Term) -> Floats:
        key = ("about rounded mean", term)
        if key not in self.known:
            centred = self.centred(term)
            self.known[key] = self._mean_product(centred, centred)
        return self.known[key]

    def _mean_product(self, left: Floats, right: Floats) -> Floats:
        if self._weights is not None:
            left = left * self._weights
        return self.grouping.dot(left, right) / self.total_weight

    # Quantiles and ranks

    def quantile(self, term: Term, q: float) -> Floats:
        weights = self._weights_in_order(term)
        return order.quantile(self.rows[term], self._order(term), weights, self.grouping, q)

    def ranked(self) -> Statistics:
        return self._with_values(self._mid_ranks(TRUTH), self._mid_ranks(PREDICTION))

    def predicting(self, constant: Floats) -> Statistics:
        return self._with_values(self.rows.y_true, self.grouping.broadcast(constant))

    def _with_values(self, y_true: Floats, y_pred: Floats) -> Statistics:
        rows = self.rows.with_values(y_true, y_pred)
        return RowStatistics(rows, self.grouping, self.row_weights, self._draws)

    def _mid_ranks(self, term: Term) -> Floats:
        def find_new_values() -> Mask:
            ascending = order.take(self.rows[term], self._order(term))
            return order.mark_new_values(ascending, self.grouping)

        is_new_value = self.rows.remember(("new values", term), find_new_values)
        weights = self._weights_in_order(term)
        return order.mid_ranks(is_new_value, self._order(term), weights, self.grouping)

    def _order(self, term: Term) -> Integers:
        return self.rows.remember(("order", term), lambda: self.grouping.argsort(self.rows[term]))

    def _weights_in_order(self, term: Term) -> Floats | None:
        """The weights, sorted by the term, in a new array that the caller may overwrite."""
        if self._weights is None:
            return None
        return order.take(self._weights, self._order(term))

    # Forecasts

    @property
    def forecasts(self) -> Forecasts | None:
        return self.rows.forecasts

    @cached_property
    def forecast_cells(self) -> ForecastCells:
        return ForecastCells(self.rows, self.grouping, self.row_weights)

    def mean_over_forecasts(
        self,
        formula: Callable[[Statistics], Floats],
        scale_of: Callable[[Forecasts], Floats],
        weighted: bool = False,
    ) -> Floats:
        cells = self.forecast_cells
        draws = None if self._draws is None else cells.in_order(self._draws)
        of_cells = RowStatistics(cells.rows, cells.rows_by_cell, cells.weights, draws)
        totals = of_cells.total_weight if weighted else of_cells.row_count()
        return cells.scaled_mean(formula(of_cells), scale_of, totals)

    def find_forecast(self, test: Callable[[Forecasts], Mask]) -> Floats:
        return self.forecast_cells.find(test)


def _times_draws(weights: Floats | None, draws: Floats | None) -> Floats | None:
    if draws is None:
        return weights
    if weights is None:
        return draws
    return weights * draws
