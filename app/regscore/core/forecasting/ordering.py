"""Each row's forecast and its horizon, and each forecast's scale: how far off the naive forecast was in its past."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask


def number_by_series_and_time(series: Integers, cutoff: Floats | None) -> tuple[Integers, Integers]:
    """Each row's forecast, and a row of each forecast. They are numbered by series, and within it by cutoff."""
    order, opens = order_by_series_and_time(series, cutoff)
    of_row = np.empty(len(series), np.intp)
    of_row[order] = np.cumsum(opens) - 1
    return of_row, np.arange(len(series))[order][opens]


def order_by_series_and_time(
    series: Integers, time: Floats | None
) -> tuple[Integers | slice, Mask]:
    """The order by series and time, and which rows then differ from the one before. Most data comes in order."""
    order: Integers | slice = slice(None)
    same_series = series[1:] == series[:-1]
    if (series[1:] < series[:-1]).any() or (
        time is not None and (same_series & (time[1:] < time[:-1])).any()
    ):
        order = np.argsort(series, kind="stable")
        series, time = series[order], None if time is None else time[order]
        same_series = series[1:] == series[:-1]
        if time is not None and (same_series & (time[1:] < time[:-1])).any():
            by_time = np.lexsort((time, series))
            order, time = order[by_time], time[by_time]
    is_repeat = same_series if time is None else same_series & (time[1:] == time[:-1])
    return order, np.append(len(series) > 0, ~is_repeat)[: len(series)]


def first_after(times: Floats, low: Integers, high: Integers, limits: Floats) -> Integers:
    """A binary search in many ranges at once."""
    while (is_open := low < high).any():
        middle = (low + high) // 2
        is_seen = is_open & (times[np.minimum(middle, len(times) - 1)] <= limits)
        low, high = np.where(is_seen, middle + 1, low), np.where(is_open & ~is_seen, middle, high)
    return low
