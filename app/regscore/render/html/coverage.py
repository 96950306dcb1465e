"""The table and the plots of how often bounds and quantiles hold the truth."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import exact_percent, percent
from regscore.render.html.axis import Axis
from regscore.render.html.canvas import (
    BLUE,
    INK,
    LINE_WIDTH,
    ORANGE,
    Plot,
    draw,
    evenly_spaced,
    far_rows_in_words,
    paint_ideal_line,
)
from regscore.render.html.plotted_rows import PlottedRows
from regscore.render.view.layout import Whisker
from regscore.service.diagnosis.claims import CoverageClaim, interval_claims

_MOST_INTERVALS = 5  # in the table
_MOST_LEVELS = 21  # in the plot of quantiles
_MOST_BOUNDS = 50  # rows, in the plot of bounds


class CoverageRow(NamedTuple):
    """A line of the table, with its shares of the truths written in percent."""

    interval: str  # its name
    claimed: str | None  # None for bounds that claim no level
    observed: str  # within the interval
    below: str
    above: str
    whisker: Whisker


def coverage_rows(rows: PlottedRows, measures: Iterable[Measure]) -> list[CoverageRow]:
    claims = interval_claims(rows.prediction, measures)
    shown = evenly_spaced(len(claims), _MOST_INTERVALS)
    return [_coverage_row(rows, claims[position]) for position in shown]


def _coverage_row(rows: PlottedRows, claim: CoverageClaim) -> CoverageRow:
    is_below = rows.y_true < claim.lower
    is_above = rows.y_true > claim.upper
    observed = _share_of_rows(rows, ~is_below & ~is_above)
    # The whisker serves as a bar from zero to the observed share, with a line at the claimed one.
    position = round(100 * observed, 1)
    whisker = Whisker(reference=None, value=position, ends=(0, position))
    claimed = None
    landmarks = []
    if claim.level is not None:
        whisker = whisker._replace(reference=round(100 * claim.level, 1))
        claimed = exact_percent(claim.level)
        landmarks = [claim.level]
    return CoverageRow(
        interval=claim.name.capitalize(),
        claimed=claimed,
        observed=percent(observed, digits=3, landmarks=landmarks),
        below=percent(_share_of_rows(rows, is_below), digits=3, landmarks=landmarks),
        above=percent(_share_of_rows(rows, is_above), digits=3, landmarks=landmarks),
        whisker=whisker,
    )


def _share_of_rows(rows: PlottedRows, which: Mask) -> float:
    """The share by weight. It is rounded, so that a share that equals a level compares as equal."""
    weights = rows.dataset.weights
    if weights is not None:
        weights = weights / weights.max()
    return round(float(np.average(which, weights=weights)), 12)


def plot_quantiles(rows: PlottedRows, name: str) -> Plot:
    quantiles = rows.prediction.quantiles
    levels = np.array(list(quantiles))[evenly_spaced(len(quantiles), _MOST_LEVELS)]
    # In percent.
    claimed = 100 * levels
    below = [100 * _share_of_rows(rows, rows.y_true < quantiles[level]) for level in levels]
    up_to = [100 * _share_of_rows(rows, rows.y_true <= quantiles[level]) for level in levels]

    def paint(axes: Axes) -> None:
        paint_ideal_line(axes, (0, 100), (0, 100))
        axes.vlines(claimed, below, up_to, color=BLUE, alpha=0.4, linewidth=3)
        (line,) = axes.plot(claimed, up_to, "o-", color=BLUE)
        line.set(markersize=5, linewidth=LINE_WIDTH, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100))
        axes.set_xlabel("Claimed: the quantile's level, %")
        axes.set_ylabel("Observed: truths at or below it, %")

    caption = (
        "Honest quantiles lie on the dashed line. "
        "A flatter line means that they are too close together."
    )
    if below != up_to:
        caption += " A bar spans the truths that equal their quantile."
    if len(levels) < len(quantiles):
        caption += f" These are {len(levels)} of the {len(quantiles):,} levels."
    return Plot("Claimed against observed", draw(paint, f"{name} quantiles"), caption)


def plot_bounds(y_true: Floats, y_lower: Floats, y_upper: Floats, name: str) -> Plot:
    n_rows = len(y_true)
    shown = np.argsort(y_true, kind="stable")[evenly_spaced(n_rows, _MOST_BOUNDS)]
    values = np.stack([y_true[shown], y_lower[shown], y_upper[shown]])
    is_missed = (y_true[shown] < y_lower[shown]) | (y_true[shown] > y_upper[shown])
    axis = Axis.showing(list(values))
    positions = axis.positions(values)
    truth, lower, upper = positions
    x = np.arange(len(shown))

    def paint(axes: Axes) -> None:
        axes.vlines(x, lower, upper, color="#a9c4e8", linewidth=3)
        axes.plot(x[~is_missed], truth[~is_missed], ".", color=INK, markersize=5, clip_on=False)
        axes.plot(x[is_missed], truth[is_missed], "x", color=ORANGE, markersize=5, clip_on=False)
        axes.set(xticks=[], xlabel="Rows, by true value")
        axes.set(ylim=axis.limits, ylabel=axis.title("Value"))

    caption = (
        "Each bar runs from a row's lower bound to its upper. "
        "The true value is a dot inside, or a cross outside."
    )
    if len(shown) < n_rows:
        caption += f" These are {len(shown)} of the {n_rows:,} rows, evenly spaced by true value."
    caption += far_rows_in_words(np.asarray(axis.on_edge(positions).any(axis=0)))
    return Plot("Prediction bounds", draw(paint, f"{name} bounds"), caption)
