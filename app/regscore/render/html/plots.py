"""The plots of one output: three for each model, on shared axes, and one of the prediction bounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.phrases import counted
from regscore.render.html.axis import Axis, Bins, evenly_spaced
from regscore.render.html.canvas import BLUE, INK, ORANGE, draw

_CELLS = 72
_MARKS_ON_AN_EDGE = 24
_MOST_BARS = 45
_MOST_BOUNDS = 50


class ModelRows(NamedTuple):
    """The rows that one model was scored on, which for a variant are its own. Each array is flat, for one output."""

    y_true: Floats
    prediction: Prediction
    dataset: Dataset  # for the weights, labels and times of these rows
    sent: Integers  # each row's index in the request


class Plot(NamedTuple):
    title: str
    svg: Markup
    caption: str
    series: str | None = None


class _Coordinate(NamedTuple):
    quantity: str
    axis: Axis
    positions: Floats


def errors_of(pairs: Sequence[tuple[Floats, Floats]]) -> tuple[list[Floats], int]:
    """For each truth and prediction, p − y; and the power of ten that all had to be divided by to stay finite."""
    with np.errstate(over="ignore"):
        errors = [y_pred - y_true for y_true, y_pred in pairs]
    if all(np.isfinite(each).all() for each in errors):
        return errors, 0
    return [y_pred / 10 - y_true / 10 for y_true, y_pred in pairs], 1


def plot_models(models: Sequence[ModelRows], most_dots: int, name: str) -> list[list[Plot]]:
    truths, predictions = [each.y_true for each in models], [each.prediction.point for each in models]
    errors, prescaled = errors_of(list(zip(truths, predictions, strict=True)))
    of_values, of_errors = Axis.for_sizes([*truths, *predictions]), Axis.showing([*errors, np.zeros(1)], prescaled)
    of_predictions = of_values if of_values.is_logarithmic else Axis.showing(predictions)
    plots = []
    for model, (y_true, y_pred, misses) in enumerate(zip(truths, predictions, errors, strict=True)):
        truth = _Coordinate("True", of_values, of_values.positions(y_true))
        error = _Coordinate("Error", of_errors, of_errors.positions(misses))
        against_truth = _Coordinate("Predicted", of_values, of_values.positions(y_pred))
        predicted = _Coordinate("Predicted", of_predictions, of_predictions.positions(y_pred))
        fit, on_fit = _cloud(truth, against_truth, of_values.limits, most_dots, f"{name} {model} fit")
        residuals, on_residuals = _cloud(predicted, error, (0, 0), most_dots, f"{name} {model} residuals")
        plots.append(
            [
                Plot("Predicted against true", fit, f"A perfect model lies on the dashed line.{on_fit}"),
                Plot(
                    "Residuals against predictions",
                    residuals,
                    f"Above the line, a row is predicted too high.{on_residuals}",
                ),
                _histogram(error, models[model].dataset.weights, f"{name} {model} errors"),
            ]
        )
    return plots


def plot_bounds(y_true: Floats, y_lower: Floats, y_upper: Floats, name: str) -> Plot:
    n_shown = min(len(y_true), _MOST_BOUNDS)
    rows = np.argsort(y_true, kind="stable")[evenly_spaced(len(y_true), n_shown)]
    truth, lower, upper = y_true[rows], y_lower[rows], y_upper[rows]
    axis, places = Axis.showing([truth, lower, upper]), np.arange(n_shown)
    missed = (truth < lower) | (truth > upper)

    def paint(axes: Axes) -> None:
        axes.vlines(places, axis.positions(lower), axis.positions(upper), color="#a9c4e8", linewidth=3)
        for which, colour, marker in ((~missed, INK, "."), (missed, ORANGE, "x")):
            axes.plot(places[which], axis.positions(truth[which]), marker, color=colour, markersize=5, clip_on=False)
        axes.set(xticks=[], xlabel="Rows, by true value", ylim=axis.limits, ylabel=axis.title("Value"))

    caption = "Each bar runs from a row's lower bound to its upper. The true value is a dot inside, or a cross outside."
    if n_shown < len(y_true):
        caption += f" These are {n_shown} of the {len(y_true):,} rows, evenly spaced by true value."
    far = axis.on_edge(axis.positions(np.stack([truth, lower, upper]))).any(axis=0)
    return Plot("Prediction bounds", draw(paint, f"{name} bounds"), caption + _on_far_rows(int(far.sum())))


def _cloud(x: _Coordinate, y: _Coordinate, ideal: tuple[float, float], most_dots: int, name: str) -> tuple[Markup, str]:
    """The rows as dots or as density, with the ideal line; and what the caption must add."""
    far = x.axis.on_edge(x.positions) | y.axis.on_edge(y.positions)
    across, up = _bins(x, far, _CELLS), _bins(y, far, _CELLS)
    cells = up.of(y.positions) * across.size + across.of(x.positions)
    counts = np.bincount(cells[~far], minlength=up.size * across.size).reshape(up.size, across.size)
    # Far rows that would overlap share one mark, which bounds their number.
    spots = [Bins(*each.axis.limits, _MARKS_ON_AN_EDGE).of(each.positions[far]) for each in (x, y)]
    marked = np.flatnonzero(far)[np.unique(spots[1] * _MARKS_ON_AN_EDGE + spots[0], return_index=True)[1]]
    is_dense = len(far) > most_dots

    def paint(axes: Axes) -> None:
        if is_dense:
            shade = np.ma.log(counts)
            darkest = np.log(max(counts.max(), 2))
            extent = (across.start, across.end, up.start, up.end)
            # The scale starts below one row, so that a lone row is not too pale to see.
            image = axes.imshow(shade, origin="lower", extent=extent, aspect="auto", interpolation="none", zorder=1)
            image.set(cmap="Blues", clim=(-0.55 * darkest, darkest))
        else:
            size = 5 if len(far) <= 300 else 3.5
            dots = {"color": BLUE, "alpha": 0.55, "markeredgewidth": 0, "markersize": size}
            axes.plot(x.positions[~far], y.positions[~far], "o")[0].set(**dots)
        axes.plot(x.positions[marked], y.positions[marked], "D", color=ORANGE, markersize=5, clip_on=False)
        axes.plot(x.axis.limits, ideal, "--", color=ORANGE if is_dense else INK, linewidth=1.1)
        x.axis.label(axes.xaxis, x.quantity)
        y.axis.label(axes.yaxis, y.quantity)
        axes.set(xlim=x.axis.limits, ylim=y.axis.limits)

    density = f" Darker squares hold more rows, up to {counts.max():,}, on a log scale." if is_dense else ""
    return draw(paint, name), density + _on_far_rows(int(far.sum()))


def _histogram(error: _Coordinate, weights: Floats | None, name: str) -> Plot:
    far = error.axis.on_edge(error.positions)
    # An odd number of bars puts errors that are all zero in the middle of one.
    bars = _bins(error, far, int(np.clip(np.sqrt(len(far)) * 1.5, 9, _MOST_BARS)) | 1)
    masses = np.ones(len(far)) if weights is None else weights / weights.max()
    shares = np.bincount(bars.of(error.positions[~far]), masses[~far], bars.size) / masses.sum()
    marked = np.unique(error.positions[far])

    def paint(axes: Axes) -> None:
        axes.stairs(100 * shares, np.linspace(bars.start, bars.end, bars.size + 1), fill=True, color="#7aa5dd")
        axes.plot(marked, np.zeros_like(marked), "D", color=ORANGE, markersize=5, clip_on=False)
        axes.axvline(0, linestyle="--", color=INK, linewidth=1.1)
        axes.set(xlim=error.axis.limits, ylim=(0, max(105 * shares.max(), 1)), xlabel=error.axis.title(error.quantity))
        axes.set_ylabel("% of the rows" if weights is None else "% of the weight")

    caption = "An unbiased model centres on zero." + _on_far_rows(int(far.sum()))
    return Plot("Error distribution", draw(paint, name), caption)


def _bins(coordinate: _Coordinate, far: Mask, most: int) -> Bins:
    return Bins.fitting(coordinate.positions[~far], *coordinate.axis.limits, most)


def _on_far_rows(count: int) -> str:
    return f" Far off the scale, and marked at its edge: {counted(count, 'row')}." if count else ""
