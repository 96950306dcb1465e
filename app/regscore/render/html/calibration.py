"""The plot of whether a model's predictions can be taken at face value."""

import numpy as np
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats
from regscore.core.rounding import written_miss
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import BLUE, LINE_WIDTH, Plot, draw, paint_ideal_line
from regscore.render.html.plotted_rows import PlottedRows, errors_of


def means_by_tenth(y_true: Floats, y_pred: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The mean truth and the mean prediction in each tenth of the rows, by their prediction.

    Equal predictions stay together, so there may be fewer than ten.
    """
    edges = np.quantile(y_pred, np.arange(1, 10) / 10, method="lower")
    tenths = np.searchsorted(edges, y_pred)
    masses = np.ones(len(y_pred))
    if weights is not None:
        # Scaled so that no total overflows, and kept above zero so that no tenth is lost.
        masses = (weights / weights.max()).clip(np.finfo(float).tiny)
    totals = np.bincount(tenths, masses)
    shares = masses / totals[tenths]  # divided first, so that no sum overflows

    def means(values: Floats) -> Floats:
        of_tenths: Floats = np.bincount(tenths, shares * values)[totals > 0].astype(np.float64)
        return of_tenths.clip(values.min(), values.max())  # Rounding may carry a mean beyond them.

    return means(y_true), means(y_pred)


def plot_calibration(rows: PlottedRows, name: str) -> Plot:
    truths, predictions = means_by_tenth(rows.y_true, rows.y_pred, rows.dataset.weights)
    # The axis gets only the ends and the middle, so that it leaves no mean out as an outlier.
    axis = Axis.plain_or_logarithmic(
        [np.percentile(means, [0, 50, 100], method="lower") for means in (truths, predictions)]
    )

    def paint(axes: Axes) -> None:
        paint_ideal_line(axes, axis.limits, axis.limits)
        x = axis.positions(predictions)
        y = axis.positions(truths)
        axes.plot(x, y, "o-", color=BLUE, markersize=5, linewidth=LINE_WIDTH)
        axis.label(axes.xaxis, "Mean prediction")
        axis.label(axes.yaxis, "Mean truth")
        axes.set(xlim=axis.limits, ylim=axis.limits)

    (gaps,), _ = errors_of([(truths, predictions)])
    widest = np.abs(gaps).argmax()
    miss = written_miss(float(truths[widest]), float(predictions[widest]))
    return Plot(
        title="Mean truth against mean prediction",
        svg=draw(paint, f"{name} calibration"),
        caption=(
            f"The widest gap is a mean prediction of {miss.y_pred}, "
            f"where the mean truth is {miss.y_true}."
        ),
    )
