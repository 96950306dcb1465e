"""Whether a model can be taken at its word: its predictions at face value, and its bounds at their claimed level."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import exact_percent, percent, written_miss
from regscore.render.html.axis import Axis, evenly_spaced
from regscore.render.html.canvas import BLUE, INK, draw
from regscore.render.html.plots import ModelRows, Plot, errors_of
from regscore.render.layout import Whisker
from regscore.service.diagnosis.coverage import Claim, interval_claims

_MOST_LEVELS = 21
_MOST_INTERVALS = 5


def means_by_tenth(y_true: Floats, y_pred: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Of the truth and of the prediction. Equal predictions stay together, so there may be fewer than ten."""
    edges = np.quantile(y_pred, np.arange(1, 10) / 10, method="lower")
    tenths = np.searchsorted(edges, y_pred)
    masses = np.ones(len(y_pred)) if weights is None else (weights / weights.max()).clip(np.finfo(float).tiny)
    totals = np.bincount(tenths, masses)
    shares = masses / totals[tenths]  # divided first, so that no sum overflows
    truth, prediction = (
        np.bincount(tenths, shares * each)[totals > 0].clip(each.min(), each.max()) for each in (y_true, y_pred)
    )
    return truth, prediction


def plot_calibration(model: ModelRows, name: str) -> Plot:
    truth, prediction = means_by_tenth(model.y_true, model.prediction.point, model.dataset.weights)
    axis = Axis.for_sizes([np.percentile(each, [0, 50, 100], method="lower") for each in (truth, prediction)])

    def paint(axes: Axes) -> None:
        axes.plot(axis.limits, axis.limits, "--", color=INK, linewidth=1.1)
        axes.plot(axis.positions(prediction), axis.positions(truth), "o-", color=BLUE, markersize=5, linewidth=1.1)
        axis.label(axes.xaxis, "Mean prediction")
        axis.label(axes.yaxis, "Mean truth")
        axes.set(xlim=axis.limits, ylim=axis.limits)

    (gaps,), _ = errors_of([(truth, prediction)])
    widest = np.abs(gaps).argmax()
    true, predicted, *_ = written_miss(float(truth[widest]), float(prediction[widest]))
    caption = f"The widest gap is a mean prediction of {predicted}, where the mean truth is {true}."
    return Plot("Mean truth against mean prediction", draw(paint, f"{name} calibration"), caption)


class Coverage(NamedTuple):
    interval: str
    claimed: str | None
    observed: str
    below: str
    above: str
    mark: Whisker


def coverages(model: ModelRows, measures: Iterable[Measure]) -> list[Coverage]:
    claims = list(interval_claims(model.prediction, measures))
    return [_coverage(model, claims[at]) for at in evenly_spaced(len(claims), _MOST_INTERVALS)]


def plot_quantiles(model: ModelRows, name: str) -> Plot:
    quantiles = model.prediction.quantiles
    levels = np.array(list(quantiles))[evenly_spaced(len(quantiles), _MOST_LEVELS)]
    below = [100 * _share_of_rows(model, model.y_true < quantiles[level]) for level in levels]
    up_to = [100 * _share_of_rows(model, model.y_true <= quantiles[level]) for level in levels]

    def paint(axes: Axes) -> None:
        axes.plot((0, 100), (0, 100), "--", color=INK, linewidth=1.1)
        axes.vlines(100 * levels, below, up_to, color=BLUE, alpha=0.4, linewidth=3)
        axes.plot(100 * levels, up_to, "o-", color=BLUE, markersize=5, linewidth=1.1, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Claimed: the quantile's level, %")
        axes.set_ylabel("Observed: truths at or below it, %")

    caption = "Honest quantiles lie on the dashed line. A flatter line means that they are too close together."
    if below != up_to:
        caption += " A bar spans the truths that equal their quantile."
    if len(levels) < len(quantiles):
        caption += f" These are {len(levels)} of the {len(quantiles):,} levels."
    return Plot("Claimed against observed", draw(paint, f"{name} quantiles"), caption)


def _coverage(model: ModelRows, claim: Claim) -> Coverage:
    name, level, lower, upper = claim
    below, above = model.y_true < lower, model.y_true > upper
    shares = [_share_of_rows(model, which) for which in (~below & ~above, below, above)]
    observed, under, over = (percent(share, 3, [] if level is None else [level]) for share in shares)
    position = round(100 * shares[0], 1)
    mark = Whisker(None if level is None else round(100 * level, 1), position, (0, position))
    return Coverage(name.capitalize(), None if level is None else exact_percent(level), observed, under, over, mark)


def _share_of_rows(model: ModelRows, which: Mask) -> float:
    weights = model.dataset.weights
    return round(float(np.average(which, weights=None if weights is None else weights / weights.max())), 12)
