"""The formats that a reply can take besides JSON, as HTTP and the command line name them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from regscore.render.markdown import to_markdown
from regscore.render.prometheus import to_prometheus
from regscore.render.spreadsheet import to_csv


class TextFormat(NamedTuple):
    media_type: str
    extension: str
    render: Callable[[Any], str]


TEXT_FORMATS = (
    TextFormat("text/csv", ".csv", to_csv),
    TextFormat("text/markdown", ".md", to_markdown),
    TextFormat("text/plain; version=0.0.4", ".prom", to_prometheus),
)
