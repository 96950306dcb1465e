"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from regscore.cli.flags import as_flag
from regscore.cli.writing import print_text
from regscore.render.layout import Cell, Column, Table
from regscore.render.reply import reply_to_view
from regscore.render.terminal import Terminal
from regscore.render.view import view_of
from regscore.schemas.replies import Catalog
from regscore.service.evaluate import for_people
from regscore.service.result import Result

_ERRORS = Console(stderr=True)  # one for all, so that a bar can stand under a spinner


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
def progress_bar(total: float) -> Iterator[Callable[[float], None]]:
    with Progress(console=_ERRORS, transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task("Scoring", total=total)
        yield lambda share: progress.advance(task, share)


def spinner(doing: str) -> Progress:
    """For work whose size is not known."""
    columns = SpinnerColumn(), "{task.description}", TimeElapsedColumn()
    progress = Progress(*columns, console=_ERRORS, transient=True, disable=not sys.stderr.isatty())
    progress.add_task(doing, total=None)
    return progress
