"""Array types, and the arithmetic that must not fail silently at the ends of float64's range.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any caller sees it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Below this size a sum may be made of subnormal numbers, which carry few digits or none.
SMALLEST_TRUSTED = 1e-295


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A quotient, or NaN where the denominator overflowed or underflowed: x / inf would pass for a true zero."""
    size = np.abs(denominator)
    return np.where((size >= SMALLEST_TRUSTED) & (size < np.inf), numerator / denominator, np.nan)


def log_ratio(numerator: Floats, denominator: Floats, difference: Floats) -> Floats:
    """log(numerator / denominator), kept exact near zero by the exact `difference` of the two."""
    step = difference / denominator
    return np.where(np.abs(step) < 0.5, np.log1p(step), np.log(numerator) - np.log(denominator))


def all_true(mask: Mask) -> bool:
    """`mask.all()`, at a fraction of its fixed cost: a small request spends its time on fixed costs."""
    return bool(np.count_nonzero(mask) == mask.size)
