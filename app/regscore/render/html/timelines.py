"""The plots over time: the truth and forecast of some series, and the error of all rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Integers
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import LINE_WIDTH, WIDE, Plot, draw, paint_far_marks
from regscore.render.html.curves import (
    Curve,
    Drawing,
    error_over_time,
    misses_of_band,
    truth_and_forecast,
)
from regscore.render.html.plotted_rows import PlottedRows, errors_of
from regscore.render.html.time_axis import TimeAxis

_TIMES_IN_A_CLOSE_UP = 60
_MOST_MARKED_POINTS = 30  # A line with more points has no dot on each.
_MOST_POINTS_IN_A_THICK_LINE = 120


class _Scales(NamedTuple):
    x: TimeAxis
    y: Axis


def plot_over_time(
    models: Sequence[PlottedRows],
    *,
    series: Sequence[str | None],
    dated: bool,
    most_points: int,
    has_close_up: bool,
    name: str,
) -> list[list[Plot]]:
    """The plots of each model, all of the same series and on the same scales.

    In `series`, None stands for all rows.
    """
    has_points = models[0].has_points
    if has_points:
        errors, prescaled = errors_of([(rows.y_true, rows.y_pred) for rows in models])
    else:
        errors = [misses_of_band(rows) for rows in models]  # only to place the close-up
    plots: list[list[Plot]] = [[] for _ in models]

    for rank, key in enumerate(series):
        of_series = [_rows_of_series(rows, key) for rows in models]
        stretches = {"Truth and forecast": of_series}
        if has_close_up and rank == 0:
            close_up = _around_largest_errors(models, errors, of_series)
            if close_up is not None:
                stretches["Close-up of the largest errors"] = close_up
        for title, by_model in stretches.items():
            drawings = {
                model: truth_and_forecast(models[model], shown, most_points)
                for model, shown in enumerate(by_model)
                if len(shown)
            }
            scales = _scales(drawings.values(), dated)
            for model, drawing in drawings.items():
                plot = _plot(title, "Value", drawing, scales, f"{name} {model} {title} {rank}")
                plots[model].append(plot._replace(series=key))
    if not has_points:
        return plots

    of_errors = [
        error_over_time(rows, own_errors, most_points // 2)
        for rows, own_errors in zip(models, errors, strict=True)
    ]
    scales = _scales(of_errors, dated, prescaled)
    for model, drawing in enumerate(of_errors):
        plot = _plot("Error over time", "Error", drawing, scales, f"{name} {model} drift")
        plots[model].append(plot)
    return plots


def _rows_of_series(rows: PlottedRows, key: str | None) -> Integers:
    if key is None:
        return np.arange(len(rows.y_true))
    has_the_key = rows.dataset.labels["series"].places_among([key]) == 0
    return np.flatnonzero(has_the_key)


def _around_largest_errors(
    models: Sequence[PlottedRows], errors: Sequence[Floats], of_series: Sequence[Integers]
) -> list[Integers] | None:
    """Each model's rows in the worst stretch of a series. None if the series is short."""
    times = [rows.dataset.times["time"][own] for rows, own in zip(models, of_series, strict=True)]
    distinct, time_of_row = np.unique(np.concatenate(times), return_inverse=True)
    if len(distinct) <= 2 * _TIMES_IN_A_CLOSE_UP:
        return None
    in_series = [of_model[own] for of_model, own in zip(errors, of_series, strict=True)]
    error_at_time = np.bincount(time_of_row, np.abs(np.concatenate(in_series)))
    # The window is highest in its middle, so that one bad time is shown with those on both sides.
    window = np.hanning(_TIMES_IN_A_CLOSE_UP)
    start = np.convolve(error_at_time, window, "valid").argmax()
    first = distinct[start]
    last = distinct[start + _TIMES_IN_A_CLOSE_UP - 1]
    return [
        own[(first <= time) & (time <= last)] for own, time in zip(of_series, times, strict=True)
    ]


def _scales(drawings: Iterable[Drawing], dated: bool, prescaled: int = 0) -> _Scales:
    curves = [curve for drawing in drawings for curve in drawing.curves]
    times = np.concatenate([curve.times for curve in curves])
    lines = [line for curve in curves for line in curve.lines]
    time_axis = TimeAxis(float(times.min()), float(times.max()), dated)
    return _Scales(time_axis, Axis.showing(lines, prescaled))


def _plot(title: str, quantity: str, drawing: Drawing, scales: _Scales, name: str) -> Plot:
    placed = [
        Curve(scales.x.positions(curve.times), scales.y.positions(curve.lines), curve.colour)
        for curve in drawing.curves
    ]

    def paint(axes: Axes) -> None:
        for curve in placed:
            _paint_curve(axes, curve, scales.y)
        scales.x.label(axes)
        axes.set(ylim=scales.y.limits, ylabel=scales.y.title(quantity))

    caption = drawing.caption
    if any(scales.y.on_edge(curve.lines).any() for curve in placed):
        caption += " What is far off the scale is drawn at its edge."
    return Plot(title, draw(paint, name, WIDE), caption)


def _paint_curve(axes: Axes, curve: Curve, y_axis: Axis) -> None:
    """Paints a curve whose times and values are already positions on the axes."""
    times = curve.times
    band = curve.band
    if band is not None and len(times) > 1:
        axes.fill_between(times, *band, color=curve.colour, alpha=0.2, linewidth=0)
    elif band is not None:
        axes.vlines(times, *band, color=curve.colour, alpha=0.2, linewidth=5)

    line = curve.middle
    if line is None:
        return
    has_marks = len(times) <= _MOST_MARKED_POINTS and line.any()  # the line at zero has none
    marker = "." if has_marks else ""
    width = LINE_WIDTH if len(times) <= _MOST_POINTS_IN_A_THICK_LINE else 0.8
    axes.plot(times, line, color=curve.colour, linewidth=width, marker=marker, markersize=4)
    is_far = y_axis.on_edge(line)
    paint_far_marks(axes, times[is_far], line[is_far])
