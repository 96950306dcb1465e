"""The intervals of a summary's slice: from its buckets, and from its timeline if it has one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dependence import Persistence
from regscore.core.data.grouping import Grouping
from regscore.core.inference.bootstrap import build_intervals
from regscore.core.inference.intervals import EffectiveSizes, IntervalOptions, Uncertainty
from regscore.core.inference.populations import MomentPopulation
from regscore.core.inference.resampling import replicate
from regscore.core.inference.sampling_units import BLOCKS, SamplingUnits
from regscore.core.inference.schemes import ResamplingScheme
from regscore.core.inference.widening import widest, withhold_for_few_times, withhold_if_lasting
from regscore.core.inference.withholding import FEWEST_TIMES, FEWEST_UNITS
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.timeline import Timeline
from regscore.service.slices import ScoredSlice
from regscore.service.summaries.summary import Summary, SummarySlice


@dataclass(frozen=True, kw_only=True)
class SummaryBootstrap:
    summary: Summary
    scored: ScoredSlice
    options: IntervalOptions
    baseline: int | None
    wanted: Mask | bool = True  # the groups that need intervals

    def over_buckets(self, part: SummarySlice) -> tuple[Uncertainty, ResamplingScheme]:
        """The intervals from resampling each group's buckets, and how a reply describes that."""
        cells_by_group = Grouping(np.bincount(part.groups))
        # Each row counts as a unit only if the rows are independent, and weigh the same.
        n_units = self.scored.sizes.astype(np.float64)
        if self.summary.weighted or self.summary.clustered:
            n_units = _effective_cells(part.models[0], cells_by_group)
        scheme = ResamplingScheme("row", int(self.scored.sizes[0]))
        if self.summary.clustered:
            scheme = ResamplingScheme("bucket", int(cells_by_group.sizes[0]))
        return self._over(part.models, cells_by_group, n_units), scheme

    def with_blocks(
        self, of_buckets: Uncertainty, timeline: Timeline, persistence: Persistence | None
    ) -> tuple[Uncertainty, ResamplingScheme]:
        """Resamples blocks of the timeline too, and keeps the widest interval, as for rows.

        These blocks cannot have the very edges that the rows' would. So they are cut in two ways,
        and their interval is then seldom narrower than that of the rows.
        """
        uncertainty = of_buckets
        for count in (BLOCKS - 1, BLOCKS):
            blocks = timeline.in_runs(count)
            by_group = blocks.cells_by_group
            n_blocks = _effective_cells(blocks.models[0], by_group)
            over_blocks = self._over(blocks.models, by_group, n_blocks)
            uncertainty = widest(uncertainty, over_blocks)
        # From here on, `by_group` and `n_blocks` are those of the last cut, into BLOCKS.
        withhold_if_lasting(uncertainty, persistence)
        if timeline.clock != "rows":
            n_times = timeline.cells_by_group.sizes
            has_few_times = (n_times < FEWEST_TIMES) | (n_blocks < FEWEST_UNITS)
            withhold_for_few_times(uncertainty, has_few_times)
        return uncertainty, ResamplingScheme(timeline.resampling_unit, int(by_group.sizes[0]))

    def _over(self, models: Sequence[Moments], by_group: Grouping, n_units: Floats) -> Uncertainty:
        """The intervals from resampling each group's cells, which are worth `n_units` units."""
        scored = self.scored
        replicates_of = partial(
            replicate,
            MomentPopulation(models, by_group),
            scored.plan.metric_set,
            resamples=self.options.resamples,
            seed=self.options.seed,
        )
        # A group that is not wanted is given no units, so that it is not resampled.
        units = n_units * self.wanted
        sizes = EffectiveSizes(units=units, rows=scored.sizes.astype(np.float64))
        return build_intervals(
            replicates_of, sizes, scored.scores, scored.plan.measures, self.options, self.baseline
        )


def _effective_cells(cells: Moments, by_group: Grouping) -> Floats:
    """Kish's effective number of cells in each group."""
    # A cell's weight is total_weight × 2^weight_exponent. Each group is brought to one scale.
    largest_exponent = by_group.broadcast(by_group.maximum(cells.weight_exponent))
    weights = np.ldexp(cells.total_weight, cells.weight_exponent - largest_exponent)
    return SamplingUnits(by_group).effective_count(weights)
