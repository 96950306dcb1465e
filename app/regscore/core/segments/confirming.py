"""Weak segments: sought in one half of the rows, and kept only if the other half bears them out."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.units import Units
from regscore.core.segments.features import Condition, Feature
from regscore.core.segments.search import FEWEST_ROWS, Search

FEWEST_UNITS = 20
# The chance of listing any segment where there is none, over all that are tried.
_RISK = 0.025
_TIME_BLOCKS = 40
_SPARE_TRIES = 2
_NEAR_COPY = 0.5


class Halves(NamedTuple):
    is_held_out: Mask
    units: Integers  # of each row
    n_units: int


class Subgroup(NamedTuple):
    conditions: tuple[Condition, ...]
    rows: Mask


def halves_of(dataset: Dataset, seed: int) -> Halves:
    """Rows that depend on each other stay on one side, or the second half would only repeat the first."""
    together = dataset.clusters
    of_row = None if together is None else Units.sharing(together.codes, dataset.grouping, by_first_row=True).of_row
    if "time" in dataset.times and (of_row is None or of_row.max() + 1 < FEWEST_UNITS):
        of_row = Units.time_blocks(dataset, _TIME_BLOCKS)[0].of_row
    of_row = np.arange(dataset.n_rows) if of_row is None else of_row
    n_units = int(of_row.max()) + 1
    return Halves((np.random.default_rng([seed, 3]).permutation(n_units) % 2 == 1)[of_row], of_row, n_units)


def weak_segments(
    features: Sequence[Feature], loss: Floats, weights: Floats, halves: Halves, most: int, n_searches: int, floor: float
) -> Iterator[Subgroup]:
    """Where the loss is above that of the other rows, and above `floor`. `n_searches` share the risk."""
    # A few wild rows must not make a segment, nor hide one.
    loss = loss.clip(*np.quantile(loss[~halves.is_held_out][:100_000], (0.002, 0.998)))
    if (scale := np.abs(loss).max()) == 0:
        return
    loss = loss / scale
    is_searched, is_unexplained, n_misses = ~halves.is_held_out, halves.is_held_out.copy(), 0
    names = [feature.name for feature in features]
    found: list[Mask] = []
    for attempt in range(most + _SPARE_TRIES):
        rows = np.flatnonzero(is_searched)
        if len(found) == most or n_misses > _SPARE_TRIES or len(rows) < 2 * FEWEST_ROWS:
            return
        usual = max(float(np.average(loss[rows], weights=weights[rows])), floor)
        conditions = Search(features, rows, loss[rows] - usual, weights[rows]).best()
        if not conditions:
            return
        inside = np.logical_and.reduce([condition.holds() for condition in conditions])
        is_searched &= ~inside
        # The risks 1/2, 1/6, 1/12, … add up to 1. Rows of earlier segments are left out, so no overlap proves one.
        risk = _RISK / n_searches / (attempt + 1) / (attempt + 2)
        held_out = np.flatnonzero(is_unexplained)
        z_score = _z_score(loss[held_out], weights[held_out], inside[held_out], halves.units[held_out], floor)
        if z_score < -NormalDist().inv_cdf(risk):
            n_misses += 1
            continue
        is_unexplained &= ~inside
        if all((inside & other).sum() < _NEAR_COPY * min(inside.sum(), other.sum()) for other in found):
            found.append(inside)
            yield Subgroup(tuple(sorted(conditions, key=lambda each: names.index(each.feature.name))), inside)


def _z_score(loss: Floats, weights: Floats, inside: Mask, units: Integers, floor: float) -> float:
    """How far the segment's loss lies above the others', in standard errors. Each unit counts as one observation."""
    if min(np.count_nonzero(inside), np.count_nonzero(~inside)) < FEWEST_ROWS // 2:
        return 0.0
    share, mean = np.average(inside, weights=weights), float(np.average(loss, weights=weights))
    trials = [(weights * (inside - share), loss - mean)]
    if floor > -np.inf:
        trials.append((weights * inside, loss - floor))
    found = []
    for lever, excess in trials:
        by_unit = np.bincount(units, lever * excess)
        # A small segment may lack the rare rows that make the spread, so that of all rows is the least it is given.
        variance = max(
            np.square(by_unit).sum(), np.square(lever).sum() * np.average(np.square(excess), weights=weights)
        )
        found.append(by_unit.sum() / np.sqrt(variance) if variance else 0.0)
    return float(min(found))
