"""Scores for predicted quantiles and prediction intervals.

`levels` names the quantiles that a formula reads. Where it is empty, the formula reads the point,
the bounds or the samples instead. `inputs.py` chooses.
"""

from dataclasses import replace

import numpy as np

from regscore.core.arithmetic import ratio
from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.definition import SHARE, Levels, fraction, metric, skill_score
from regscore.core.metrics.undefined import ALL_ZERO_TARGET, UndefinedCase
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import ABSOLUTE_TRUTH, TRUTH, Rows, Term, term

_PREDICTED_QUANTILE = fraction("q", example=0.9, default=0.5)
_CENTRAL_LEVEL = fraction("level", example=0.9)


def _pinball_loss(y_true: Floats, predicted: Floats, q: float) -> Floats:
    error = predicted - y_true
    return np.maximum(-q * error, (1 - q) * error)


@term("pinball")
def _loss_of_point(rows: Rows, q: float) -> Floats:
    return _pinball_loss(rows.y_true, rows.y_pred, q)


@term("quantile_loss")
def _loss_of_quantile(rows: Rows, q: float) -> Floats:
    """The pinball loss of the q-quantile. If only other models have quantiles, y_pred stands in."""
    return _pinball_loss(rows.y_true, rows.prediction.quantiles.get(q, rows.y_pred), q)


_CRPS_OF_SAMPLES = Term("sample_crps", lambda rows: rows.prediction.crps)


@term("covered")
def _is_covered(rows: Rows, *levels: float) -> Mask:
    lower, upper = rows.prediction.interval(*levels)
    return (lower <= rows.y_true) & (rows.y_true <= upper)


@term("interval_width")
def _width(rows: Rows, *levels: float) -> Floats:
    lower, upper = rows.prediction.interval(*levels)
    return upper - lower


@term("distance_outside")
def _distance_outside(rows: Rows, *levels: float) -> Floats:
    lower, upper = rows.prediction.interval(*levels)
    return np.maximum(lower - rows.y_true, 0) + np.maximum(rows.y_true - upper, 0)


_INFINITE_BOUND = UndefinedCase(
    code=UndefinedCode.INFINITE_BOUND,
    summary="a bound is infinite",
    message=(
        "y_lower or y_upper is infinite in some row, or too large for float64, "
        "so there is no width; coverage allows that."
    ),
    holds=lambda s, *levels: ~np.isfinite(s.mean(_width.at(*levels))),
    reads_levels=True,
)


@metric(
    title="Pinball loss",
    formula="mean max(q(y − p), (q − 1)(y − p))",
    reading=(
        "The loss of the predicted q-quantile, or with no quantiles of y_pred. "
        "At 0.5 it is half the MAE."
    ),
    aliases=("mean_pinball_loss",),
    parameter=_PREDICTED_QUANTILE,
    reads="quantile",
)
def pinball(s: Statistics, q: float, levels: Levels = ()) -> Floats:
    if levels:
        return s.mean(_loss_of_quantile.at(*levels))
    return s.mean_loss(_loss_of_point.at(q))


@skill_score(
    title="D² of the pinball loss",
    formula="1 − pinball / that of predicting y's q-quantile",
    reading="Read it like R², for a model that predicts the q-quantile.",
    aliases=("d2_pinball_score",),
    parameter=_PREDICTED_QUANTILE,
    reads="quantile",
    loss=pinball,
)
def d2_pinball(s: Statistics, q: float, levels: Levels = ()) -> Floats:
    of_constant = s.predicting(s.quantile(TRUTH, q))
    return 1 - ratio(pinball(s, q, levels=levels), pinball(of_constant, q))


@metric(
    title="Coverage of the prediction interval",
    formula="share with y_lower ≤ y ≤ y_upper",
    reading=(
        "It should be near the level that the interval claims: "
        "lower is overconfident, higher is too cautious."
    ),
    best="none",
    range=SHARE,
    parameter=replace(_CENTRAL_LEVEL, is_optional=True),
    reads="interval",
    rests_on="share",
)
def coverage(s: Statistics, *_level: float, levels: Levels = ()) -> Floats:
    # The parameter has done its work in choosing the `levels`.
    return s.mean(_is_covered.at(*levels))


@metric(
    title="Mean width of the prediction interval",
    formula="mean (y_upper − y_lower)",
    reading="Narrower is better only at the same coverage.",
    reads="bounds",
    undefined_when=(_INFINITE_BOUND,),
)
def interval_width(s: Statistics) -> Floats:
    return s.mean(_width)


@metric(
    title="Interval (Winkler) score",
    formula="mean of width + 2/(1 − level) × distance outside",
    reading="Width plus a penalty for each miss, so it ranks intervals that claim the same level.",
    parameter=_CENTRAL_LEVEL,
    reads="interval",
    undefined_when=(_INFINITE_BOUND,),
)
def interval_score(s: Statistics, level: float, levels: Levels = ()) -> Floats:
    return s.mean(_width.at(*levels)) + 2 / (1 - level) * s.mean(_distance_outside.at(*levels))


@metric(
    title="Continuous ranked probability score",
    abbreviation="CRPS",
    formula="2 × mean over the levels of pinball; of samples, mean |xᵢ − y| − ½ mean |xᵢ − xⱼ|",
    reading=(
        "The MAE of a whole distribution, in the target's units. "
        "Compare it only at the same levels."
    ),
    reads="quantiles",
)
def crps(s: Statistics, levels: Levels = ()) -> Floats:
    if not levels:
        return s.mean(_CRPS_OF_SAMPLES)
    total: Floats = np.sum([pinball(s, q, levels=(q,)) for q in levels], axis=0)
    return 2 * total / len(levels)


@metric(
    title="Weighted interval score",
    abbreviation="WIS",
    formula="crps, on the median and symmetric levels",
    reading="The score of Bracher et al. (2021), by which forecast hubs rank quantile forecasts.",
    reads="quantiles",
    needs_symmetry=True,
)
def wis(s: Statistics, levels: Levels) -> Floats:
    return crps(s, levels=levels)


@metric(
    title="Weighted quantile loss",
    abbreviation="WQL",
    formula="crps / mean |y|",
    reading="The CRPS as a fraction of the target's size, as WAPE is for the MAE.",
    reads="quantiles",
    undefined_when=(ALL_ZERO_TARGET,),
    is_ratio=True,
)
def wql(s: Statistics, levels: Levels = ()) -> Floats:
    return ratio(crps(s, levels=levels), s.mean(ABSOLUTE_TRUTH))
