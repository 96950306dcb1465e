"""Array types, reductions over groups of rows, and arithmetic that must not fail silently at the ends of float64.

Inside the core NaN means "no trustworthy value". It becomes a `null` with a reason before any caller sees it.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from regscore.core.arithmetic import dot
from regscore.core.data.arrays import Element, Floats, Integers, Mask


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

    def broadcast(self, per_group: NDArray[Element]) -> NDArray[Element]:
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
        rows = (
            self.span(slice(first, last + 1))
            if are_neighbours
            else np.flatnonzero(np.repeat(chosen, self.sizes))
        )
        return rows, Grouping(self.sizes[chosen])

    def row_codes(self) -> Integers:
        """The group of each row."""
        return np.repeat(np.arange(self.count, dtype=np.min_scalar_type(self.count)), self.sizes)

    def argsort(self, values: Floats) -> Integers:
        """The order that sorts each group and leaves it in its place."""
        order = np.argsort(values, axis=-1)
        if self.count == 1:
            return order
        return np.take_along_axis(
            order, np.argsort(self.row_codes()[order], axis=-1, kind="stable"), axis=-1
        )


def gather_by_code(codes: Integers) -> tuple[Integers, Integers, Grouping]:
    """The order that brings equal codes together, the codes that occur, and their groups in that order."""
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    return np.argsort(codes, kind="stable"), present, Grouping(sizes[present])
