"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from regscore.cli.flags import as_flag
from regscore.cli.writing import print_text
from regscore.render.layout import Cell, Column, Table
from regscore.render.reply import reply_to_view
from regscore.render.terminal import Terminal
from regscore.render.view import view_of
from regscore.schemas.replies import Catalog
from regscore.service.evaluate import for_people
from regscore.service.result import Result

_COLUMNS = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
_PROGRESS = Progress(*_COLUMNS, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def print_result(result: Result) -> None:
    print_text(Terminal(as_flag).render(view_of(reply_to_view(for_people(result)))))


def print_catalog(catalog: Catalog) -> None:
    metrics = catalog["metrics"]
    columns = [
        Column("metric", [Cell("@".join(filter(None, [each["name"], each["parameter"]]))) for each in metrics]),
        Column("best", [Cell(each["best"]) for each in metrics]),
        Column("merges", [Cell("yes" if each["mergeable"] else "no") for each in metrics]),
        Column("formula", [Cell(each["formula"]) for each in metrics]),
    ]
    print_text(Terminal().table(Table(columns, "y is the truth, p the prediction, and e = p − y")))


@contextmanager
def progress_bar(total: float | None = None, doing: str = "Scoring") -> Iterator[Callable[[float], None]]:
    """With no total it shows only that work is going on, and for how long."""
    task = _PROGRESS.add_task(doing, total=total)
    with _PROGRESS:
        yield lambda share: _PROGRESS.advance(task, share)
    _PROGRESS.remove_task(task)
