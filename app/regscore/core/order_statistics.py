"""Weighted quantiles and ranks inside each segment."""

import numpy as np
from numpy.typing import NDArray

from regscore.core.arrays import Floats, Integers
from regscore.core.segments import Element, Segments

# A cumulative weight this near the quantile's target is a tie, so that rescaling the weights changes nothing.
_TIE = 1e-12
_TICKS_IN_A_SEGMENT = 2.0**62


def quantile(values: Floats, order: Integers, weights: Floats | None, segments: Segments, q: float) -> Floats:
    """The averaged inverted CDF. `order` sorts `values` inside each segment."""
    _, cumulative = _cumulative_ticks(order, weights, segments)
    total = cumulative[..., segments.starts + segments.sizes - 1]
    target = q * total
    first_reaching = np.maximum(target * (1 - _TIE), 1).astype(np.int64)
    first_passing = np.minimum((target * (1 + _TIE)).astype(np.int64) + 1, total)

    def value_at(ticks: NDArray[np.int64]) -> Floats:
        position = segments.starts + segments.sum(cumulative < segments.spread(ticks)).astype(np.intp)
        return _take(values, _take(order, position))

    low, high = value_at(first_reaching), value_at(first_passing)
    return np.where(low == high, low, low / 2 + high / 2)


def mid_ranks(values: Floats, order: Integers, weights: Floats | None, segments: Segments) -> Floats:
    """For each row, the share of its segment's weight that lies below it, plus half the share that ties with it."""
    ticks, cumulative = _cumulative_ticks(order, weights, segments)
    ascending = _take(values, order)
    opens_tie = np.ones(order.shape, dtype=bool)
    opens_tie[..., 1:] = ascending[..., 1:] != ascending[..., :-1]
    opens_tie[..., segments.starts] = True
    closes_tie = np.roll(opens_tie, -1, axis=-1)

    position = np.arange(order.shape[-1])
    first = np.maximum.accumulate(np.where(opens_tie, position, 0), axis=-1)
    last = np.minimum.accumulate(np.where(closes_tie, position, position[-1])[..., ::-1], axis=-1)[..., ::-1]
    sorted_ranks = (_take(cumulative - ticks, first) / 2 + _take(cumulative, last) / 2) / _TICKS_IN_A_SEGMENT

    ranks = np.empty(sorted_ranks.shape)
    np.put_along_axis(ranks, np.broadcast_to(order, ranks.shape), sorted_ranks, axis=-1)
    return ranks


def _cumulative_ticks(
    order: Integers, weights: Floats | None, segments: Segments
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The sorted rows' weights as whole numbers, and their running total in each segment.

    One float running total over all segments would leak each segment's rounding into the ties of the next.
    Whole numbers add exactly, and wrapping round at 2**64 cancels out of the difference.
    """
    shares = np.ones(order.shape) if weights is None else _take(weights, order)
    ticks = np.ceil(shares * segments.spread(_TICKS_IN_A_SEGMENT / segments.sum(shares))).astype(np.int64)
    running = np.cumsum(ticks, axis=-1)
    running -= segments.spread(running[..., segments.starts] - ticks[..., segments.starts])
    return ticks, running


def _take(values: NDArray[Element], positions: Integers) -> NDArray[Element]:
    """`take_along_axis` on the last axis, where either side may lack the leading axis of resamples."""
    lacking = positions.ndim - values.ndim
    return np.take_along_axis(values[(np.newaxis,) * lacking], positions[(np.newaxis,) * -lacking], axis=-1)
