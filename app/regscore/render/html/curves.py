"""The lines of a plot over time, and the captions that explain them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Prediction
from regscore.core.rounding import written_in_full
from regscore.render.html.canvas import BLUE, INK, ORANGE, evenly_spaced
from regscore.render.html.plotted_rows import PlottedRows

_MOST_FORECASTS = 8


class Curve(NamedTuple):
    times: Floats
    # Shaped (lines, times). One line stands alone, and two are the edges of a band. Of three, the
    # first is the line and the others are the edges.
    lines: Floats
    colour: str
    is_averaged: bool = False  # whether some point is the mean of several rows

    @property
    def middle(self) -> Floats | None:
        """The line, or None for a band alone."""
        return None if len(self.lines) == 2 else self.lines[0]

    @property
    def band(self) -> Floats | None:
        """The band's two edges, or None for a line alone."""
        return None if len(self.lines) == 1 else self.lines[-2:]


class Drawing(NamedTuple):
    curves: Sequence[Curve]  # each is drawn over those before it
    caption: str


def levels_of_band(prediction: Prediction) -> tuple[float, ...] | None:
    """The levels of the outermost quantiles. Empty if the band is the bounds; None with no band."""
    if prediction.bounds:
        return ()
    if len(prediction.quantiles) > 1:
        return min(prediction.quantiles), max(prediction.quantiles)
    return None


def truth_and_forecast(rows: PlottedRows, shown: Integers, most_points: int) -> Drawing:
    """The curves of the truth and the forecast, for the rows at the positions `shown`."""
    times = rows.dataset.times["time"]
    band, about_band = _band(rows.prediction)
    forecasts, about_cutoffs = _split_by_cutoff(rows, shown)
    caption = f"The truth is black, and the forecast blue.{about_band}{about_cutoffs}"
    forecast = (rows.y_pred, *band) if rows.has_points else band

    curves = []
    for own in forecasts:
        lines = [values[own] for values in forecast]
        curves.append(_curve(times[own], lines, BLUE, most_points // len(forecasts)))
    truth = _curve(times[shown], [rows.y_true[shown]], INK, most_points)
    # Forecasts that overlap repeat a truth. Only a mean over distinct times is worth a word.
    truth_is_averaged = len(truth.times) < len(np.unique(times[shown]))
    if truth_is_averaged or any(curve.is_averaged for curve in curves):
        caption += " Rows that are close in time are drawn as their mean."
    return Drawing([*curves, truth], caption)


def _band(prediction: Prediction) -> tuple[Sequence[Floats], str]:
    """The two edges of the prediction's band, if it has one, and a sentence for the caption."""
    levels = levels_of_band(prediction)
    if levels is None:
        return (), ""
    if not levels:
        return prediction.interval(), " The band runs between the bounds."
    low, high = map(written_in_full, levels)
    return prediction.interval(*levels), f" The band runs from the quantile {low} to {high}."


def misses_of_band(rows: PlottedRows) -> Floats:
    """How far each truth lies outside its band, and zero for one inside."""
    (lower, upper), _ = _band(rows.prediction)
    with np.errstate(over="ignore"):
        misses: Floats = np.nan_to_num(rows.y_true.clip(lower, upper) - rows.y_true)
    return misses


def _split_by_cutoff(rows: PlottedRows, shown: Integers) -> tuple[list[Integers], str]:
    """The positions of the rows of each line of forecasts, and sentences for the caption."""
    times = rows.dataset.times
    if "cutoff" not in times:
        return [shown], ""
    cutoffs, cutoff_of_row = np.unique(times["cutoff"][shown], return_inverse=True)
    n_cutoffs = len(cutoffs)
    # Forecasts of one step each, for distinct times, make one line together.
    are_single_steps = n_cutoffs == len(shown) == len(np.unique(times["time"][shown]))
    if n_cutoffs == 1 or are_single_steps:
        return [shown], ""

    drawn = evenly_spaced(n_cutoffs, _MOST_FORECASTS)
    caption = " Each cutoff has a line of its own."
    if len(drawn) < n_cutoffs:
        caption += f" These are {len(drawn)} of the {n_cutoffs:,} cutoffs, evenly spaced."
    return [shown[cutoff_of_row == cutoff] for cutoff in drawn], caption


def error_over_time(rows: PlottedRows, errors: Floats, most_points: int) -> Drawing:
    """The mean error beside a line at zero, and the MAE too if a point stands for several rows."""
    # The two lines are averaged together and then drawn apart. They are no band.
    both = _curve(rows.dataset.times["time"], [errors, np.abs(errors)], BLUE, most_points)
    zero = Curve(both.times[[0, -1]], np.zeros((1, 2)), INK)
    mean_error = Curve(both.times, both.lines[:1], BLUE)
    caption = "Above zero, the forecast is too high."
    if not both.is_averaged:
        return Drawing([zero, mean_error], caption)
    mae = Curve(both.times, both.lines[1:], ORANGE)
    colours = "The mean error of all rows in a period is blue, and their MAE orange."
    return Drawing([zero, mae, mean_error], f"{colours} {caption}")


def _curve(times: Floats, lines: Sequence[Floats], colour: str, most_points: int) -> Curve:
    """The mean at each time; or, if there are too many times, over each run of equally many."""
    distinct, time_of_row = np.unique(times, return_inverse=True)
    times_per_point = math.ceil(len(distinct) / most_points)
    point_of_row = time_of_row // times_per_point
    sizes = np.bincount(point_of_row)[point_of_row]

    def means(values: Floats) -> Floats:
        # Divided first, since a sum could overflow. One that still does becomes the largest float.
        of_points = np.asarray(np.bincount(point_of_row, values / sizes), np.float64)
        is_open_bound = np.isinf(values).any()
        return of_points if is_open_bound else np.nan_to_num(of_points)

    mean_times = means(times)
    mean_lines = np.array([means(line) for line in lines])
    return Curve(mean_times, mean_lines, colour, is_averaged=len(mean_times) < len(times))
