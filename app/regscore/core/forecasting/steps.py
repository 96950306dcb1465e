"""Whether a history advances by another step than the forecasts, such as days beside weeks."""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.forecasting.history import History
from regscore.core.forecasting.horizons import MOST_UNEVEN
from regscore.core.forecasting.ordering import number_by_series_and_time, order_by_series_and_time

_FEWEST_STEPS = 2  # A single step may span a weekend or a holiday.


class UnlikeSteps(NamedTuple):
    series: int  # its code
    # The lengths of the two steps.
    of_history: float
    of_forecasts: float


def find_unlike_steps(
    history: History, series: Integers, time: Floats, cutoff: Floats | None
) -> UnlikeSteps | None:
    """The first series whose steps differ, if they do in most series that have regular steps.

    Among many sparse series, a few have long and regular steps by chance.
    """
    if history.time is None:
        return None
    n_series = int(series.max()) + 1
    is_scored = (history.series >= 0) & (history.series < n_series)
    past = _regular_steps(history.series[is_scored], history.time[is_scored], None, n_series)
    ahead = _regular_steps(series, time, cutoff, n_series)

    differs = np.maximum(past, ahead) > MOST_UNEVEN * np.minimum(past, ahead)
    n_compared = np.count_nonzero(~np.isnan(past + ahead))
    most_differ = np.count_nonzero(differs) > n_compared / 2
    if not most_differ:
        return None
    first = int(differs.argmax())
    return UnlikeSteps(first, float(past[first]), float(ahead[first]))


@np.errstate(all="ignore")
def _regular_steps(series: Integers, time: Floats, cutoff: Floats | None, n_series: int) -> Floats:
    """Each series' shortest step between the times of one cutoff. NaN if its steps are irregular.

    Months are regular, and so are working days.
    """
    forecast_of_row = series
    if cutoff is not None:
        forecast_of_row, _ = number_by_series_and_time(series, cutoff)
    order, is_new_time = order_by_series_and_time(forecast_of_row, time)
    forecasts = forecast_of_row[order]
    lengths = np.diff(time[order])
    is_step = is_new_time[1:] & (forecasts[1:] == forecasts[:-1]) & ~np.isnan(lengths)
    lengths = lengths[is_step]
    series_of_step = series[order][1:][is_step]

    shortest = np.full(n_series, np.inf)
    np.minimum.at(shortest, series_of_step, lengths)
    n_steps = np.bincount(series_of_step, minlength=n_series)
    mean = np.bincount(series_of_step, lengths, minlength=n_series) / n_steps
    is_regular = (n_steps >= _FEWEST_STEPS) & (mean <= MOST_UNEVEN * shortest)
    return np.where(is_regular, shortest, np.nan)
