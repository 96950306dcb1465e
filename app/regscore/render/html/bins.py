"""Equal bins along an axis, for a histogram or a map of density."""

from typing import NamedTuple, Self

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.render.html.canvas import evenly_spaced

_MOST_SAMPLED = 10_000  # positions, to find the step in which they come


class Bins(NamedTuple):
    start: float
    end: float
    size: int  # how many there are

    @classmethod
    def fitting(cls, positions: Floats, start: float, end: float, most: int) -> Self:
        """Bins that cover `start` to `end`: about `most` of them, or fewer.

        Values may come in steps, as whole numbers do. Every bin then spans equally many steps,
        since a bell would otherwise look like a comb.
        """
        span = end - start
        sample = np.sort(positions[evenly_spaced(len(positions), _MOST_SAMPLED)])
        gaps = np.diff(sample)
        step = gaps[gaps > span * 1e-9].min(initial=span)  # smaller gaps are rounding
        has_too_few_steps = step > span / 3
        if has_too_few_steps:
            return cls(start, end, most)
        width = np.ceil(span / most / step) * step
        start -= (start - sample[0] - step / 2) % width  # so that edges lie between two steps
        size = int(np.ceil((end - start) / width))
        return cls(start, start + size * width, size)

    def of(self, positions: Floats) -> Integers:
        """The bin of each position."""
        shares = (positions - self.start) / (self.end - self.start)
        return (shares * self.size).astype(np.intp).clip(0, self.size - 1)
