"""Weighted quantiles and ranks inside each group."""

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Element, Floats, Integers, Mask
from regscore.core.data.grouping import Grouping

# A cumulative weight this near the quantile's target is a tie, so that rescaling the weights changes nothing.
_TIE = 1e-12
_TICKS_IN_A_SEGMENT = 2.0**62


def quantile(values: Floats, order: Integers, weights: Floats | None, grouping: Grouping, q: float) -> Floats:
    """The averaged inverted CDF. `order` sorts `values` inside each group, and `weights` are in that order."""
    _, cumulative = _cumulative_ticks(order.shape, weights, grouping)
    total = cumulative[..., grouping.starts + grouping.sizes - 1]
    target = q * total
    first_reaching = np.maximum(target * (1 - _TIE), 1).astype(np.int64)
    first_passing = np.minimum((target * (1 + _TIE)).astype(np.int64) + 1, total)

    def value_at(ticks: NDArray[np.int64]) -> Floats:
        return take(values, take(order, _first_reaching(cumulative, ticks, grouping)))

    low, high = value_at(first_reaching), value_at(first_passing)
    return np.where(low == high, low, low / 2 + high / 2)


def _first_reaching(cumulative: NDArray[np.int64], ticks: NDArray[np.int64], grouping: Grouping) -> Integers:
    """A binary search in each group of each resample."""
    low, high = grouping.starts + np.zeros_like(ticks), grouping.starts + grouping.sizes - 1
    for _ in range(int(grouping.sizes.max()).bit_length()):
        middle = (low + high) // 2
        is_short = take(cumulative, middle) < ticks
        low, high = np.where(is_short, np.minimum(middle + 1, high), low), np.where(is_short, high, middle)
    return low


def mid_ranks(opens_tie: Mask, order: Integers, weights: Floats | None, grouping: Grouping) -> Floats:
    """For each row, the share of its group's weight that lies below it, plus half the share that ties with it."""
    sorted_ranks = _sorted_mid_ranks(opens_tie, weights, grouping)
    ranks = np.empty(sorted_ranks.shape)
    np.put_along_axis(ranks, np.broadcast_to(order, ranks.shape), sorted_ranks, axis=-1)
    return ranks


def ties_opened(ascending: Floats, grouping: Grouping) -> Mask:
    opens = np.ones(ascending.shape, dtype=bool)
    opens[..., 1:] = ascending[..., 1:] != ascending[..., :-1]
    opens[..., grouping.starts] = True
    return opens


def _sorted_mid_ranks(opens_tie: Mask, weights: Floats | None, grouping: Grouping) -> Floats:
    """Works in place, since this sets the peak memory of the largest requests."""
    ticks, through = _cumulative_ticks(opens_tie.shape, weights, grouping)
    below = np.subtract(through, ticks, out=ticks)
    if not opens_tie.all():
        # Each row of a tie takes the weight below its first row, and the weight through its last.
        below[:] = take(below, _last_marked(opens_tie))
        closes_tie = np.roll(opens_tie, -1, axis=-1)
        through[..., ::-1] = take(through[..., ::-1], _last_marked(closes_tie[..., ::-1]))
    ranks = np.add(below, through, dtype=np.float64)
    ranks /= 2 * _TICKS_IN_A_SEGMENT
    return ranks


def _last_marked(marks: Mask) -> Integers:
    """For each position, the nearest marked one at or before it."""
    positions = np.arange(marks.shape[-1]) * marks
    return np.maximum.accumulate(positions, axis=-1, out=positions)


def _cumulative_ticks(
    shape: tuple[int, ...], weights: Floats | None, grouping: Grouping
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The sorted rows' weights, which are overwritten, as whole numbers; and their running total in each group.

    One float running total over all groups would leak each group's rounding into the ties of the next.
    Whole numbers add exactly, and wrapping round at 2**64 cancels out of the difference.
    """
    shares = np.ones(shape) if weights is None else weights
    shares *= grouping.broadcast(_TICKS_IN_A_SEGMENT / grouping.sum(shares))
    ticks = np.ceil(shares, out=shares).astype(np.int64)
    del shares
    running = np.cumsum(ticks, axis=-1)
    if grouping.count > 1:
        running -= grouping.broadcast(running[..., grouping.starts] - ticks[..., grouping.starts])
    return ticks, running


def take(values: NDArray[Element], positions: Integers) -> NDArray[Element]:
    """`take_along_axis` on the last axis, where either side may lack the leading axis of resamples."""
    if values.size == values.shape[-1]:  # one row, as it usually is, for which `take` is several times quicker
        return values.ravel().take(positions).reshape((1,) * (values.ndim - positions.ndim) + positions.shape)
    lacking = positions.ndim - values.ndim
    return np.take_along_axis(values[(np.newaxis,) * lacking], positions[(np.newaxis,) * -lacking], axis=-1)
