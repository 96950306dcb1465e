"""Calendar periods in UTC, counted from the one that holds the first day of 1970."""

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.times import DAY, HOUR, WEEK

_LENGTHS = {"hour": HOUR, "day": DAY, "week": WEEK}
# 1970 began on a Thursday, and a week begins on a Monday.
_ORIGINS = {"hour": 0, "day": 0, "week": -3 * DAY}


def period_numbers(seconds: Floats, period: str) -> Floats:
    """The period that each time lies in. A missing time stays missing."""
    if period != "month":
        return np.floor((seconds - _ORIGINS[period]) / _LENGTHS[period])
    return _in_another_unit(np.floor(seconds / DAY), given="D", wanted="M")


def period_starts(numbers: Floats, period: str) -> Floats:
    """When each numbered period starts, in seconds since 1970."""
    if period != "month":
        return numbers * _LENGTHS[period] + _ORIGINS[period]
    return _in_another_unit(numbers, given="M", wanted="s")


def _in_another_unit(counts: Floats, *, given: str, wanted: str) -> Floats:
    """Converts counts since 1970 between two of numpy's units of time. NaN stays NaN."""
    dates = np.nan_to_num(counts).astype(np.int64).astype(f"datetime64[{given}]")
    converted = dates.astype(f"datetime64[{wanted}]").astype(np.int64)
    return np.where(np.isnan(counts), np.nan, converted)
