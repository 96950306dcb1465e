"""Tweedie deviances, for targets whose spread grows with their size."""

import numpy as np

from regscore.core.arithmetic import SMALLEST_TRUSTED, log_ratio, ratio
from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.absolute import bias, mse
from regscore.core.metrics.definition import Parameter, metric, skill_score
from regscore.core.metrics.undefined import CONSTANT_TARGET, UndefinedCase, negligible_mean
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import ERROR, TRUTH, Rows, term

_POWER = Parameter(
    name="power",
    allowed="0 or less, or 1 or more",
    allows=lambda power: not 0 < power < 1,
    example=1.5,
)
_POISSON = 1.0
_GAMMA = 2.0
# Within this distance of zero, so many terms of the Taylor series give every digit.
_RADIUS_OF_SERIES = 0.02
_TERMS_OF_SERIES = 8


@term("tweedie_deviance")
def _unit_deviance(rows: Rows, power: float) -> Floats:
    """2(yᵃ/(ab) − y pᵇ/b + pᵃ/a), with a = 2 − power and b = 1 − power.

    Those terms cancel when y is near p, and when a or b is near zero. So it is taken as 2pᵃ times
    a function of log(y/p), which is here called its shape.
    """
    y = rows.y_true
    p = rows.y_pred
    a = np.float64(2 - power)
    b = np.float64(1 - power)
    shape = _shape(log_ratio(y, p, -rows[ERROR]), a, b)
    # Where y ≤ 0 there is no logarithm, and the term in yᵃ drops out.
    linear_term = np.where(y == 0, 0, y / p / b)
    shape = np.where(y > 0, shape, 1 / a - linear_term)

    scale = p**a
    is_trusted = np.minimum(scale, p) >= SMALLEST_TRUSTED
    if_underflowed = np.where(shape == 0, 0, np.nan)
    return np.where(is_trusted, 2 * scale * shape, if_underflowed)


def _shape(r: Floats, a: np.float64, b: np.float64) -> Floats:
    """The unit deviance over 2pᵃ, where r = log(y/p)."""

    def box_cox(exponent: np.float64) -> Floats:
        return r if exponent == 0 else np.expm1(exponent * r) / exponent

    # Two forms of one function. Each divides by the one of a and b that is far from zero.
    if a < 0.5:
        closed_form = (box_cox(a) - np.expm1(r)) / b
    else:
        closed_form = (np.exp(r) * box_cox(b) - np.expm1(r)) / a

    # Near r = 0 both cancel, and the Taylor series takes over: r²/2! + (1 + a)r³/3! + …
    exponents = np.arange(_TERMS_OF_SERIES)
    factorials = np.cumprod(exponents + 2.0)
    coefficients = np.cumsum(a**exponents) / factorials
    series = r * r * np.polyval(coefficients[::-1], r)
    is_near_zero = np.abs(r) * max(1, abs(a)) < _RADIUS_OF_SERIES
    return np.where(is_near_zero, series, closed_form)


@term("outside_tweedie_domain")
def _is_outside(rows: Rows, power: float) -> Mask:
    is_prediction_outside = (rows.y_pred <= 0) & (power != 0)
    is_truth_outside = ((rows.y_true < 0) & (power >= 1)) | ((rows.y_true <= 0) & (power >= 2))
    return is_prediction_outside | is_truth_outside


_OUTSIDE_DOMAIN = UndefinedCase(
    code=UndefinedCode.OUTSIDE_DOMAIN,
    summary="y or p is outside the power's domain",
    message=(
        "The power's domain excludes {rows}: any power but 0 needs predictions above 0, "
        "a power from 1 needs y_true of 0 or more, and a power from 2 needs y_true above 0."
    ),
    holds=lambda s, power: s.count(_is_outside.at(power)),
)
_OUTSIDE_POISSON_DOMAIN = UndefinedCase(
    code=UndefinedCode.OUTSIDE_DOMAIN,
    summary="some y < 0 or p ≤ 0",
    message=(
        "y_true is negative, or the prediction is not positive, in {rows}; MSE allows any value."
    ),
    holds=lambda s: s.count(_is_outside.at(_POISSON)),
)
_OUTSIDE_GAMMA_DOMAIN = UndefinedCase(
    code=UndefinedCode.OUTSIDE_DOMAIN,
    summary="some y or p ≤ 0",
    message=(
        "y_true or the prediction is not positive in {rows}; "
        "poisson_deviance allows zeros in y_true."
    ),
    holds=lambda s: s.count(_is_outside.at(_GAMMA)),
)
_MEAN_OUTSIDE_DOMAIN = UndefinedCase(
    code=UndefinedCode.OUTSIDE_DOMAIN,
    summary="mean y ≤ 0 with power ≠ 0",
    message=(
        "The mean of y_true is not positive, so predicting it has no deviance to compare with; "
        "R² allows any mean."
    ),
    holds=lambda s, power: (s.mean(TRUTH) <= negligible_mean(s)) & (power != 0),
)


@metric(
    title="Mean Tweedie deviance",
    formula="mean unit deviance",
    reading=(
        "The loss of a Tweedie model. Power 0 is MSE; "
        "the higher the power, the less large targets dominate."
    ),
    aliases=("mean_tweedie_deviance",),
    parameter=_POWER,
    undefined_when=(_OUTSIDE_DOMAIN,),
    rewards_mean=True,
)
def tweedie_deviance(s: Statistics, power: float) -> Floats:
    if power == 0:
        return mse(s)
    return s.mean_loss(_unit_deviance.at(power))


@metric(
    title="Mean Poisson deviance",
    formula="tweedie_deviance with power 1",
    reading="The loss for counts and rates.",
    aliases=("mean_poisson_deviance",),
    undefined_when=(_OUTSIDE_POISSON_DOMAIN,),
    rewards_mean=True,
)
def poisson_deviance(s: Statistics) -> Floats:
    return tweedie_deviance(s, _POISSON)


@metric(
    title="Mean gamma deviance",
    formula="tweedie_deviance with power 2",
    reading="The loss for positive amounts. It depends on ratios alone, not on the target's units.",
    aliases=("mean_gamma_deviance",),
    undefined_when=(_OUTSIDE_GAMMA_DOMAIN,),
    rewards_mean=True,
)
def gamma_deviance(s: Statistics) -> Floats:
    return tweedie_deviance(s, _GAMMA)


@skill_score(
    title="D² of the Tweedie deviance",
    formula="1 − deviance / the deviance of predicting the mean",
    reading="Read it like R², with the Tweedie deviance as the loss.",
    aliases=("d2_tweedie_score",),
    parameter=_POWER,
    undefined_when=(_OUTSIDE_DOMAIN, CONSTANT_TARGET, _MEAN_OUTSIDE_DOMAIN),
    rewards_mean=True,
    loss=tweedie_deviance,
)
def d2_tweedie(s: Statistics, power: float) -> Floats:
    mean = s.mean(TRUTH)
    of_mean = s.predicting(mean)
    # The rounded mean misses the true one, which matters when y varies in its last digits alone.
    cost_of_rounding = np.square(bias(of_mean) / np.abs(mean) ** (power / 2))
    deviance = tweedie_deviance(s, power)
    null_deviance = tweedie_deviance(of_mean, power) - cost_of_rounding
    return 1 - ratio(deviance, null_deviance)
