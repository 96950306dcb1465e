"""Weak segments: sought in one half of the rows, and kept only if the other half bears them out."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.segments.features import Condition, Feature
from regscore.core.segments.halves import Halves

# The chance of listing any segment where there is none, over all that are tried.
_RISK = 0.025
_SPARE_TRIES = 2
_NEAR_COPY = 0.5
FEWEST_ROWS_IN_SEGMENT = 15
_LARGEST_SHARE = 0.6
_MOST_PAIRED_FEATURES = 16
_COARSE_BINS, _COARSE_CATEGORIES = 16, 32
_MOST_CATEGORIES_TOGETHER = 4
# What a condition must add to z² for each factor of e in the number of conditions that it was chosen from.
_PRICE_OF_CHOICE = 4.0


def weak_segments(
    features: Sequence[Feature],
    loss: Floats,
    weights: Floats,
    halves: Halves,
    most: int,
    n_searches: int,
    floor: float,
) -> Iterator[tuple[tuple[Condition, ...], Mask]]:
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
        if len(found) == most or n_misses > _SPARE_TRIES or len(rows) < 2 * FEWEST_ROWS_IN_SEGMENT:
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
        z_score = _z_score(
            loss[held_out], weights[held_out], inside[held_out], halves.units[held_out], floor
        )
        if z_score < -NormalDist().inv_cdf(risk):
            n_misses += 1
            continue
        is_unexplained &= ~inside
        if all(
            (inside & other).sum() < _NEAR_COPY * min(inside.sum(), other.sum()) for other in found
        ):
            found.append(inside)
            yield tuple(sorted(conditions, key=lambda each: names.index(each.feature.name))), inside


def _z_score(loss: Floats, weights: Floats, inside: Mask, units: Integers, floor: float) -> float:
    """How far the segment's loss lies above the others', in standard errors. Each unit counts as one observation."""
    if min(np.count_nonzero(inside), np.count_nonzero(~inside)) < FEWEST_ROWS_IN_SEGMENT // 2:
        return 0.0
    share, mean = np.average(inside, weights=weights), float(np.average(loss, weights=weights))
    trials = [(weights * (inside - share), loss - mean)]
    if floor > -np.inf:
        trials.append((weights * inside, loss - floor))
    found = []
    for lever, excess in trials:
        by_unit = np.bincount(units, lever * excess)
        # A small segment may lack the rare rows that make the spread, so that of all rows is the least it is given.
        if_independent = np.square(lever).sum() * np.average(np.square(excess), weights=weights)
        variance = max(np.square(by_unit).sum(), if_independent)
        found.append(by_unit.sum() / np.sqrt(variance) if variance else 0.0)
    return float(min(found))


class _Found(NamedTuple):
    merit: float
    conditions: tuple[Condition, ...]


class Search:
    def __init__(
        self, features: Sequence[Feature], rows: Integers, excess: Floats, weights: Floats
    ) -> None:
        """`excess` is each of the rows' loss above what is usual."""
        self._features, self._rows = features, rows
        self._levels = {feature.name: feature.levels[rows] for feature in features}
        self._gains, self._squares = weights * excess, weights * weights
        self._variance = float(np.average(np.square(excess), weights=weights))
        self._is_weighted = bool(np.ptp(weights))
        self._total = self._squares.sum()

    def best(self) -> tuple[Condition, ...]:
        singles = [self._best_beside(feature, None) for feature in self._features]
        singles.sort(key=lambda found: -found.merit)
        paired = [found.conditions[0].feature for found in singles[:_MOST_PAIRED_FEATURES]]
        pairs = sorted(
            (self._best_pair(*pair) for pair in combinations(paired, 2)),
            key=lambda found: -found.merit,
        )
        best = max(
            [*singles[:1], *map(self._sharpened, pairs[:3])],
            key=lambda found: found.merit,
            default=None,
        )
        return () if best is None or best.merit == -np.inf else best.conditions

    def _tally(self, cells: Integers, n_cells: int, where: Mask | slice = slice(None)) -> Floats:
        """The gain, the squared weight and the rows in each cell."""
        check_cancelled()
        cells = cells[where]
        counts = np.bincount(cells, minlength=n_cells)
        squares = (
            np.bincount(cells, self._squares[where], n_cells)
            if self._is_weighted
            else counts * self._squares[0]
        )
        return np.array(
            [np.bincount(cells, self._gains[where], n_cells), squares, counts], dtype=np.float64
        )

    def _merits(self, tallies: Floats) -> Floats:
        """z² of each candidate against the other rows."""
        gain, squares, count = tallies
        is_fit = (
            (gain > 0)
            & (count >= FEWEST_ROWS_IN_SEGMENT)
            & (count <= _LARGEST_SHARE * len(self._rows))
        )
        with np.errstate(all="ignore"):
            merits = gain * gain / (self._variance * squares * (1 - squares / self._total))
        return np.where(is_fit & np.isfinite(merits), merits, -np.inf)

    def _best_beside(self, feature: Feature, other: Condition | None) -> _Found:
        where = (
            slice(None) if other is None else other.chosen.take(self._levels[other.feature.name])
        )
        tallies = self._tally(self._levels[feature.name], feature.n_levels, where)
        choices = _ranges(feature.n_levels) if feature.edges else _categories(tallies)
        merits = (
            self._merits(tallies @ choices.T)
            - _prices(choices, feature)
            - (0 if other is None else _price(other))
        )
        merits -= _PRICE_OF_CHOICE * np.log(len(self._features)) * (other is not None)
        found = Condition(feature, choices[merits.argmax()] > 0)
        return _Found(merits.max(), (found,) if other is None else (found, other))

    def _best_pair(self, first: Feature, second: Feature) -> _Found:
        """On coarse levels, so that every pair of conditions can be tried."""
        (levels, choices), (other_levels, other_choices) = _coarse(first), _coarse(second)
        n, m = choices.shape[1], other_choices.shape[1]
        cells = (levels * m).take(self._levels[first.name]) + other_levels.take(
            self._levels[second.name]
        )
        merits = self._merits(
            choices @ self._tally(cells, n * m).reshape(3, n, m) @ other_choices.T
        )
        at, other_at = np.unravel_index(merits.argmax(), merits.shape)
        found = (
            Condition(first, choices[at, levels] > 0),
            Condition(second, other_choices[other_at, other_levels] > 0),
        )
        return _Found(merits.max(), found)

    def _sharpened(self, found: _Found) -> _Found:
        """Each condition is chosen again on all its levels, beside the other."""
        for _ in range(3 if found.merit > -np.inf else 0):
            found = self._best_beside(found.conditions[1].feature, found.conditions[0])
        return found


@cache
def _ranges(n_levels: int) -> Floats:
    """A row for each run of bins, and one for the missing values."""
    first, last = np.triu_indices(n_levels - 1)
    levels = np.arange(n_levels)
    in_range = (levels >= first[:, None]) & (levels <= last[:, None])
    return np.vstack([in_range, levels == n_levels - 1]).astype(np.float64)


def _categories(tallies: Floats) -> Floats:
    """A row for each category alone, and for the few worst together."""
    gain, squares, _ = tallies[:, :-1]
    alone = np.eye(len(gain), len(gain) + 1)
    worst = np.argsort(-gain / np.sqrt(np.where(squares > 0, squares, 1)))[
        :_MOST_CATEGORIES_TOGETHER
    ]
    return np.vstack([alone, np.cumsum(alone[worst], axis=0)])


def _coarse(feature: Feature) -> tuple[Integers, Floats]:
    """Each level's coarse level, and the conditions on those."""
    levels = np.arange(feature.n_levels)
    if not feature.edges:
        n = min(feature.n_levels - 1, _COARSE_CATEGORIES)
        return np.minimum(levels, n), np.eye(n, n + 1)
    n = min(feature.n_levels - 1, _COARSE_BINS)
    return levels * n // (feature.n_levels - 1), _ranges(n + 1)


def _prices(choices: Floats, feature: Feature) -> Floats:
    """Each closed end of a range, and each category, is a choice among the feature's levels."""
    n_choices = (
        2 - choices[:, 0] - choices[:, -2] - choices[:, -1]
        if feature.edges
        else choices.sum(axis=1)
    )
    prices: Floats = _PRICE_OF_CHOICE * np.log(min(feature.n_levels, _COARSE_BINS)) * n_choices
    return prices


def _price(condition: Condition) -> float:
    return float(_prices(condition.chosen[np.newaxis].astype(np.float64), condition.feature)[0])
