"""The bias-corrected and accelerated (BCa) interval of Efron, widened for small samples."""

from functools import cache
from statistics import NormalDist

import numpy as np

from regscore.core.arrays import Floats


def bca_interval(
    estimate: Floats, bootstrap: Floats, jackknife: Floats, tail: float, n_units: Floats
) -> tuple[Floats, Floats]:
    """The interval that leaves `tail` on each side. Replicates lie along axis 0; those that are NaN are passed over."""
    n_defined = np.count_nonzero(~np.isnan(bootstrap), axis=0)
    z_grid, normal_cdf = _normal_table()
    with np.errstate(all="ignore"):
        # A resample that equals the estimate but for rounding is a tie, and counts half.
        slack = 1e-12 * np.abs(estimate)
        below = (np.sum(bootstrap < estimate - slack, axis=0) + np.sum(bootstrap <= estimate + slack, axis=0)) / 2
        bias = np.interp(np.clip(below, 0.5, n_defined - 0.5) / n_defined, normal_cdf, z_grid)
        acceleration = _acceleration(jackknife)
        ascending = np.sort(bootstrap, axis=0)

        def end(z: Floats) -> Floats:
            shifted = bias + z
            level = np.interp(bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9), z_grid, normal_cdf)
            position = np.clip(np.nan_to_num(level) * (n_defined + 1) - 1, 0, np.maximum(n_defined - 1, 0))
            lower, upper = (
                np.take_along_axis(ascending, index.astype(np.intp)[np.newaxis], axis=0)[0]
                for index in (np.floor(position), np.ceil(position))
            )
            between: Floats = lower + (upper - lower) * (position % 1)
            return between

        z = _widened_z(tail, n_units)
        return end(-z), end(z)


def _acceleration(jackknife: Floats) -> Floats:
    defined = ~np.isnan(jackknife)
    influence = np.where(defined, np.nansum(jackknife, axis=0) / defined.sum(axis=0) - jackknife, 0)
    influence /= np.abs(influence).max(axis=0)  # cubes of the raw values could overflow
    squares = influence * influence
    acceleration: Floats = np.nan_to_num((squares * influence).sum(axis=0) / (6 * squares.sum(axis=0) ** 1.5))
    return acceleration


def _widened_z(tail: float, n: Floats) -> Floats:
    """√(n / (n − 1)) × Student's t quantile, by its Cornish–Fisher series: a bootstrap of few units runs narrow."""
    z, df = -NormalDist().inv_cdf(tail), n - 1
    t = (
        z
        + (z**3 + z) / (4 * df)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * df**3)
    )
    return np.sqrt(n / df) * t


@cache
def _normal_table() -> tuple[Floats, Floats]:
    """numpy has no normal distribution function; interpolating this table is within 1e-6 of it."""
    z = np.linspace(-6, 6, 2401)
    return z, np.array([NormalDist().cdf(each) for each in z.tolist()])
