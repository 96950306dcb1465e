"""Finds the periods at the ends of a series that its rows cover only in part."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.data.periods import period_numbers, period_starts
from regscore.core.data.sums import Sums


def find_partial_periods(sums: Sums, series: Integers, times: Floats, period: str) -> Mask:
    """For each sum, whether it is cut short. `series` has a code for each sum, `times` each row.

    A series' first period is cut short if another step would fit in before its first row, and
    most of the series' periods start earlier than it does. So a week of working days is whole.
    The same goes for the last period.
    """
    rows = slice(None) if sums.counts_row is None else sums.counts_row
    earliest = np.full(len(sums), np.inf)
    latest = np.full(len(sums), -np.inf)
    np.minimum.at(earliest, sums.of_row[rows], times[rows])
    np.maximum.at(latest, sums.of_row[rows], times[rows])

    is_partial = np.zeros(len(sums), bool)
    steps = np.diff(np.unique(times[rows]))
    if not len(steps):
        return is_partial
    usual_step = np.quantile(steps, 0.5, method="lower")

    filled = np.flatnonzero(np.isfinite(earliest))  # the sums that have a row
    order = filled[np.lexsort((earliest[filled], series[filled]))]
    by_series = Grouping(np.unique(series[filled], return_counts=True)[1])
    numbers = period_numbers(earliest[order], period)
    room_before = earliest[order] - period_starts(numbers, period)
    room_after = period_starts(numbers + 1, period) - latest[order]

    before_first = room_before[by_series.starts]
    starts_late = (before_first >= usual_step) & (before_first > _medians(room_before, by_series))
    # A period includes its start but not its end, hence >= above and > below.
    after_last = room_after[by_series.lasts]
    ends_early = (after_last > usual_step) & (after_last > _medians(room_after, by_series))
    is_partial[order[by_series.starts[starts_late]]] = True
    is_partial[order[by_series.lasts[ends_early]]] = True
    return is_partial


def _medians(values: Floats, grouping: Grouping) -> Floats:
    """Each group's median: the lower one, where it has two."""
    ascending = values[grouping.argsort(values)]
    return ascending.take(grouping.starts + (grouping.sizes - 1) // 2)
