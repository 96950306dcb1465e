"""The formats that a result can take besides JSON, as HTTP and the command line name them."""

from collections.abc import Callable
from typing import NamedTuple

from regscore.render.markdown import MOST_ROWS, to_markdown
from regscore.render.prometheus import to_prometheus
from regscore.render.reply import reply_of, reply_to_view
from regscore.render.spreadsheet import to_csv
from regscore.render.view import view_of
from regscore.schemas.limits import Limits
from regscore.service.result import Result


class TextFormat(NamedTuple):
    media_type: str
    extension: str
    render: Callable[[Result, Limits], str]


def _as_csv(result: Result, limits: Limits) -> str:
    return to_csv(reply_of(result), limits)


def _as_markdown(result: Result, _limits: Limits) -> str:
    return to_markdown(view_of(reply_to_view(result), MOST_ROWS))


def _as_prometheus(result: Result, limits: Limits) -> str:
    return to_prometheus(reply_of(result), limits)


TEXT_FORMATS = (
    TextFormat("text/csv", ".csv", _as_csv),
    TextFormat("text/markdown", ".md", _as_markdown),
    TextFormat("text/plain; version=0.0.4", ".prom", _as_prometheus),
)
