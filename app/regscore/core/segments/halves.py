"""Splits the rows in two: one half to search for segments, and one to test what is found."""

from typing import NamedTuple

from regscore.core.data.arrays import Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.seeds import Purpose, generator_for

FEWEST_UNITS_TO_SEARCH = 20
_TIME_BLOCKS = 2 * FEWEST_UNITS_TO_SEARCH


class Halves(NamedTuple):
    is_held_out: Mask  # for each row
    unit_of_row: Integers
    n_units: int


def halves_of(dataset: Dataset, seed: int) -> Halves:
    """Rows that depend on each other stay on one side, or the test would repeat the search."""
    units = _units_of(dataset)
    is_unit_held_out = generator_for(Purpose.HALVES, seed).permutation(units.count) % 2 == 1
    unit_of_row = units.row_codes()
    return Halves(is_unit_held_out[unit_of_row], unit_of_row, units.count)


def _units_of(dataset: Dataset) -> SamplingUnits:
    """Clusters, or else blocks of time, or else rows. Too few clusters give way to the blocks."""
    has_times = "time" in dataset.times
    if dataset.clusters is not None:
        codes = dataset.clusters.codes
        clusters = SamplingUnits.sharing(codes, dataset.grouping, by_first_row=True)
        if clusters.count >= FEWEST_UNITS_TO_SEARCH or not has_times:
            return clusters
    if has_times:
        blocks, _ = SamplingUnits.time_blocks(dataset, _TIME_BLOCKS)
        return blocks
    return SamplingUnits(dataset.grouping)
