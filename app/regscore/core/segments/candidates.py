"""Finds the one or two conditions on features that best pick out rows with a high loss.

A candidate's merit is its z² against the other rows, less a penalty for each pick that went
into it, such as a category or an end of a range. A choice is a set of one feature's levels. The
choices for a feature are a matrix of zeros and ones, shaped (choices, levels), so one product of
matrices totals them all.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.segments.features import Condition, Feature

FEWEST_ROWS_IN_SEGMENT = 15
_LARGEST_SHARE_OF_ROWS = 0.6  # that a segment may hold
_MOST_CATEGORIES_TOGETHER = 4
# A pick among n possibilities must add this many times log(n) to z².
_PENALTY = 4.0

# Pairs of conditions are tried on coarse levels first, and the best are then refined.
_MOST_PAIRED_FEATURES = 16
_COARSE_BINS = 16
_COARSE_CATEGORIES = 32
_REFINED_PAIRS = 3
_REFINEMENTS = 3  # of each pair. One refinement chooses one of its conditions again.


class _Candidate(NamedTuple):
    merit: float  # −∞ if it cannot be a segment
    conditions: tuple[Condition, ...]


def best_conditions(
    features: Sequence[Feature], rows: Integers, excess: Floats, weights: Floats
) -> tuple[Condition, ...]:
    """The conditions of the best candidate among the rows, or none.

    `excess` is how far the loss of each of those rows lies above the usual.
    """
    search = _Search(features, rows, excess, weights)
    singles = _best_first([search.best_single(feature) for feature in features])
    to_pair = [single.conditions[0].feature for single in singles[:_MOST_PAIRED_FEATURES]]
    pairs = _best_first([search.best_coarse_pair(*both) for both in combinations(to_pair, 2)])
    refined = [search.refined(pair) for pair in pairs[:_REFINED_PAIRS]]

    finalists = _best_first([*singles[:1], *refined])
    if not finalists or finalists[0].merit == -np.inf:
        return ()
    return finalists[0].conditions


def _best_first(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.merit)


class _Search:
    """Rates candidates on one set of rows."""

    def __init__(
        self, features: Sequence[Feature], rows: Integers, excess: Floats, weights: Floats
    ) -> None:
        self._n_features = len(features)
        self._n_rows = len(rows)
        self._levels = {feature.name: feature.levels[rows] for feature in features}
        self._weighted_excess = weights * excess
        self._squared_weights = weights * weights
        self._all_squared_weights = self._squared_weights.sum()
        self._is_weighted = bool(np.ptp(weights))
        self._variance = float(np.average(np.square(excess), weights=weights))

    def best_single(self, feature: Feature) -> _Candidate:
        choices, merits = self._choices(feature, where=slice(None))
        condition = Condition(feature, choices[merits.argmax()] > 0)
        return _Candidate(merits.max(), (condition,))

    def best_coarse_pair(self, first: Feature, second: Feature) -> _Candidate:
        """On coarse levels every pair of conditions can be tried. No penalty is taken yet."""
        first_coarse, first_choices = _coarsened(first)
        second_coarse, second_choices = _coarsened(second)
        n_first = first_choices.shape[1]
        n_second = second_choices.shape[1]

        # A cell is a pair of coarse levels, numbered first × n_second + second.
        cells = (first_coarse * n_second).take(self._levels[first.name])
        cells += second_coarse.take(self._levels[second.name])
        totals = self._totals(cells, n_first * n_second).reshape(3, n_first, n_second)
        merits = self._squared_z(first_choices @ totals @ second_choices.T)

        first_best, second_best = np.unravel_index(merits.argmax(), merits.shape)
        conditions = (
            Condition(first, first_choices[first_best, first_coarse] > 0),
            Condition(second, second_choices[second_best, second_coarse] > 0),
        )
        return _Candidate(merits.max(), conditions)

    def refined(self, pair: _Candidate) -> _Candidate:
        """Each condition in turn is chosen again on all its levels, while the other is kept."""
        if pair.merit == -np.inf:
            return pair
        for _ in range(_REFINEMENTS):
            # The newer condition comes first, so the two change roles with each pass.
            kept, chosen_again = pair.conditions
            pair = self._best_beside(kept, chosen_again.feature)
        return pair

    def _best_beside(self, kept: Condition, feature: Feature) -> _Candidate:
        """The best pair of `kept` and a condition on the feature. The new one comes first."""
        is_inside = kept.chosen.take(self._levels[kept.feature.name])
        choices, merits = self._choices(feature, where=is_inside)
        merits -= _penalties(kept.chosen[np.newaxis].astype(np.float64), kept.feature)
        merits -= _PENALTY * np.log(self._n_features)  # for the choice of a second feature
        condition = Condition(feature, choices[merits.argmax()] > 0)
        return _Candidate(merits.max(), (condition, kept))

    def _choices(self, feature: Feature, where: Mask | slice) -> tuple[Floats, Floats]:
        """The choices that the feature allows, and the merit of each within some rows."""
        totals = self._totals(self._levels[feature.name], feature.n_levels, where)
        choices = _runs_of_bins(feature.n_levels) if feature.edges else _sets_of_categories(totals)
        return choices, self._squared_z(totals @ choices.T) - _penalties(choices, feature)

    def _totals(self, cells: Integers, n_cells: int, where: Mask | slice = slice(None)) -> Floats:
        """Each cell's weighted excess, squared weights and number of rows, shaped (3, cells).

        `cells` has the cell of each row: its level, or its pair of levels.
        """
        check_cancelled()
        cells = cells[where]
        counts = np.bincount(cells, minlength=n_cells)
        excess = np.bincount(cells, self._weighted_excess[where], n_cells)
        if self._is_weighted:
            squared_weights = np.bincount(cells, self._squared_weights[where], n_cells)
        else:
            squared_weights = counts * self._squared_weights[0]
        return np.array([excess, squared_weights, counts], dtype=np.float64)

    def _squared_z(self, totals: Floats) -> Floats:
        """The z² of each candidate against the other rows; −∞ if it cannot be a segment."""
        excess, squared_weights, n_rows = totals
        with np.errstate(all="ignore"):
            share_outside = 1 - squared_weights / self._all_squared_weights
            squared_z = excess * excess / (self._variance * squared_weights * share_outside)
        most_rows = _LARGEST_SHARE_OF_ROWS * self._n_rows
        has_fit_size = (n_rows >= FEWEST_ROWS_IN_SEGMENT) & (n_rows <= most_rows)
        return np.where(has_fit_size & (excess > 0) & np.isfinite(squared_z), squared_z, -np.inf)


@cache
def _runs_of_bins(n_levels: int) -> Floats:
    """A choice for each run of bins, and one for the missing values."""
    first, last = np.triu_indices(n_levels - 1)
    levels = np.arange(n_levels)
    is_in_run = (levels >= first[:, np.newaxis]) & (levels <= last[:, np.newaxis])
    is_missing = levels == n_levels - 1
    return np.vstack([is_in_run, is_missing]).astype(np.float64)


def _sets_of_categories(totals: Floats) -> Floats:
    """A choice for each category alone, and for the few worst together.

    No choice includes the last level, which holds the rare categories.
    """
    excess, squared_weights, _ = totals[:, :-1]
    alone = np.eye(len(excess), len(excess) + 1)
    z = excess / np.sqrt(np.where(squared_weights > 0, squared_weights, 1))
    worst = np.argsort(-z)[:_MOST_CATEGORIES_TOGETHER]
    return np.vstack([alone, np.cumsum(alone[worst], axis=0)])


def _coarsened(feature: Feature) -> tuple[Integers, Floats]:
    """Each level's coarse level, and the choices among the coarse levels."""
    levels = np.arange(feature.n_levels)
    n_fine = feature.n_levels - 1  # the last level is that of the missing or rare values
    if feature.edges:
        n_bins = min(n_fine, _COARSE_BINS)
        return levels * n_bins // n_fine, _runs_of_bins(n_bins + 1)
    n_categories = min(n_fine, _COARSE_CATEGORIES)
    return np.minimum(levels, n_categories), np.eye(n_categories, n_categories + 1)


def _penalties(choices: Floats, feature: Feature) -> Floats:
    """The penalty of each choice. Each closed end of a range, and each category, is one pick."""
    if feature.edges:
        # The levels are the bins from the lowest to the highest, and then the missing values.
        is_open_below = choices[:, 0]
        is_open_above = choices[:, -2]
        is_of_missing = choices[:, -1]
        n_picks = 2 - is_open_below - is_open_above - is_of_missing
    else:
        n_picks = choices.sum(axis=1)
    penalties: Floats = _PENALTY * np.log(min(feature.n_levels, _COARSE_BINS)) * n_picks
    return penalties
