"""Array types, reductions over groups of rows, and arithmetic that must not fail silently at the ends of float64.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any caller sees it.
"""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Element = TypeVar("Element", bound=np.generic)


def all_true(mask: Mask) -> bool:
    """Like `mask.all()`, but with less overhead, which is most of a small request's time."""
    return bool(mask if mask.size == 1 else np.count_nonzero(mask) == mask.size)
