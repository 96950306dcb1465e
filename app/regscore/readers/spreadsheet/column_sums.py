"""The sums of the scored columns so far, and whether a row's numbers equal such a sum or a mean.

Values come as a matrix whose first axis is the columns, so `values[:, 0]` is the first row.
"""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.readers.tables.batch import RowNumbers

# How far a total may be off, as a share of the exact sum.
# A total is often worked out before its rows are rounded for display.
_TOLERANCE = 1e-3
_ROUGH_TOLERANCE = 0.2  # for a total that is out of date
_DWARFING_FACTOR = 10  # by which such a total must exceed every other row
_MOST_DECIMALS_SHOWN = 3
_FEWEST_ROWS_SUMMED = 3
_MOST_SUBTOTALS_TRIED = 3
_MOST_ROWS_OF_A_GROUP = 10_000
# Whole numbers up to these sizes equal a sum by chance too often to be a sign of a total.
LARGEST_RATING = 10
_LARGEST_SMALL_COUNT = 100


class CompleteRow(NamedTuple):
    """A row with nothing missing."""

    number: int  # in the file
    values: Floats


class ColumnSums:
    def __init__(self, n_columns: int) -> None:
        self.sums = np.zeros(n_columns)
        self.counts = np.zeros(n_columns)
        self.first: CompleteRow | None = None
        self.last: CompleteRow | None = None
        self.subtotal_row: int | None = None  # the first row that equals the sum of those above
        self.first_is_subtotal = False  # whether `first` equals the sum of the next rows
        # Each column's extremes, leaving out the first and the last complete row of each batch.
        self._lowest = np.full(n_columns, np.inf)
        self._highest = np.full(n_columns, -np.inf)

    def add(self, values: Floats, rows: RowNumbers) -> None:
        is_finite = np.isfinite(values)
        self.sums = self.sums + values.sum(axis=1, where=is_finite)
        self.counts = self.counts + np.count_nonzero(is_finite, axis=1)
        is_complete: Mask = np.logical_and.reduce(is_finite, axis=0)
        if not is_complete.any():
            return

        first = is_complete.argmax()
        last = len(is_complete) - 1 - is_complete[::-1].argmax()
        if self.first is None:
            self.first = CompleteRow(rows[first], values[:, first])
            # Subtotals are looked for in this first batch alone.
            terms = np.where(is_finite, values, 0)
            self.subtotal_row = _first_subtotal(terms, rows)
            self.first_is_subtotal = _opens_with_subtotal(terms[:, first:])
        self.last = CompleteRow(rows[last], values[:, last])

        between = values[:, first + 1 : last]
        self._lowest = np.fmin(self._lowest, np.fmin.reduce(between, axis=1, initial=np.inf))
        self._highest = np.fmax(self._highest, np.fmax.reduce(between, axis=1, initial=-np.inf))

    def end_rows(self) -> list[CompleteRow]:
        """The last row and the first, if there are enough others for either to be their total."""
        if self.first is None or self.last is None or self.counts.min() <= _FEWEST_ROWS_SUMMED:
            return []
        return [self.last, self.first]

    def is_sum_of_others(self, row: CompleteRow) -> bool:
        """Whether each of the row's values is the sum of the rest of its column, and none is 0."""
        sums_of_others = self.sums - row.values
        return bool((row.values != 0).all() and _is_close(sums_of_others, row.values).all())

    def is_roughly_sum_of_others(self, row: CompleteRow) -> bool:
        """Whether the row is near the sum of the others and dwarfs each, as a stale total does."""
        sizes = np.abs(row.values)
        # The sums include the row itself, so they are twice a true total.
        is_near = np.abs(self.sums - 2 * row.values) < _ROUGH_TOLERANCE * sizes
        # The more rows there are, the further one with heavy tails may stand out.
        factor = max(_DWARFING_FACTOR, np.sqrt(self.counts.min()))
        dwarfs_others = sizes > factor * np.fmax(-self._lowest, self._highest)
        has_many_others = self.counts.min() > _DWARFING_FACTOR
        return bool(has_many_others and (is_near & dwarfs_others).all())

    def is_mean_of_others(self, row: CompleteRow) -> bool:
        means = (self.sums - row.values) / (self.counts - 1)
        spreads = self._highest - self._lowest
        is_near = np.abs(means - row.values) < _TOLERANCE * spreads
        return bool((rounds_to(means, row.values) & is_near).all())

    def stands_out(self, row: CompleteRow) -> bool:
        """Whether the row has a value of a greater size than the rest of its column."""
        greatest_sizes = np.fmax(-self._lowest, self._highest)
        return bool((np.abs(row.values) > greatest_sizes).any())


def may_match_by_chance(stated: Floats) -> bool:
    """Ratings and small counts often equal a sum or a mean by chance."""
    return not _has_fraction(stated) and not (np.abs(stated) > LARGEST_RATING).any()


def rounds_to(exact: Floats, stated: Floats) -> Mask:
    """Which stated values are the exact ones, as a person may have rounded them."""
    matches = _is_close(exact, stated)
    for decimals in range(_MOST_DECIMALS_SHOWN + 1):
        matches |= (exact.round(decimals) == stated) & (stated != 0)
    return matches


def _first_subtotal(values: Floats, rows: RowNumbers) -> int | None:
    """The number of a row that equals the sum of those above it, whatever its label."""
    sums_above = values.cumsum(axis=1) - values
    equals_sum = (_is_close(sums_above, values) & (values != 0)).all(axis=0)
    for n_above in np.flatnonzero(equals_sum)[:_MOST_SUBTOTALS_TRIED]:
        if _is_sum_beyond_chance(values[:, n_above], values[:, :n_above]):
            return int(rows[n_above])
    return None


def _opens_with_subtotal(values: Floats) -> bool:
    """Whether the first row equals the sum of the next few.

    A pivot table puts each subtotal above its rows, and labels it with their group alone.
    """
    stated = values[:, :1]
    below = values[:, 1:_MOST_ROWS_OF_A_GROUP]
    equals_sum = (_is_close(below.cumsum(axis=1), stated) & (stated != 0)).all(axis=0)
    sizes = np.flatnonzero(equals_sum)[:_MOST_SUBTOTALS_TRIED] + 1
    return any(_is_sum_beyond_chance(stated[:, 0], below[:, :size]) for size in sizes)


def _is_sum_beyond_chance(stated: Floats, terms: Floats) -> bool:
    """Whether it is more than chance that the row `stated` is close to the sum of the terms."""
    n_terms = terms.shape[1]
    # 10 + 20 = 30 is no sign of anything. A sum of two rows must be exact, and a fraction.
    is_exact = np.allclose(terms.sum(axis=1), stated, rtol=1e-9, atol=0)
    is_telling_pair = n_terms == 2 and is_exact and _has_fraction(stated)
    sums_enough_rows = n_terms >= _FEWEST_ROWS_SUMMED or is_telling_pair
    has_a_whole_number = (stated % 1 == 0).any()
    may_be_counts = has_a_whole_number and (np.abs(stated) <= _LARGEST_SMALL_COUNT).all()
    if may_be_counts or not sums_enough_rows:
        return False
    # A running sum of both signs passes through many values. A true subtotal stands out.
    return bool((np.abs(stated) > np.abs(terms).max(axis=1)).any())


def _has_fraction(values: Floats) -> bool:
    return bool((values % 1).any())


def _is_close(exact: Floats, stated: Floats) -> Mask:
    is_within_tolerance: Mask = np.abs(exact - stated) <= _TOLERANCE * np.abs(exact)
    return is_within_tolerance & np.isfinite(exact)
