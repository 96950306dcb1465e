"""Rows rearranged by forecast, for the metrics that score each forecast and then average."""

from collections.abc import Callable

import numpy as np

from regscore.core.arithmetic import ratio
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.statistics.terms import Rows


class ForecastCells:
    """A cell is the rows of one forecast in one group. A forecast may lie in several groups."""

    def __init__(self, rows: Rows, groups: Grouping, weights: Floats | None) -> None:
        if rows.forecasts is None:
            raise LookupError("a metric that reads the forecasts must declare needs_history")
        self._forecasts = rows.forecasts
        cell_of_row, self._cells_by_group = groups.subdivide(self._forecasts.of_row)
        self._order, _, self.rows_by_cell = gather_by_code(cell_of_row)
        first_rows = self._order[self.rows_by_cell.starts]
        self._forecast_of_cell = self._forecasts.of_row[first_rows]

        prediction = rows.prediction.map(self.in_order)
        self.rows = Rows(self.in_order(rows.y_true), prediction, rows.memo_bytes)
        self.weights = None if weights is None else self.in_order(weights)

    def in_order(self, of_rows: Floats) -> Floats:
        """Values that have an entry for each row, reordered cell after cell."""
        return of_rows.take(self._order, axis=-1)

    def scaled_mean(
        self, values: Floats, scale_of: Callable[[Forecasts], Floats], totals: Floats
    ) -> Floats:
        """For each group, the weighted mean of its cells' values over their scales.

        `totals` is each cell's count of drawn rows, or its weight. A cell counts by that total
        over its number of rows, so that a long forecast counts no more than a short one.
        """
        weights = totals / self.rows_by_cell.sizes
        scales = scale_of(self._forecasts)[:, self._forecast_of_cell]
        scaled = np.where(weights > 0, ratio(values, scales), 0)
        return self._cells_by_group.sum(scaled * weights) / self._cells_by_group.sum(weights)

    def find(self, test: Callable[[Forecasts], Mask]) -> Floats:
        """For each group, the number, from 1, of its first forecast that a test holds for; or 0."""
        holds = test(self._forecasts)[:, self._forecast_of_cell]
        numbers = np.where(holds, self._forecast_of_cell + 1.0, np.inf)
        first = self._cells_by_group.minimum(numbers)
        return np.where(np.isinf(first), 0, first)
