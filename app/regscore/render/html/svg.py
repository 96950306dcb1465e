"""Makes matplotlib's SVG small, and fit to stand inside a page."""

import re
from collections.abc import Callable, Sequence


def _share_style(dots: re.Match[str]) -> str:
    """The dots of a line repeat one style, which their parent can hold in far fewer bytes."""
    style = dots[1]
    without_style = dots[0].replace(f" {style}", "")
    return f"<g {style}>{without_style}</g>"


_REPLACEMENTS: Sequence[tuple[str, str | Callable[[re.Match[str]], str]]] = (
    # Of the prologue and the opening tag, only the viewBox stays.
    (r"\A.*?<svg [^>]*(viewBox=\"[^\"]*\")[^>]*>", r'<svg \1 aria-hidden="true">'),
    # A style sheet would apply to the whole page.
    (r"<style.*?</style>", ""),
    # These ids repeat from plot to plot.
    (r' id="[\w.]+_\d+"| id="matplotlib[^"]*"', ""),
    # Text takes the page's font.
    (r"font-family: [^;\"]*;? ?", ""),
    (r'(?:<use [^>]*? (style="[^"]*")/>\s*)+', _share_style),
    # Coordinates keep one decimal, in attributes and in paths.
    (r'( [xy]="-?\d+\.\d)\d+', r"\1"),
    (r"([ML]) (-?\d+(?:\.\d)?)\d* (-?\d+(?:\.\d)?)\d* \n", r"\1\2 \3"),
    # What has no effect.
    (r' transform="rotate\(-0 [^"]*"|<g/>', ""),
    (r"xlink:href", "href"),
    (r">\s+<", "><"),
)


def compacted_svg(svg: str) -> str:
    for pattern, replacement in _REPLACEMENTS:
        svg = re.sub(pattern, replacement, svg, flags=re.DOTALL)
    return svg
