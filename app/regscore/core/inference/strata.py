"""Chooses what to resample, from how the rows depend on each other; and compares models with rows of their own."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset

_ROWS_IN_A_PERIOD = 5  # of the smaller sample
_MOST_PERIODS = 200


def strata_of(dataset: Dataset, is_second: Mask) -> Integers:
    """Each row's stratum: its label, its period of time, or both. Periods are short enough to follow a ramp."""
    strata = np.zeros(dataset.n_rows, np.int64)
    if "strata" in dataset.labels:
        strata += dataset.labels["strata"].codes
    if (times := dataset.times.get("time")) is not None:
        smaller = min(np.count_nonzero(is_second), np.count_nonzero(~is_second))
        n_periods = int(
            np.clip(smaller // (_ROWS_IN_A_PERIOD * len(np.unique(strata))), 2, _MOST_PERIODS)
        )
        edges = np.unique(times)
        if len(edges) > n_periods:
            edges = np.unique(
                np.quantile(times, np.arange(1, n_periods) / n_periods, method="inverted_cdf")
            )
        strata = strata * (len(edges) + 1) + np.searchsorted(edges, times)
    return strata


def balancing_weights(strata: Integers, is_second: Mask, weights: Floats) -> Floats:
    """Weights that give both samples one mix of the strata, and 0 to a stratum that either lacks.

    The mix is Mantel and Haenszel's, which counts a stratum by how well it compares the two.
    """
    _, strata = np.unique(strata, return_inverse=True)
    first, second = (np.bincount(strata, weights * side) for side in (~is_second, is_second))
    with np.errstate(invalid="ignore"):
        share_of_the_other = (
            np.where(is_second, first[strata], second[strata]) / (first + second)[strata]
        )
    balanced: Floats = weights * np.nan_to_num(share_of_the_other)
    return balanced
