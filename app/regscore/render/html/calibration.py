"""Whether a model's predictions can be taken at face value: the mean truth, in each tenth of the predictions."""

from typing import TYPE_CHECKING

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.rounding import written_miss
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import BLUE, INK, draw
from regscore.render.html.plots import ModelRows, Plot, errors_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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

    def paint(axes: "Axes") -> None:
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
