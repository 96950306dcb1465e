"""Each row's forecast, and each forecast's scale: how far off the naive forecast was before."""

from dataclasses import dataclass, replace

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import Labels


@dataclass(frozen=True)
class Forecasts:
    """A forecast is a series, or in a backtest a pair of series and cutoff.

    The counts and the scales broadcast to (outputs, forecasts).
    """

    of_row: Integers  # each row's forecast
    series: Labels  # of each forecast
    n_past: Floats  # the rows of its history
    n_steps: Floats  # the pairs of those rows that lie a season apart
    absolute_scale: Floats  # the mean absolute difference within those pairs
    squared_scale: Floats  # the root of the mean squared difference
    # The same without each history's leading zeros, if a metric needs that.
    since_first_sale: "Forecasts | None" = None

    def select(self, rows: Integers | slice) -> "Forecasts":
        return replace(self, of_row=self.of_row[rows])
