"""The templates, in which every message is escaped."""

from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regscore.core.messages import Placeholder, Wording, as_in_api, spell
from regscore.core.phrases import counted
from regscore.core.rounding import exact_percent, percent, written
from regscore.render.view.cells import name_of
from regscore.render.view.layout import left_out


def render_template(name: str, **content: object) -> str:
    return _templates().get_template(name).render(content)


def _as_html(message: Wording) -> Markup:
    return Markup(spell(message, _spell_placeholder, escape))


def _spell_placeholder(placeholder: Placeholder) -> Markup:
    if placeholder.kind in ("option", "route"):
        return Markup("<code>{}</code>").format(as_in_api(placeholder))
    # <bdi> keeps a label's direction of writing from the words around it.
    if placeholder.kind == "quote":
        return Markup("'<bdi>{}</bdi>'").format(placeholder.name)
    return Markup("<bdi>{}</bdi>").format(placeholder.name)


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
        spell=_as_html,
        as_text=spell,
        counted=counted,
        percent=percent,
        exact_percent=exact_percent,
        written=written,
    )
    templates.globals.update(name_of=name_of, left_out=left_out, version=version("regscore"))
    return templates
