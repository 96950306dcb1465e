"""How often each resample draws each sampling unit. Counts are shaped (resamples, units)."""

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.seeds import Purpose, generator_for


class BootstrapDraws:
    """Each group draws, with replacement, as many units as it has.

    Each draw of each resample has its own place in the seed's stream, so it is the same however
    the work is cut up. A draw takes half of a 64-bit word. A batch of groups reads the words of
    its own units, and skips the others.
    """

    def __init__(self, units: Grouping, span: slice, n_all_units: int, seed: int) -> None:
        """`units` are those of the batch, and `span` is their place among all units."""
        first_word, first_half = divmod(span.start, 2)
        self._own_halves = slice(first_half, first_half + span.stop - span.start)
        self._n_own_words = (self._own_halves.stop + 1) // 2
        self._n_other_words = (n_all_units + 1) // 2 - self._n_own_words
        self._stream = np.random.PCG64(seed).advance(first_word)
        self._group_sizes = units.broadcast(units.sizes)
        self._group_starts = units.broadcast(units.starts)

    def counts(self, resamples: range) -> Floats:
        """Each call must begin with the resample after the last of the call before."""
        n_resamples = len(resamples)
        words = self._next_words(n_resamples)
        drawn = words.view(np.uint32)[:, self._own_halves].astype(np.int64)
        # 32 random bits, times the size of a group and over 2**32, are a place in that group.
        drawn *= self._group_sizes
        drawn >>= 32
        # That place becomes an index into the flattened counts.
        resample_starts = drawn.shape[1] * np.arange(n_resamples)[:, np.newaxis]
        drawn += self._group_starts + resample_starts
        counts = np.zeros(drawn.shape)
        np.add.at(counts.ravel(), drawn.ravel(), 1.0)
        return counts

    def _next_words(self, n_resamples: int) -> NDArray[np.uint64]:
        if not self._n_other_words:
            return self._stream.random_raw((n_resamples, self._n_own_words))
        words = np.empty((n_resamples, self._n_own_words), dtype=np.uint64)
        for of_resample in words:
            of_resample[:] = self._stream.random_raw(self._n_own_words)
            self._stream.advance(self._n_other_words)
        return words


class JackknifeDraws:
    """Resample i has each unit once, but for the units of block i, which it leaves out."""

    def __init__(self, block_of_unit: Integers) -> None:
        self._block_of_unit = block_of_unit

    def counts(self, resamples: range) -> Floats:
        left_out = np.array(resamples)[:, np.newaxis]
        is_kept: Mask = self._block_of_unit != left_out
        return is_kept.astype(np.float64)


Draws = BootstrapDraws | JackknifeDraws


def jackknife_blocks(units: Grouping, n_blocks: int, seed: int) -> Integers:
    """Deals each group's units into blocks at random. Gives the block of each unit.

    Dealing sorted rows in turn would make the blocks too alike.
    """
    n_units = int(units.sizes.sum())
    shuffled = units.argsort(generator_for(Purpose.JACKKNIFE, seed).random(n_units))
    place_in_group = shuffled - units.broadcast(units.starts)
    return place_in_group % n_blocks
