"""Each row's forecast and its horizon, and each forecast's scale: how far off the naive forecast was in its past."""

from dataclasses import dataclass, replace

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import Labels


@dataclass(frozen=True)
class Forecasts:
    """A forecast is a series, or in a backtest a pair of series and cutoff. Scales are shaped (outputs, forecasts)."""

    of_row: Integers
    series: Labels  # of each forecast
    n_past: Floats  # the rows of its history
    n_steps: Floats  # the pairs of them that lie a season apart
    absolute_scale: Floats
    squared_scale: Floats
    since_first_sale: "Forecasts | None" = (
        None  # the same without each history's leading zeros, if that is needed
    )

    def select(self, rows: Integers | slice) -> "Forecasts":
        return replace(self, of_row=self.of_row[rows])
