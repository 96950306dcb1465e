"""The draws of forecasts that differ in how many they have, as a long table can give them."""

from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.grouping import Grouping


@dataclass(frozen=True)
class UnevenSamples:
    """Filled up to the longest row, they could take the square of the memory that they do."""

    values: Floats  # row after row
    rows: Grouping

    def __len__(self) -> int:
        return self.rows.count

    def select(self, rows: Integers) -> "Floats | UnevenSamples":
        """A negative index gives a row with one missing draw."""
        is_absent = rows < 0
        selected = Grouping(np.where(is_absent, 1, self.rows.sizes[rows]))
        shifts = np.repeat(self.rows.starts[rows] - selected.starts, selected.sizes)
        values = self.values[shifts + np.arange(len(shifts))]
        values[selected.starts[is_absent]] = np.nan
        return samples_of(values, selected)

    def row_codes(self) -> Floats:
        """A number that rows share if they have the same draws. NaN if all those are missing."""
        is_missing = np.isnan(self.values)
        values = np.where(is_missing, np.nan, self.values + 0.0)  # one NaN and one zero
        code_of: dict[bytes, int] = {}
        codes = [
            code_of.setdefault(draws.tobytes(), len(code_of))
            for draws in np.split(values, self.rows.starts[1:])
        ]
        return np.where(self.rows.minimum(is_missing), np.nan, codes)


def samples_of(values: Floats, rows: Grouping) -> Floats | UnevenSamples:
    """Shaped (rows, draws), if the rows have equally many."""
    most = int(rows.sizes.max(initial=1))
    if len(values) == rows.count * most:
        return values.reshape(rows.count, most)
    return UnevenSamples(values, rows)
