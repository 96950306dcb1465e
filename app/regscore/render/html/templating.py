"""The templates, in which every message is escaped."""

from functools import cache
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from regscore.core.messages import Placeholder, as_in_api, spell
from regscore.core.phrases import counted
from regscore.core.rounding import exact_percent, percent, written
from regscore.render.layout import left_out
from regscore.render.tables import name_of


def render_template(name: str, **content: object) -> str:
    return _templates().get_template(name).render(content)


def _as_html(message: str) -> Markup:
    return Markup(spell(message, _reference, escape))


def _reference(reference: Placeholder) -> str:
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
    templates.filters.update(spell=_as_html, counted=counted)
    templates.filters.update(percent=percent, exact_percent=exact_percent, written=written)
    templates.globals.update(name_of=name_of, left_out=left_out, version=version("regscore"))
    return templates
