"""Scores seeded resamples, the same for all models. Each is a count for each unit, which multiplies its weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from regscore.core.data.arrays import Floats, Grouping, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.units import Units
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.base import Reduction, Statistics
from regscore.core.statistics.moments import Moments, PooledStatistics
from regscore.core.statistics.of_dataset import moments_of, statistics_of
from regscore.core.statistics.of_rows import ResampledStatistics

# These two bound memory and change no result: drawn values at a time, and scores held at a time.
CHUNK_VALUES = 2**17
BATCH_SCORES = 2**22
JACKKNIFE_BLOCKS = 100

Counts = Callable[[range], Floats]
# From counts shaped (resamples, units) to each model's statistics.
Resampled = Callable[[Floats], Sequence[Statistics]]


@dataclass(frozen=True)
class RowPopulation:
    """The rows themselves, which any metric can use."""

    dataset: Dataset
    drawn: Units

    @property
    def units(self) -> Grouping:
        return self.drawn.grouping

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.dataset.predictions), self.dataset.n_outputs, self.dataset.n_rows

    def of_groups(self, chosen: Mask) -> "RowPopulation":
        rows, grouping = self.dataset.grouping.choose(chosen)
        return RowPopulation(self.dataset.select(rows, grouping), self.drawn.of_groups(chosen, rows))

    def resampled(self) -> Resampled:
        originals = [statistics_of(self.dataset, model) for model in range(self.shape[0])]
        return lambda counts: [ResampledStatistics(each, counts, self.drawn.of_row) for each in originals]


@dataclass(frozen=True)
class MomentPopulation:
    """Each unit's moments, for metrics that merge. A resample then costs nothing for the rows."""

    models: Sequence[Moments]
    units: Grouping

    @classmethod
    def of(cls, dataset: Dataset, units: Units, reductions: Sequence[Reduction]) -> Self:
        by_unit = units.gathered(dataset)
        models = [moments_of(by_unit, model, reductions) for model in range(len(dataset.predictions))]
        return cls(models, units.grouping)

    @property
    def shape(self) -> tuple[int, int, int]:
        n_outputs, n_units = next(iter(self.models[0].values.values())).shape
        return len(self.models), n_outputs, n_units

    def of_groups(self, chosen: Mask) -> "MomentPopulation":
        units, grouping = self.units.choose(chosen)
        return MomentPopulation([moments.select(units) for moments in self.models], grouping)

    def resampled(self) -> Resampled:
        return lambda counts: [PooledStatistics(each, self.units, counts[:, np.newaxis]) for each in self.models]


# What resamples are drawn from. Its shape is its models, its outputs, and the values that a resample weighs for each.
Population = RowPopulation | MomentPopulation


@dataclass(frozen=True)
class Replicates:
    """The scores of some groups' resamples, shaped (resamples, models, measures, outputs, groups)."""

    groups: Integers
    bootstrap: Floats
    jackknife: Floats  # each leaves out one block of units; NaN for a block that the group does not fill


def replicate(
    population: Population, metric_set: MetricSet, chosen: Mask, resamples: int, seed: int
) -> Iterator[Replicates]:
    population = population if chosen.all() else population.of_groups(chosen)
    units, (n_models, n_outputs, _) = population.units, population.shape
    n_blocks = min(JACKKNIFE_BLOCKS, int(units.sizes.max()))
    blocks = _random_blocks(units, n_blocks, seed)
    batch_size = max(1, BATCH_SCORES // (resamples * n_models * len(metric_set.measures) * (n_outputs + 1)))

    for first in range(0, units.count, batch_size):
        batch = slice(first, first + batch_size)
        in_batch = np.arange(units.count) // batch_size == first // batch_size
        part = population if batch_size >= units.count else population.of_groups(in_batch)
        score, span = _scores_of_counts(part, metric_set), units.span(batch)
        bootstrap = score(resamples, _Draws(part.units, span, int(units.sizes.sum()), seed).next_counts)
        jackknife = score(n_blocks, _leaving_out(blocks[span]))
        unfilled = np.arange(n_blocks).reshape(-1, 1, 1, 1, 1) >= part.units.sizes
        yield Replicates(np.flatnonzero(chosen)[batch], bootstrap, np.where(unfilled, np.nan, jackknife))


def _scores_of_counts(population: Population, metric_set: MetricSet) -> Callable[[int, Counts], Floats]:
    resampled, (_, n_outputs, n_values) = population.resampled(), population.shape
    chunk_size = max(1, CHUNK_VALUES // (n_outputs * n_values))

    def score(total: int, counts_of: Counts) -> Floats:
        chunks = []
        for first in range(0, total, chunk_size):
            counts = counts_of(range(first, min(first + chunk_size, total)))
            chunks.append(np.stack([metric_set.score(each) for each in resampled(counts)], axis=1))
        return np.concatenate(chunks)

    return score


class _Draws:
    """Each draw of each resample has its own place in the seed's stream, so it is the same however the work is cut up.

    A draw takes half of a 64-bit word. A batch reads the words of its own `span` of units, and skips the others.
    """

    def __init__(self, units: Grouping, span: slice, n_units: int, seed: int) -> None:
        first_word, first_half = divmod(span.start, 2)
        self._halves = slice(first_half, first_half + span.stop - span.start)
        self._words = (self._halves.stop + 1) // 2
        self._words_of_others = (n_units + 1) // 2 - self._words
        self._sizes, self._starts = units.spread(units.sizes), units.spread(units.starts)
        self._stream = np.random.PCG64(seed).advance(first_word)

    def next_counts(self, resamples: range) -> Floats:
        if self._words_of_others:
            words = np.empty((len(resamples), self._words), dtype=np.uint64)
            for row in words:
                row[:] = self._stream.random_raw(self._words)
                self._stream.advance(self._words_of_others)
        else:
            words = self._stream.random_raw((len(resamples), self._words))
        drawn = words.view(np.uint32)[:, self._halves].astype(np.int64)
        drawn *= self._sizes
        drawn >>= 32
        drawn += self._starts + drawn.shape[1] * np.arange(len(resamples))[:, np.newaxis]
        counts = np.zeros(drawn.shape)
        np.add.at(counts.ravel(), drawn.ravel(), 1.0)
        return counts


def _leaving_out(blocks: Integers) -> Counts:
    return lambda left_out: np.not_equal(blocks, np.array(left_out)[:, np.newaxis]).astype(np.float64)


def _random_blocks(units: Grouping, n_blocks: int, seed: int) -> Integers:
    """Deal each group's units into blocks at random: dealing sorted rows in turn would make the blocks too alike."""
    shuffled = units.argsort(np.random.default_rng([seed, 1]).random(int(units.sizes.sum())))
    return (shuffled - units.spread(units.starts)) % n_blocks
