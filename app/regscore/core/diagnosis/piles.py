"""Values that far more predictions share than is usual for the model."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask

# A value is common if so many rows have it, and also this share of all rows.
_FEWEST_ROWS = 5
_LEAST_SHARE = 0.005
# A common value is a pile if it has this many times the rows of a usual value.
_TIMES_THE_USUAL_COUNT = 3
# With fewer distinct predictions, as from a small tree, each is shared by many rows.
_FEWEST_VALUES = 20


def common_values(y_pred: Floats) -> Floats:
    """The predictions that enough rows share to be worth a look, the most frequent first."""
    values, counts = np.unique(y_pred, return_counts=True)
    return _most_frequent(values, counts, least_count=0)


def piled_values(y_pred: Floats) -> Floats:
    """The common values that stand out from the model's others, the most frequent first."""
    values, counts = np.unique(y_pred, return_counts=True)
    if len(values) < _FEWEST_VALUES:
        return values[:0]
    return _most_frequent(values, counts, _TIMES_THE_USUAL_COUNT * _usual_count(counts))


def _usual_count(counts: Integers) -> float:
    """How many rows share the value of a typical row, leaving aside the two largest piles."""
    without_largest = np.sort(counts)[:-2]
    return float(np.median(np.repeat(without_largest, without_largest)))


def _most_frequent(values: Floats, counts: Integers, least_count: float) -> Floats:
    enough = max(least_count, _FEWEST_ROWS, _LEAST_SHARE * counts.sum())
    common = np.flatnonzero(counts >= enough)
    return values[common[np.argsort(-counts[common], kind="stable")]]


def nearest_rows(y_pred: Floats, value: float, among: Mask, count: int) -> Integers:
    """Of the rows `among`, the `count` whose predictions are nearest to a value."""
    candidates = np.flatnonzero(among)
    by_distance = np.argsort(np.abs(y_pred[candidates] - value), kind="stable")
    return candidates[by_distance[:count]]
