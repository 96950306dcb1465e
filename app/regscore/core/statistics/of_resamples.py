"""Statistics of resamples of rows, which reuse what the original rows have computed."""

from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask, all_true
from regscore.core.statistics import order
from regscore.core.statistics.by_forecast import ForecastCells
from regscore.core.statistics.of_rows import RowStatistics
from regscore.core.statistics.terms import Rows, Term, product

# A variance is taken about the original mean, and then the squared shift of the mean is taken
# off. If that is more than this many times the variance, too many digits cancel.
_MOST_CANCELLATION = 1e3


class ResampledStatistics(RowStatistics):
    """The statistics of many resamples of the same rows.

    `counts`, shaped (resamples, units), says how often each sampling unit was drawn. With no
    `unit_of_row`, each row of `original` is a unit.
    """

    def __init__(
        self, original: RowStatistics, counts: Floats, unit_of_row: Integers | None = None
    ) -> None:
        draws = counts if unit_of_row is None else counts.take(unit_of_row, axis=1)
        super().__init__(
            original.rows, original.grouping, original.row_weights, draws[:, np.newaxis]
        )
        self._original = original
        self._counts = counts
        self._unit_of_row = unit_of_row

    @cached_property
    def forecast_cells(self) -> ForecastCells:
        return self._original.forecast_cells

    def _weights_in_order(self, term: Term) -> Floats | None:
        """The weights, sorted by the term. The rows' units are sorted once, for all resamples."""
        unit_of_row = self._unit_of_row
        if unit_of_row is None:
            return super()._weights_in_order(term)
        units = self.rows.remember(("units", term), lambda: unit_of_row.take(self._order(term)))
        draws = self._counts.take(units, axis=1)

        weights = self.row_weights
        if weights is not None:
            key = ("weights", term)
            draws *= self.rows.remember(key, lambda: order.take(weights, self._order(term)))
        return draws

    def _covariance(self, term: Term, other: Term) -> Floats:
        """The covariance, taken about the original's means, which spares centring each resample.

        A resample that leaves out a far outlier loses its digits that way, and is centred anew.
        """
        covariance, is_trusted = self._about_original_means(term, other)
        if other is not term:
            _, trusts_term = self._about_original_means(term, term)
            _, trusts_other = self._about_original_means(other, other)
            is_trusted = trusts_term & trusts_other
        if all_true(is_trusted):
            return covariance
        return np.where(is_trusted, covariance, super()._covariance(term, other))

    def _about_original_means(self, term: Term, other: Term) -> tuple[Floats, Mask]:
        """The covariance and, if it is a variance, whether it has kept its digits."""
        left = Term("centred", _centred, (self._original, term))
        right = Term("centred", _centred, (self._original, other))
        shift = self.mean(left) * self.mean(right)
        covariance = self.mean(Term("product", product, (left, right))) - shift
        return covariance, shift <= _MOST_CANCELLATION * covariance


def _centred(_: Rows, original: RowStatistics, term: Term) -> Floats:
    return original.centred(term)
