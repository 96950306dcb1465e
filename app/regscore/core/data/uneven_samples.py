"""The draws of forecasts that differ in how many they have, as a long table can give them."""

from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.grouping import Grouping


@dataclass(frozen=True)
class UnevenSamples:
    """All the draws in one flat array. Padding each row to the longest could square the memory."""

    values: Floats  # row after row
    rows: Grouping  # of the values, by row

    def __len__(self) -> int:
        return self.rows.count

    def select(self, rows: Integers) -> "Floats | UnevenSamples":
        """The samples of some rows. A negative index gives a row with one missing draw."""
        is_absent = rows < 0
        selected = Grouping(np.where(is_absent, 1, self.rows.sizes[rows]))
        # For each selected draw, how much further on it stands in `self.values`.
        shifts = np.repeat(self.rows.starts[rows] - selected.starts, selected.sizes)
        values = self.values[shifts + np.arange(len(shifts))]
        values[selected.starts[is_absent]] = np.nan
        return samples_of(values, selected)

    def row_codes(self) -> Floats:
        """A code for each row, shared by rows with the same draws. NaN if all are missing."""
        is_missing = np.isnan(self.values)
        # Rows are compared by their bytes, so all NaNs are made alike, and -0 is made 0.
        values = np.where(is_missing, np.nan, self.values + 0.0)
        code_of: dict[bytes, int] = {}
        codes = [
            code_of.setdefault(draws.tobytes(), len(code_of))
            for draws in np.split(values, self.rows.starts[1:])
        ]
        return np.where(self.rows.minimum(is_missing), np.nan, codes)


def samples_of(values: Floats, rows: Grouping) -> Floats | UnevenSamples:
    """The draws shaped (rows, draws) if the rows have equally many, or else `UnevenSamples`."""
    most = int(rows.sizes.max(initial=1))
    if len(values) == rows.count * most:
        return values.reshape(rows.count, most)
    return UnevenSamples(values, rows)
