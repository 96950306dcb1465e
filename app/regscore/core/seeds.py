"""One seed gives a stream of random numbers for each purpose, so that none disturbs another."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """What a stream is for. Results depend on these numbers, so they must not change.

    The bootstrap is not listed, since it uses the seed alone.
    """

    JACKKNIFE = 1
    BUCKETS = 2
    HALVES = 3


def generator_for(purpose: Purpose, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, int(purpose)])
