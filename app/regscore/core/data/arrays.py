"""The types of the arrays that the core works on."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Mask = NDArray[np.bool_]

EXACT_INTEGER_LIMIT = 2**53  # From here on, a float cannot tell neighbouring integers apart.

Element = TypeVar("Element", bound=np.generic)


def all_true(mask: Mask) -> bool:
    """Like `mask.all()`, but with less overhead, which is most of a small request's time."""
    if mask.size == 1:
        return bool(mask)
    return bool(np.count_nonzero(mask) == mask.size)
