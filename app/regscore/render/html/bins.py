"""Equal bins along a plot's axis."""

from typing import NamedTuple, Self

import numpy as np

from regscore.core.data.arrays import Floats, Integers

_SAMPLE = 10_000


def evenly_spaced(count: int, most: int) -> Integers:
    """Some places among `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


class Bins(NamedTuple):
    start: float
    end: float
    size: int

    @classmethod
    def fitting(cls, positions: Floats, start: float, end: float, most: int) -> Self:
        """Values may come in steps, as whole numbers do. Every bin then spans as many, or a bell would be a comb."""
        span, sample = end - start, np.sort(positions[evenly_spaced(len(positions), _SAMPLE)])
        gaps = np.diff(sample)
        step = gaps[gaps > span * 1e-9].min(initial=span)  # smaller gaps are rounding
        if step > span / 3:
            return cls(start, end, most)
        width = np.ceil(span / most / step) * step
        start -= (start - sample[0] - step / 2) % width
        size = int(np.ceil((end - start) / width))
        return cls(start, start + size * width, size)

    def of(self, positions: Floats) -> Integers:
        return ((positions - self.start) / (self.end - self.start) * self.size).astype(np.intp).clip(0, self.size - 1)
