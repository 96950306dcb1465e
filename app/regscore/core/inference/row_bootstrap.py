"""The bootstrap of a dataset's rows, over any sampling units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.bootstrap import build_intervals
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
)
from regscore.core.inference.populations import MomentPopulation, Population, RowPopulation
from regscore.core.inference.resampling import Replicates, replicate
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.inference.withholding import FEWEST_UNITS
from regscore.core.metrics.metric_set import MetricSet


@dataclass(frozen=True)
class RowBootstrap:
    """Bootstraps a dataset's scores. Each call of `over` says which units to draw."""

    dataset: Dataset
    metric_set: MetricSet
    scores: Floats  # (models, measures, outputs, groups)
    options: IntervalOptions
    baseline: int | None  # None where no differences are wanted

    def over(self, units: SamplingUnits, fewest_units: float = FEWEST_UNITS) -> Uncertainty:
        """The intervals, if these units are independent of each other."""
        weights = self.dataset.scaled_weights
        sizes = EffectiveSizes(
            units=units.effective_count(weights),
            rows=SamplingUnits(self.dataset.grouping).effective_count(weights),
        )
        drawn = units.in_buckets(self.options.seed)
        options = replace(self.options, fewest_units=fewest_units)

        # Where a unit holds several rows, metrics that merge are scored from its moments.
        merges = np.array([measure.is_mergeable for measure in self.metric_set.measures])
        units_span_rows = drawn.of_row is not None
        uses_moments = merges & units_span_rows

        of_scores = Intervals.absent(self.scores.shape)
        of_differences = None
        if self.baseline is not None:
            overall_scores = self.scores[:, :, :1]
            of_differences = Intervals.absent(overall_scores.shape)
        for from_moments in (True, False):
            positions = np.flatnonzero(uses_moments == from_moments).tolist()
            if not positions:
                continue
            part = self._of_measures(positions, drawn, sizes, options, from_moments=from_moments)
            of_scores.put(np.s_[:, positions], part.of_scores)
            if of_differences is not None and part.of_differences is not None:
                of_differences.put(np.s_[:, positions], part.of_differences)
        return Uncertainty(of_scores, of_differences, sizes)

    def _of_measures(
        self,
        positions: list[int],
        units: SamplingUnits,
        sizes: EffectiveSizes,
        options: IntervalOptions,
        *,
        from_moments: bool,
    ) -> Uncertainty:
        """The intervals of the measures at some positions of the metric set."""
        metric_set = self.metric_set.only(positions)

        def replicates_of(groups: Mask) -> Iterator[Replicates]:
            population: Population
            if from_moments:
                population = MomentPopulation.of(self.dataset, units, metric_set.all_reductions)
            else:
                population = RowPopulation(self.dataset, units)
            return replicate(population, metric_set, groups, options.resamples, options.seed)

        scores = self.scores[:, positions]
        return build_intervals(
            replicates_of, sizes, scores, metric_set.measures, options, self.baseline
        )
