"""Gives a plot its frame and style, and turns it into inline SVG.

Text stays text, for the browser to set. No text of a user's is drawn: names stand in the HTML
around a plot.
"""

import io
import threading
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from numpy.typing import ArrayLike

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.phrases import counted
from regscore.render.html.svg import compacted_svg

BLUE = "#2f6fc1"
ORANGE = "#c2570c"
INK = "#1d2633"
LINE_WIDTH = 1.1

# In inches: the width and height of the two sizes of plot, and the margins around the axes.
SQUARE = (3.9, 3.6)
WIDE = (11.0, 3.0)
_LEFT_MARGIN = 0.78
_BOTTOM_MARGIN = 0.49
_RIGHT_MARGIN = 0.14
_TOP_MARGIN = 0.13

_STYLE = {
    "svg.fonttype": "none",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab3bf",
    "axes.labelcolor": "#3d4757",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titley": 1.0,  # or each plot would measure its ticks, to place a title that it lacks
    "grid.color": "#edf0f4",
    "xtick.labelcolor": "#5b6677",
    "ytick.labelcolor": "#5b6677",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# Matplotlib's settings and fonts are global, so one plot is drawn at a time.
_LOCK = threading.Lock()


class Plot(NamedTuple):
    title: str
    svg: Markup
    caption: str
    series: str | None = None  # the key of the one series that it shows


def draw(paint: Callable[[Axes], None], name: str, size: tuple[float, float] = SQUARE) -> Markup:
    """The SVG of what `paint` puts on empty axes.

    `name` seeds the ids in it. So they differ between the plots of a page, and yet the same page
    always has the same bytes.
    """
    svg = io.StringIO()
    with _LOCK, matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
        check_cancelled()
        figure = _figure_of_size(*size)
        (axes,) = figure.axes
        try:
            paint(axes)
            figure.savefig(svg, format="svg", metadata=_NO_METADATA, transparent=True)
        finally:
            _wipe(axes)
    return Markup(compacted_svg(svg.getvalue()))


@cache
def _figure_of_size(width: float, height: float) -> Figure:
    """A figure with empty axes. It is kept, since new axes and ticks are slow to make."""
    figure = Figure(figsize=(width, height))
    _wipe(figure.add_axes(_within_margins(width, height)))
    return figure


def _wipe(axes: Axes) -> None:
    """Takes away all that a plot has painted or set. `Axes.clear` would also discard the ticks."""
    for artist in [*axes.lines, *axes.collections, *axes.patches, *axes.images]:
        artist.remove()
    axes.relim()
    axes.set_autoscale_on(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_text("")
        axis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(ScalarFormatter())


def _within_margins(width: float, height: float) -> tuple[float, float, float, float]:
    """The left, bottom, width and height of the axes, as shares of the figure."""
    return (
        _LEFT_MARGIN / width,
        _BOTTOM_MARGIN / height,
        1 - (_LEFT_MARGIN + _RIGHT_MARGIN) / width,
        1 - (_BOTTOM_MARGIN + _TOP_MARGIN) / height,
    )


def paint_ideal_line(axes: Axes, x: ArrayLike, y: ArrayLike, colour: str = INK) -> None:
    """The dashed line on which a perfect model lies."""
    axes.plot(x, y, "--", color=colour, linewidth=LINE_WIDTH)


def paint_far_marks(axes: Axes, x: Floats, y: Floats) -> None:
    """Diamonds on the edge, for values that are far off the scale."""
    axes.plot(x, y, "D", color=ORANGE, markersize=5, clip_on=False)


def far_rows_in_words(is_far: Mask) -> str:
    """A sentence to end a caption, if any rows are far off the scale."""
    n_far = int(is_far.sum())
    if not n_far:
        return ""
    return f" Far off the scale, and marked at its edge: {counted(n_far, 'row')}."


def evenly_spaced(count: int, most: int) -> Integers:
    """The positions of at most `most` among `count` things, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
