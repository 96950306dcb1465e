"""Scores with no unit, for which 1 is perfect: skill against a constant, and correlations."""

from functools import partial

import numpy as np

from regscore.core.arithmetic import ratio
from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats
from regscore.core.metrics.absolute import bias, error_std, error_variance, mae, mse
from regscore.core.metrics.definition import SHARE, Parameter, metric, skill_score
from regscore.core.metrics.undefined import (
    CONSTANT_PREDICTION,
    CONSTANT_TARGET,
    ZERO_MEAN_TARGET,
    UndefinedCase,
)
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import PREDICTION, TRUTH

_TOO_FEW_ROWS = UndefinedCase(
    code=UndefinedCode.TOO_FEW_ROWS,
    summary="n ≤ k + 1",
    message="There must be at least two more rows than predictors; R² has no such need.",
    holds=lambda s, k: s.row_count() <= k + 1,
)
_EITHER_CONSTANT = (CONSTANT_TARGET, CONSTANT_PREDICTION)
_SAME_CONSTANT = UndefinedCase(
    code=UndefinedCode.CONSTANT_TARGET,
    summary="y and p are the same constant",
    message=(
        "y_true and the prediction have one and the same value in every row, "
        "so there is no variation to agree on."
    ),
    holds=lambda s: s.is_constant(TRUTH) & (mae(s) == 0),
)
_correlation = partial(metric, best="highest", range=(-1.0, 1.0), undefined_when=_EITHER_CONSTANT)


@skill_score(
    title="Coefficient of determination (R²)",
    abbreviation="R²",
    formula="1 − mse / var y",
    reading=(
        "Near 1 is good, near 0 is no better than predicting the mean, "
        "and below 0 is worse than that."
    ),
    aliases=("r2_score", "nse"),
    follows_variance_weighting=True,
    rewards_mean=True,
    loss=mse,
)
def r2(s: Statistics) -> Floats:
    return 1 - ratio(mse(s), s.variance(TRUTH))


@skill_score(
    title="Adjusted R²",
    formula="1 − (1 − r2)(n − 1)/(n − k − 1)",
    reading=(
        "R² with a penalty for k predictors. It is meant for the rows that the model was fitted on."
    ),
    parameter=Parameter(
        name="k",
        allowed="a whole number, 0 or more",
        allows=lambda k: k >= 0 and k == int(k),
        example=3,
    ),
    undefined_when=(CONSTANT_TARGET, _TOO_FEW_ROWS),
    rewards_mean=True,
    loss=mse,
)
def adjusted_r2(s: Statistics, k: float) -> Floats:
    n = s.row_count()
    return 1 - (1 - r2(s)) * (n - 1) / (n - k - 1)


@skill_score(
    title="Explained variance",
    formula="1 − var e / var y",
    reading="The R² that the model would have once its bias is corrected.",
    aliases=("explained_variance_score",),
    follows_variance_weighting=True,
    loss=error_std,
)
def explained_variance(s: Statistics) -> Floats:
    return 1 - ratio(error_variance(s), s.variance(TRUTH))


@skill_score(
    title="D² of the absolute error",
    formula="1 − mae / the mae of predicting the median",
    reading="Read it like R², but against predicting the median. Outliers weigh less.",
    aliases=("d2_absolute_error_score",),
    loss=mae,
)
def d2_absolute_error(s: Statistics) -> Floats:
    of_median = s.predicting(s.quantile(TRUTH, 0.5))
    return 1 - ratio(mae(s), mae(of_median))


def _spread_ratio(s: Statistics) -> Floats:
    return ratio(s.deviation(PREDICTION), s.deviation(TRUTH))


@_correlation(
    title="Pearson correlation",
    formula="correlation of y and p",
    reading=(
        "1 means that the points lie on a rising line, which need not be the ideal one: "
        "it ignores bias and scale."
    ),
)
def pearson(s: Statistics) -> Floats:
    # The usual formula multiplies two variances, which could overflow.
    slope = ratio(s.covariance(TRUTH, PREDICTION), s.variance(TRUTH))
    return ratio(slope, _spread_ratio(s))


@_correlation(
    title="Squared correlation",
    formula="pearson²",
    reading="What Excel's RSQ and yardstick's rsq give. Unlike R², it ignores bias and scale.",
    range=SHARE,
)
def squared_correlation(s: Statistics) -> Floats:
    return np.square(pearson(s))


@_correlation(
    title="Spearman rank correlation",
    formula="pearson of the mid-ranks",
    reading="1 means that the model puts the rows in the right order.",
    needs_ranks=True,
)
def spearman(s: Statistics) -> Floats:
    return pearson(s.ranked())


@_correlation(
    title="Concordance correlation",
    abbreviation="CCC",
    formula="2 cov / (var y + var p + bias²)",
    reading=(
        "1 means that the points lie on the ideal line. Unlike pearson, it punishes bias and scale."
    ),
    undefined_when=(_SAME_CONSTANT,),
)
def ccc(s: Statistics) -> Floats:
    covariance = s.covariance(TRUTH, PREDICTION)
    return 2 * ratio(covariance, s.variance(TRUTH) + s.variance(PREDICTION) + bias(s) ** 2)


@skill_score(
    title="Kling–Gupta efficiency (2009)",
    abbreviation="KGE",
    formula="1 − distance of (pearson, sd p / sd y, mean p / mean y) from (1, 1, 1)",
    reading="1 means that correlation, spread and mean all match.",
    undefined_when=(*_EITHER_CONSTANT, ZERO_MEAN_TARGET),
)
def kge(s: Statistics) -> Floats:
    in_correlation = pearson(s) - 1
    in_spread = _spread_ratio(s) - 1
    in_mean = ratio(bias(s), s.mean(TRUTH))
    distance: Floats = np.hypot(np.hypot(in_correlation, in_spread), in_mean)
    return 1 - distance
