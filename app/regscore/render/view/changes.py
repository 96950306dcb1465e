"""What a view says of the changes since the reference."""

from collections.abc import Sequence

from regscore.core.data.slicing import PERIODS
from regscore.core.messages import Message, Wording
from regscore.core.phrases import listed
from regscore.render.row_sets import is_comparison, relative_estimate
from regscore.render.view.cells import (
    name_of,
    number_column,
    verdict_cell,
    which_rows_column,
    written_or_undefined,
)
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out, whiskers
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Change

_HINT = (
    "The intervals allow for the number of groups and metrics, "
    "so they are wider than those of the scores."
)


def changes_of(board: Scoreboard) -> list[Change]:
    """On the metrics that are shown."""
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


def where_and_since_when(board: Scoreboard) -> list[Wording]:
    """A sentence for each label list in which groups got worse on the main metric."""
    by_list: dict[str, list[Change]] = {}
    for change in changes_of(board):
        if "by" in change and change["beyond_margin"] and change["metric"] == board.main.label:
            by_list.setdefault(change["by"], []).append(change)
    return [_worse_groups_in_words(board.main, by, worse) for by, worse in by_list.items()]


def _worse_groups_in_words(metric: ShownMetric, by: str, worse: Sequence[Change]) -> Message:
    period = period_of(by)
    if period is None:
        keys = listed([change["key"] for change in worse])
        return Message("By {}, it is worse in {} of {}.", metric.title, keys, name_of(by))
    others = f"In all, {len(worse):,} {period}s were." if len(worse) > 1 else "No other was."
    return Message(
        "The first {period} that was worse is {key}, with {metric} {change}. {others}",
        period=period,
        key=name_of(worse[0]["key"]),
        metric=metric.title,
        change=metric.difference_in_words(worse[0]),
        others=others,
    )


def section(board: Scoreboard) -> Section | None:
    changes = [change for change in changes_of(board) if _is_worth_a_row(board, change)]
    if not changes:
        return None
    changes.sort(key=_all_rows_then_worst_groups)
    shown = changes[: 2 * board.list_length]

    metrics = [board.metrics[change["metric"]] for change in shown]
    in_words = [
        Cell(metric.difference_in_words(change))
        for metric, change in zip(metrics, shown, strict=True)
    ]
    marks = whiskers([relative_estimate(change) for change in shown], reference=0)
    columns = [
        which_rows_column(shown),
        TextColumn("Metric", [Cell(metric.title) for metric in metrics]),
        number_column("Reference", [written_or_undefined(each["reference"]) for each in shown]),
        TextColumn("Change", in_words, whiskers=marks),
        TextColumn("Verdict", [_verdict(change) for change in shown]),
    ]
    table = TextTable(columns, left_out=left_out(changes, len(shown), "change"))
    return Section("changes", "Changes since the reference", hint=_HINT, tables=[table])


def _is_worth_a_row(board: Scoreboard, change: Change) -> bool:
    """All rows are shown on each metric, and a group on the main one and any that got worse."""
    return "by" not in change or change["metric"] == board.main.label or change["beyond_margin"]


def _all_rows_then_worst_groups(change: Change) -> tuple[bool, bool, bool]:
    return "by" in change, not change["beyond_margin"], change["verdict"] != "worse"


def _verdict(change: Change) -> Cell:
    if change["verdict"] == "worse" and not change["beyond_margin"]:
        return Cell("worse, but maybe within the margin", tone="caution")
    return verdict_cell(change["verdict"])
