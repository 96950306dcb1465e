"""Places values of any size on a plot's axis. Matplotlib overflows near 1e308 and flattens a span of 1e-300."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.times import as_datetime
from regscore.core.rounding import written, written_in_full

_PLAIN_POWERS = range(-2, 4)
_LEAST_POWER = -306  # far below it, a power of ten is not a normal float
_MOST_SHARED_DIGITS = 2
_MARGIN = 0.05
# A value is far out when it lies this many widths of the bulk beyond the bulk.
_FAR_WIDTHS = 5
_FEWEST_FOR_A_BULK = 8
_CORNER = 0.08  # of an axis
_MOST_TICKS = 5
_SAMPLE = 10_000
_DAY = 86_400
# Matplotlib's calendar has the years 1 to 9999, and margins and ticks reach past the data.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1000, 5000))


@dataclass(frozen=True)
class Axis:
    """Values from `low` to `high` are in view, each at the position (value − origin) / 10^power."""

    low: float
    high: float
    origin: float
    power: int
    prescaled: int  # the power of ten that the values were divided by before they came here
    is_logarithmic: bool = False  # the position is then the value's power of ten

    @classmethod
    def for_sizes(cls, series: Sequence[Floats]) -> Self:
        """A log scale, if on a plain one half of the values would crowd into a corner."""
        plain, low, high = cls.showing(series), min(map(np.min, series)), max(map(np.max, series))
        if low > 0 and np.median(series[0]) - low < _CORNER * (plain.high - low) and high / 10 > low:
            return replace(cls.showing([np.log10(each) for each in series]), origin=0, power=0, is_logarithmic=True)
        return plain

    @classmethod
    def showing(cls, series: Sequence[Floats], prescaled: int = 0) -> Self:
        """All the series, but for values so far out that they would squeeze the rest into a dot."""
        finite = (found for each in series if len(found := each[np.isfinite(each)]))  # a bound may be infinite
        lows, highs = zip(*map(_range_without_far_values, finite), strict=True)
        low, high = Decimal(min(lows)), Decimal(max(highs))
        power = (high - low or high).adjusted()
        origin = Decimal(0)
        if low and low.adjusted() - power > _MOST_SHARED_DIGITS:
            origin = low.quantize(Decimal(1).scaleb(power + 1), ROUND_DOWN)
        power = 0 if power in _PLAIN_POWERS else max(power - power % 3, _LEAST_POWER)
        return cls(float(low), float(high), float(origin), power, prescaled)

    @property
    def limits(self) -> tuple[float, float]:
        start, end = self._scaled(np.array([self.low, self.high])).tolist()
        margin = (end - start) * _MARGIN or abs(end) * _MARGIN or 1.0
        return start - margin, end + margin

    def positions(self, values: Floats) -> Floats:
        """A value that is out of view lands on the edge."""
        check_cancelled()
        with np.errstate(over="ignore"):
            return self._scaled(np.log10(values) if self.is_logarithmic else values).clip(*self.limits)

    def label(self, axis: XAxis | YAxis, quantity: str) -> None:
        axis.set_label_text(f"{quantity}, on a log scale" if self.is_logarithmic else self.title(quantity))
        if self.is_logarithmic:
            first, last = math.ceil(self.limits[0]), math.floor(self.limits[1])
            powers = range(first, last + 1, (last - first) // _MOST_TICKS + 1)
            are_short = first > -5 and last < 7  # wider labels would not fit the margin
            axis.set_ticks(powers, [written(Decimal(1).scaleb(each)) if are_short else f"1e{each}" for each in powers])

    def on_edge(self, positions: Floats) -> Mask:
        start, end = self.limits
        return (positions <= start) | (positions >= end)

    def title(self, quantity: str) -> str:
        if self.origin:
            quantity += f" {'−' if self.origin > 0 else '+'} {written_in_full(abs(self.origin))}"
        power = self.power + self.prescaled
        return f"{quantity}, in units of {written_in_full(Decimal(1).scaleb(power))}" if power else quantity

    def _scaled(self, values: Floats) -> Floats:
        return (values - self.origin) / 10.0**self.power


def _range_without_far_values(values: Floats) -> tuple[float, float]:
    check_cancelled()
    if len(values) >= _FEWEST_FOR_A_BULK:
        tail = max(len(values) // 100, 1)
        first, last = np.partition(values, (tail, -1 - tail))[[tail, -1 - tail]].tolist()
        if reach := _FAR_WIDTHS * (last - first):
            values = values[(values >= first - reach) & (values <= last + reach)]
    return float(values.min()), float(values.max())


def evenly_spaced(count: int, most: int) -> Integers:
    """Some places among `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


class Bins(NamedTuple):
    start: float
    end: float
    size: int

    @classmethod
    def fitting(cls, positions: Floats, start: float, end: float, most: int) -> Self:
        """Values may come in steps, as whole numbers do. Every bin then spans as many, or a bell would be a comb."""
        span, sample = end - start, np.sort(positions[evenly_spaced(len(positions), _SAMPLE)])
        gaps = np.diff(sample)
        step = gaps[gaps > span * 1e-9].min(initial=span)  # smaller gaps are rounding
        if step > span / 3:
            return cls(start, end, most)
        width = np.ceil(span / most / step) * step
        start -= (start - sample[0] - step / 2) % width
        size = int(np.ceil((end - start) / width))
        return cls(start, start + size * width, size)

    def of(self, positions: Floats) -> Integers:
        return ((positions - self.start) / (self.end - self.start) * self.size).astype(np.intp).clip(0, self.size - 1)


def written_time(time: float, dated: bool) -> str:
    if not (dated and _EARLIEST < time < _LATEST):
        return written_in_full(time)
    return as_datetime(time).strftime("%Y-%m-%d %H:%M:%S").removesuffix(" 00:00:00")


class TimeAxis:
    def __init__(self, first: float, last: float, dated: bool) -> None:
        self._dated = dated and first > _EARLIEST and last < _LATEST
        self._numbers = Axis.showing([np.array([first, last])])
        margin = max((last - first) * 0.02, 3) if last > first else 3 * _DAY
        self._ends = np.array([first - margin, last + margin])

    def positions(self, times: Floats) -> Floats:
        return times / _DAY if self._dated else self._numbers.positions(times)

    def label(self, axes: Axes) -> None:
        if not self._dated:
            axes.set(xlim=self._numbers.limits, xlabel=self._numbers.title("Time"))
            return
        locator = AutoDateLocator(UTC, minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        formatter = ConciseDateFormatter(locator, UTC)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        axes.set(xlim=self.positions(self._ends), xlabel="Time (UTC)")
