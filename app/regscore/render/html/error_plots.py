"""Three plots of each model's predictions and errors, on scales that the models share."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.phrases import counted
from regscore.render.html.axis import Axis
from regscore.render.html.bins import Bins
from regscore.render.html.canvas import (
    BLUE,
    INK,
    LINE_WIDTH,
    ORANGE,
    Plot,
    draw,
    far_rows_in_words,
    paint_far_marks,
    paint_ideal_line,
)
from regscore.render.html.plotted_rows import PlottedRows, errors_of

_SQUARES_ALONG_AN_AXIS = 72
_MOST_MARKS_ON_AN_EDGE = 24
_MOST_LARGE_DOTS = 300  # More dots than this are drawn smaller.
# Of the histogram.
_FEWEST_BARS = 9
_MOST_BARS = 45


class _Coordinate(NamedTuple):
    """Where each row lies along one axis."""

    quantity: str
    axis: Axis
    positions: Floats

    @classmethod
    def placing(cls, quantity: str, axis: Axis, values: Floats) -> Self:
        return cls(quantity, axis, axis.positions(values))

    @property
    def is_far(self) -> Mask:
        return self.axis.on_edge(self.positions)

    def bins(self, is_far: Mask, most: int) -> Bins:
        return Bins.fitting(self.positions[~is_far], *self.axis.limits, most)


def plot_models(models: Sequence[PlottedRows], most_dots: int, name: str) -> list[list[Plot]]:
    """Each model's fit, residuals and histogram. More rows than `most_dots` become a density."""
    truths = [rows.y_true for rows in models]
    predictions = [rows.y_pred for rows in models]
    errors, prescaled = errors_of([(rows.y_true, rows.y_pred) for rows in models])
    value_axis = Axis.plain_or_logarithmic([*truths, *predictions])
    error_axis = Axis.showing([*errors, np.zeros(1)], prescaled)  # Zero is always in view.
    prediction_axis = value_axis if value_axis.is_logarithmic else Axis.showing(predictions)

    plots = []
    for model, rows in enumerate(models):
        error = _Coordinate.placing("Error", error_axis, errors[model])
        off_the_scale = _zero_or_less_in_words(value_axis, rows)
        fit = _scatter(
            title="Predicted against true",
            caption="A perfect model lies on the dashed line." + off_the_scale,
            x=_Coordinate.placing("True", value_axis, rows.y_true),
            y=_Coordinate.placing("Predicted", value_axis, rows.y_pred),
            ideal=value_axis.limits,
            most_dots=most_dots,
            name=f"{name} {model} fit",
        )
        residuals = _scatter(
            title="Residuals against predictions",
            caption="Above the line, a row is predicted too high.",
            x=_Coordinate.placing("Predicted", prediction_axis, rows.y_pred),
            y=error,
            ideal=(0, 0),
            most_dots=most_dots,
            name=f"{name} {model} residuals",
        )
        histogram = _histogram(error, rows.dataset.weights, f"{name} {model} errors")
        plots.append([fit, residuals, histogram])
    return plots


def _zero_or_less_in_words(axis: Axis, rows: PlottedRows) -> str:
    """A sentence to end a caption, if a log scale cannot show some predictions."""
    count = int(np.count_nonzero(rows.y_pred <= 0))
    if not (axis.is_logarithmic and count):
        return ""
    return f" A log scale has no place for {counted(count, 'prediction')} of zero or less."


def _scatter(
    *,
    title: str,
    caption: str,
    x: _Coordinate,
    y: _Coordinate,
    ideal: tuple[float, float],
    most_dots: int,
    name: str,
) -> Plot:
    """`ideal` is the height of the dashed line at the left edge and at the right."""
    is_far = x.is_far | y.is_far
    marked = _far_rows_to_mark(x, y, is_far)
    density = None
    if len(is_far) > most_dots:
        density = _density(x, y, is_far)
        most_rows = density.counts.max()
        caption += f" Darker squares hold more rows, up to {most_rows:,}, on a log scale."

    def paint(axes: Axes) -> None:
        if density is None:
            size = 5 if len(is_far) <= _MOST_LARGE_DOTS else 3.5
            (dots,) = axes.plot(x.positions[~is_far], y.positions[~is_far], "o")
            dots.set(color=BLUE, alpha=0.55, markeredgewidth=0, markersize=size)
        else:
            density.paint(axes)
        paint_far_marks(axes, x.positions[marked], y.positions[marked])
        paint_ideal_line(axes, x.axis.limits, ideal, INK if density is None else ORANGE)
        x.axis.label(axes.xaxis, x.quantity)
        y.axis.label(axes.yaxis, y.quantity)
        axes.set(xlim=x.axis.limits, ylim=y.axis.limits)

    return Plot(title, draw(paint, name), caption + far_rows_in_words(is_far))


def _far_rows_to_mark(x: _Coordinate, y: _Coordinate, is_far: Mask) -> Integers:
    """The far rows that get a mark. Rows that would overlap share one, so the marks stay few."""
    across = Bins(*x.axis.limits, _MOST_MARKS_ON_AN_EDGE).of(x.positions[is_far])
    up = Bins(*y.axis.limits, _MOST_MARKS_ON_AN_EDGE).of(y.positions[is_far])
    _, first_at_each_spot = np.unique(up * _MOST_MARKS_ON_AN_EDGE + across, return_index=True)
    return np.flatnonzero(is_far)[first_at_each_spot]


class _Density(NamedTuple):
    across: Bins
    up: Bins
    counts: Integers  # of the rows in each square, shaped (up, across)

    def paint(self, axes: Axes) -> None:
        image = axes.imshow(
            np.ma.log(self.counts),
            origin="lower",
            extent=(self.across.start, self.across.end, self.up.start, self.up.end),
            aspect="auto",
            interpolation="none",
            zorder=1,
        )
        # The scale starts below one row, so that a lone row is not too pale to see.
        darkest = np.log(max(self.counts.max(), 2))
        image.set(cmap="Blues", clim=(-0.55 * darkest, darkest))


def _density(x: _Coordinate, y: _Coordinate, is_far: Mask) -> _Density:
    across = x.bins(is_far, _SQUARES_ALONG_AN_AXIS)
    up = y.bins(is_far, _SQUARES_ALONG_AN_AXIS)
    squares = up.of(y.positions) * across.size + across.of(x.positions)
    counts = np.bincount(squares[~is_far], minlength=up.size * across.size)
    return _Density(across, up, counts.reshape(up.size, across.size))


def _histogram(error: _Coordinate, weights: Floats | None, name: str) -> Plot:
    is_far = error.is_far
    n_rows = len(is_far)
    n_bars = int(np.clip(np.sqrt(n_rows) * 1.5, _FEWEST_BARS, _MOST_BARS))
    if n_bars % 2 == 0:  # an odd number puts errors that are all zero in the middle of a bar
        n_bars += 1
    bars = error.bins(is_far, n_bars)
    masses = np.ones(n_rows) if weights is None else weights / weights.max()
    bar_of_row = bars.of(error.positions[~is_far])
    shares = np.bincount(bar_of_row, masses[~is_far], minlength=bars.size) / masses.sum()
    marked = np.unique(error.positions[is_far])

    def paint(axes: Axes) -> None:
        edges = np.linspace(bars.start, bars.end, bars.size + 1)
        axes.stairs(100 * shares, edges, fill=True, color="#7aa5dd")
        paint_far_marks(axes, marked, np.zeros_like(marked))
        axes.axvline(0, linestyle="--", color=INK, linewidth=LINE_WIDTH)
        top = max(105 * shares.max(), 1)  # in percent, with some room above the highest bar
        axes.set(xlim=error.axis.limits, ylim=(0, top))
        axes.set_xlabel(error.axis.title(error.quantity))
        axes.set_ylabel("% of the rows" if weights is None else "% of the weight")

    caption = "An unbiased model centres on zero." + far_rows_in_words(is_far)
    return Plot("Error distribution", draw(paint, name), caption)
