"""What a resample draws: rows, or whole sets of rows that belong together."""

from dataclasses import dataclass, replace

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.seeds import Purpose, generator_for

# Few enough that each block is longer than errors stay alike, and enough to show their spread.
BLOCKS = 12
# A group with more than `MOST_UNBUCKETED` units draws this many buckets of them instead.
BUCKETS = 1024
MOST_UNBUCKETED = 2 * BUCKETS


@dataclass(frozen=True)
class SamplingUnits:
    """Each group of rows draws from units of its own. The units are numbered group by group."""

    grouping: Grouping  # of the units
    of_row: Integers | None = None  # None where each row is a unit

    @classmethod
    def sharing(
        cls, codes: Integers, rows: Grouping, *, by_first_row: bool = False
    ) -> "SamplingUnits":
        """The rows of a group that share a code are one unit.

        Units are numbered in the order of their codes, or with `by_first_row` of their first rows.
        """
        unit_of_row, grouping = rows.subdivide(codes)
        if by_first_row:
            n_rows = len(unit_of_row)
            first_rows = np.full(int(grouping.sizes.sum()), n_rows)
            np.minimum.at(first_rows, unit_of_row, np.arange(n_rows))
            ranks = np.argsort(np.argsort(first_rows))
            unit_of_row = ranks[unit_of_row]
        return cls(grouping, unit_of_row)

    @classmethod
    def time_blocks(cls, dataset: Dataset, count: int = BLOCKS) -> tuple["SamplingUnits", Integers]:
        """Cuts each group's span of time into `count` blocks of about equal weight.

        Gives the blocks, and each group's number of distinct times.
        """
        groups = dataset.grouping
        times = dataset.times["time"]
        order = groups.argsort(times)

        is_new_time = np.append(True, np.diff(times[order]) != 0)
        is_new_time[groups.starts] = True
        rows_by_time = Grouping(np.diff(np.flatnonzero(is_new_time), append=dataset.n_rows))
        n_times = groups.sum(is_new_time).astype(np.intp)

        weights = dataset.scaled_weights
        sorted_weights = np.ones(dataset.n_rows) if weights is None else weights[0, order]
        block_of_time = Grouping(n_times).equal_blocks(rows_by_time.sum(sorted_weights), count)
        block_of_row = np.empty(dataset.n_rows, np.intp)
        block_of_row[order] = np.repeat(block_of_time, rows_by_time.sizes)
        return cls.sharing(block_of_row, groups), n_times

    @classmethod
    def row_blocks(cls, dataset: Dataset) -> "SamplingUnits":
        """Each group's rows, as they are stored, in blocks of about equal weight."""
        weights = dataset.scaled_weights
        of_rows = np.ones(dataset.n_rows) if weights is None else weights[0]
        return cls.sharing(dataset.grouping.equal_blocks(of_rows, BLOCKS), dataset.grouping)

    @property
    def count(self) -> int:
        """The number of units in all groups together."""
        return int(self.grouping.sizes.sum())

    def row_codes(self) -> Integers:
        """The unit of each row."""
        if self.of_row is None:
            return np.arange(self.count)
        return self.of_row

    def crossed(self, other: "SamplingUnits", rows: Grouping) -> "SamplingUnits":
        """Finer units: rows are together only if they share a unit both here and in `other`."""
        other_in_group = other.row_codes() - np.repeat(other.grouping.starts, rows.sizes)
        pairs = self.row_codes() * (int(other_in_group.max()) + 1) + other_in_group
        return SamplingUnits.sharing(pairs, rows)

    def in_buckets(self, seed: int) -> "SamplingUnits":
        """Coarser units: where a group has very many, they are thrown into buckets at random.

        Resampling the buckets is as good, and far quicker.
        """
        groups = self.grouping
        is_small = groups.sizes <= MOST_UNBUCKETED
        if is_small.all():
            return self
        codes = generator_for(Purpose.BUCKETS, seed).integers(0, BUCKETS, self.count)
        if is_small.any():
            own_codes = groups.places()
            codes = np.where(groups.broadcast(is_small), own_codes, codes)
        bucket_of_unit, buckets = groups.subdivide(codes)
        if self.of_row is None:
            return SamplingUnits(buckets, bucket_of_unit)
        return SamplingUnits(buckets, bucket_of_unit[self.of_row])

    def as_groups(self, dataset: Dataset) -> Dataset:
        """The dataset's numbers, with a group for each unit."""
        # numpy sorts narrow integers several times faster than wide ones.
        codes = self.row_codes().astype(np.min_scalar_type(self.count))
        order, _, grouping = gather_by_code(codes)
        numbers = replace(dataset, labels={}, times={}, forecasts=None)
        return numbers.select(order, grouping)

    def of_groups(self, chosen: Mask, rows: Integers | slice) -> "SamplingUnits":
        """The units of the chosen groups, whose rows are `rows`."""
        grouping = Grouping(self.grouping.sizes[chosen])
        if self.of_row is None:
            return SamplingUnits(grouping)
        is_kept = np.repeat(chosen, self.grouping.sizes)
        new_numbers = np.cumsum(is_kept) - 1
        return SamplingUnits(grouping, new_numbers[self.of_row[rows]])

    def effective_count(self, weights: Floats | None) -> Floats:
        """Kish's effective number of units in each group, given the weights of the rows.

        Uneven weights, or units of uneven size, make it smaller than the count.
        """
        if self.of_row is not None:
            row_weights = None if weights is None else weights[0]
            unit_weights = np.bincount(self.of_row, row_weights).astype(np.float64)
        elif weights is not None:
            unit_weights = weights
        else:
            return self.grouping.sizes.astype(np.float64)
        total = self.grouping.sum(unit_weights)
        total_of_squares = self.grouping.sum(unit_weights * unit_weights)
        # Rounded, so that ten equal weights count as ten and not as just under.
        return (total**2 / total_of_squares).reshape(-1).round(6)
