"""Errors divided by a scale: the error that the naive forecast made in the history.

Each forecast has one such ratio, and the ratios are averaged.
"""

from functools import partial
from operator import attrgetter

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats
from regscore.core.metrics.absolute import mae, rmse
from regscore.core.metrics.definition import Levels, fraction, metric
from regscore.core.metrics.probabilistic import interval_score
from regscore.core.metrics.undefined import UndefinedCase
from regscore.core.statistics.base import Statistics

_ABSOLUTE_SCALE = attrgetter("absolute_scale")
_NO_SCALE = (
    UndefinedCase(
        code=UndefinedCode.NO_HISTORY,
        summary="a series has no history",
        message=(
            "The series{series} has no history before its forecast, so its errors have no scale. "
            "Give it in history."
        ),
        holds=lambda s, *_: s.find_forecast(lambda forecasts: np.equal(forecasts.n_past, 0)),
    ),
    UndefinedCase(
        code=UndefinedCode.SHORT_HISTORY,
        summary="its history is no longer than a season",
        message=(
            "The history of the series{series} has no two values that lie a season apart, "
            "so its errors have no scale."
        ),
        holds=lambda s, *_: s.find_forecast(lambda forecasts: np.equal(forecasts.n_steps, 0)),
    ),
    UndefinedCase(
        code=UndefinedCode.CONSTANT_HISTORY,
        summary="its history is constant",
        message=(
            "The history of the series{series} is the same from season to season, "
            "so its scale is zero."
        ),
        holds=lambda s, *_: s.find_forecast(
            lambda forecasts: np.equal(forecasts.absolute_scale, 0)
        ),
    ),
)
_NO_SCALE_SINCE_FIRST_SALE = UndefinedCase(
    code=UndefinedCode.NO_SCALE_SINCE_FIRST_SALE,
    summary="it is so from its first value that is not zero",
    message=(
        "From its first value that is not zero, "
        "the history of the series{series} is too short or too even for a scale."
    ),
    holds=lambda s: s.find_forecast(
        lambda forecasts: ~(forecasts.since_first_sale.squared_scale > 0)
    ),
)
_scaled_error = partial(metric, undefined_when=_NO_SCALE, needs_history=True, is_ratio=True)


@_scaled_error(
    title="Mean absolute scaled error",
    abbreviation="MASE",
    formula="mean over forecasts of mae / mean |yₜ − yₜ₋season| in the history",
    reading=(
        "Below 1, the forecasts miss by less than the naive forecast did in the past, "
        "one season ahead."
    ),
)
def mase(s: Statistics) -> Floats:
    return s.mean_over_forecasts(mae, _ABSOLUTE_SCALE)


@_scaled_error(
    title="Root mean squared scaled error",
    abbreviation="RMSSE",
    formula="mean over forecasts of rmse / √mean (yₜ − yₜ₋season)² in the history",
    reading="Read it like MASE, with large misses counting more.",
    rewards_mean=True,
)
def rmsse(s: Statistics) -> Floats:
    return s.mean_over_forecasts(rmse, attrgetter("squared_scale"))


@_scaled_error(
    title="Weighted root mean squared scaled error",
    abbreviation="WRMSSE",
    formula=(
        "rmsse with each history from its first y ≠ 0, "
        "and each forecast weighted by its mean sample_weight"
    ),
    reading=(
        "The score of the M5 competition, for sales: "
        "a product counts by its weight, and from its first sale."
    ),
    undefined_when=(*_NO_SCALE, _NO_SCALE_SINCE_FIRST_SALE),
    rewards_mean=True,
)
def wrmsse(s: Statistics) -> Floats:
    return s.mean_over_forecasts(rmse, attrgetter("since_first_sale.squared_scale"), weighted=True)


@_scaled_error(
    title="Mean scaled interval score",
    abbreviation="MSIS",
    formula="mean over forecasts of interval_score / the scale of mase",
    reading="It ranks prediction intervals over series of any size.",
    parameter=fraction("level", example=0.9),
    reads="interval",
)
def msis(s: Statistics, level: float, levels: Levels = ()) -> Floats:
    def of_forecast(each: Statistics) -> Floats:
        return interval_score(each, level, levels=levels)

    return s.mean_over_forecasts(of_forecast, _ABSOLUTE_SCALE)
