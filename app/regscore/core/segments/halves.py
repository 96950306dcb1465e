"""Weak segments: sought in one half of the rows, and kept only if the other half bears them out."""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.sampling_units import SamplingUnits

FEWEST_UNITS_TO_SEARCH = 20
_TIME_BLOCKS = 40


class Halves(NamedTuple):
    is_held_out: Mask
    units: Integers  # of each row
    n_units: int


def halves_of(dataset: Dataset, seed: int) -> Halves:
    """Rows that depend on each other stay on one side, or the second half would only repeat the first."""
    together = dataset.clusters
    of_row = (
        None
        if together is None
        else SamplingUnits.sharing(together.codes, dataset.grouping, by_first_row=True).of_row
    )
    if "time" in dataset.times and (of_row is None or of_row.max() + 1 < FEWEST_UNITS_TO_SEARCH):
        of_row = SamplingUnits.time_blocks(dataset, _TIME_BLOCKS)[0].of_row
    of_row = np.arange(dataset.n_rows) if of_row is None else of_row
    n_units = int(of_row.max()) + 1
    return Halves(
        (np.random.default_rng([seed, 3]).permutation(n_units) % 2 == 1)[of_row], of_row, n_units
    )
