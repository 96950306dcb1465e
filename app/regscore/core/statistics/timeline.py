"""Moments in consecutive periods, which show how the errors move over time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.data.times import DAY
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.of_dataset import moments_of
from regscore.core.statistics.terms import ABSOLUTE_ERROR, ERROR, SQUARED_ERROR

# What the times count. With no times, the order of the rows stands in for them.
Clock = Literal["dates", "numbers", "rows"]

ERROR_SUMS = [Reduction("sum", term) for term in (ERROR, ABSOLUTE_ERROR, SQUARED_ERROR)]


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """Moments by cell, which is one group's rows in one period. Sorted by group, then by time."""

    clock: Clock
    groups: Integers  # of each cell
    starts: Floats  # the first time in each cell
    models: Sequence[Moments]
    reductions: Sequence[Reduction]  # that each model has
    errors: Moments  # the first model's ERROR_SUMS, with no weights; NaN where they are not known

    @property
    def cells_by_group(self) -> Grouping:
        return Grouping(np.bincount(self.groups))

    @property
    def sizes(self) -> Integers:
        return self.errors.sizes

    @property
    def resampling_unit(self) -> str:
        """What a reply calls a run of its cells."""
        return "row_block" if self.clock == "rows" else "time_block"

    def pooled(self, periods: Floats | Integers) -> "Timeline":
        """The timeline with a group's cells merged where they share a value of `periods`."""
        codes = _cell_codes(self.groups, periods)
        order, _, pools = gather_by_code(codes)
        return replace(
            self,
            groups=self.groups[order[pools.starts]],
            starts=pools.minimum(self.starts[order]),
            models=[moments.pooled(codes, self.reductions) for moments in self.models],
            errors=self.errors.pooled(codes, ERROR_SUMS),
        )

    def coarsened(self, most_periods: int) -> "Timeline":
        return self.pooled(periods_of(self.starts, self.clock, most_periods))

    def in_runs(self, count: int, fewest_rows: int = 1) -> "Timeline":
        """The timeline with each group's cells merged into up to `count` runs of like size."""
        groups = self.cells_by_group
        counts = (groups.sum(self.sizes) // fewest_rows).clip(1, count).astype(np.intp)
        return self.pooled(groups.equal_blocks(self.sizes, groups.broadcast(counts)))

    def of_group(self, group: int) -> "Timeline":
        cells = np.flatnonzero(self.groups == group)
        return replace(
            self,
            groups=np.zeros(len(cells), np.intp),
            starts=self.starts[cells],
            models=[moments.select(cells) for moments in self.models],
            errors=self.errors.select(cells),
        )


def timeline_of(
    dataset: Dataset,
    *,
    groups: Integers,
    times: Floats,
    clock: Clock,
    most_periods: int,
    reductions: Sequence[Reduction],
) -> Timeline:
    """The dataset's moments in up to `most_periods` periods. `groups` and `times` are by row."""
    periods = periods_of(times, clock, most_periods)
    order, _, cells = gather_by_code(_cell_codes(groups, periods))
    by_cell = replace(dataset, labels={}, times={}).select(order, cells)
    n_models = len(dataset.predictions)
    return Timeline(
        clock=clock,
        groups=groups[order[cells.starts]].astype(np.intp),
        starts=cells.minimum(times[order]),
        models=[moments_of(by_cell, model, reductions) for model in range(n_models)],
        reductions=reductions,
        errors=moments_of(replace(by_cell, weights=None), model=0, reductions=ERROR_SUMS),
    )


def periods_of(times: Floats, clock: Clock, most_periods: int) -> Floats:
    """A number for each time's period.

    A period is a day, or a step of one, times a power of two. So the periods of a short span fit
    into those of any longer span that it is merged into.
    """
    steps = times / (DAY if clock == "dates" else 1)
    # Each end is divided first, since the span itself may overflow.
    length = steps.max() / (most_periods - 1) - steps.min() / (most_periods - 1)
    _, exponent = math.frexp(length)
    return np.floor(np.ldexp(steps, -exponent))


def _cell_codes(groups: Integers, periods: Floats | Integers) -> Integers:
    """Numbers the pairs of group and period that occur, from 0 and in order."""
    steps = (periods - periods.min()).astype(np.int64)
    pairs = groups.astype(np.int64) * (int(steps.max()) + 1) + steps
    return np.unique(pairs, return_inverse=True)[1]
