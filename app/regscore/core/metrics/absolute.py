"""Errors in the target's own units."""

import math

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.metrics.definition import Parameter, fraction, metric, share_within, signed_error
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import (
    ABSOLUTE_ERROR,
    ERROR,
    SQUARED_ERROR,
    TRUTH,
    Rows,
    Term,
    term,
)

# From this miss on, log cosh e equals |e| − log 2 in every digit.
_LINEAR_LOG_COSH = 20
# An error's variation has lost most of its digits to rounding below this share of the bias.
_LEAST_VARIATION = 1e-10

_IS_WITHIN = Term("within", lambda rows, t: rows[ABSOLUTE_ERROR] <= t)


@term("huber")
def _huber_loss(rows: Rows, delta: float) -> Floats:
    miss = rows[ABSOLUTE_ERROR]
    return np.where(miss <= delta, miss * miss / 2, delta * (miss - delta / 2))


@term("log_cosh")
def _log_cosh_loss(rows: Rows) -> Floats:
    # cosh itself rounds to 1 for a small miss and overflows for a large one.
    miss = rows[ABSOLUTE_ERROR]
    of_small_miss = np.log1p(2 * np.sinh(miss / 2) ** 2)
    return np.where(miss < _LINEAR_LOG_COSH, of_small_miss, miss - math.log(2))


@metric(
    title="Mean absolute error",
    abbreviation="MAE",
    formula="mean |e|",
    reading="The usual size of a miss, in the target's units.",
    aliases=("mean_absolute_error",),
)
def mae(s: Statistics) -> Floats:
    return s.mean_loss(ABSOLUTE_ERROR)


@metric(
    title="Mean squared error",
    abbreviation="MSE",
    formula="mean e²",
    reading="The error in the target's units squared. Large misses dominate it.",
    aliases=("mean_squared_error",),
    rewards_mean=True,
)
def mse(s: Statistics) -> Floats:
    return s.mean_loss(SQUARED_ERROR)


@metric(
    title="Root mean squared error",
    abbreviation="RMSE",
    formula="√mse",
    reading=(
        "The error in the target's units, with large misses counting more. "
        "Far above MAE, it points to outliers."
    ),
    aliases=("root_mean_squared_error",),
    rewards_mean=True,
)
def rmse(s: Statistics) -> Floats:
    return np.sqrt(mse(s))


@metric(
    title="Median absolute error",
    formula="median |e|",
    reading="Half of the misses are smaller than this. Outliers do not move it.",
    rests_on="quantile",
)
def median_absolute_error(s: Statistics) -> Floats:
    return s.quantile(ABSOLUTE_ERROR, 0.5)


@metric(
    title="Quantile of the absolute error",
    formula="q-quantile of |e|",
    reading="A share q of the misses are no larger than this.",
    parameter=fraction("q", example=0.9),
    rests_on="quantile",
)
def absolute_error_quantile(s: Statistics, q: float) -> Floats:
    return s.quantile(ABSOLUTE_ERROR, q)


@metric(
    title="Maximum error",
    formula="max |e|",
    reading="The worst single miss. It tends to grow with the number of rows.",
    rests_on="extreme",
)
def max_error(s: Statistics) -> Floats:
    return s.maximum(ABSOLUTE_ERROR)


@metric(
    title="Huber loss",
    formula="mean of e²/2 up to δ, then δ(|e| − δ/2)",
    reading="Like MSE for misses up to δ and like MAE beyond, so outliers weigh less.",
    parameter=Parameter(
        name="delta",
        allowed="above 0",
        allows=lambda delta: delta > 0,
        example=2,
        default=1,
    ),
)
def huber(s: Statistics, delta: float) -> Floats:
    return s.mean_loss(_huber_loss.at(delta))


@metric(
    title="Log-cosh loss",
    formula="mean log cosh e",
    reading="A smooth loss: about e²/2 for small misses and |e| for large ones.",
)
def log_cosh(s: Statistics) -> Floats:
    return s.mean_loss(_log_cosh_loss)


@share_within(
    title="Share within a tolerance",
    formula="share with |e| ≤ t",
    reading="The share of predictions that miss by at most t, in the target's units.",
)
def within(s: Statistics, t: float) -> Floats:
    return s.mean(_IS_WITHIN.at(t))


@signed_error(
    title="Bias",
    formula="mean e",
    reading="Positive when the model predicts too high on average, negative when too low.",
    rewards_mean=True,
)
def bias(s: Statistics) -> Floats:
    return s.mean(ERROR)


def error_variance(s: Statistics) -> Floats:
    """The variance of the error.

    It is NaN where the predictions are so far off that rounding p − y wipes out the variation of y.
    """
    variance = s.variance(ERROR)
    truth_deviation = s.deviation(TRUTH)
    is_far_off = _LEAST_VARIATION * np.abs(bias(s)) > np.sqrt(variance) + truth_deviation
    return np.where(is_far_off & (truth_deviation > 0), np.nan, variance)


@metric(
    title="Standard deviation of the error",
    formula="standard deviation of e",
    reading="The error that would remain once the bias is corrected.",
)
def error_std(s: Statistics) -> Floats:
    return np.sqrt(error_variance(s))
