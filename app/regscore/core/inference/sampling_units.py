"""What a resample draws: rows, or whole sets of rows that belong together."""

from dataclasses import dataclass, replace

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping, gather_by_code

# Few enough that each outlasts the errors' memory, and enough to tell their spread.
TIME_BLOCKS = 12
BUCKETS = 1024
MOST_UNBUCKETED = 2 * BUCKETS


@dataclass(frozen=True)
class SamplingUnits:
    """Each group of rows draws from its own units."""

    grouping: Grouping  # of the units
    of_row: Integers | None = None  # None where each row is a unit

    @classmethod
    def sharing(
        cls, codes: Integers, rows: Grouping, *, by_first_row: bool = False
    ) -> "SamplingUnits":
        """The rows of a group that share a code are one unit. Units are numbered by their codes or by their rows."""
        n_codes = int(codes.max()) + 1
        pairs = rows.row_codes().astype(np.int64) * n_codes + codes
        if rows.count * n_codes <= len(pairs):  # then counting is quicker than sorting
            is_used = np.bincount(pairs) > 0
            distinct, of_row = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[pairs]
        else:
            distinct, of_row = np.unique(pairs, return_inverse=True)
        if by_first_row:
            first_row = np.full(len(distinct), len(pairs))
            np.minimum.at(first_row, of_row, np.arange(len(pairs)))
            of_row = np.argsort(np.argsort(first_row))[of_row]
        return cls(Grouping(np.bincount(distinct // n_codes)), of_row)

    @classmethod
    def time_blocks(
        cls, dataset: Dataset, count: int = TIME_BLOCKS
    ) -> tuple["SamplingUnits", Integers]:
        """Each group's span in a few long blocks of about equal weight; and how many distinct times it has."""
        rows, times = dataset.grouping, dataset.times["time"]
        order = rows.argsort(times)
        opens_time = np.append(True, np.diff(times[order]) != 0)
        opens_time[rows.starts] = True
        at_times = Grouping(np.diff(np.flatnonzero(opens_time), append=len(order)))
        n_times = rows.sum(opens_time).astype(np.intp)
        of_rows = (
            np.ones(len(order))
            if dataset.scaled_weights is None
            else dataset.scaled_weights[0, order]
        )
        weights = at_times.sum(of_rows)
        # A time goes to the block that holds the middle of its weight. Each group's shares add up to one.
        shares = weights / np.repeat(Grouping(n_times).sum(weights), n_times)
        middles = np.cumsum(shares) - shares / 2 - np.repeat(np.arange(rows.count), n_times)
        blocks = np.empty(len(order), np.intp)
        blocks[order] = np.repeat(
            (middles * count + 1e-7).astype(np.intp).clip(0, count - 1), at_times.sizes
        )
        return cls.sharing(blocks, rows), n_times

    def crossed(self, other: "SamplingUnits", rows: Grouping) -> "SamplingUnits":
        """The rows that share a unit of each."""
        assert self.of_row is not None
        assert other.of_row is not None
        in_group = other.of_row - np.repeat(other.grouping.starts, rows.sizes)
        return SamplingUnits.sharing(self.of_row * (int(in_group.max()) + 1) + in_group, rows)

    def in_buckets(self, seed: int) -> "SamplingUnits":
        """Where a group has very many units, they are thrown into buckets at random. Resampling those is as good."""
        sizes = self.grouping.sizes
        if sizes.max() <= MOST_UNBUCKETED:
            return self
        buckets = np.random.default_rng([seed, 2]).integers(0, BUCKETS, int(sizes.sum()))
        if (small := sizes <= MOST_UNBUCKETED).any():
            own = np.arange(len(buckets)) - self.grouping.broadcast(self.grouping.starts)
            buckets = np.where(self.grouping.broadcast(small), own, buckets)
        of_units = SamplingUnits.sharing(buckets, self.grouping)
        assert of_units.of_row is not None
        return SamplingUnits(
            of_units.grouping,
            of_units.of_row if self.of_row is None else of_units.of_row[self.of_row],
        )

    def gathered(self, dataset: Dataset) -> Dataset:
        """The rows with a group for each unit."""
        assert self.of_row is not None
        order, _, grouping = gather_by_code(
            self.of_row.astype(np.min_scalar_type(int(self.grouping.sizes.sum())))
        )
        return replace(dataset, labels={}, times={}, forecasts=None).select(order, grouping)

    def of_groups(self, chosen: Mask, rows: Integers | slice) -> "SamplingUnits":
        """The units of the chosen groups, whose rows are `rows`."""
        grouping = Grouping(self.grouping.sizes[chosen])
        if self.of_row is None:
            return SamplingUnits(grouping)
        return SamplingUnits(
            grouping, (np.cumsum(np.repeat(chosen, self.grouping.sizes)) - 1)[self.of_row[rows]]
        )

    def effective_count(self, weights: Floats | None) -> Floats:
        """Kish's effective size of each group: uneven weights or units make it smaller than the count."""
        if self.of_row is not None:
            weights = np.bincount(self.of_row, None if weights is None else weights[0]).astype(
                np.float64
            )
        if weights is None:
            return self.grouping.sizes.astype(np.float64)
        kish = self.grouping.sum(weights) ** 2 / self.grouping.sum(weights * weights)
        return kish.reshape(-1).round(6)
