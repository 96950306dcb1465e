"""Scores seeded resamples, the same for all models. Each is a count for each unit, which multiplies its weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.statistics.base import Reduction, Statistics
from regscore.core.statistics.moments import Moments, PooledStatistics
from regscore.core.statistics.of_dataset import moments_of, statistics_of
from regscore.core.statistics.of_rows import ResampledStatistics

# From counts shaped (resamples, units) to each model's statistics.
Resampled = Callable[[Floats], Sequence[Statistics]]


@dataclass(frozen=True)
class RowPopulation:
    """The rows themselves, which any metric can use."""

    dataset: Dataset
    drawn: SamplingUnits

    @property
    def units(self) -> Grouping:
        return self.drawn.grouping

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.dataset.predictions), self.dataset.n_outputs, self.dataset.n_rows

    def of_groups(self, chosen: Mask) -> "RowPopulation":
        rows, grouping = self.dataset.grouping.choose(chosen)
        return RowPopulation(
            self.dataset.select(rows, grouping), self.drawn.of_groups(chosen, rows)
        )

    def resampled(self) -> Resampled:
        originals = [statistics_of(self.dataset, model) for model in range(self.shape[0])]
        return lambda counts: [
            ResampledStatistics(each, counts, self.drawn.of_row) for each in originals
        ]


@dataclass(frozen=True)
class MomentPopulation:
    """Each unit's moments, for metrics that merge. A resample then costs nothing for the rows."""

    models: Sequence[Moments]
    units: Grouping

    @classmethod
    def of(cls, dataset: Dataset, units: SamplingUnits, reductions: Sequence[Reduction]) -> Self:
        by_unit = units.gathered(dataset)
        models = [
            moments_of(by_unit, model, reductions) for model in range(len(dataset.predictions))
        ]
        return cls(models, units.grouping)

    @property
    def shape(self) -> tuple[int, int, int]:
        n_outputs, n_units = next(iter(self.models[0].values.values())).shape
        return len(self.models), n_outputs, n_units

    def of_groups(self, chosen: Mask) -> "MomentPopulation":
        units, grouping = self.units.choose(chosen)
        return MomentPopulation([moments.select(units) for moments in self.models], grouping)

    def resampled(self) -> Resampled:
        return lambda counts: [
            PooledStatistics(each, self.units, counts[:, np.newaxis]) for each in self.models
        ]


# What resamples are drawn from. Its shape is its models, its outputs, and the values that a resample weighs for each.
Population = RowPopulation | MomentPopulation
