"""How far from a new prediction its truth may lie."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.diagnosis.ranks import rank_sum_z, ranks_of

_SHARE_OUTSIDE = 0.1  # of the new truths, below `low` and above `high` together
_FEWEST_ROWS = 20  # fewer cannot show where nine new rows in ten fall
_MOST_RANGES = 4
_ROWS_FOR_A_RANGE = 50  # The predictions are cut into one range for each so many rows.
_LEAST_RATIO_OF_ERRORS = 1.25  # of the range with the largest to that with the smallest
_STANDARD_ERRORS = 3  # by which the errors of some range must rank apart from the others


class ExpectedRange(NamedTuple):
    """For predictions from `start` to `end`, the truth less the prediction is `low` to `high`."""

    start: float
    end: float
    n_rows: int
    low: float
    high: float


def expected_ranges(
    y_true: Floats, y_pred: Floats, weights: Floats | None, sampled: Integers
) -> list[ExpectedRange]:
    """One range, or a few where the size of the errors depends on the prediction.

    The errors are read from the `sampled` rows alone, but `n_rows` counts all rows. There is no
    range if the rows are too few, or if an error overflows.
    """
    predictions = y_pred[sampled]
    misses = y_true[sampled] - predictions
    weights = np.ones(len(sampled)) if weights is None else weights[sampled]
    if _effective_count(weights) < _FEWEST_ROWS or not np.isfinite(misses).all():
        return []

    edges = _edges(predictions, weights)
    if not _differ_in_size(misses, np.digitize(predictions, edges)):
        edges = []
    range_of_row = np.digitize(predictions, edges)
    rows_below = [int(np.count_nonzero(y_pred < edge)) for edge in edges]
    n_rows = np.diff([0, *rows_below, len(y_pred)]).tolist()

    ranges = []
    for place, (start, end) in enumerate(pairwise([y_pred.min(), *edges, y_pred.max()])):
        is_inside = range_of_row == place
        low, high = _central_misses(misses[is_inside], weights[is_inside])
        ranges.append(ExpectedRange(float(start), float(end), n_rows[place], low, high))
    return ranges


def _effective_count(weights: Floats) -> float:
    """Kish's effective number of rows: uneven weights count as fewer."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _edges(y_pred: Floats, weights: Floats) -> list[float]:
    """The edges that cut the rows into about equal parts. Each lies between two predictions."""
    n_ranges = min(_MOST_RANGES, int(_effective_count(weights) // _ROWS_FOR_A_RANGE))
    values, counts = np.unique(y_pred, return_counts=True)
    if len(values) < 2:
        return []
    shares_below = np.cumsum(counts)[:-1] / len(y_pred)

    edges = []
    start = -np.inf
    for part in range(1, n_ranges):
        gap = np.argmin(np.abs(shares_below - part / n_ranges))
        edge = float(values[gap] / 2 + values[gap + 1] / 2)
        weights_below = weights[(start <= y_pred) & (y_pred < edge)]
        weights_above = weights[edge <= y_pred]
        if _are_enough_rows(weights_below) and _are_enough_rows(weights_above):
            edges.append(edge)
            start = edge
    return edges


def _are_enough_rows(weights: Floats) -> bool:
    return len(weights) > 0 and _effective_count(weights) >= _FEWEST_ROWS


def _differ_in_size(misses: Floats, range_of_row: Integers) -> bool:
    """Whether the ranges' errors differ by enough to matter, and by more than chance."""
    sizes = np.abs(misses)
    mean_sizes = np.bincount(range_of_row, sizes) / np.bincount(range_of_row)
    if mean_sizes.max() <= _LEAST_RATIO_OF_ERRORS * mean_sizes.min():
        return False
    ranks = ranks_of(sizes)
    z_scores = [rank_sum_z(ranks, range_of_row == place) for place in range(len(mean_sizes))]
    return bool(np.abs(z_scores).max() > _STANDARD_ERRORS)


def _central_misses(misses: Floats, weights: Floats) -> tuple[float, float]:
    """The two misses between which nine new misses in ten fall.

    A new row falls below the lowest of n rows once in n + 1 times, so each tail counts one row
    more than it holds. Without that, the ranges of a few rows would be too narrow.
    """
    values, value_of_row = np.unique(misses, return_inverse=True)
    weight_of_value = np.bincount(value_of_row, weights)
    one_row = weights.sum() / _effective_count(weights)
    total = weights.sum() + one_row
    weight_up_to = np.cumsum(weight_of_value)
    chance_below = (weight_up_to - weight_of_value + one_row) / total
    chance_above = (total - weight_up_to) / total

    def nearest(chances: Floats, wanted: float) -> int:
        return int(np.argmin(np.abs(chances - wanted)))

    # Where many misses are equal one tail cannot take its half, so the other makes up for it.
    low = nearest(chance_below, _SHARE_OUTSIDE / 2)
    high = nearest(chance_above, _SHARE_OUTSIDE - chance_below[low])
    low = nearest(chance_below, _SHARE_OUTSIDE - chance_above[high])
    return float(values[low]), float(values[high])
