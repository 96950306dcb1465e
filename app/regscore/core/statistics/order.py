"""Weighted quantiles and ranks within each group.

Weights are turned into whole numbers, called ticks, before they are added up. One running total
of floats over all groups would leak each group's rounding into the ties of the next. Whole
numbers add exactly, and their wrapping round at 2**64 cancels out of a difference.
"""

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Element, Floats, Integers, Mask
from regscore.core.data.grouping import Grouping

Ticks = NDArray[np.int64]

_TICKS_IN_A_GROUP = 2.0**62  # what each group's weights add up to; it leaves room in an int64
# A cumulative weight this near a quantile's target is a tie, so that rescaling the weights
# changes nothing.
_TIE = 1e-12


def quantile(
    values: Floats, order: Integers, weights: Floats | None, grouping: Grouping, q: float
) -> Floats:
    """The q-quantile of each group, by the averaged inverted CDF.

    `order` sorts `values` within each group. `weights` are in that order, and are overwritten.
    """
    _, cumulative = _cumulative_ticks(order.shape, weights, grouping)

    def value_at(ticks: Ticks) -> Floats:
        places = _first_with_at_least(ticks, cumulative, grouping)
        return take(values, take(order, places))

    total = cumulative[..., grouping.lasts]
    target = q * total
    at_target = np.maximum(target * (1 - _TIE), 1).astype(np.int64)
    past_target = np.minimum((target * (1 + _TIE)).astype(np.int64) + 1, total)
    # The two differ only where the target falls between two values, which are then averaged.
    low = value_at(at_target)
    high = value_at(past_target)
    return np.where(low == high, low, low / 2 + high / 2)


def _first_with_at_least(ticks: Ticks, cumulative: Ticks, grouping: Grouping) -> Integers:
    """In each group, the first place whose running total reaches `ticks`, by binary search."""
    low = grouping.starts + np.zeros_like(ticks)
    high = grouping.lasts
    for _ in range(int(grouping.sizes.max()).bit_length()):
        middle = (low + high) // 2
        is_short = take(cumulative, middle) < ticks
        low = np.where(is_short, np.minimum(middle + 1, high), low)
        high = np.where(is_short, high, middle)
    return low


def mark_new_values(ascending: Floats, grouping: Grouping) -> Mask:
    """Which sorted rows do not tie with the row before them in their group."""
    is_new = np.ones(ascending.shape, dtype=bool)
    is_new[..., 1:] = ascending[..., 1:] != ascending[..., :-1]
    is_new[..., grouping.starts] = True
    return is_new


def mid_ranks(
    is_new_value: Mask, order: Integers, weights: Floats | None, grouping: Grouping
) -> Floats:
    """For each row, the share of its group's weight below it, plus half the share that ties.

    `is_new_value` and `weights` are in the sorting `order`. The weights are overwritten.
    """
    sorted_ranks = _sorted_mid_ranks(is_new_value, weights, grouping)
    ranks = np.empty(sorted_ranks.shape)
    np.put_along_axis(ranks, np.broadcast_to(order, ranks.shape), sorted_ranks, axis=-1)
    return ranks


def _sorted_mid_ranks(is_new_value: Mask, weights: Floats | None, grouping: Grouping) -> Floats:
    """The mid-ranks in sorted order. It works in place, since it sets a request's peak memory."""
    # `below` is the weight before a row, and `through` also has the row's own.
    ticks, through = _cumulative_ticks(is_new_value.shape, weights, grouping)
    below = np.subtract(through, ticks, out=ticks)
    if not is_new_value.all():
        # Each row of a tie takes the weight below its first row, and the weight through its last.
        below[:] = take(below, _latest_mark(is_new_value))
        ends_a_tie = np.roll(is_new_value, -1, axis=-1)
        backwards = through[..., ::-1]
        backwards[:] = take(backwards, _latest_mark(ends_a_tie[..., ::-1]))
    ranks = np.add(below, through, dtype=np.float64)
    ranks /= 2 * _TICKS_IN_A_GROUP
    return ranks


def _latest_mark(marks: Mask) -> Integers:
    """For each position, the nearest marked one at or before it."""
    positions = np.arange(marks.shape[-1]) * marks
    return np.maximum.accumulate(positions, axis=-1, out=positions)


def _cumulative_ticks(
    shape: tuple[int, ...], weights: Floats | None, grouping: Grouping
) -> tuple[Ticks, Ticks]:
    """The ticks of the sorted rows, and their running total within each group."""
    shares = np.ones(shape) if weights is None else weights
    shares *= grouping.broadcast(_TICKS_IN_A_GROUP / grouping.sum(shares))
    ticks = np.ceil(shares, out=shares).astype(np.int64)
    del shares  # to lower the peak memory
    running = np.cumsum(ticks, axis=-1)
    if grouping.count > 1:
        of_earlier_groups = running[..., grouping.starts] - ticks[..., grouping.starts]
        running -= grouping.broadcast(of_earlier_groups)
    return ticks, running


def take(values: NDArray[Element], positions: Integers) -> NDArray[Element]:
    """`take_along_axis` on the last axis, where either side may lack the axis of resamples."""
    n_axes = max(values.ndim, positions.ndim)
    positions = _with_leading_axes(positions, n_axes)
    if values.size == values.shape[-1]:  # the usual case, for which `take` is much quicker
        return values.ravel().take(positions)
    return np.take_along_axis(_with_leading_axes(values, n_axes), positions, axis=-1)


def _with_leading_axes(values: NDArray[Element], n_axes: int) -> NDArray[Element]:
    return values[(np.newaxis,) * (n_axes - values.ndim)]
