"""Each row's forecast and its horizon, and each forecast's scale: how far off the naive forecast was in its past."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.times import Times
from regscore.core.forecasting.ordering import (
    number_by_series_and_time,
)

_HOUR, _DAY, _WEEK = 3_600, 86_400, 7 * 86_400
_SATURDAY_EVENING = (
    2 * _DAY + 18 * _HOUR
)  # the first of 1970, in UTC; it is in the weekend in every zone
_MOST_UNEVEN = (
    1.5  # as months and the days around a change of clocks are, and no step that skips one is
)

Gap = tuple[float, float]  # the times on its two sides


def count_horizons(
    series: Integers, time: Times | None, cutoff: Times | None
) -> tuple[Floats, Gap | None]:
    """1 for the first time of each forecast, 2 for the next, and so on, and a gap that the count passes over.

    With no times, the rows' order counts.
    """
    forecasts, _ = number_by_series_and_time(
        series, None if cutoff is None else np.nan_to_num(cutoff.values)
    )
    clock = np.arange(len(series), dtype=np.float64) if time is None else time.values
    steps, a_row = number_by_series_and_time(forecasts, clock)
    horizons = (steps - np.searchsorted(forecasts[a_row], forecasts) + 1).astype(np.float64)
    if time is None or not len(series):
        return horizons, None
    ends, is_first = time.values[a_row], horizons[a_row] == 1
    starts = np.where(
        is_first, np.nan if cutoff is None else cutoff.values[a_row], np.roll(ends, 1)
    )
    with np.errstate(all="ignore"):
        lengths = np.where(ends > starts, ends - starts, np.nan)
        # Series may differ in frequency, and a cutoff may lie just before its first step.
        shortest = np.full(int(series.max()) + 1, np.nan)
        np.fmin.at(shortest, series[a_row][~is_first], lengths[~is_first])
        shortest[np.isnan(shortest)] = np.fmin.reduce(lengths)
        lengths -= _time_off(starts, ends) if time.dated else 0
        gaps = np.flatnonzero(lengths > _MOST_UNEVEN * shortest[series[a_row]])
    return horizons, (float(starts[gaps[0]]), float(ends[gaps[0]])) if len(gaps) else None


def _time_off(starts: Floats, ends: Floats) -> Floats:
    """The part of each step that complete data lacks too: a weekend, or the hour that local clocks skip."""
    weeks, into_week = np.divmod(ends - _SATURDAY_EVENING, _WEEK)
    has_weekend = weeks > (starts - _SATURDAY_EVENING) // _WEEK
    skips_weekends = ((ends - starts)[has_weekend] > 2 * _DAY).all()
    ends_on_sunday_from_2_to_4 = (into_week >= 8 * _HOUR) & (into_week <= 10 * _HOUR)
    return np.where(has_weekend & skips_weekends, 2.0 * _DAY, ends_on_sunday_from_2_to_4 * _HOUR)
