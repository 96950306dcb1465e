"""The plot of the main metric from period to period, against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Mask
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import BLUE, INK, LINE_WIDTH, ORANGE, SQUARE, WIDE, Plot, draw
from regscore.render.row_sets import estimate_of
from regscore.render.view.changes import changes_of, period_of
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import Change
from regscore.service.reference.since import Course

_MOST_PERIODS = 400
_MOST_TICKS = 9
_MOST_TICKS_ON_A_PHONE = 3
_CAPTION_OF_PERIODS = (
    "The dashed line is the reference, and the band the interval. "
    "Orange periods are beyond the margin."
)
_CAPTION_OF_A_COURSE = "The dashed line is the reference. A rise that still lasts is orange."


class PeriodPlot(NamedTuple):
    """A wide plot would shrink past reading on a phone, so it is drawn narrow too."""

    wide: Plot
    narrow: Markup


@dataclass(frozen=True, kw_only=True)
class _Periods:
    metric_title: str
    keys: Sequence[str]
    estimates: Floats  # (3, periods): the values, and the two ends of their intervals
    reference: float
    is_worse: Mask


def plot_periods(board: Scoreboard, course: Course | None) -> PeriodPlot | None:
    """The plot of the first slicing into periods, or else of the `course`. None with neither."""
    changes = [change for change in changes_of(board) if _is_of_a_period(board, change)]
    of_first_slicing = [change for change in changes if change["by"] == changes[0]["by"]]
    # The rows with no time are a group with an empty key, which is no period.
    periods = [change for change in of_first_slicing if change["key"]]
    if periods:
        title = f"{board.main.title} by {period_of(periods[0]['by'])}"
        return _plot(_of_slicing(board, periods[-_MOST_PERIODS:]), title, _CAPTION_OF_PERIODS)
    if course is None or len(course.periods) < 2:
        return None
    title = f"{course.measure.short_title} over time"
    return _plot(_of_course(course), title, _CAPTION_OF_A_COURSE, course.key or None)


def _is_of_a_period(board: Scoreboard, change: Change) -> bool:
    if change["metric"] != board.main.label or change["difference"] is None:
        return False
    return "by" in change and period_of(change["by"]) is not None


def _of_slicing(board: Scoreboard, periods: Sequence[Change]) -> _Periods:
    by = periods[0]["by"]
    keys = [period["key"] for period in periods]
    scores = {group.key: group.models[None] for group in board.groups if group.by == by}
    estimates = [estimate_of(scores[key], board.main.label) for key in keys]
    return _Periods(
        metric_title=board.main.title,
        keys=keys,
        estimates=np.array(estimates, np.float64).T,
        reference=periods[0]["reference"] or 0,
        is_worse=np.array([period["beyond_margin"] for period in periods]),
    )


def _of_course(course: Course) -> _Periods:
    n_periods = len(course.periods)
    no_ends = np.full(n_periods, np.nan)
    first_worse = n_periods if course.start is None else course.start
    return _Periods(
        metric_title=course.measure.short_title,
        # In ISO 8601 a T separates the date from the time of day, which goes on a second line.
        keys=[str(period).replace("T", "\n") for period in course.periods],
        estimates=np.array([course.scores, no_ends, no_ends]),
        reference=course.reference,
        is_worse=np.arange(n_periods) >= first_worse,
    )


def _plot(periods: _Periods, title: str, caption: str, key: str | None = None) -> PeriodPlot:
    wide = draw(partial(_paint, periods, _MOST_TICKS), "periods", WIDE)
    narrow = draw(partial(_paint, periods, _MOST_TICKS_ON_A_PHONE), "narrow periods", SQUARE)
    return PeriodPlot(Plot(title, wide, caption, key), narrow)


def _paint(periods: _Periods, most_ticks: int, axes: Axes) -> None:
    reference = np.array([periods.reference])
    axis = Axis.showing([periods.estimates[np.isfinite(periods.estimates)], reference])
    value, low, high = axis.positions(periods.estimates)
    x = np.arange(len(periods.keys))
    periods_per_tick = len(x) // most_ticks + 1
    ticks = x[::periods_per_tick]

    axes.axhline(axis.positions(reference)[0], color=INK, linestyle="--", linewidth=LINE_WIDTH)
    axes.fill_between(x, low, high, color=BLUE, alpha=0.2, linewidth=0)
    axes.plot(x, value, ".-", color=BLUE, linewidth=LINE_WIDTH)
    axes.plot(x[periods.is_worse], value[periods.is_worse], "o", color=ORANGE)
    axes.set_xticks(ticks, [periods.keys[tick] for tick in ticks])
    axes.set(ylim=axis.limits, ylabel=axis.title(periods.metric_title))
