"""Places values of any size on a plot's axis. Matplotlib overflows near 1e308 and flattens a span of 1e-300."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from typing import Self

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.rounding import written_in_full

_PLAIN_POWERS = range(-2, 4)
_LEAST_POWER = -306  # far below it, a power of ten is not a normal float
_MOST_SHARED_DIGITS = 2
_MARGIN = 0.05
# A value is far out when it lies this many widths of the bulk beyond the bulk.
_FAR_WIDTHS = 5
_FEWEST_FOR_A_BULK = 8


@dataclass(frozen=True)
class Axis:
    """Values from `low` to `high` are in view, each at the position (value − origin) / 10^power."""

    low: float
    high: float
    origin: float
    power: int
    prescaled: int  # the power of ten that the values were divided by before they came here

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
        with np.errstate(over="ignore"):
            return self._scaled(values).clip(*self.limits)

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
    if len(values) >= _FEWEST_FOR_A_BULK:
        tail = max(len(values) // 100, 1)
        first, last = np.partition(values, (tail, -1 - tail))[[tail, -1 - tail]].tolist()
        if reach := _FAR_WIDTHS * (last - first):
            values = values[(values >= first - reach) & (values <= last + reach)]
    return float(values.min()), float(values.max())
