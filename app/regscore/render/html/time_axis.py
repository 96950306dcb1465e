"""Times on a plot's axis and in a table: as dates in UTC, or as the plain numbers that they were."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.rounding import written_in_full
from regscore.render.html.axis import Axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400
# Matplotlib's calendar has the years 1 to 9999, and margins and ticks reach past the data.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1000, 5000))


def written_time(time: float, dated: bool) -> str:
    if not (dated and _EARLIEST < time < _LATEST):
        return written_in_full(time)
    return (_EPOCH + timedelta(seconds=time)).strftime("%Y-%m-%d %H:%M:%S").removesuffix(" 00:00:00")


class TimeAxis:
    def __init__(self, first: float, last: float, dated: bool) -> None:
        self._dated = dated and first > _EARLIEST and last < _LATEST
        self._numbers = Axis.showing([np.array([first, last])])
        margin = max((last - first) * 0.02, 3) if last > first else 3 * _DAY
        self._ends = np.array([first - margin, last + margin])

    def positions(self, times: Floats) -> Floats:
        return times / _DAY if self._dated else self._numbers.positions(times)

    def label(self, axes: "Axes") -> None:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter  # after `canvas` has set up matplotlib

        if not self._dated:
            axes.set(xlim=self._numbers.limits, xlabel=self._numbers.title("Time"))
            return
        locator = AutoDateLocator(UTC, minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        formatter = ConciseDateFormatter(locator, UTC)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        axes.set(xlim=self.positions(self._ends), xlabel="Time (UTC)")
