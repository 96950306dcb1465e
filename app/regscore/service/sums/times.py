"""The time of each sum."""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.columns import Columns
from regscore.core.data.periods import period_numbers, period_starts
from regscore.core.data.sums import Sums
from regscore.core.data.times import Times
from regscore.service.sums.key import SumKey


class Calendar(NamedTuple):
    """Gives each period one time, for the scored rows and the history alike."""

    period: str = ""  # With none, a time stands for itself.
    # How long before its end a period is dated. None means that it is dated at its start.
    before_end: float | None = None

    def date(self, times: Floats) -> Floats:
        if not self.period:
            return times
        if self.before_end is None:
            return period_starts(period_numbers(times, self.period), self.period)
        return _ends(times, self.period) - self.before_end


def row_times(key: SumKey, columns: Columns, sums: Sums) -> Times | None:
    """The rows' times that date the sums. None if a sum spans several times, and has no period."""
    if key.period is not None:
        assert isinstance(key.period.values, Times)
        return key.period.values
    times = columns.times.get("time")
    if times is None or sums.first_unlike(times.values) is not None:
        return None
    return times


def calendar_of(key: SumKey, columns: Columns, times: Times | None) -> Calendar:
    """A period is dated at its start, unless a cutoff lies inside some period.

    The sum of that period would then pass for known at the cutoff. So every period is dated at its
    last step instead.
    """
    if key.period is None or times is None:
        return Calendar()
    period = key.period.cut.period
    if "cutoff" not in columns.times:
        return Calendar(period)
    all_times = [times.values]
    if columns.history is not None and columns.history.time is not None:
        all_times.append(columns.history.time.values)
    distinct = np.unique(np.concatenate(all_times))
    # The time that comes nearest to the end of its period shows where the last step lies.
    before_end = float(np.fmin.reduce(_ends(distinct, period) - distinct))
    cutoffs = np.unique(columns.times["cutoff"].values)
    is_inside = _ends(cutoffs, period) - cutoffs > before_end
    return Calendar(period, before_end if is_inside.any() else None)


def _ends(times: Floats, period: str) -> Floats:
    """The end of each time's period, which is the start of the next."""
    return period_starts(period_numbers(times, period) + 1, period)
