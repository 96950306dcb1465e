"""Puts rows in order by series and time, and searches in that order."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask


def number_by_series_and_time(series: Integers, time: Floats | None) -> tuple[Integers, Integers]:
    """Numbers the distinct pairs of series and time, in ascending order.

    Gives the number of each row's pair, and the first row of each pair.
    """
    order, is_new_pair = order_by_series_and_time(series, time)
    pair_of_row = np.empty(len(series), np.intp)
    pair_of_row[order] = np.cumsum(is_new_pair) - 1
    first_rows = np.arange(len(series))[order][is_new_pair]
    return pair_of_row, first_rows


def order_by_series_and_time(
    series: Integers, time: Floats | None
) -> tuple[Integers | slice, Mask]:
    """The order that sorts the rows, and which sorted rows open a new pair of series and time."""
    # Most data comes in order, so each sort is made only if it is needed.
    order: Integers | slice = slice(None)
    if (series[1:] < series[:-1]).any() or _goes_back_in_time(series, time):
        order = np.argsort(series, kind="stable")
        series = series[order]
        time = None if time is None else time[order]
        if time is not None and _goes_back_in_time(series, time):
            by_time = np.lexsort((time, series))
            order = order[by_time]
            time = time[by_time]

    is_new_pair = np.ones(len(series), dtype=bool)
    is_new_pair[1:] = series[1:] != series[:-1]
    if time is not None:
        is_new_pair[1:] |= time[1:] != time[:-1]
    return order, is_new_pair


def _goes_back_in_time(series: Integers, time: Floats | None) -> bool:
    """Whether any row is earlier than the row before it, and of the same series."""
    if time is None:
        return False
    return bool(((series[1:] == series[:-1]) & (time[1:] < time[:-1])).any())


def first_after(times: Floats, low: Integers, high: Integers, limits: Floats) -> Integers:
    """For each sorted range `times[low:high]`, the first place with a time after its limit.

    It is a binary search in all the ranges at once, and gives `high` where there is no such time.
    """
    while (is_open := low < high).any():
        middle = (low + high) // 2
        is_early = times[np.minimum(middle, len(times) - 1)] <= limits
        low = np.where(is_open & is_early, middle + 1, low)
        high = np.where(is_open & ~is_early, middle, high)
    return low
