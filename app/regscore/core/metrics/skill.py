"""Scores against the best constant prediction: 1 is perfect, 0 is no better than the constant."""

from regscore.core.data.arrays import Floats, ratio
from regscore.core.metrics.absolute import error_variance, mae, mse
from regscore.core.metrics.conditions import CONSTANT_TARGET
from regscore.core.metrics.definition import UP_TO_ONE, Parameter, UndefinedCase, metric
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import TRUTH

_TOO_FEW_ROWS = UndefinedCase(
    "too_few_rows",
    "n ≤ k + 1",
    "There must be at least two more rows than predictors; R² has no such need.",
    lambda s, k: s.row_count() <= k + 1,
)


@metric(
    title="Coefficient of determination (R²)",
    formula="1 − mse / var y",
    reading="Near 1 is good, near 0 is no better than predicting the mean, and below 0 is worse than that.",
    best="highest",
    range=UP_TO_ONE,
    aliases=("r2_score", "nse"),
    undefined_when=(CONSTANT_TARGET,),
    follows_variance_weighting=True,
)
def r2(s: Statistics) -> Floats:
    return 1 - ratio(mse(s), s.variance(TRUTH))


@metric(
    title="Adjusted R²",
    formula="1 − (1 − r2)(n − 1)/(n − k − 1)",
    reading="R² with a penalty for k predictors. It is meant for the rows that the model was fitted on.",
    best="highest",
    range=UP_TO_ONE,
    parameter=Parameter("k", "a whole number, 0 or more", lambda k: k >= 0 and k == int(k), example=3),
    undefined_when=(CONSTANT_TARGET, _TOO_FEW_ROWS),
)
def adjusted_r2(s: Statistics, k: float) -> Floats:
    n = s.row_count()
    return 1 - (1 - r2(s)) * (n - 1) / (n - k - 1)


@metric(
    title="Explained variance",
    formula="1 − var e / var y",
    reading="The R² that the model would have once its bias is corrected.",
    best="highest",
    range=UP_TO_ONE,
    aliases=("explained_variance_score",),
    undefined_when=(CONSTANT_TARGET,),
    follows_variance_weighting=True,
)
def explained_variance(s: Statistics) -> Floats:
    return 1 - ratio(error_variance(s), s.variance(TRUTH))


@metric(
    title="D² of the absolute error",
    formula="1 − mae / the mae of predicting the median",
    reading="Read it like R², but against predicting the median. Outliers weigh less.",
    best="highest",
    range=UP_TO_ONE,
    aliases=("d2_absolute_error_score",),
    undefined_when=(CONSTANT_TARGET,),
)
def d2_absolute_error(s: Statistics) -> Floats:
    return 1 - ratio(mae(s), mae(s.predicting(s.quantile(TRUTH, 0.5))))
