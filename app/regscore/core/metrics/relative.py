"""Errors relative to the size of the target. Ratios are fractions, never percentages."""

import numpy as np

from regscore.core.arithmetic import log_ratio, ratio
from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats
from regscore.core.metrics.absolute import bias, mae, rmse
from regscore.core.metrics.definition import metric, share_within, signed_error
from regscore.core.metrics.undefined import (
    ALL_ZERO_TARGET,
    CONSTANT_TARGET,
    TRUTH_IS_ZERO,
    ZERO_MEAN_TARGET,
    UndefinedCase,
)
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import (
    ABSOLUTE_ERROR,
    ABSOLUTE_TRUTH,
    ERROR,
    TRUTH,
    Rows,
    Term,
    term,
)

_RELATIVE_ERROR = Term("relative_error", lambda rows: rows[ERROR] / rows[ABSOLUTE_TRUTH])
_ABSOLUTE_RELATIVE_ERROR = Term(
    "absolute_relative_error", lambda rows: np.abs(rows[_RELATIVE_ERROR])
)
_HAS_NO_LOG = Term("outside_log1p_domain", lambda rows: np.minimum(rows.y_true, rows.y_pred) <= -1)

_ZERO_TARGET = UndefinedCase(
    code=UndefinedCode.ZERO_TARGET,
    summary="some y = 0",
    message="y_true is zero in {rows}; WAPE allows zeros.",
    holds=lambda s: s.count(TRUTH_IS_ZERO),
)
_OUTSIDE_LOG_DOMAIN = UndefinedCase(
    code=UndefinedCode.OUTSIDE_DOMAIN,
    summary="some y or p ≤ −1",
    message=(
        "y_true or the prediction is -1 or less in {rows}, where log(1 + x) has no value; "
        "RMSE allows any value."
    ),
    holds=lambda s: s.count(_HAS_NO_LOG),
)


@term("symmetric_relative_error")
def _symmetric_error(rows: Rows) -> Floats:
    size = rows[ABSOLUTE_TRUTH] + np.abs(rows.y_pred)
    relative_error = 2 * (rows[ABSOLUTE_ERROR] / size)
    # A size that overflowed would pass for an error of zero.
    return np.select([size == 0, np.isinf(size)], [0.0, np.nan], default=relative_error)


@term("within_relative")
def _is_within(rows: Rows, t: float) -> Floats:
    miss = rows[ABSOLUTE_ERROR]
    # A miss that overflowed cannot be compared.
    return np.where(np.isinf(miss), np.nan, miss <= t * rows[ABSOLUTE_TRUTH])


@term("squared_log_error")
def _squared_log_error(rows: Rows) -> Floats:
    return np.square(log_ratio(1 + rows.y_pred, 1 + rows.y_true, rows[ERROR]))


@signed_error(
    title="Relative bias",
    formula="(mean e) / |mean y|",
    reading="0.05 means that the predictions add up to 5% too much.",
    undefined_when=(ZERO_MEAN_TARGET,),
    is_fraction=True,
    rewards_mean=True,
)
def relative_bias(s: Statistics) -> Floats:
    return ratio(bias(s), np.abs(s.mean(TRUTH)))


@metric(
    title="Mean absolute percentage error",
    abbreviation="MAPE",
    formula="mean |e / y|",
    reading="0.1 means that a prediction misses by 10% on average. Small targets dominate it.",
    aliases=("mean_absolute_percentage_error",),
    undefined_when=(_ZERO_TARGET,),
    is_fraction=True,
)
def mape(s: Statistics) -> Floats:
    return s.mean(_ABSOLUTE_RELATIVE_ERROR)


@metric(
    title="Median absolute percentage error",
    formula="median |e / y|",
    reading="0.1 means that half of the predictions miss by less than 10%.",
    undefined_when=(_ZERO_TARGET,),
    rests_on="quantile",
    is_fraction=True,
)
def median_ape(s: Statistics) -> Floats:
    return s.quantile(_ABSOLUTE_RELATIVE_ERROR, 0.5)


@signed_error(
    title="Mean percentage error",
    abbreviation="MPE",
    formula="mean (e / |y|)",
    reading="0.05 means that a prediction is 5% too high on average.",
    undefined_when=(_ZERO_TARGET,),
    is_fraction=True,
)
def mpe(s: Statistics) -> Floats:
    return s.mean(_RELATIVE_ERROR)


@metric(
    title="Symmetric mean absolute percentage error",
    abbreviation="SMAPE",
    formula="mean 2|e| / (|y| + |p|), with 0/0 = 0",
    reading="The miss relative to the mean size of truth and prediction, from 0 to 2.",
    range=(0.0, 2.0),
)
def smape(s: Statistics) -> Floats:
    return s.mean(_symmetric_error)


@metric(
    title="Weighted absolute percentage error",
    abbreviation="WAPE",
    formula="mean |e| / mean |y|",
    reading="0.1 means that the misses add up to 10% of the targets. It allows zeros, unlike MAPE.",
    undefined_when=(ALL_ZERO_TARGET,),
    is_fraction=True,
)
def wape(s: Statistics) -> Floats:
    return ratio(mae(s), s.mean(ABSOLUTE_TRUTH))


@share_within(
    title="Share within a relative tolerance",
    formula="share with |e| ≤ t|y|",
    reading="With t = 0.1, the share of predictions that miss by at most 10%.",
)
def within_relative(s: Statistics, t: float) -> Floats:
    return s.mean(_is_within.at(t))


@metric(
    title="Mean squared logarithmic error",
    abbreviation="MSLE",
    formula="mean (log(1 + p) − log(1 + y))²",
    reading="The squared error of ratios, for targets that span orders of magnitude.",
    aliases=("mean_squared_log_error",),
    undefined_when=(_OUTSIDE_LOG_DOMAIN,),
    is_ratio=True,
)
def msle(s: Statistics) -> Floats:
    return s.mean_loss(_squared_log_error)


@metric(
    title="Root mean squared logarithmic error",
    abbreviation="RMSLE",
    formula="√msle",
    reading="0.1 means that predictions are off by about 10%, for targets well above 1.",
    aliases=("root_mean_squared_log_error",),
    undefined_when=(_OUTSIDE_LOG_DOMAIN,),
    is_ratio=True,
)
def rmsle(s: Statistics) -> Floats:
    return np.sqrt(msle(s))


@metric(
    title="RMSE over the mean",
    formula="rmse / |mean y|",
    reading="The RMSE as a fraction of the mean target.",
    undefined_when=(ZERO_MEAN_TARGET,),
    is_fraction=True,
    rewards_mean=True,
)
def nrmse_mean(s: Statistics) -> Floats:
    return ratio(rmse(s), np.abs(s.mean(TRUTH)))


@metric(
    title="RMSE over the range",
    formula="rmse / (max y − min y)",
    reading="The RMSE as a fraction of the target's range. One extreme target shrinks it.",
    undefined_when=(CONSTANT_TARGET,),
    rests_on="extreme",
    is_fraction=True,
    rewards_mean=True,
)
def nrmse_range(s: Statistics) -> Floats:
    return ratio(rmse(s), s.maximum(TRUTH) - s.minimum(TRUTH))


@metric(
    title="RMSE over the standard deviation",
    formula="rmse / sd y",
    reading="Below 1, the model beats predicting the mean.",
    undefined_when=(CONSTANT_TARGET,),
    rewards_mean=True,
    is_ratio=True,
)
def nrmse_std(s: Statistics) -> Floats:
    return ratio(rmse(s), s.deviation(TRUTH))
