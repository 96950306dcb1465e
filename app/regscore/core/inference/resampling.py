"""Scores seeded resamples of a population. All models get the same resamples.

A resample is a count for each sampling unit, which multiplies the weights of the unit's rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.draws import BootstrapDraws, Draws, JackknifeDraws, jackknife_blocks
from regscore.core.inference.populations import Population
from regscore.core.metrics.metric_set import MetricSet

JACKKNIFE_BLOCKS = 100

# These two bound the memory, and change no result.
BATCH_SCORES = 2**22  # the scores that are held for a batch of groups
CHUNK_VALUES = 2**17  # the values that are weighed for a chunk of resamples


@dataclass(frozen=True)
class Replicates:
    """The scores of some groups, shaped (resamples, models, measures, outputs, groups)."""

    groups: Integers
    bootstrap: Floats
    jackknife: Floats  # each leaves out one block of units; NaN where the group has no such block


def replicate(
    population: Population, metric_set: MetricSet, chosen: Mask, resamples: int, seed: int
) -> Iterator[Replicates]:
    """The replicates of the chosen groups, a batch of groups at a time."""
    if not chosen.all():
        population = population.of_groups(chosen)
    groups = np.flatnonzero(chosen)
    units = population.units_by_group
    n_units = int(units.sizes.sum())
    n_blocks = min(JACKKNIFE_BLOCKS, int(units.sizes.max()))
    block_of_unit = jackknife_blocks(units, n_blocks, seed)

    n_models, n_outputs, _ = population.shape
    scores_of_a_measure = n_outputs + 1  # one for each output, and the overall score
    scores_of_a_group = resamples * n_models * len(metric_set.measures) * scores_of_a_measure
    batch_size = max(1, BATCH_SCORES // scores_of_a_group)

    for first in range(0, units.count, batch_size):
        batch = slice(first, first + batch_size)
        span = units.span(batch)
        part = _of_batch(population, batch)
        scorer = _Scorer(part, metric_set)

        draws = BootstrapDraws(part.units_by_group, span, n_units, seed)
        bootstrap = scorer.score(draws, resamples)

        jackknife = scorer.score(JackknifeDraws(block_of_unit[span]), n_blocks)
        # A group with fewer units than there are blocks has nothing in the last ones.
        block_numbers = np.arange(n_blocks).reshape(-1, 1, 1, 1, 1)
        lacks_block = block_numbers >= part.units_by_group.sizes
        yield Replicates(groups[batch], bootstrap, np.where(lacks_block, np.nan, jackknife))


def _of_batch(population: Population, batch: slice) -> Population:
    is_in_batch = np.zeros(population.units_by_group.count, dtype=bool)
    is_in_batch[batch] = True
    if is_in_batch.all():
        return population
    return population.of_groups(is_in_batch)


class _Scorer:
    """Scores the resamples of a population, a chunk of them at a time."""

    def __init__(self, population: Population, metric_set: MetricSet) -> None:
        self._resample = population.resampler()
        self._metric_set = metric_set
        _, n_outputs, n_values = population.shape
        self._chunk_size = max(1, CHUNK_VALUES // (n_outputs * n_values))

    def score(self, draws: Draws, n_resamples: int) -> Floats:
        chunks = []
        for first in range(0, n_resamples, self._chunk_size):
            counts = draws.counts(range(first, min(first + self._chunk_size, n_resamples)))
            of_models = [self._metric_set.score(model) for model in self._resample(counts)]
            chunks.append(np.stack(of_models, axis=1))
        return np.concatenate(chunks)
