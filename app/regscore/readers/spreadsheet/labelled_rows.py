"""Rows that are labelled as totals or means, and are scored since their numbers are no such thing.

A label alone says little: a firm is called Total, and a grade is average. It is doubted where such
rows stand together at an end of the table, or where one is larger than every other row.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats, Mask
from regscore.readers.spreadsheet.column_sums import may_match_by_chance
from regscore.readers.spreadsheet.summary_labels import names_a_summary
from regscore.readers.tables.batch import RowNumbers

MOST_ROWS_OF_STATISTICS = 10  # More rows with such labels may be a category of the data.
_CLEARLY_LARGER = 1.5  # times the largest of the other rows


class LabelledRow(NamedTuple):
    number: int
    position: int  # of the column that has its label
    label: str
    values: Floats


class LabelledRows:
    """Follows the rows that are scored, in order. Values have the columns as their first axis."""

    def __init__(self, n_columns: int) -> None:
        self._first: LabelledRow | None = None
        self._largest: LabelledRow | None = None  # by the size of its first value
        self._count = 0  # of the labelled rows
        # The other rows: in all, above the first labelled row, and above the last.
        self._n_others = 0
        self._n_others_above_first = 0
        self._n_others_above_last = 0
        self._largest_of_others = np.zeros(n_columns)

    def add(
        self, values: Floats, rows: RowNumbers, is_labelled: Mask, labels: dict[int, pl.Series]
    ) -> None:
        sizes = np.abs(values)
        is_other = ~is_labelled & ~np.isnan(values).all(axis=0)
        of_others = np.fmax.reduce(sizes, axis=1, initial=0, where=is_other)
        self._largest_of_others = np.fmax(self._largest_of_others, of_others)

        indices = np.flatnonzero(is_labelled & np.isfinite(values).all(axis=0))
        if len(indices):
            n_others_above = self._n_others + is_other.cumsum()[indices]
            if self._first is None:
                self._first = _row_at(int(indices[0]), values, rows, labels)
                self._n_others_above_first = int(n_others_above[0])
            self._n_others_above_last = int(n_others_above[-1])
            largest = _row_at(int(indices[sizes[0, indices].argmax()]), values, rows, labels)
            if self._largest is None or abs(largest.values[0]) > abs(self._largest.values[0]):
                self._largest = largest
            self._count += len(indices)
        self._n_others += int(np.count_nonzero(is_other))

    def doubted(self) -> LabelledRow | None:
        """The labelled row that is likely no data, if there is one."""
        if self._first is None or self._largest is None or not self._n_others:
            return None
        if may_match_by_chance(self._largest.values):
            return None
        are_at_bottom = self._n_others_above_first == self._n_others
        are_at_top = not self._n_others_above_last
        if (are_at_bottom or are_at_top) and self._count <= MOST_ROWS_OF_STATISTICS:
            return self._first
        stands_out = np.abs(self._largest.values) > _CLEARLY_LARGER * self._largest_of_others
        return self._largest if stands_out.all() else None


def _row_at(
    index: int, values: Floats, rows: RowNumbers, labels: dict[int, pl.Series]
) -> LabelledRow:
    for position, cells in labels.items():
        if names_a_summary(cells[index : index + 1]).item():
            return LabelledRow(int(rows[index]), position, cells[index].strip(), values[:, index])
    raise LookupError("the row has no such label")
