"""The formulas of an interval that leaves the chance `tail` on each side.

Replicates lie along axis 0, and those that are NaN are passed over. A bootstrap of few units runs
narrow, so each interval is widened by Student's t.
"""

from functools import cache
from statistics import NormalDist

import numpy as np

from regscore.core.data.arrays import Floats, Integers

# A confidence sequence is tuned to be narrowest at about this many rows.
_ROWS_OF_THE_SHARPEST_LOOK = 1_000
# A replicate that differs from the estimate by less than this share of it differs by rounding.
_TIE = 1e-12


def percentile_interval(bootstrap: Floats, tail: float, n_units: Floats) -> tuple[Floats, Floats]:
    z = np.broadcast_to(critical_value(tail, n_units), bootstrap.shape[1:])
    return _quantiles_at(bootstrap, -z, z)


@np.errstate(all="ignore")
def bca_interval(
    bootstrap: Floats, bias: Floats, jackknife: Floats, tail: float, n_units: Floats
) -> tuple[Floats, Floats]:
    """Efron's bias-corrected and accelerated interval. `bias` is from `median_bias`."""
    acceleration = _acceleration(jackknife)

    def corrected(z: Floats) -> Floats:
        shifted = bias + z
        # A negative divisor would throw the end to the other side of the estimate.
        return bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9)

    z = critical_value(tail, n_units)
    return _quantiles_at(bootstrap, corrected(-z), corrected(z))


@np.errstate(all="ignore")
def standard_error(bootstrap: Floats, estimate: Floats) -> Floats:
    """Taken about the estimate, and scaled by the farthest replicate so no square overflows."""
    distance = np.abs(bootstrap - estimate)
    farthest = np.fmax.reduce(distance, axis=0)
    mean_square = np.nansum(np.square(distance / farthest), axis=0) / _count_defined(distance)
    error: Floats = farthest * np.sqrt(mean_square)
    return error


@np.errstate(all="ignore")
def median_bias(estimate: Floats, bootstrap: Floats) -> Floats:
    """Where the estimate stands among the replicates, on the normal scale: 0 in their middle."""
    slack = _TIE * np.abs(estimate)
    n_below = np.sum(bootstrap < estimate - slack, axis=0)
    n_below_or_tied = np.sum(bootstrap <= estimate + slack, axis=0)
    share_below = (n_below + n_below_or_tied) / 2 / _count_defined(bootstrap)  # ties count half
    z, cdf = _normal_table()
    bias: Floats = np.interp(share_below, cdf, z)
    return bias


def critical_value(tail: float, n_units: Floats) -> Floats:
    """How many standard errors an interval extends to each side."""
    return _widened(-NormalDist().inv_cdf(tail), n_units)


def sequential_critical_value(tail: float, n_units: Floats, n_rows: Floats) -> Floats:
    """As `critical_value`, for an interval that holds at every look at once.

    It is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas
    (2024).
    """
    log_risk = -2 * np.log(2 * tail)
    information = n_rows * (log_risk + np.log1p(log_risk)) / _ROWS_OF_THE_SHARPEST_LOOK
    z = np.sqrt((1 + 1 / information) * (np.log1p(information) + log_risk))
    return _widened(z, n_units)


def sequential_risk(z: Floats) -> Floats:
    """The chance that a sequential critical value leaves on each side, at one look."""
    return np.exp(-np.square(z) / 2)


def _widened(z: float | Floats, n_units: Floats) -> Floats:
    """√(n / (n − 1)) × the quantile of Student's t that matches z, by its Cornish–Fisher series."""
    df = n_units - 1
    t = (
        z
        + (z**3 + z) / (4 * df)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * df**3)
    )
    return np.sqrt(n_units / df) * t


def _acceleration(jackknife: Floats) -> Floats:
    """A sixth of the skewness of the blocks' influence on the estimate."""
    mean = np.nansum(jackknife, axis=0) / _count_defined(jackknife)
    influence = np.where(np.isnan(jackknife), 0, mean - jackknife)
    influence /= np.abs(influence).max(axis=0)  # cubes of the raw values could overflow
    squares = influence * influence
    cubes = squares * influence
    acceleration: Floats = np.nan_to_num(cubes.sum(axis=0) / (6 * squares.sum(axis=0) ** 1.5))
    return acceleration


@np.errstate(all="ignore")
def _quantiles_at(bootstrap: Floats, z_low: Floats, z_high: Floats) -> tuple[Floats, Floats]:
    """The replicates' quantiles at two points of the normal scale.

    Each estimate has points of its own, which `np.quantile` cannot take.
    """
    z, cdf = _normal_table()
    levels = np.nan_to_num(np.interp(np.array([z_low, z_high]), z, cdf))
    n_defined = _count_defined(bootstrap)
    position = np.clip(levels * (n_defined + 1) - 1, 0, np.maximum(n_defined - 1, 0))

    ascending = np.sort(bootstrap, axis=0)  # NaN sorts last
    below = np.take_along_axis(ascending, np.floor(position).astype(np.intp), axis=0)
    above = np.take_along_axis(ascending, np.ceil(position).astype(np.intp), axis=0)
    low, high = below + (above - below) * (position % 1)
    return low, high


def _count_defined(replicates: Floats) -> Integers:
    counts: Integers = np.count_nonzero(~np.isnan(replicates), axis=0)
    return counts


@cache
def _normal_table() -> tuple[Floats, Floats]:
    """Points of the normal distribution function, which numpy lacks. They interpolate to 1e-6."""
    z = np.linspace(-6, 6, 2401)
    return z, np.array([NormalDist().cdf(each) for each in z.tolist()])
