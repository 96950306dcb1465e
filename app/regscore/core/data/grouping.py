"""Rows that are sorted into groups, and reductions over each group."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from regscore.core.arithmetic import dot
from regscore.core.data.arrays import Element, Floats, Integers, Mask

# An item on the edge between two blocks goes to the later one, however the sums were rounded.
_EDGE_SLACK = 1e-7


class Grouping:
    """Splits the last axis of an array into consecutive groups of the given sizes.

    No group may be empty, since `reduceat` would invent a value for it.
    """

    def __init__(self, sizes: Integers) -> None:
        self.sizes = sizes
        self.count = len(sizes)
        self.starts: Integers = np.add.accumulate(sizes) - sizes

    @classmethod
    def single(cls, size: int) -> Self:
        """One group of all rows, or no group if there are no rows."""
        sizes = [size] if size else []
        return cls(np.array(sizes, dtype=np.intp))

    @property
    def lasts(self) -> Integers:
        """The last row of each group."""
        return self.starts + self.sizes - 1

    def sum(self, values: Floats | Integers | Mask) -> Floats:
        return np.add.reduceat(values, self.starts, axis=-1, dtype=np.float64)

    def dot(self, left: Floats, right: Floats) -> Floats:
        """Each group's sum of products."""
        if self.count == 1:
            return dot(left, right)
        return self.sum(left * right)

    def minimum(self, values: NDArray[Element]) -> NDArray[Element]:
        return np.minimum.reduceat(values, self.starts, axis=-1)

    def maximum(self, values: NDArray[Element]) -> NDArray[Element]:
        return np.maximum.reduceat(values, self.starts, axis=-1)

    def broadcast(self, per_group: NDArray[Element]) -> NDArray[Element]:
        """Each group's value, ready to broadcast against its rows."""
        if self.count == 1:
            return per_group
        return np.repeat(per_group, self.sizes, axis=-1)

    def span(self, groups: slice) -> slice:
        """The rows of some consecutive groups."""
        start = int(self.starts[groups.start])
        return slice(start, start + int(self.sizes[groups].sum()))

    def choose(self, chosen: Mask) -> "tuple[Integers | slice, Grouping]":
        """The rows of the chosen groups, and their grouping."""
        grouping = Grouping(self.sizes[chosen])
        first, last = np.flatnonzero(chosen)[[0, -1]].tolist()
        are_consecutive = last - first + 1 == grouping.count
        if are_consecutive:  # a slice spares copying the rows
            return self.span(slice(first, last + 1)), grouping
        return np.flatnonzero(np.repeat(chosen, self.sizes)), grouping

    def row_codes(self) -> Integers:
        """The group of each row."""
        groups = np.arange(self.count, dtype=np.min_scalar_type(self.count))
        return np.repeat(groups, self.sizes)

    def places(self) -> Integers:
        """The place of each row within its group."""
        return np.arange(self.sizes.sum()) - self.broadcast(self.starts)

    def argsort(self, values: Floats) -> Integers:
        """The order that sorts each group and leaves it in its place."""
        by_value = np.argsort(values, axis=-1)
        if self.count == 1:
            return by_value
        by_group = np.argsort(self.row_codes()[by_value], axis=-1, kind="stable")
        return np.take_along_axis(by_value, by_group, axis=-1)

    def equal_blocks(self, weights: Floats | Integers, count: int | Integers) -> Integers:
        """Cuts each group into `count` blocks of about equal weight. Gives the block of each item.

        An item goes to the block that holds the middle of its weight.
        """
        shares = weights / self.broadcast(self.sum(weights))
        # Each group's shares add up to one, so the running total enters group g at g.
        middles = np.cumsum(shares) - shares / 2 - self.row_codes()
        return (middles * count + _EDGE_SLACK).astype(np.intp).clip(0, count - 1)

    def subdivide(self, codes: Integers) -> "tuple[Integers, Grouping]":
        """Cuts each group into cells: its rows that share a code.

        Gives the cell of each row, and the grouping of the cells. Cells are numbered by group,
        and within a group by code.
        """
        n_codes = int(codes.max()) + 1
        pairs = self.row_codes().astype(np.int64) * n_codes + codes
        if self.count * n_codes <= len(pairs):  # then counting is quicker than sorting
            is_used = np.bincount(pairs) > 0
            used_pairs = np.flatnonzero(is_used)
            cell_of_row = (np.cumsum(is_used) - 1)[pairs]
        else:
            used_pairs, cell_of_row = np.unique(pairs, return_inverse=True)
        group_of_cell = used_pairs // n_codes
        return cell_of_row, Grouping(np.bincount(group_of_cell))


def gather_by_code(codes: Integers) -> tuple[Integers, Integers, Grouping]:
    """The order that brings equal codes together, the codes that occur, and a group for each."""
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    return np.argsort(codes, kind="stable"), present, Grouping(sizes[present])
