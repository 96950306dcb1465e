"""A reply and the rows behind it, as one self-contained HTML page. Every score on the page is the reply's."""

from regscore.render.html.page import render_report

__all__ = ["render_report"]
