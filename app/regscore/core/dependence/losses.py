"""The series whose mean an interval is about, with a number for each row."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset


@np.errstate(all="ignore")
def losses_of(dataset: Dataset, *, signed: bool = False) -> Floats:
    """Each model's miss, summed over the outputs. Shaped (models, rows)."""
    errors = np.array([prediction.point - dataset.y_true for prediction in dataset.predictions])
    losses: Floats = (errors if signed else np.abs(errors)).sum(axis=1)
    return losses


@np.errstate(all="ignore")
def tamed(series: Floats) -> Floats:
    """Centred, and pressed in between −1 and 1, so that a few large losses do not hide the rest."""
    deviations = series - series.mean(axis=-1, keepdims=True)
    usual_size = np.abs(deviations).mean(axis=-1, keepdims=True)
    bounded = np.nan_to_num(np.tanh(deviations / (2 * usual_size)))
    centred: Floats = bounded - bounded.mean(axis=-1, keepdims=True)
    return centred


def centred_within(series: Floats, codes: Integers) -> Floats:
    """Each line less its mean among the rows that share a code."""
    sizes = np.bincount(codes).clip(1)
    means = np.array([np.bincount(codes, line) / sizes for line in series])
    centred: Floats = series - means.take(codes, axis=1)
    return centred


def means_by_time(series: Sequence[Floats], times: Floats) -> list[Floats]:
    """Each is centred, and shaped (models, distinct times)."""
    _, time_of_row, sizes = np.unique(times, return_inverse=True, return_counts=True)
    means = [np.array([np.bincount(time_of_row, line) / sizes for line in each]) for each in series]
    return [each - each.mean(axis=1, keepdims=True) for each in means]


def contrast_of(
    losses: Floats, model_of_row: Integers, is_challenger: Mask, strata: Integers
) -> Floats:
    """What each row adds to the difference between variants, which have rows of their own.

    Where rows are assigned at random, a drift that both variants share leaves no trace in it.
    """
    residuals = centred_within(centred_within(losses, strata), model_of_row)
    n_turns = np.count_nonzero(np.diff(model_of_row))
    if n_turns <= model_of_row.max():  # One variant follows another, so they share no drift.
        return residuals
    return residuals * centred_within(is_challenger[np.newaxis].astype(np.float64), strata)
