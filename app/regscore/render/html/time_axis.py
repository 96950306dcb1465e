"""Times in a report: as dates where the calendar has them, and otherwise as numbers."""

from datetime import UTC, datetime

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from regscore.core.data.arrays import Floats
from regscore.core.data.times import DAY, as_datetime
from regscore.core.rounding import written_in_full
from regscore.render.html.axis import Axis

_MARGIN = 0.02  # as a share of the span
_LEAST_MARGIN = 3  # in seconds
_MARGIN_OF_A_SINGLE_TIME = 3 * DAY
# Matplotlib's calendar has the years 1 to 9999, and margins and ticks reach past the data.
_EARLIEST = datetime(1000, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(5000, 1, 1, tzinfo=UTC).timestamp()


def written_time(time: float, dated: bool) -> str:
    if dated and _EARLIEST < time < _LATEST:
        return as_datetime(time).strftime("%Y-%m-%d %H:%M:%S").removesuffix(" 00:00:00")
    return written_in_full(time)


class TimeAxis:
    """An axis from the `first` time to the `last`. If `dated`, times are seconds since 1970."""

    def __init__(self, first: float, last: float, dated: bool) -> None:
        self._dated = dated and first > _EARLIEST and last < _LATEST
        self._numbers = Axis.showing([np.array([first, last])])
        margin: float = _MARGIN_OF_A_SINGLE_TIME
        if last > first:
            margin = max((last - first) * _MARGIN, _LEAST_MARGIN)
        self._ends = np.array([first - margin, last + margin])

    def positions(self, times: Floats) -> Floats:
        if self._dated:
            return times / DAY  # matplotlib counts days
        return self._numbers.positions(times)

    def label(self, axes: Axes) -> None:
        if not self._dated:
            axes.set(xlim=self._numbers.limits, xlabel=self._numbers.title("Time"))
            return
        locator = AutoDateLocator(UTC, minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        formatter = ConciseDateFormatter(locator, UTC)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        axes.set(xlim=self.positions(self._ends), xlabel="Time (UTC)")
