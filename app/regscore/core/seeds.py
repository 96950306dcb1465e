"""One seed gives a stream of random numbers for each purpose, so that none disturbs another."""

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """The numbers are fixed, since results depend on them. The bootstrap takes the bare seed."""

    JACKKNIFE = 1
    BUCKETS = 2
    HALVES = 3


def generator_for(purpose: Purpose, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, int(purpose)])
