"""When each row happened, and the calendar periods that times lie in."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from regscore.core.data.arrays import Floats

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PERIODS = {
    "hour": (3_600, "{0:04}-{1:%m-%dT%H}"),
    "day": (86_400, "{0:04}-{1:%m-%d}"),
    "week": (86_400, "{2.year:04}-W{2.week:02}"),
    "month": (86_400, "{0:04}-{1:%m}"),
}


@dataclass(frozen=True)
class Times:
    values: Floats  # NaN where missing
    dated: bool = False  # whether they are seconds since 1970, and not plain numbers

    def __len__(self) -> int:
        return len(self.values)


def period_start(seconds: Floats, period: str) -> Floats:
    """The hour or the day that each time lies in, which is enough to tell its period."""
    step = _PERIODS[period][0]
    return np.floor(seconds / step) * step


def period_key(seconds: float, period: str) -> str:
    moment = as_datetime(seconds)
    return _PERIODS[period][1].format(moment.year, moment, moment.isocalendar())


def time_key(seconds: float) -> str:
    return as_datetime(seconds).replace(tzinfo=None).isoformat().removesuffix("T00:00:00")


def as_datetime(seconds: float) -> datetime:
    """Raises OverflowError outside the years 1 to 9999."""
    return _EPOCH + timedelta(seconds=seconds)
