"""What a view says of the changes since the reference.

A change with a `by` is that of one group of that label list. One without is that of all rows.
"""

import math
from collections.abc import Sequence
from functools import partial

from regscore.core.data.slicing import PERIODS
from regscore.core.messages import Message, Wording
from regscore.core.metrics.catalog import parse_measure
from regscore.core.phrases import counted, listed, quoted
from regscore.render.row_sets import is_comparison, relative_estimate
from regscore.render.view.cells import (
    NOT_APPLICABLE,
    name_of,
    number_column,
    verdict_cell,
    which_rows_column,
)
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out, whiskers
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Change

_HINT = (
    "The intervals allow for the number of groups and metrics, "
    "so they are wider than those of the scores."
)


def changes_of(board: Scoreboard) -> list[Change]:
    """The changes in the metrics that are shown. A comparison has none."""
    if is_comparison(board.reply):
        return []
    return [each for each in board.reply.get("changes", ()) if each["metric"] in board.metrics]


def period_of(by: str) -> str | None:
    """Such as "month" for `time:month`. None for any other slicing, and for a crossing."""
    _, colon, ending = by.rpartition(":")
    period = ending.strip().lower()
    is_crossing = "*" in by.replace("[*]", "")  # in a path, [*] means every item
    if colon and period in PERIODS and not is_crossing:
        return period
    return None


def rise_of(change: Change) -> float:
    """How much worse the score is: as a share of the reference, unless that is zero or absent.

    A change with no verdict gets −∞, and so comes last in a sort from the worst.
    """
    if change["verdict"] == "undefined" or change["difference"] is None:
        return -math.inf
    rise = change["difference"]
    if parse_measure(change["metric"]).metric.best == "highest":
        rise = -rise
    if not change["reference"]:
        return rise
    return rise / abs(change["reference"])


def where_it_got_worse(board: Scoreboard) -> list[Wording]:
    """A sentence for each label list in which groups got worse on the main metric."""
    by_list: dict[str, list[Change]] = {}
    for change in sorted(changes_of(board), key=rise_of, reverse=True):
        if "by" in change and change["beyond_margin"] and change["metric"] == board.main.label:
            by_list.setdefault(change["by"], []).append(change)
    return [_worse_groups_in_words(board.main, by, worse) for by, worse in by_list.items()]


def _worse_groups_in_words(metric: ShownMetric, by: str, worse: Sequence[Change]) -> Message:
    """A sentence on the groups in `worse`, of which the first is the worst."""
    worst = worse[0]
    figure = f"{metric.title} is {metric.difference_in_words(worst)}"
    if period := period_of(by):
        count = counted(len(worse), period)
        return Message("It was worse on {}. On {}, {}.", count, name_of(worst["key"]), figure)
    sentence = Message("In {} of {}, {}.", quoted(worst["key"]), name_of(by), figure)
    if others := [change["key"] for change in worse[1:]]:
        sentence += Message(" It is also worse in {}.", listed(others))
    return sentence


def reference_column(board: Scoreboard, metrics: Sequence[ShownMetric]) -> list[TextColumn]:
    """The column of the reference's score on each metric, or no column if there is no reference."""
    of_all_rows = {each["metric"]: each for each in changes_of(board) if "by" not in each}
    if not of_all_rows:
        return []
    cells = []
    for metric in metrics:
        change = of_all_rows.get(metric.label)
        cells.append(Cell(metric.written(change["reference"])) if change else NOT_APPLICABLE)
    return [TextColumn("Reference", cells, is_number=True)]


def section(board: Scoreboard) -> Section | None:
    changes = [change for change in changes_of(board) if _is_worth_showing(board, change)]
    if not changes or not board.all_rows.n:
        return None
    changes.sort(key=partial(_all_rows_then_worst_groups, board.main.label))
    shown = changes[: 2 * board.list_length]

    metrics = [board.metrics[change["metric"]] for change in shown]
    in_words = [
        Cell(metric.difference_in_words(change))
        for metric, change in zip(metrics, shown, strict=True)
    ]
    references = [board.metrics[each["metric"]].written(each["reference"]) for each in shown]
    marks = whiskers([relative_estimate(change) for change in shown], reference=0)
    columns = [
        which_rows_column(shown),
        TextColumn("Metric", [Cell(metric.title) for metric in metrics]),
        number_column("Reference", references),
        TextColumn("Change", in_words, whiskers=marks),
        TextColumn("Verdict", [_verdict(change) for change in shown]),
    ]
    table = TextTable(columns, left_out=left_out(changes, len(shown), "change"))
    return Section("changes", "Changes since the reference", hint=_HINT, tables=[table])


def _is_worth_showing(board: Scoreboard, change: Change) -> bool:
    """All rows are shown on each metric, a group on the main one and any beyond the margin."""
    return "by" not in change or change["metric"] == board.main.label or change["beyond_margin"]


def _all_rows_then_worst_groups(main_label: str, change: Change) -> tuple[float, ...]:
    """A key to sort by. A change of all rows gets the empty key, which comes before any other."""
    if "by" not in change:
        return ()
    is_period = period_of(change["by"]) is not None
    return not change["beyond_margin"], is_period, change["metric"] != main_label, -rise_of(change)


def _verdict(change: Change) -> Cell:
    if change["verdict"] == "worse" and not change["beyond_margin"]:
        return Cell("worse, but maybe within the margin", tone="caution")
    return verdict_cell(change["verdict"])
