"""Scores seeded resamples, the same for all models. Each is a count for each unit, which multiplies its weights."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.inference.populations import (
    Population,
)
from regscore.core.metrics.metric_set import MetricSet

# These two bound memory and change no result: drawn values at a time, and scores held at a time.
CHUNK_VALUES = 2**17
BATCH_SCORES = 2**22
JACKKNIFE_BLOCKS = 100

Counts = Callable[[range], Floats]


@dataclass(frozen=True)
class Replicates:
    """The scores of some groups' resamples, shaped (resamples, models, measures, outputs, groups)."""

    groups: Integers
    bootstrap: Floats
    jackknife: (
        Floats  # each leaves out one block of units; NaN for a block that the group does not fill
    )


def replicate(
    population: Population, metric_set: MetricSet, chosen: Mask, resamples: int, seed: int
) -> Iterator[Replicates]:
    population = population if chosen.all() else population.of_groups(chosen)
    units, (n_models, n_outputs, _) = population.units, population.shape
    n_blocks = min(JACKKNIFE_BLOCKS, int(units.sizes.max()))
    blocks = _random_blocks(units, n_blocks, seed)
    batch_size = max(
        1, BATCH_SCORES // (resamples * n_models * len(metric_set.measures) * (n_outputs + 1))
    )

    for first in range(0, units.count, batch_size):
        batch = slice(first, first + batch_size)
        in_batch = np.arange(units.count) // batch_size == first // batch_size
        part = population if batch_size >= units.count else population.of_groups(in_batch)
        score, span = _scores_of_counts(part, metric_set), units.span(batch)
        bootstrap = score(
            resamples, _Draws(part.units, span, int(units.sizes.sum()), seed).next_counts
        )
        jackknife = score(n_blocks, _leaving_out(blocks[span]))
        unfilled = np.arange(n_blocks).reshape(-1, 1, 1, 1, 1) >= part.units.sizes
        yield Replicates(
            np.flatnonzero(chosen)[batch], bootstrap, np.where(unfilled, np.nan, jackknife)
        )


def _scores_of_counts(
    population: Population, metric_set: MetricSet
) -> Callable[[int, Counts], Floats]:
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
        self._sizes, self._starts = units.broadcast(units.sizes), units.broadcast(units.starts)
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
    return lambda left_out: np.not_equal(blocks, np.array(left_out)[:, np.newaxis]).astype(
        np.float64
    )


def _random_blocks(units: Grouping, n_blocks: int, seed: int) -> Integers:
    """Deal each group's units into blocks at random: dealing sorted rows in turn would make the blocks too alike."""
    shuffled = units.argsort(np.random.default_rng([seed, 1]).random(int(units.sizes.sum())))
    return (shuffled - units.broadcast(units.starts)) % n_blocks
