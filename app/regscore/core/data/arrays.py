"""Array types, reductions over groups of rows, and arithmetic that must not fail silently at the ends of float64.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any caller sees it.
"""

import math
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Below this size a sum may be made of subnormal numbers, which carry few digits or none.
SMALLEST_TRUSTED = 1e-295
# OpenBLAS spreads a longer dot product over threads, which would make its last digits depend on the machine.
_LONGEST_DOT = 10_000
Element = TypeVar("Element", bound=np.generic)


def dot(left: Floats, right: Floats) -> Floats:
    """The sum of products along the last axis, which is kept."""
    whole = left.shape[-1] // _LONGEST_DOT * _LONGEST_DOT
    if not whole:
        total: Floats = np.vecdot(left, right)
        return total[..., np.newaxis]
    pieces = (each[..., :whole].reshape(*each.shape[:-1], -1, _LONGEST_DOT) for each in (left, right))
    total = np.add.reduce(np.vecdot(*pieces), axis=-1, keepdims=True)
    return total if whole == left.shape[-1] else total + dot(left[..., whole:], right[..., whole:])


@np.errstate(all="ignore")
def all_finite(*arrays: Floats) -> bool:
    """A finite sum of products proves it for two arrays in one quick read. One that overflows proves nothing."""
    unread = [each.ravel("K") for each in arrays]
    while unread:
        left = unread.pop()
        right = unread.pop() if unread and len(unread[-1]) == len(left) else left
        if not (math.isfinite(dot(left, right)[0]) or all_true(np.isfinite(left) & np.isfinite(right))):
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


def all_true(mask: Mask) -> bool:
    """Like `mask.all()`, but with less overhead, which is most of a small request's time."""
    return bool(mask if mask.size == 1 else np.count_nonzero(mask) == mask.size)


def nullable(values: Floats) -> list[float | None]:
    """Nested like `values`, with None for what is not a finite number."""
    return cast(list[float | None], np.where(np.isfinite(values), values, np.array(None)).tolist())


class Grouping:
    """Splits the last axis into groups of the given sizes. None may be empty: `reduceat` would invent a value."""

    def __init__(self, sizes: Integers) -> None:
        self.sizes = sizes
        self.count = len(sizes)
        self.starts: Integers = np.add.accumulate(sizes) - sizes

    @classmethod
    def single(cls, size: int) -> Self:
        return cls(np.array([size] if size else [], dtype=np.intp))

    def sum(self, values: NDArray[Any]) -> Floats:
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float64)

    def dot(self, left: Floats, right: Floats) -> Floats:
        """The sum of products."""
        return dot(left, right) if self.count == 1 else self.sum(left * right)

    def minimum(self, values: NDArray[Element]) -> NDArray[Element]:
        return np.minimum.reduceat(values, self.starts, axis=-1)

    def maximum(self, values: NDArray[Element]) -> NDArray[Element]:
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def spread(self, per_group: NDArray[Element]) -> NDArray[Element]:
        """Each group's value, ready to broadcast against its rows."""
        return per_group if self.count == 1 else np.repeat(per_group, self.sizes, axis=-1)

    def span(self, groups: slice) -> slice:
        """The rows of some neighbouring groups."""
        start = int(self.starts[groups.start])
        return slice(start, start + int(self.sizes[groups].sum()))

    def choose(self, chosen: Mask) -> "tuple[Integers | slice, Grouping]":
        """The rows of some groups, and their grouping."""
        first, last = np.flatnonzero(chosen)[[0, -1]].tolist()
        are_neighbours = last - first + 1 == np.count_nonzero(chosen)
        rows = self.span(slice(first, last + 1)) if are_neighbours else np.flatnonzero(np.repeat(chosen, self.sizes))
        return rows, Grouping(self.sizes[chosen])

    def row_codes(self) -> Integers:
        """The group of each row."""
        return np.repeat(np.arange(self.count, dtype=np.min_scalar_type(self.count)), self.sizes)

    def argsort(self, values: Floats) -> Integers:
        """The order that sorts each group and leaves it in its place."""
        order = np.argsort(values, axis=-1)
        if self.count == 1:
            return order
        return np.take_along_axis(order, np.argsort(self.row_codes()[order], axis=-1, kind="stable"), axis=-1)


def gather_by_code(codes: Integers) -> tuple[Integers, Integers, Grouping]:
    """The order that brings equal codes together, the codes that occur, and their groups in that order."""
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    return np.argsort(codes, kind="stable"), present, Grouping(sizes[present])
