"""What resamples are drawn from: the rows, or the moments of each sampling unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.statistics.base import Reduction, Statistics
from regscore.core.statistics.moments import Moments, PooledStatistics
from regscore.core.statistics.of_dataset import moments_of, statistics_of
from regscore.core.statistics.of_resamples import ResampledStatistics

# Takes how often each unit was drawn, shaped (resamples, units). Gives each model's statistics.
Resampler = Callable[[Floats], Sequence[Statistics]]


class PopulationShape(NamedTuple):
    n_models: int
    n_outputs: int
    n_values: int  # that a resample weighs, for each model and output


@dataclass(frozen=True)
class RowPopulation:
    """The rows themselves, which any metric can use."""

    dataset: Dataset
    units: SamplingUnits

    @property
    def units_by_group(self) -> Grouping:
        return self.units.grouping

    @property
    def shape(self) -> PopulationShape:
        dataset = self.dataset
        return PopulationShape(len(dataset.predictions), dataset.n_outputs, dataset.n_rows)

    def of_groups(self, chosen: Mask) -> "RowPopulation":
        rows, grouping = self.dataset.grouping.choose(chosen)
        dataset = self.dataset.select(rows, grouping)
        return RowPopulation(dataset, self.units.of_groups(chosen, rows))

    def resampler(self) -> Resampler:
        originals = [statistics_of(self.dataset, model) for model in range(self.shape.n_models)]

        def resample(counts: Floats) -> list[Statistics]:
            return [ResampledStatistics(each, counts, self.units.of_row) for each in originals]

        return resample


@dataclass(frozen=True)
class MomentPopulation:
    """Each unit's moments, for metrics that merge. A resample then need not read the rows."""

    models: Sequence[Moments]  # each with a group for each unit
    units_by_group: Grouping

    @classmethod
    def of(cls, dataset: Dataset, units: SamplingUnits, reductions: Sequence[Reduction]) -> Self:
        by_unit = units.as_groups(dataset)
        n_models = len(dataset.predictions)
        models = [moments_of(by_unit, model, reductions) for model in range(n_models)]
        return cls(models, units.grouping)

    @property
    def shape(self) -> PopulationShape:
        any_reduction = next(iter(self.models[0].values.values()))
        n_outputs, n_units = any_reduction.shape
        return PopulationShape(len(self.models), n_outputs, n_units)

    def of_groups(self, chosen: Mask) -> "MomentPopulation":
        units, grouping = self.units_by_group.choose(chosen)
        return MomentPopulation([moments.select(units) for moments in self.models], grouping)

    def resampler(self) -> Resampler:
        def resample(counts: Floats) -> list[Statistics]:
            draws = counts[:, np.newaxis]  # with an axis for the outputs
            return [PooledStatistics(each, self.units_by_group, draws) for each in self.models]

        return resample


Population = RowPopulation | MomentPopulation
