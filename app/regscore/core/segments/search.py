"""Weak segments: sought in one half of the rows, and kept only if the other half bears them out."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.segments.candidates import FEWEST_ROWS_IN_SEGMENT, best_conditions
from regscore.core.segments.features import Condition, Feature
from regscore.core.segments.halves import Halves

# The chance of listing any segment where there is none, over all that are tried.
_RISK = 0.025
SPARE_ATTEMPTS = 2  # the candidates that may fail their test before the search ends
# Of two segments that share this much of the smaller one, only the first is listed.
_SHARE_OF_A_NEAR_COPY = 0.5
# Losses are clipped at these quantiles, since a few wild rows must not make a segment or hide one.
_CLIPPED_AT = (0.002, 0.998)
_MOST_ROWS_FOR_QUANTILES = 100_000


def weak_segments(
    features: Sequence[Feature],
    loss: Floats,
    weights: Floats,
    halves: Halves,
    most: int,
    n_searches: int,
    floor: float,
) -> Iterator[tuple[tuple[Condition, ...], Mask]]:
    """Up to `most` segments whose loss is above that of the other rows, and above `floor`.

    Gives the conditions of each, and its rows. `n_searches` such calls share the risk of a false
    segment. With no floor, `floor` is −∞.
    """
    is_searched = ~halves.is_held_out
    is_tested = halves.is_held_out.copy()
    lowest, highest = np.quantile(loss[is_searched][:_MOST_ROWS_FOR_QUANTILES], _CLIPPED_AT)
    loss = loss.clip(lowest, highest)
    largest_loss = np.abs(loss).max()
    if largest_loss == 0:
        return
    loss = loss / largest_loss  # so that no square overflows

    segments: list[Mask] = []
    n_refuted = 0
    for attempt in range(most + SPARE_ATTEMPTS):
        if len(segments) == most or n_refuted > SPARE_ATTEMPTS:
            return
        conditions = _candidate(features, loss, weights, np.flatnonzero(is_searched), floor)
        if not conditions:
            return
        inside = np.logical_and.reduce([condition.holds() for condition in conditions])
        is_searched &= ~inside

        # The attempts take 1/2, 1/6, 1/12, … of the risk, which add up to all of it.
        risk = _RISK / n_searches / (attempt + 1) / (attempt + 2)
        rows = np.flatnonzero(is_tested)
        z = _z_score(loss[rows], weights[rows], inside[rows], halves.unit_of_row[rows], floor)
        if z < -NormalDist().inv_cdf(risk):
            n_refuted += 1
            continue
        is_tested &= ~inside  # or a later candidate could pass just by overlapping this one

        if not any(_is_near_copy(inside, earlier) for earlier in segments):
            segments.append(inside)
            yield conditions, inside


def _candidate(
    features: Sequence[Feature], loss: Floats, weights: Floats, rows: Integers, floor: float
) -> tuple[Condition, ...]:
    """The conditions of the best segment of some rows, in the order of the features; or none."""
    if len(rows) < 2 * FEWEST_ROWS_IN_SEGMENT:
        return ()
    usual_loss = max(float(np.average(loss[rows], weights=weights[rows])), floor)
    conditions = best_conditions(features, rows, loss[rows] - usual_loss, weights[rows])
    names = [feature.name for feature in features]
    return tuple(sorted(conditions, key=lambda condition: names.index(condition.feature.name)))


def _is_near_copy(segment: Mask, other: Mask) -> bool:
    n_shared = (segment & other).sum()
    return bool(n_shared >= _SHARE_OF_A_NEAR_COPY * min(segment.sum(), other.sum()))


def _z_score(loss: Floats, weights: Floats, inside: Mask, units: Integers, floor: float) -> float:
    """By how many standard errors the segment's loss lies above both the others' and `floor`.

    It is zero if the segment or the other rows are too few to tell.
    """
    if min(np.count_nonzero(inside), np.count_nonzero(~inside)) < FEWEST_ROWS_IN_SEGMENT // 2:
        return 0.0
    share = np.average(inside, weights=weights)
    mean = float(np.average(loss, weights=weights))
    above_others = _z_of_contrast(weights * (inside - share), loss - mean, weights, units)
    if floor == -np.inf:
        return above_others
    above_floor = _z_of_contrast(weights * inside, loss - floor, weights, units)
    return min(above_others, above_floor)


def _z_of_contrast(contrast: Floats, excess: Floats, weights: Floats, units: Integers) -> float:
    """The sum of contrast × excess over its standard error. Each unit is one observation."""
    by_unit = np.bincount(units, contrast * excess)
    # A small segment may lack the rare rows that make the spread, so it is given at least the
    # spread of all rows.
    least_variance = np.square(contrast).sum() * np.average(np.square(excess), weights=weights)
    variance = max(np.square(by_unit).sum(), least_variance)
    if not variance:
        return 0.0
    return float(by_unit.sum() / np.sqrt(variance))
