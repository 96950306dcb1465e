"""The plot of the main metric in each calendar period, against the reference."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from regscore.render.html.axis import Axis
from regscore.render.html.canvas import BLUE, INK, LINE_WIDTH, ORANGE, WIDE, Plot, draw
from regscore.render.row_sets import estimate_of
from regscore.render.view.changes import changes_of, period_of
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import Change

_MOST_PERIODS = 400
_MOST_TICKS = 8
_CAPTION = (
    "The dashed line is the reference, and the band the interval. "
    "Orange periods are beyond the margin."
)


def plot_periods(board: Scoreboard) -> Plot | None:
    """Of the first slicing into periods, if there is one."""
    changes = [change for change in changes_of(board) if _is_of_a_period(board, change)]
    if not changes:
        return None
    by = changes[0]["by"]
    periods = [change for change in changes if change["by"] == by and change["key"]]
    if not periods:  # all rows lack their time
        return None
    return _plot(board, by, periods[-_MOST_PERIODS:])


def _is_of_a_period(board: Scoreboard, change: Change) -> bool:
    if change["metric"] != board.main.label or change["difference"] is None:
        return False
    return "by" in change and period_of(change["by"]) is not None


def _plot(board: Scoreboard, by: str, periods: Sequence[Change]) -> Plot:
    metric = board.main
    keys = [period["key"] for period in periods]
    scores = {group.key: group.models[None] for group in board.groups if group.by == by}
    estimates = np.array([estimate_of(scores[key], metric.label) for key in keys], np.float64).T
    reference = np.array([periods[0]["reference"]], np.float64)
    is_worse = np.array([period["beyond_margin"] for period in periods])

    axis = Axis.showing([estimates[np.isfinite(estimates)], reference])
    value, low, high = axis.positions(estimates)
    x = np.arange(len(periods))
    ticks = x[:: len(periods) // _MOST_TICKS + 1]

    def paint(axes: Axes) -> None:
        axes.axhline(axis.positions(reference)[0], color=INK, linestyle="--", linewidth=LINE_WIDTH)
        axes.fill_between(x, low, high, color=BLUE, alpha=0.2, linewidth=0)
        axes.plot(x, value, ".-", color=BLUE, linewidth=LINE_WIDTH)
        axes.plot(x[is_worse], value[is_worse], "o", color=ORANGE)
        axes.set_xticks(ticks, [keys[tick] for tick in ticks])
        axes.set(ylim=axis.limits, ylabel=axis.title(metric.title))

    return Plot(f"{metric.title} by {period_of(by)}", draw(paint, "periods", WIDE), _CAPTION)
