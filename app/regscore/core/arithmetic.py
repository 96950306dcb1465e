"""Arithmetic that does not fail silently at the ends of float64.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any
caller sees it.
"""

import math
from typing import cast

import numpy as np

from regscore.core.data.arrays import Floats

# Below this size a sum may be made of subnormal numbers, which carry few digits or none.
SMALLEST_TRUSTED = 1e-295
# OpenBLAS spreads a longer dot product over threads, which would make its last digits depend on
# the machine.
_LONGEST_DOT = 10_000


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient, or NaN where the denominator overflowed or underflowed.

    x / inf would pass for a true zero.
    """
    size = np.abs(denominator)
    is_trusted = (size >= SMALLEST_TRUSTED) & (size < np.inf)
    return np.where(is_trusted, numerator / denominator, np.nan)


def log_ratio(numerator: Floats, denominator: Floats, difference: Floats) -> Floats:
    """log(numerator / denominator). `difference` is numerator − denominator, taken exactly.

    For a ratio near one, the difference keeps digits that two logarithms would cancel.
    """
    step = difference / denominator
    is_near_one = np.abs(step) < 0.5
    return np.where(is_near_one, np.log1p(step), np.log(numerator) - np.log(denominator))


def dot(left: Floats, right: Floats) -> Floats:
    """The sum of products along the last axis, which is kept with a length of one."""
    length = left.shape[-1]
    if length < _LONGEST_DOT:
        total: Floats = np.vecdot(left, right)
        return total[..., np.newaxis]

    end = length - length % _LONGEST_DOT
    of_pieces = np.vecdot(_in_pieces(left[..., :end]), _in_pieces(right[..., :end]))
    total = np.add.reduce(of_pieces, axis=-1, keepdims=True)
    if end == length:
        return total
    return total + dot(left[..., end:], right[..., end:])


def _in_pieces(values: Floats) -> Floats:
    return values.reshape(*values.shape[:-1], -1, _LONGEST_DOT)


def all_finite(values: Floats) -> bool:
    return all(map(math.isfinite, outermost(values)))


def outermost(values: Floats) -> tuple[float, ...]:
    """The greatest value, and also the least if that is negative. Any NaN shows up among them."""
    flat = values.ravel("K")
    if not len(flat):
        return ()
    # Read as unsigned integers, negative floats come above all others, in the order of their size.
    # So one pass finds the least value if any is negative, and otherwise the greatest.
    furthest = float(flat[flat.view(np.uint64).argmax()])
    if math.copysign(1, furthest) > 0:
        return (furthest,)
    return (furthest, float(flat[flat.argmax()]))


def nullable(values: Floats) -> list[float | None]:
    """The values as a list, with None for each that is not a finite number."""
    with_nones = np.where(np.isfinite(values), values, np.array(None))
    return cast(list[float | None], with_nones.tolist())
