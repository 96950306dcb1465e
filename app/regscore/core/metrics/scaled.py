"""Errors over those of the naive forecast in the past. Each forecast has one ratio, and the ratios are averaged."""

from functools import partial
from operator import attrgetter

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats
from regscore.core.metrics.absolute import mae, rmse
from regscore.core.metrics.definition import UndefinedCase, fraction, metric
from regscore.core.metrics.probabilistic import interval_score
from regscore.core.statistics.base import Statistics

_ABSOLUTE_SCALE = attrgetter("absolute_scale")
_NO_SCALE = (
    UndefinedCase(
        UndefinedCode.NO_HISTORY,
        "a series has no history",
        "The series{series} has no history before its forecast, so its errors have no scale. Give it in history.",
        lambda s, *_: s.find_forecast(lambda forecasts: np.equal(forecasts.n_past, 0)),
    ),
    UndefinedCase(
        UndefinedCode.SHORT_HISTORY,
        "its history is no longer than a season",
        "The history of the series{series} has no two values that lie a season apart, so its errors have no scale.",
        lambda s, *_: s.find_forecast(lambda forecasts: np.equal(forecasts.n_steps, 0)),
    ),
    UndefinedCase(
        UndefinedCode.CONSTANT_HISTORY,
        "its history is constant",
        "The history of the series{series} is the same from season to season, so its scale is zero.",
        lambda s, *_: s.find_forecast(lambda forecasts: np.equal(forecasts.absolute_scale, 0)),
    ),
)
_NO_SCALE_SINCE_A_SALE = UndefinedCase(
    UndefinedCode.NO_SCALE_SINCE_FIRST_SALE,
    "it is so from its first value that is not zero",
    "From its first value that is not zero, the history of the series{series} is too short or too even for a scale.",
    lambda s: s.find_forecast(lambda forecasts: ~(forecasts.since_first_sale.squared_scale > 0)),
)
_scaled_error = partial(metric, undefined_when=_NO_SCALE, needs_history=True)


@_scaled_error(
    title="Mean absolute scaled error",
    formula="mean over forecasts of mae / mean |yₜ − yₜ₋season| in the history",
    reading="Below 1, the forecasts miss by less than the naive forecast did in the past, one season ahead.",
)
def mase(s: Statistics) -> Floats:
    return s.mean_over_forecasts(mae, _ABSOLUTE_SCALE)


@_scaled_error(
    title="Root mean squared scaled error",
    formula="mean over forecasts of rmse / √mean (yₜ − yₜ₋season)² in the history",
    reading="Read it like MASE, with large misses counting more.",
)
def rmsse(s: Statistics) -> Floats:
    return s.mean_over_forecasts(rmse, attrgetter("squared_scale"))


@_scaled_error(
    title="Weighted root mean squared scaled error",
    formula="rmsse with each history from its first y ≠ 0, and each forecast weighted by its mean sample_weight",
    reading="The score of the M5 competition, for sales: a product counts by its weight, and from its first sale.",
    undefined_when=(*_NO_SCALE, _NO_SCALE_SINCE_A_SALE),
)
def wrmsse(s: Statistics) -> Floats:
    return s.mean_over_forecasts(rmse, attrgetter("since_first_sale.squared_scale"), weighted=True)


@_scaled_error(
    title="Mean scaled interval score",
    formula="mean over forecasts of interval_score / the scale of mase",
    reading="It ranks prediction intervals over series of any size.",
    parameter=fraction("level", example=0.9),
    reads="interval",
)
def msis(s: Statistics, level: float, levels: tuple[float, ...] = ()) -> Floats:
    return s.mean_over_forecasts(lambda each: interval_score(each, level, levels=levels), _ABSOLUTE_SCALE)
