"""Fills the templates, within the page's size limit."""

from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regscore.core.messages import Reference, as_in_api, counted, spell
from regscore.core.rounding import exact_percent, percent, written
from regscore.render.html.panels import make_panels
from regscore.render.html.periods import plot_periods
from regscore.render.layout import left_out
from regscore.render.reply import reply_to_view
from regscore.render.scoreboard import Scoreboard
from regscore.render.tables import name_of
from regscore.render.view import view_of
from regscore.service.evaluate import for_people
from regscore.service.result import Result

MOST_BYTES = 500_000
# The usual length of a list. Only a page with many long lists needs a shorter one.
_LIST_LENGTHS = (20, 10, 5, 2)


def render_report(result: Result) -> str:
    result = for_people(result)
    reply, template = reply_to_view(result), _templates().get_template("report.html")
    board = Scoreboard(reply, _LIST_LENGTHS[0])
    panels, periods = make_panels(result, board), plot_periods(board)
    for most in _LIST_LENGTHS:
        page = template.render(view=view_of(reply, most), result=result, board=board, panels=panels, periods=periods)
        if len(page.encode()) < MOST_BYTES:
            break
    return page


def _as_html(message: str) -> Markup:
    return Markup(spell(message, _reference, escape))


def _reference(reference: Reference) -> str:
    if reference.kind in ("option", "route"):
        return Markup("<code>{}</code>").format(as_in_api(reference))
    # The element keeps a label's direction of writing from the words around it.
    return Markup("'<bdi>{}</bdi>'" if reference.kind == "quote" else "<bdi>{}</bdi>").format(reference.name)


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
        spell=_as_html, counted=counted, percent=percent, exact_percent=exact_percent, written=written
    )
    templates.globals.update(name_of=name_of, left_out=left_out, version=version("regscore"))
    return templates
