"""Places values of any size on a plot's axis.

Matplotlib overflows near 1e308 and flattens a span of 1e-300, so it is given scaled positions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal
from typing import Self

import numpy as np
from matplotlib.axis import XAxis, YAxis

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Mask
from regscore.core.rounding import written, written_in_full

_PLAIN_POWERS = range(-2, 4)  # of the spans that need no unit such as 1e6
_LEAST_POWER = -306  # far below it, a power of ten is not a normal float
_MOST_SHARED_DIGITS = 2  # at the start of every value, before they are taken out as the origin
_MARGIN = 0.05  # as a share of the span
_CORNER = 0.08  # the share of the span into which half of the values must crowd, for a log scale
_LEAST_SHARE_SHOWN = 0.9  # of each array, on a log scale
_MOST_TICKS = 5  # on a log scale
# Beyond these powers of ten a log scale's ticks would not fit the margin, and are written as 1e7.
_LEAST_POWER_WRITTEN_OUT = -4
_GREATEST_POWER_WRITTEN_OUT = 6
# The bulk is all values but the outer 1% on each side. A value is far out if it lies this many
# widths of the bulk beyond the bulk.
_FAR_WIDTHS = 5
_FEWEST_FOR_A_BULK = 8


@dataclass(frozen=True, kw_only=True)
class Axis:
    """Values from `low` to `high` are in view, each at the position (value − origin) / 10^power.

    On a logarithmic axis, the position is log10(value), and `low` and `high` are logarithms too.
    """

    low: float
    high: float
    origin: float
    power: int
    prescaled: int  # the power of ten that the values were divided by before they came here
    is_logarithmic: bool = False

    @classmethod
    def showing(cls, arrays: Sequence[Floats], prescaled: int = 0) -> Self:
        """An axis for all values but those so far out that they would make the rest one dot."""
        finite = (values[np.isfinite(values)] for values in arrays)  # a bound may be infinite
        ranges = [_range_without_far_values(values) for values in finite if len(values)]
        low = Decimal(min(low for low, _ in ranges))
        high = Decimal(max(high for _, high in ranges))
        span = (high - low) or high  # A single value has no span, so its own size stands in.
        power = span.adjusted()  # the power of ten of its first digit

        origin = Decimal(0)
        if low and low.adjusted() - power > _MOST_SHARED_DIGITS:
            origin = low.quantize(_power_of_ten(power + 1), ROUND_DOWN)
        return cls(
            low=float(low),
            high=float(high),
            origin=float(origin),
            power=_power_of_unit(power),
            prescaled=prescaled,
        )

    @classmethod
    def plain_or_logarithmic(cls, arrays: Sequence[Floats]) -> Self:
        """A log scale, if on a plain one half of the first array would crowd into a corner.

        The other arrays may have a few values of zero or less. Those then lie on the edge.
        """
        plain = cls.showing(arrays)
        positive = _for_a_log_scale(arrays)
        if positive is None:
            return plain
        low = min(values.min() for values in positive)
        high = max(values.max() for values in positive)
        spans_a_power_of_ten = low < high / 10
        if spans_a_power_of_ten and np.median(arrays[0]) - low < _CORNER * (plain.high - low):
            of_powers = cls.showing([np.log10(values) for values in positive])
            return replace(of_powers, origin=0, power=0, is_logarithmic=True)
        return plain

    @property
    def limits(self) -> tuple[float, float]:
        """The positions of its two edges."""
        start, end = self._scaled(np.array([self.low, self.high])).tolist()
        # A single value has no span, so its own size gives the margin.
        margin = (end - start) * _MARGIN or abs(end) * _MARGIN or 1.0
        return start - margin, end + margin

    def positions(self, values: Floats) -> Floats:
        """Where each value lies on the axis. One that is out of view lands on the edge."""
        check_cancelled()
        if self.is_logarithmic:
            with np.errstate(divide="ignore"):
                values = np.log10(values.clip(0))
        with np.errstate(over="ignore"):
            return self._scaled(values).clip(*self.limits)

    def on_edge(self, positions: Floats) -> Mask:
        start, end = self.limits
        return (positions <= start) | (positions >= end)

    def title(self, quantity: str) -> str:
        """Such as "Error, in units of 1e6"."""
        if self.origin:
            sign = "−" if self.origin > 0 else "+"
            quantity += f" {sign} {written_in_full(abs(self.origin))}"
        power = self.power + self.prescaled
        if power:
            return f"{quantity}, in units of {written_in_full(_power_of_ten(power))}"
        return quantity

    def label(self, axis: XAxis | YAxis, quantity: str) -> None:
        """Gives matplotlib's axis its title and, on a log scale, its ticks."""
        if not self.is_logarithmic:
            axis.set_label_text(self.title(quantity))
            return
        axis.set_label_text(f"{quantity}, on a log scale")
        start, end = self.limits
        first = math.ceil(start)
        last = math.floor(end)
        powers = range(first, last + 1, (last - first) // _MOST_TICKS + 1)
        if first >= _LEAST_POWER_WRITTEN_OUT and last <= _GREATEST_POWER_WRITTEN_OUT:
            axis.set_ticks(powers, [written(_power_of_ten(power)) for power in powers])
        else:
            axis.set_ticks(powers, [f"1e{power}" for power in powers])

    def _scaled(self, values: Floats) -> Floats:
        return (values - self.origin) / 10.0**self.power


def _for_a_log_scale(arrays: Sequence[Floats]) -> Sequence[Floats] | None:
    """The values that a log scale would show, or None if it would have to leave out too many."""
    if all(values.min() > 0 for values in arrays):
        return arrays
    least = arrays[0].min()
    if least <= 0:
        return None
    # Values that cross zero also come close to it, which would stretch the scale without end.
    shown = [values[values > least / 10] for values in arrays]
    pairs = zip(shown, arrays, strict=True)
    has_most = all(len(kept) >= _LEAST_SHARE_SHOWN * len(values) for kept, values in pairs)
    return shown if has_most else None


def _power_of_ten(power: int) -> Decimal:
    return Decimal(1).scaleb(power)


def _power_of_unit(power_of_span: int) -> int:
    """The power of ten of the unit: a multiple of three, as for thousands and millions."""
    if power_of_span in _PLAIN_POWERS:
        return 0
    return max(power_of_span - power_of_span % 3, _LEAST_POWER)


def _range_without_far_values(values: Floats) -> tuple[float, float]:
    check_cancelled()
    if len(values) >= _FEWEST_FOR_A_BULK:
        n_outer = max(len(values) // 100, 1)
        ranks = [n_outer, -1 - n_outer]
        first, last = np.partition(values, ranks)[ranks].tolist()
        far = _FAR_WIDTHS * (last - first)
        if far:
            values = values[(values >= first - far) & (values <= last + far)]
    return float(values.min()), float(values.max())
