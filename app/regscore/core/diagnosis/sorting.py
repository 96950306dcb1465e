"""Tells two arrays that were sorted separately from a rising series and its forecast.

Both kinds never fall, so the difference is in their steps. The steps of a sorted sample are as
uneven as chance makes them, and those of two samples have nothing in common. A forecast either
rises smoothly, or echoes the steps of its series: at once, or some rows later.
"""

import numpy as np

from regscore.core.data.arrays import Floats

_FEWEST_RISES = 20  # of the predictions
# Unevenness is the mean size of the changes of pace: 0.5 in a sorted sample, 0 in a straight line.
_LEAST_UNEVENNESS = 0.35
_LONGEST_LAG = 30  # in rows, at which an echo is sought
_LEAST_ECHO = 0.25  # the correlation of the two arrays' changes of pace
_STANDARD_ERRORS = 4  # that the echo must exceed too


def are_sorted_separately(y_true: Floats, y_pred: Floats) -> bool:
    """Whether each array was sorted on its own, both in ascending or both in descending order."""
    direction = 1 if y_true[0] < y_true[-1] else -1
    true_steps = direction * np.diff(y_true)
    predicted_steps = direction * np.diff(y_pred)
    if true_steps.min() < 0 or predicted_steps.min() < 0:
        return False
    rises = np.flatnonzero(predicted_steps)
    if len(rises) < _FEWEST_RISES or not _is_uneven(true_steps):
        return False
    # Rounding gives a smooth trend steps of zero, which look uneven. So only the rises are judged:
    # those of a trend are equal in size and evenly spaced.
    is_uneven = _is_uneven(predicted_steps[rises]) or _is_uneven(np.diff(rises).astype(np.float64))
    return is_uneven and not _echo_each_other(true_steps, predicted_steps)


def _changes_of_pace(steps: Floats) -> Floats:
    """From -1 to 1, how much longer each step is than the one before. NaN if both are zero."""
    return (steps[1:] - steps[:-1]) / (steps[1:] + steps[:-1])


def _is_uneven(steps: Floats) -> bool:
    changes = _changes_of_pace(steps)
    sizes = np.abs(changes[~np.isnan(changes)])
    return len(sizes) > 0 and bool(sizes.mean() > _LEAST_UNEVENNESS)


def _echo_each_other(true_steps: Floats, predicted_steps: Floats) -> bool:
    """Whether the two arrays' changes of pace are correlated at some lag."""
    of_truth = np.nan_to_num(_changes_of_pace(true_steps))
    of_prediction = np.nan_to_num(_changes_of_pace(predicted_steps))
    products = np.correlate(np.pad(of_truth, _LONGEST_LAG), of_prediction, mode="valid")
    correlation = products.max() / np.linalg.norm(of_truth) / np.linalg.norm(of_prediction)
    by_chance = _STANDARD_ERRORS / np.sqrt(len(of_truth))
    return bool(correlation > max(by_chance, _LEAST_ECHO))
