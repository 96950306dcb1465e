"""The error in each calendar period, against the reference."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from regscore.render.changes import changes_of, period_of
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import BLUE, INK, ORANGE, WIDE, draw
from regscore.render.html.plots import Plot
from regscore.render.rows import estimate_of
from regscore.render.scoreboard import Scoreboard
from regscore.schemas.replies import Change

_MOST_PERIODS, _MOST_TICKS = 400, 8


def plot_periods(board: Scoreboard) -> Plot | None:
    scored = (each for each in changes_of(board) if each["difference"] is not None)
    of_main = [each for each in scored if each["metric"] == board.main.label]
    by = next((each["by"] for each in of_main if period_of(each.get("by", ""))), None)
    periods = [each for each in of_main if by and each.get("by") == by and each["key"]]
    return _plot(board, periods[-_MOST_PERIODS:]) if periods else None


def _plot(board: Scoreboard, periods: Sequence[Change]) -> Plot:
    by, title = periods[0]["by"], board.main.title
    scores = {scope.key: scope.models[None] for scope in board.groups if scope.by == by}
    estimates = np.array([estimate_of(scores[each["key"]], board.main.label) for each in periods], np.float64).T
    reference = np.array([periods[0]["reference"]], np.float64)
    axis = Axis.showing([estimates[np.isfinite(estimates)], reference])
    (value, low, high), places = axis.positions(estimates), np.arange(len(periods))
    is_worse = np.array([each["beyond_margin"] for each in periods])

    def paint(axes: Axes) -> None:
        axes.axhline(axis.positions(reference)[0], color=INK, linestyle="--", linewidth=1.1)
        axes.fill_between(places, low, high, color=BLUE, alpha=0.2, linewidth=0)
        axes.plot(places, value, ".-", color=BLUE, linewidth=1.1)
        axes.plot(places[is_worse], value[is_worse], "o", color=ORANGE)
        ticks = places[:: len(periods) // _MOST_TICKS + 1]
        axes.set_xticks(ticks, [periods[at]["key"] for at in ticks])
        axes.set(ylim=axis.limits, ylabel=axis.title(title))

    caption = "The dashed line is the reference, and the band the interval. Orange periods are beyond the margin."
    return Plot(f"{title} by {period_of(by)}", draw(paint, "periods", WIDE), caption)
