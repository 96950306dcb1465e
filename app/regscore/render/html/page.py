"""Fills the templates, within the page's size limit."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from regscore.core.messages import counted
from regscore.core.rounding import percent, written
from regscore.render.html.contents import Contents
from regscore.render.html.differences import count_verdicts
from regscore.render.html.metrics import with_basic_metrics
from regscore.render.html.whiskers import whiskers
from regscore.render.html.wording import r2_in_words, rate, resampled_in_words
from regscore.render.wording import best_in_words, label_in_words, relative_in_words, segment_in_words
from regscore.service.reply import MetricLabels
from regscore.service.result import Result

MOST_BYTES = 500_000
# The length of a list, which the templates take multiples of. Only a page with many long lists needs a shorter one.
_LIST_LENGTHS = (20, 10, 5, 2)


def render_report(
    result: Result, reply_of: Callable[[MetricLabels], Any], row_number: Callable[[int], int], counts_from_zero: bool
) -> str:
    """`reply_of` lays the result out with some metrics. `row_number` gives a row's place among those sent."""
    request, reply = result.request, reply_of(with_basic_metrics(result.slices[0].plan))
    contents, template = Contents(result, reply, row_number, counts_from_zero), _templates().get_template("report.html")
    for most in _LIST_LENGTHS:
        page = template.render(report=contents, request=request, reply=reply, metrics=contents.metrics, most=most)
        if len(page.encode()) < MOST_BYTES:
            break
    return page


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("regscore.render.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(
        counted=counted, percent=percent, rate=rate, written=written, label=label_in_words, thousands="{:,}".format
    )
    templates.globals.update(
        whiskers=whiskers,
        count_verdicts=count_verdicts,
        best_in_words=best_in_words,
        segment_in_words=segment_in_words,
        written=written,
        r2_in_words=r2_in_words,
        relative_in_words=relative_in_words,
        resampled_in_words=resampled_in_words,
        version=version("regscore"),
    )
    return templates
