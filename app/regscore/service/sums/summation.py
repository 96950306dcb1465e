"""How the scored sums came from the rows that were sent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.columns import NumberColumn
from regscore.core.data.sums import Sums
from regscore.core.errors import CellError
from regscore.service.sums.key import SumKey


@dataclass(frozen=True)
class Summation:
    key: SumKey
    sums: Sums
    present: Mapping[str, Mask]  # for each field with a gap, the rows that have a value

    @property
    def n_summed(self) -> int:
        return len(self.sums.of_row) - self.n_dropped

    @property
    def n_dropped(self) -> int:
        """How many rows were left out of their sums, for a missing value."""
        counts_row = self.sums.counts_row
        return 0 if counts_row is None else int(np.count_nonzero(~counts_row))

    def count_complete(self, needed: Iterable[NumberColumn]) -> Floats:
        """For each sum, how many of its rows had a value in each of the `needed` columns."""
        masks = [self.present[column.field] for column in needed if column.field in self.present]
        return self.sums.count(np.logical_and.reduce(masks) if masks else None)

    def first_row(self, index: int) -> int:
        """The first row of the sum at `index`, among the rows that were sent."""
        return int(self.sums.first_rows[index])

    def name_of(self, index: int) -> str:
        """The labels of the sum at `index`, such as `north * 2026-W03`."""
        return self.key.of_row(self.first_row(index))

    def in_rows(self, error: CellError) -> CellError:
        """An error that points at a sum, moved to point at that sum's first row."""
        return error.at(error.field, self.first_row(error.index))
