"""Which sum each row belongs to, and the adding up."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import EXACT_INTEGER_LIMIT, Floats, Integers, Mask

# While the possible codes are at most this many for each row, counting is quicker than sorting.
_MOST_CODES_A_ROW = 4


@dataclass(frozen=True)
class Sums:
    """The sums that some rows make, numbered in the order in which their first rows come."""

    of_row: Integers  # each row's sum
    first_rows: Integers  # of each sum: its first row that counts, or its first row if none does
    counts_row: Mask | None = None  # whether each row counts in its sum; None if all do

    @classmethod
    def of(cls, keys: Iterable[Integers], n_rows: int, counts_row: Mask | None = None) -> Self:
        """A sum for each combination of the keys that occurs. A key has a code for each row."""
        codes = combined_codes(keys, n_rows)
        n_codes = int(codes.max()) + 1
        first_of_code = _first_rows(codes, np.arange(n_rows), n_codes, absent=n_rows)
        first_rows = np.sort(first_of_code[first_of_code < n_rows])
        sum_of_code = np.empty(len(first_of_code), np.intp)
        sum_of_code[codes[first_rows]] = np.arange(len(first_rows))
        of_row = sum_of_code.take(codes)
        if counts_row is not None:
            rows = np.flatnonzero(counts_row)
            first_counted = _first_rows(of_row[rows], rows, len(first_rows), absent=n_rows)
            first_rows = np.where(first_counted < n_rows, first_counted, first_rows)
        return cls(of_row, first_rows, counts_row)

    def __len__(self) -> int:
        return len(self.first_rows)

    @cached_property
    def sizes(self) -> Floats:
        """How many rows count in each sum."""
        return self.count(self.counts_row)

    def count(self, rows: Mask | None) -> Floats:
        """How many of those rows each sum has. None stands for all rows."""
        return np.bincount(self.of_row, rows, minlength=len(self)).astype(np.float64)

    def add_up(self, values: Floats) -> Floats:
        """Each sum's total of values shaped (rows,) or (rows, columns). NaN if no row counts."""
        check_cancelled()
        rows = slice(None) if self.counts_row is None else self.counts_row
        totals = np.zeros((len(self), *values.shape[1:]))
        with np.errstate(over="ignore"):
            np.add.at(totals, self.of_row[rows], values[rows])
        totals[self.sizes == 0] = np.nan
        return totals

    def first_unlike(self, values: Floats | Integers) -> int | None:
        """The first row that counts, and has another value than the first of its sum."""
        expected = values[self.first_rows].take(self.of_row)
        is_unlike = values != expected
        if values.dtype.kind == "f":
            is_unlike &= ~(np.isnan(values) & np.isnan(expected))
        if self.counts_row is not None:
            is_unlike &= self.counts_row
        return int(is_unlike.argmax()) if is_unlike.any() else None


def combined_codes(keys: Iterable[Integers], n_rows: int) -> Integers:
    """A code for each row, which rows share if they agree in all the keys.

    Not every code is used, but none is far above `n_rows`.
    """
    codes = np.zeros(n_rows, np.intp)
    for key in keys:
        check_cancelled()
        codes *= int(key.max()) + 1
        codes += key
        if codes.max() > _MOST_CODES_A_ROW * n_rows:
            _, codes = np.unique(codes, return_inverse=True)
    return codes


def codes_of(numbers: Floats) -> Integers:
    """A code for each number, which equal numbers share. So do all that are missing."""
    lowest = numbers.min()
    span_is_narrow = numbers.max() < lowest + _MOST_CODES_A_ROW * len(numbers)
    # Whole numbers in a narrow span need no sorting.
    if span_is_narrow and abs(lowest) < EXACT_INTEGER_LIMIT:
        whole = numbers.astype(np.intp)
        if np.array_equal(whole, numbers):
            whole -= int(lowest)
            return whole
    return np.unique(numbers, return_inverse=True)[1]


def _first_rows(codes: Integers, rows: Integers, n_codes: int, *, absent: int) -> Integers:
    """For each code, the lowest of the rows that has it, or `absent` if none has."""
    first_rows = np.full(n_codes, absent)
    np.minimum.at(first_rows, codes, rows)
    return first_rows
