"""When each row happened, and the calendar periods that times lie in."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.phrases import counted

HOUR = 3_600
DAY = 24 * HOUR
WEEK = 7 * DAY

_UNITS = {"day": DAY, "hour": HOUR, "minute": 60}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The year is written apart, since %Y is not padded to four digits on every platform.
_PERIOD_KEYS = {
    "hour": "{moment.year:04}-{moment:%m-%dT%H}",
    "day": "{moment.year:04}-{moment:%m-%d}",
    "week": "{iso.year:04}-W{iso.week:02}",
    "month": "{moment.year:04}-{moment:%m}",
}


@dataclass(frozen=True)
class Times:
    values: Floats  # NaN where missing
    dated: bool = False  # whether they are seconds since 1970, and not plain numbers

    def __len__(self) -> int:
        return len(self.values)


def start_of_hour_or_day(seconds: Floats, period: str) -> Floats:
    """When each time's hour began, or for a longer period its day. That decides its period."""
    step = HOUR if period == "hour" else DAY
    return np.floor(seconds / step) * step


def period_key(seconds: float, period: str) -> str:
    """The name of the period that a time lies in, such as 2026-W03."""
    moment = as_datetime(seconds)
    return _PERIOD_KEYS[period].format(moment=moment, iso=moment.isocalendar())


def time_key(seconds: float) -> str:
    """The time in ISO 8601, and as a bare date if it is midnight."""
    return as_datetime(seconds).replace(tzinfo=None).isoformat().removesuffix("T00:00:00")


def time_in_words(time: float, is_dated: bool) -> str:
    """The time for a message. A date outside the years 1 to 9999 stays a number."""
    if is_dated:
        with suppress(OverflowError):
            return time_key(time)
    return f"{time:.15g}"


def span_in_words(span: float, is_dated: bool) -> str:
    """A length of time for a message, such as "7 days"."""
    if not is_dated:
        return f"{span:.15g}"
    for unit, seconds in _UNITS.items():
        if span >= seconds:
            return counted(round(span / seconds), unit)
    return f"{span:.3g} s"


def as_datetime(seconds: float) -> datetime:
    """Seconds since 1970 as a time in UTC. Raises OverflowError outside the years 1 to 9999."""
    return _EPOCH + timedelta(seconds=seconds)
