"""The tables of groups, one for each label list."""

from collections.abc import Sequence
from itertools import islice

from regscore.core.messages import Message
from regscore.core.metrics.measure import listed_metrics
from regscore.core.phrases import counted
from regscore.render.row_sets import absolute_estimate, estimate_of
from regscore.render.view.cells import (
    NOT_APPLICABLE,
    OUTCOME_TONES,
    metric_column,
    name_column,
    name_of,
    size_column,
)
from regscore.render.view.differences import difference_columns
from regscore.render.view.group_order import GroupEntry, GroupsByList, count_groups
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out, whiskers
from regscore.render.view.scoreboard import Scoreboard


def section(board: Scoreboard, label_lists: GroupsByList) -> Section | None:
    if not label_lists:
        return None
    n_lists = max(board.list_length // 2, 1)
    tables = [_table(board, by, entries) for by, entries in islice(label_lists.items(), n_lists)]
    metric = board.main.title
    if board.main.direction:
        metric += f" ({board.main.direction})"
    hint = (
        f"Groups that do not pass a gate come first, then the worst by {metric}. Small groups "
        "reach the top by chance more easily, and among many verdicts a few are chance."
    )
    more = left_out(label_lists, n_lists, "label list")
    return Section("groups", "Groups", hint=hint, tables=tables, left_out=more)


def _table(board: Scoreboard, by: str, entries: Sequence[GroupEntry]) -> TextTable:
    shown = entries[: board.list_length]
    columns = [
        TextColumn("Group", [_group_cell(entry) for entry in shown]),
        size_column(entry.group.size_of(entry.model) for entry in shown),
    ]
    if board.comparison:
        columns += _comparison_columns(board, shown)
        more = left_out(entries, len(shown), "difference")
    else:
        columns += _score_columns(board, shown)
        more = left_out(entries, len(shown), "group")
        more += left_out(board.others, n_shown=0, noun="metric")
    groups = counted(count_groups(entries), "group")
    order = f"{board.main.title} rise" if shown[0].change else board.main.title
    title = Message("{}: {}, worst {} first", name_of(by), groups, order)
    return TextTable(columns, title=title, left_out=more)


def _group_cell(entry: GroupEntry) -> Cell:
    name = name_of(entry.group.key)
    if entry.check is None or entry.check["passed"]:
        is_unranked = entry.is_small and not entry.has_setback
        return Cell(name, detail="too small to rank" if is_unranked else "")
    outcome = entry.check["outcome"]
    detail = "gate failed" if outcome == "fail" else "gate undecided"
    return Cell(name, detail=detail, tone=OUTCOME_TONES[outcome])


def _score_columns(board: Scoreboard, entries: Sequence[GroupEntry]) -> list[TextColumn]:
    """The main metric has whiskers, with a line at its score on all rows."""
    scores = [entry.group.models[None] for entry in entries]
    main, *others = [metric_column(metric, scores) for metric in board.leading]
    estimates = [estimate_of(each, board.main.label) for each in scores]
    on_all_rows = board.models[None]["metrics"][board.main.label]
    return [main._replace(whiskers=whiskers(estimates, reference=on_all_rows)), *others]


def _comparison_columns(board: Scoreboard, entries: Sequence[GroupEntry]) -> list[TextColumn]:
    differences = [(entry.group, entry.difference) for entry in entries if entry.difference]
    estimates = [absolute_estimate(difference) for _, difference in differences]
    columns = [
        name_column("Model", [entry.model for entry in entries]),
        *difference_columns(board, differences, whiskers(estimates, reference=0)),
    ]
    if any(entry.worse_on for entry in entries):
        columns.append(TextColumn("Worse on", [_worse_on(board, entry) for entry in entries]))
    return columns


def _worse_on(board: Scoreboard, entry: GroupEntry) -> Cell:
    if not entry.worse_on:
        return NOT_APPLICABLE
    return Cell(listed_metrics([board.metrics[label].measure for label in entry.worse_on]))
