"""Gives a plot its frame and style, and turns it into compact inline SVG.

Text stays text, for the browser to set. No text of a user's is drawn: names stand in the HTML around a plot.
"""

import io
import re
import threading
from collections.abc import Callable

import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from regscore.core.cancellation import check_cancelled

BLUE, ORANGE, INK = "#2f6fc1", "#c2570c", "#1d2633"
SQUARE, WIDE = (3.9, 3.6), (11.0, 3.0)  # in inches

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
    "grid.color": "#edf0f4",
    **{f"{axis}tick.labelcolor": "#5b6677" for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}
_MARGINS = (0.78, 0.49, 0.14, 0.13)  # in inches
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
# Matplotlib's settings and fonts are global, so one plot is drawn at a time.
_LOCK = threading.Lock()

_TRIMMINGS = [
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in (
        (r"\A.*?<svg [^>]*(viewBox=\"[^\"]*\")[^>]*>", r'<svg \1 aria-hidden="true">'),
        (r"<style.*?</style>", ""),  # it would apply to the whole page
        (r' id="[\w.]+_\d+"| id="matplotlib[^"]*"', ""),  # these repeat from plot to plot
        (r"font-family: [^;\"]*;? ?", ""),
        # The dots of a series repeat one style, which their parent can hold in far fewer bytes.
        (r'(?:<use [^>]*? (style="[^"]*")/>\s*)+', lambda run: f"<g {run[1]}>{run[0].replace(' ' + run[1], '')}</g>"),
        (r'( [xy]="-?\d+\.\d)\d+', r"\1"),
        (r"([ML]) (-?\d+(?:\.\d)?)\d* (-?\d+(?:\.\d)?)\d* \n", r"\1\2 \3"),
        (r' transform="rotate\(-0 [^"]*"|<g/>', ""),
        (r"xlink:href", "href"),
        (r">\s+<", "><"),
    )
]


def draw(paint: Callable[[Axes], None], name: str, size: tuple[float, float] = SQUARE) -> Markup:
    """`name` tells the plots of one page apart, and seeds their ids, so that the same page has the same bytes."""
    svg = io.StringIO()
    with _LOCK, matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
        check_cancelled()
        figure, (width, height) = Figure(figsize=size), size
        left, bottom, right, top = _MARGINS
        axes = figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height))
        axes.locator_params(nbins=6, steps=[1, 2, 2.5, 5, 10])
        paint(axes)
        figure.savefig(svg, format="svg", metadata=_NO_METADATA, transparent=True)
    text = svg.getvalue()
    for pattern, replacement in _TRIMMINGS:
        text = pattern.sub(replacement, text)
    return Markup(text)
