"""Statistics answered from the rows themselves, or from resamples of them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from regscore.core.arithmetic import ratio
from regscore.core.data.arrays import Floats, Integers, Mask, all_true
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.statistics import order
from regscore.core.statistics.base import Reduction, Statistics, where_drawn
from regscore.core.statistics.terms import PREDICTION, TRUTH, Rows, Term, product


class ForecastCells:
    """The forecasts in each group of rows. A forecast that lies in several groups counts in each."""

    def __init__(self, forecasts: Forecasts, rows: Grouping) -> None:
        cells = SamplingUnits.sharing(forecasts.of_row, rows)
        assert cells.of_row is not None
        self.order, _, self.rows = gather_by_code(cells.of_row)  # the rows, cell after cell
        self._forecasts, self._in_groups = forecasts, cells.grouping
        self._of_cell = forecasts.of_row[self.order[self.rows.starts]]

    def mean(self, values: Floats, scale_of: Callable[[Forecasts], Floats], totals: Floats) -> Floats:
        """Each cell counts by the mean over its rows of `totals`: how often they were drawn, or their weight."""
        counts = totals / self.rows.sizes
        ratios = np.where(counts > 0, ratio(values, scale_of(self._forecasts)[:, self._of_cell]), 0)
        return self._in_groups.sum(ratios * counts) / self._in_groups.sum(counts)

    def find(self, test: Callable[[Forecasts], Mask]) -> Floats:
        holds = test(self._forecasts)[:, self._of_cell]
        first = self._in_groups.minimum(np.where(holds, self._of_cell + 1.0, np.inf))
        return np.where(np.isinf(first), 0, first)


class RowStatistics(Statistics):
    """`weights` is shaped (1, rows). `draws`, shaped (resamples, 1, rows), says how often each row was drawn."""

    def __init__(self, rows: Rows, grouping: Grouping, weights: Floats | None, draws: Floats | None = None) -> None:
        super().__init__()
        self.rows = rows
        self.grouping = grouping
        self.row_weights = weights
        self._draws = draws
        self._weights = weights if draws is None else draws if weights is None else weights * draws
        if self._weights is None:
            self.total_weight = self.row_count()
        else:
            # Summed like any term, so that a share that holds for every row is exactly 1.
            self.total_weight = self._sum(rows.remember("one", lambda: np.ones(rows.y_true.shape[-1])))

    def row_count(self) -> Floats:
        if self._draws is None:
            return self.grouping.sizes.astype(np.float64)[np.newaxis]
        return self.grouping.sum(self._draws)

    def _compute(self, reduction: Reduction) -> Floats:
        kind, term, other = reduction
        if other is not None:
            return self._covariance(term, other)
        if kind == "residual":
            return self._residual(term)
        if kind == "sum" and term.compute is product and self._weights is None:
            return self.grouping.dot(*(self.rows[factor] for factor in term.arguments))
        values = self.rows[term]
        if kind == "sum":
            return self._sum(values)
        if kind == "count":
            return self.grouping.sum(values) if self._draws is None else self.grouping.dot(self._draws, values)
        if kind == "min":
            return self.grouping.minimum(where_drawn(self._draws, values, np.inf))
        return self.grouping.maximum(where_drawn(self._draws, values, -np.inf))

    def _sum(self, values: Floats) -> Floats:
        return self.grouping.sum(values) if self._weights is None else self.grouping.dot(self._weights, values)

    def centred(self, term: Term) -> Floats:
        """The term less its rounded mean. Squares of raw values would cancel at a large offset."""

        def compute() -> Floats:
            return np.subtract(self.rows[term], self.grouping.broadcast(self.mean(term)), out=self.rows.spare())

        return self.rows.remember(("centred", term), compute) if self._draws is None else compute()

    def _covariance(self, term: Term, other: Term) -> Floats:
        if other is term and self._mean_is_sharp(term):
            return self._spread_around_mean(term)
        left = self.centred(term) - self.grouping.broadcast(self.reduce("residual", term))
        right = self.centred(other) - self.grouping.broadcast(self.reduce("residual", other))
        return self._mean_product(left, right)

    def _residual(self, term: Term) -> Floats:
        if self._mean_is_sharp(term):
            return np.zeros_like(self._spread_around_mean(term))
        return self._sum(self.centred(term)) / self.total_weight

    def _mean_is_sharp(self, term: Term) -> bool:
        """Whether rounding the mean is nothing beside the spread, as it is unless the values lie at a large offset."""
        return all_true(np.square(self.mean(term)) < 1e4 * self._spread_around_mean(term))

    def _spread_around_mean(self, term: Term) -> Floats:
        key = ("spread", term)
        if key not in self.known:
            centred = self.centred(term)
            self.known[key] = self._mean_product(centred, centred)
        return self.known[key]

    def _mean_product(self, left: Floats, right: Floats) -> Floats:
        return self.grouping.dot(left if self._weights is None else left * self._weights, right) / self.total_weight

    def quantile(self, term: Term, q: float) -> Floats:
        return order.quantile(self.rows[term], self._order(term), self._weights_in_order(term), self.grouping, q)

    def ranked(self) -> Statistics:
        y_true, y_pred = (
            order.mid_ranks(self._ties(term), self._order(term), self._weights_in_order(term), self.grouping)
            for term in (TRUTH, PREDICTION)
        )
        return self._with_values(y_true, y_pred)

    def predicting(self, constant: Floats) -> Statistics:
        return self._with_values(self.rows.y_true, self.grouping.broadcast(constant))

    @property
    def forecasts(self) -> Forecasts | None:
        return self.rows.forecasts

    def mean_over_forecasts(
        self, formula: Callable[[Statistics], Floats], scale_of: Callable[[Forecasts], Floats], weighted: bool = False
    ) -> Floats:
        cells, rows, weights = self.by_forecast
        draws = None if self._draws is None else self._draws.take(cells.order, axis=-1)
        of_cells = RowStatistics(rows, cells.rows, weights, draws)
        return cells.mean(formula(of_cells), scale_of, of_cells.total_weight if weighted else of_cells.row_count())

    def find_forecast(self, test: Callable[[Forecasts], Mask]) -> Floats:
        return self.by_forecast[0].find(test)

    @cached_property
    def by_forecast(self) -> tuple[ForecastCells, Rows, Floats | None]:
        """The forecasts in each group, with the rows and their weights in that order."""
        if self.forecasts is None:
            raise LookupError("a metric that reads the forecasts must declare needs_history")
        cells = ForecastCells(self.forecasts, self.grouping)

        def in_order(values: Floats) -> Floats:
            return values.take(cells.order, axis=-1)

        rows = Rows(in_order(self.rows.y_true), self.rows.prediction.map(in_order), self.rows.memo_bytes)
        return cells, rows, None if self.row_weights is None else in_order(self.row_weights)

    def _order(self, term: Term) -> Integers:
        return self.rows.remember(("order", term), lambda: self.grouping.argsort(self.rows[term]))

    def _ties(self, term: Term) -> Mask:
        return self.rows.remember(
            ("ties", term), lambda: order.ties_opened(order.take(self.rows[term], self._order(term)), self.grouping)
        )

    def _weights_in_order(self, term: Term) -> Floats | None:
        return None if self._weights is None else order.take(self._weights, self._order(term))

    def _with_values(self, y_true: Floats, y_pred: Floats) -> Statistics:
        return RowStatistics(self.rows.with_values(y_true, y_pred), self.grouping, self.row_weights, self._draws)


class ResampledStatistics(RowStatistics):
    """Resamples of `original`. Covariances are taken around its means, which spares centring each resample."""

    def __init__(self, original: RowStatistics, counts: Floats, unit_of_row: Integers | None = None) -> None:
        """`counts`, shaped (resamples, units), says how often each unit was drawn."""
        draws = counts if unit_of_row is None else counts.take(unit_of_row, axis=1)
        super().__init__(original.rows, original.grouping, original.row_weights, draws[:, np.newaxis])
        self._original, self._counts, self._unit_of_row = original, counts, unit_of_row

    def _weights_in_order(self, term: Term) -> Floats | None:
        """The units are put in order once. Sorting each resample's weights would jump all over memory."""
        units, weights = self._unit_of_row, self.row_weights
        if units is None:
            return super()._weights_in_order(term)
        draws = self._counts.take(self.rows.remember(("units", term), lambda: units.take(self._order(term))), axis=1)
        if weights is not None:
            draws *= self.rows.remember(("weights", term), lambda: order.take(weights, self._order(term)))
        return draws

    @cached_property
    def by_forecast(self) -> tuple[ForecastCells, Rows, Floats | None]:
        return self._original.by_forecast

    def _covariance(self, term: Term, other: Term) -> Floats:
        quick, trusted = self._around_original_means(term, other)
        if other is not term:
            trusted = self._around_original_means(term, term)[1] & self._around_original_means(other, other)[1]
        return quick if all_true(trusted) else np.where(trusted, quick, super()._covariance(term, other))

    def _around_original_means(self, term: Term, other: Term) -> tuple[Floats, Mask]:
        """The covariance and, for a variance, whether it kept its digits: leaving out a far outlier loses them."""
        left, right = (Term("centred", _centred, (self._original, each)) for each in (term, other))
        shift = self.mean(left) * self.mean(right)
        covariance = self.mean(Term("product", product, (left, right))) - shift
        return covariance, shift <= 1e3 * covariance


def _centred(_: Rows, original: RowStatistics, term: Term) -> Floats:
    return original.centred(term)
