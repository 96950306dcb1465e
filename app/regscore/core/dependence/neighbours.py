"""Whether each value of a series resembles the one before it.

A `series` is shaped (models, values), and each model's line has a mean of zero.
`n_means_removed` says how many means were subtracted from a line: one, or one for each group.
"""

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dependence import Autocorrelation
from regscore.core.data.grouping import Grouping
from regscore.core.inference.sampling_units import BLOCKS

FEWEST_VALUES = 20

# The limits of the two tests. Independent values exceed each about 3 times in 1,000.
_STANDARD_ERRORS = 2.7
_VARIANCE_RATIO = 2.57  # of the means of 12 blocks, to what independent values would give them
# The first test's limit where other evidence has already shown that the rows are not independent.
_STANDARD_ERRORS_IF_SUSPECTED = 0.5

# Resampling blocks works only if a block is longer than the likeness lasts. So the series must be
# worth about two independent values for each block.
_FEWEST_INDEPENDENT_VALUES = 20
# And when each block is cut in three, the mean of one third must not be much like the next.
_THIRDS = 3 * BLOCKS
_MOST_CORRELATION_OF_THIRDS = 0.35

_FEWEST_VALUES_IN_A_BLOCK = 5


def autocorrelation_of(
    series: Floats, n_means_removed: int = 1, *, is_suspected: bool = False
) -> Autocorrelation:
    """Tests each value against the next, and the means of blocks against each other.

    Both tests are needed: a weak likeness that lasts long shows only in the blocks.
    """
    threshold = _STANDARD_ERRORS_IF_SUSPECTED if is_suspected else _STANDARD_ERRORS
    is_seen = _lag_one_z_score(series, pairs=None, n_means_removed=n_means_removed) > threshold
    is_seen |= blocks_differ(series)
    return Autocorrelation(is_seen, outlasts_span=is_seen & _lasts_long(series))


def neighbours_are_alike(
    series: Floats, pairs: Mask | None = None, n_means_removed: int = 1
) -> Mask:
    """For each model, whether each value resembles the next by more than chance.

    `pairs` may say, for each value but the last, whether to set it against the next.
    """
    return _lag_one_z_score(series, pairs, n_means_removed) > _STANDARD_ERRORS


def most_models_have_alike_neighbours(series: Floats, n_means_removed: int) -> bool:
    """Whether neighbours are alike for at least half of the models."""
    return bool(neighbours_are_alike(series, n_means_removed=n_means_removed).mean() >= 0.5)


@np.errstate(all="ignore")
def _lag_one_z_score(series: Floats, pairs: Mask | None, n_means_removed: int) -> Floats:
    """The correlation of each value with the next, in standard errors. Zero for too few pairs."""
    products = series[:, :-1] * series[:, 1:]
    if pairs is not None:
        products = products[:, pairs]
    if products.shape[1] + 1 < FEWEST_VALUES:
        return np.zeros(len(series))
    # Each mean that was taken out leaves the values a little unlike each other.
    share_of_pairs = products.shape[1] / series.shape[1]
    expected = -n_means_removed * np.square(series).mean(axis=1) * share_of_pairs
    standard_error = np.sqrt(np.square(products).sum(axis=1))
    return np.where(standard_error > 0, (products.sum(axis=1) - expected) / standard_error, 0)


@np.errstate(all="ignore")
def blocks_differ(series: Floats) -> Mask:
    """For each model, whether the means of its blocks vary more than chance would explain."""
    if series.shape[1] < BLOCKS * _FEWEST_VALUES_IN_A_BLOCK:
        return np.zeros(len(series), bool)
    blocks = _equal_runs(series, BLOCKS)
    squares_between = (np.square(blocks.sum(series)) / blocks.sizes).sum(axis=1)
    variance_between = squares_between / (BLOCKS - 1)
    differ: Mask = variance_between > _VARIANCE_RATIO * np.square(series).mean(axis=1)
    return differ


@np.errstate(all="ignore")
def _lasts_long(series: Floats) -> Mask:
    """For each model, whether the likeness lasts too long for blocks to allow for it."""
    n_values = series.shape[1]
    correlation = _correlation_with_next(series)
    # The effective sample size of a first-order autoregressive series.
    n_independent = n_values * (1 - correlation) / (1 + correlation)
    lasts: Mask = n_independent < _FEWEST_INDEPENDENT_VALUES
    if n_values < 2 * _THIRDS:
        return lasts
    # Noise can hide a likeness of single values that still shows in the means of many.
    thirds = _equal_runs(series, _THIRDS)
    means = thirds.sum(series) / thirds.sizes
    lasts |= _correlation_with_next(means) > _MOST_CORRELATION_OF_THIRDS
    return lasts


def _equal_runs(series: Floats, count: int) -> Grouping:
    edges = np.arange(count + 1) * series.shape[1] // count
    return Grouping(np.diff(edges))


def _correlation_with_next(series: Floats) -> Floats:
    products = series[:, :-1] * series[:, 1:]
    correlation: Floats = products.sum(axis=1) / np.square(series).sum(axis=1)
    return correlation
