"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from regscore.cli.field_flags import as_flag
from regscore.cli.writing import print_text
from regscore.render.reply import reply_to_view
from regscore.render.terminal import Terminal
from regscore.render.view import view_of
from regscore.render.view.layout import Cell, TextColumn, TextTable
from regscore.schemas.replies import Catalog, CatalogEntry
from regscore.service.evaluate import for_people
from regscore.service.result import Result

_PROGRESS = Progress(
    "{task.description}",
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=Console(stderr=True),
    transient=True,
    disable=not sys.stderr.isatty(),
)


def print_result(result: Result) -> None:
    view = view_of(reply_to_view(for_people(result)))
    print_text(Terminal(as_flag).render(view))


def print_catalog(catalog: Catalog) -> None:
    metrics = catalog["metrics"]
    columns = [
        TextColumn("metric", [Cell(_as_typed(each)) for each in metrics]),
        TextColumn("best", [Cell(each["best"]) for each in metrics]),
        TextColumn("merges", [Cell("yes" if each["mergeable"] else "no") for each in metrics]),
        TextColumn("formula", [Cell(each["formula"]) for each in metrics]),
    ]
    table = TextTable(columns, "y is the truth, p the prediction, and e = p − y")
    print_text(Terminal().table(table))


def _as_typed(metric: CatalogEntry) -> str:
    if metric["parameter"]:
        return f"{metric['name']}@{metric['parameter']}"
    return metric["name"]


@contextmanager
def progress_bar(
    total: float | None = None, doing: str = "Scoring"
) -> Iterator[Callable[[float], None]]:
    """Shows a bar, and gives a function that advances it by some part of `total`.

    With no total, the bar shows only that work is going on, and for how long.
    """
    task = _PROGRESS.add_task(doing, total=total)
    with _PROGRESS:
        yield lambda share: _PROGRESS.advance(task, share)
    _PROGRESS.remove_task(task)
