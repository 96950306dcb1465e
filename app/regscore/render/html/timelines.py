"""The worst series, by an error with no unit; their truth and forecast over time; and the error of all rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regscore.core.arithmetic import nullable
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Prediction
from regscore.core.metrics.absolute import mae
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.metrics.probabilistic import coverage
from regscore.core.metrics.relative import wape
from regscore.core.metrics.scaled import mase
from regscore.core.rounding import percent, written, written_in_full
from regscore.core.statistics.of_dataset import statistics_of
from regscore.render.html.axis import Axis, TimeAxis, evenly_spaced
from regscore.render.html.canvas import BLUE, INK, ORANGE, WIDE, draw
from regscore.render.html.plots import ModelRows, Plot, errors_of
from regscore.render.layout import Cell, Column, Table
from regscore.render.tables import name_of

_MOST_FORECASTS = 8
_MOST_MARKED_POINTS = 30
_TIMES_IN_A_CLOSE_UP = 60


def band_of(prediction: Prediction) -> tuple[float, ...] | None:
    """The levels of its outermost quantiles; no levels for bounds; and None if it has no band."""
    if prediction.bounds:
        return ()
    return (min(prediction.quantiles), max(prediction.quantiles)) if len(prediction.quantiles) > 1 else None


def rank_series(model: ModelRows, most: int) -> tuple[list[str], Table]:
    """The worst few, with their scores. Those with no scale come last."""
    has_scales = model.dataset.forecasts is not None and model.dataset.n_outputs == 1
    measures = [Measure(mase if has_scales else wape), Measure(mae)]
    if (levels := band_of(model.prediction)) is not None:
        measures.append(Measure(coverage, levels=levels))
    own = replace(model.dataset, y_true=model.y_true[np.newaxis], predictions=[model.prediction.map(np.atleast_2d)])
    keys, dataset = own.grouped(own.labels["series"])
    scores = MetricSet(tuple(measures)).score(statistics_of(dataset, 0))[:, 0]
    worst = np.argsort(-scores[0], kind="stable")[:most].tolist()
    columns = [Column("Series", [Cell(name_of(keys[at])) for at in worst])]
    for measure, values in zip(measures, scores, strict=True):
        title, spell = ("In the band", percent) if measure.metric is coverage else (measure.short_title, written)
        cells = [Cell("undefined" if each is None else spell(each)) for each in nullable(values[worst])]
        columns.append(Column(title, cells, is_number=True))
    left_out = f"Left out: {len(keys) - most:,} more series." if len(keys) > most else ""
    return [keys[at] for at in worst], Table(columns, left_out=left_out)


def worst_of_any(rankings: Sequence[Sequence[str]], most: int) -> list[str]:
    """Each model's worst series, then each one's second worst, and so on."""
    in_turn = (key for keys in zip_longest(*rankings) for key in keys if key is not None)
    return list(dict.fromkeys(in_turn))[:most]


class _Curve(NamedTuple):
    times: Floats
    values: Floats  # a line; or a line and the two edges of its band
    colour: str
    is_averaged: bool


def plot_over_time(
    models: Sequence[ModelRows],
    dated: bool,
    series: Sequence[str | None],
    most_points: int,
    name: str,
    *,
    close_up: bool,
) -> list[list[Plot]]:
    """For each model. All show the same series, on the same scales. None stands for all the rows."""
    errors, prescaled = errors_of([(each.y_true, each.prediction.point) for each in models])
    plots: list[list[Plot]] = [[] for _ in models]
    for place, key in enumerate(series):
        for title, rows in _views(models, errors, key, has_close_up=close_up and place == 0):
            drawn = {at: _forecast_curves(models[at], own, most_points) for at, own in enumerate(rows) if len(own)}
            scales = _scales([curve for curves, _ in drawn.values() for curve in curves], dated)
            for at, (curves, caption) in drawn.items():
                plot = _plot(title, "Value", curves, caption, *scales, f"{name} {at} {title} {place}")
                plots[at].append(plot._replace(series=key))
    of_errors = [_error_curves(*each, most_points // 2) for each in zip(models, errors, strict=True)]
    scales = _scales([curve for curves, _ in of_errors for curve in curves], dated, prescaled)
    for at, (curves, caption) in enumerate(of_errors):
        plots[at].append(_plot("Error over time", "Error", curves, caption, *scales, f"{name} {at} drift"))
    return plots


def _views(
    models: Sequence[ModelRows], errors: Sequence[Floats], series: str | None, *, has_close_up: bool
) -> Iterator[tuple[str, list[Integers]]]:
    """Each model's rows of a series; and if it is long, those of the stretch where the errors are largest."""
    rows: list[Integers] = [np.arange(len(each.y_true)) for each in models]
    if series is not None:
        rows = [np.flatnonzero(each.dataset.labels["series"].places_among([series]) == 0) for each in models]
    yield "Truth and forecast", rows
    times = [model.dataset.times["time"][own] for model, own in zip(models, rows, strict=True)]
    distinct, at_time = np.unique(np.concatenate(times), return_inverse=True)
    if has_close_up and len(distinct) > 2 * _TIMES_IN_A_CLOSE_UP:
        misses = np.abs(np.concatenate([each[own] for each, own in zip(errors, rows, strict=True)]))
        # The window is highest in its middle, so that one bad time is shown with those on both its sides.
        start = np.convolve(np.bincount(at_time, misses), np.hanning(_TIMES_IN_A_CLOSE_UP), "valid").argmax()
        first, last = distinct[[start, start + _TIMES_IN_A_CLOSE_UP - 1]]
        near = [own[(first <= at) & (at <= last)] for own, at in zip(rows, times, strict=True)]
        yield "Close-up of the largest errors", near


def _forecast_curves(model: ModelRows, rows: Integers, most_points: int) -> tuple[list[_Curve], str]:
    times, (band, on_band) = model.dataset.times["time"], _band(model.prediction)
    caption = f"The truth is black, and the forecast blue.{on_band}"
    forecasts = [rows]
    if "cutoff" in model.dataset.times:
        cutoffs, of_row = np.unique(model.dataset.times["cutoff"][rows], return_inverse=True)
        # Forecasts of one step each, for distinct times, make one line together.
        if len(cutoffs) > 1 and not len(cutoffs) == len(rows) == len(np.unique(times[rows])):
            forecasts = [rows[of_row == at] for at in evenly_spaced(len(cutoffs), _MOST_FORECASTS)]
            caption += " Each cutoff has a line of its own."
            if len(forecasts) < len(cutoffs):
                caption += f" These are {len(forecasts)} of the {len(cutoffs):,} cutoffs, evenly spaced."
    lines, most = (model.prediction.point, *band), most_points // len(forecasts)
    curves = [_curve(times[own], [each[own] for each in lines], BLUE, most) for own in forecasts]
    truth = _curve(times[rows], [model.y_true[rows]], INK, most_points)
    # Forecasts that overlap repeat a truth, which is no averaging to speak of.
    if any(curve.is_averaged for curve in curves) or len(truth.times) < len(np.unique(times[rows])):
        caption += " Rows that are close in time are drawn as their mean."
    return [*curves, truth], caption


def _band(prediction: Prediction) -> tuple[Sequence[Floats], str]:
    if (ends := band_of(prediction)) is None:
        return (), ""
    between = "from the quantile {} to {}".format(*map(written_in_full, ends)) if ends else "between the bounds"
    return prediction.interval(*ends), f" The band runs {between}."


def _error_curves(model: ModelRows, errors: Floats, most_points: int) -> tuple[list[_Curve], str]:
    both = _curve(model.dataset.times["time"], [errors, np.abs(errors)], BLUE, most_points)
    mean, size = both._replace(values=both.values[:1]), both._replace(values=both.values[1:], colour=ORANGE)
    zero = _Curve(both.times[[0, -1]], np.zeros((1, 2)), INK, False)
    caption = "Above zero, the forecast is too high."
    if not both.is_averaged:
        return [zero, mean], caption
    return [zero, size, mean], f"The mean error of all rows in a period is blue, and their MAE orange. {caption}"


def _curve(times: Floats, columns: Sequence[Floats], colour: str, most_points: int) -> _Curve:
    """The mean at each time; or, of too many times, over each run of equally many."""
    distinct, periods = np.unique(times, return_inverse=True)
    periods //= -(-len(distinct) // most_points)
    sizes = np.bincount(periods)[periods]
    # Divided first, since a sum could overflow.
    means = np.array([np.bincount(periods, each / sizes) for each in (times, *columns)], np.float64)
    is_open = np.array([np.isinf(each).any() for each in (times, *columns)])[:, np.newaxis]
    means = np.where(is_open, means, np.nan_to_num(means))
    return _Curve(means[0], means[1:], colour, means.shape[1] < len(times))


def _scales(curves: Sequence[_Curve], dated: bool, prescaled: int = 0) -> tuple[TimeAxis, Axis]:
    times = np.concatenate([curve.times for curve in curves])
    values = [line for curve in curves for line in curve.values]
    return TimeAxis(float(times.min()), float(times.max()), dated), Axis.showing(values, prescaled)


def _plot(title: str, quantity: str, curves: Sequence[_Curve], caption: str, x: TimeAxis, y: Axis, name: str) -> Plot:
    placed = [(x.positions(curve.times), y.positions(curve.values), curve.colour) for curve in curves]

    def paint(axes: Axes) -> None:
        for times, (line, *band), colour in placed:
            if band and len(times) > 1:
                axes.fill_between(times, *band, color=colour, alpha=0.2, linewidth=0)
            elif band:
                axes.vlines(times, *band, color=colour, alpha=0.2, linewidth=5)
            marker = "." if len(times) <= _MOST_MARKED_POINTS and line.any() else ""
            width = 1.1 if len(times) <= 2 * _TIMES_IN_A_CLOSE_UP else 0.8
            axes.plot(times, line, color=colour, linewidth=width, marker=marker, markersize=4)
            far = y.on_edge(line)
            axes.plot(times[far], line[far], "D", color=ORANGE, markersize=5, clip_on=False)
        x.label(axes)
        axes.set(ylim=y.limits, ylabel=y.title(quantity))

    if any(y.on_edge(lines).any() for _, lines, _ in placed):
        caption += " What is far off the scale is drawn at its edge."
    return Plot(title, draw(paint, name, WIDE), caption)
