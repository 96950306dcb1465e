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
    """log(numerator / denominator), kept exact near zero by the exact `difference` of the two."""
    step = difference / denominator
    return np.where(np.abs(step) < 0.5, np.log1p(step), np.log(numerator) - np.log(denominator))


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
    """The greatest value, and the least too if it is negative. Any NaN shows among them."""
    flat = values.ravel("K")
    if not len(flat):
        return ()
    # As unsigned integers, negative floats are the greatest. So most data takes a single pass.
    furthest = float(flat[flat.view(np.uint64).argmax()])
    if math.copysign(1, furthest) > 0:
        return (furthest,)
    return (furthest, float(flat[flat.argmax()]))


def nullable(values: Floats) -> list[float | None]:
    """Nested like `values`, with None for what is not a finite number."""
    with_nones = np.where(np.isfinite(values), values, np.array(None))
    return cast(list[float | None], with_nones.tolist())
