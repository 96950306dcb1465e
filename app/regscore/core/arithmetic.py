"""Array types, reductions over groups of rows, and arithmetic that must not fail silently at the ends of float64.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any caller sees it.
"""

import math
from typing import cast

import numpy as np

from regscore.core.data.arrays import Floats, all_true

# Below this size a sum may be made of subnormal numbers, which carry few digits or none.
SMALLEST_TRUSTED = 1e-295
# OpenBLAS spreads a longer dot product over threads, which would make its last digits depend on the machine.
_LONGEST_DOT = 10_000


def dot(left: Floats, right: Floats) -> Floats:
    """The sum of products along the last axis, which is kept."""
    whole = left.shape[-1] // _LONGEST_DOT * _LONGEST_DOT
    if not whole:
        total: Floats = np.vecdot(left, right)
        return total[..., np.newaxis]
    pieces = (
        each[..., :whole].reshape(*each.shape[:-1], -1, _LONGEST_DOT) for each in (left, right)
    )
    total = np.add.reduce(np.vecdot(*pieces), axis=-1, keepdims=True)
    return total if whole == left.shape[-1] else total + dot(left[..., whole:], right[..., whole:])


@np.errstate(all="ignore")
def all_finite(*arrays: Floats) -> bool:
    """A finite sum of products proves it for two arrays in one quick read. One that overflows proves nothing."""
    unread = [each.ravel("K") for each in arrays]
    while unread:
        left = unread.pop()
        right = unread.pop() if unread and len(unread[-1]) == len(left) else left
        if not (
            math.isfinite(dot(left, right)[0]) or all_true(np.isfinite(left) & np.isfinite(right))
        ):
            return False
    return True


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient, or NaN where the denominator overflowed or underflowed: x / inf would pass for a true zero."""
    size = np.abs(denominator)
    return np.where((size >= SMALLEST_TRUSTED) & (size < np.inf), numerator / denominator, np.nan)


def log_ratio(numerator: Floats, denominator: Floats, difference: Floats) -> Floats:
    """log(numerator / denominator), kept exact near zero by the exact `difference` of the two."""
    step = difference / denominator
    return np.where(np.abs(step) < 0.5, np.log1p(step), np.log(numerator) - np.log(denominator))


def nullable(values: Floats) -> list[float | None]:
    """Nested like `values`, with None for what is not a finite number."""
    return cast(list[float | None], np.where(np.isfinite(values), values, np.array(None)).tolist())
