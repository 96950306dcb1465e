"""From bootstrap replicates to an interval that leaves `tail` on each side, widened for small samples.

Replicates lie along axis 0, and those that are NaN are passed over.
"""

from functools import cache
from statistics import NormalDist

import numpy as np

from regscore.core.data.arrays import Floats

_ROWS_OF_THE_SHARPEST_LOOK = 1_000


def percentile_interval(bootstrap: Floats, tail: float, n_units: Floats) -> tuple[Floats, Floats]:
    z = np.broadcast_to(_widened_z(tail, n_units), bootstrap.shape[1:])
    return _quantiles_at(bootstrap, -z, z)


def bca_interval(
    bootstrap: Floats, bias: Floats, jackknife: Floats, tail: float, n_units: Floats
) -> tuple[Floats, Floats]:
    """Efron's bias-corrected and accelerated interval."""
    with np.errstate(all="ignore"):
        acceleration, z = _acceleration(jackknife), _widened_z(tail, n_units)
        low, high = (
            bias + end / np.maximum(1 - acceleration * end, 1e-9) for end in (bias - z, bias + z)
        )
    return _quantiles_at(bootstrap, low, high)


def standard_error(bootstrap: Floats, estimate: Floats) -> Floats:
    """Taken about the estimate, in units of the farthest replicate, so that no square overflows."""
    with np.errstate(all="ignore"):
        distance = np.abs(bootstrap - estimate)
        farthest = np.fmax.reduce(distance, axis=0)
        squares = np.nansum(np.square(distance / farthest), axis=0) / np.count_nonzero(
            ~np.isnan(distance), axis=0
        )
        error: Floats = farthest * np.sqrt(squares)
    return error


def critical_value(tail: float, n_units: Floats, n_rows: Floats | None = None) -> Floats:
    """How many standard errors an interval extends to each side. With `n_rows`, it holds at every look at once.

    That is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas (2024).
    """
    if n_rows is None:
        return _widened_z(tail, n_units)
    log_risk = -2 * np.log(2 * tail)
    information = n_rows * (log_risk + np.log1p(log_risk)) / _ROWS_OF_THE_SHARPEST_LOOK
    return _widened(np.sqrt((1 + 1 / information) * (np.log1p(information) + log_risk)), n_units)


def median_bias(estimate: Floats, bootstrap: Floats) -> Floats:
    """Where the estimate stands among the replicates, on the normal scale: 0 in their middle."""
    z_grid, normal_cdf = _normal_table()
    with np.errstate(all="ignore"):
        # A resample that equals the estimate but for rounding is a tie, and counts half.
        slack = 1e-12 * np.abs(estimate)
        below = (
            np.sum(bootstrap < estimate - slack, axis=0)
            + np.sum(bootstrap <= estimate + slack, axis=0)
        ) / 2
        bias: Floats = np.interp(
            below / np.count_nonzero(~np.isnan(bootstrap), axis=0), normal_cdf, z_grid
        )
    return bias


def _quantiles_at(bootstrap: Floats, z_low: Floats, z_high: Floats) -> tuple[Floats, Floats]:
    """The replicates' quantiles at two points of the normal scale. Each cell has its own, which numpy cannot take."""
    ascending, n_defined = (
        np.sort(bootstrap, axis=0),
        np.count_nonzero(~np.isnan(bootstrap), axis=0),
    )
    levels = np.nan_to_num(np.interp(np.array([z_low, z_high]), *_normal_table()))
    position = np.clip(levels * (n_defined + 1) - 1, 0, np.maximum(n_defined - 1, 0))
    lower, upper = (
        np.take_along_axis(ascending, at(position).astype(np.intp), axis=0)
        for at in (np.floor, np.ceil)
    )
    with np.errstate(all="ignore"):
        low, high = lower + (upper - lower) * (position % 1)
    return low, high


def _acceleration(jackknife: Floats) -> Floats:
    defined = ~np.isnan(jackknife)
    influence = np.where(defined, np.nansum(jackknife, axis=0) / defined.sum(axis=0) - jackknife, 0)
    influence /= np.abs(influence).max(axis=0)  # cubes of the raw values could overflow
    squares = influence * influence
    acceleration: Floats = np.nan_to_num(
        (squares * influence).sum(axis=0) / (6 * squares.sum(axis=0) ** 1.5)
    )
    return acceleration


def _widened_z(tail: float, n: Floats) -> Floats:
    return _widened(-NormalDist().inv_cdf(tail), n)


def _widened(z: float | Floats, n: Floats) -> Floats:
    """√(n / (n − 1)) × Student's t quantile, by its Cornish–Fisher series: a bootstrap of few units runs narrow."""
    df = n - 1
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
