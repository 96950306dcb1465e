"""Sorting makes neighbours alike, though the rows are as independent as they were before."""

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Dataset
from regscore.core.dependence.losses import centred_within, losses_of, squashed
from regscore.core.dependence.neighbours import most_models_have_alike_neighbours

# Rows that were sorted within a few groups still go one way at this share of their steps.
_SHARE_OF_SORTED_STEPS = 0.98
_ROWS_IN_A_RUN = 12
_ROUNDING = 1e-9  # A residual under this share of its value is rounding, and is taken as zero.


@np.errstate(all="ignore")
def is_merely_sorted(dataset: Dataset) -> bool:
    """Whether the rows are sorted, and that alone explains why neighbours are alike.

    They may be sorted by the truth, a prediction or an error. A rising series in time order is
    sorted too, but its errors resemble each other even among rows with much the same value.
    """
    errors = losses_of(dataset, signed=True)
    predictions = [values for each in dataset.predictions for values in each.point]
    columns = [*dataset.y_true, *predictions, *errors, *np.abs(errors)]
    key = next(filter(_is_sorted, columns), None)
    if key is None:
        return False

    # Within short runs of rows, take out of the errors what the sort key explains.
    runs = np.arange(dataset.n_rows) // _ROWS_IN_A_RUN
    local_key = centred_within(key[np.newaxis], runs)[0]
    residuals = _unexplained_by(local_key, centred_within(errors, runs))
    # Squashing shifts the runs' means, and on many rows even so little would pass for a likeness.
    bounded = centred_within(squashed(residuals), runs)
    n_runs = int(runs[-1]) + 1
    return not most_models_have_alike_neighbours(bounded, n_means_removed=n_runs)


def _is_sorted(values: Floats) -> bool:
    n_rises = np.count_nonzero(values[1:] > values[:-1])
    n_falls = np.count_nonzero(values[1:] < values[:-1])
    return bool(max(n_rises, n_falls) > _SHARE_OF_SORTED_STEPS * (n_rises + n_falls))


def _unexplained_by(key: Floats, series: Floats) -> Floats:
    """The residuals of each model's series, after a least-squares fit to the key."""
    slopes = np.nan_to_num(series @ key / (key @ key))
    residuals = series - np.outer(slopes, key)
    return np.where(np.abs(residuals) > _ROUNDING * np.abs(series), residuals, 0)
