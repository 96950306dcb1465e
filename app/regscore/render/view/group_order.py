"""Orders the groups of each label list from the worst."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.render.row_sets import RowSet
from regscore.render.view.changes import changes_of, rise_of
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Change, Difference, GateCheck
from regscore.service.decision.findings import GRAVEST_FIRST

# A group with fewer rows is not ranked, if its list also has a group this many times its size.
_FEWEST_ROWS_TO_RANK = 10
_TIMES_AS_LARGE = 4


class GroupEntry(NamedTuple):
    """One model in one group. In a comparison, the model is a challenger."""

    group: RowSet
    model: str | None
    check: GateCheck | None  # its gravest check of a gate
    difference: Difference | None = None  # on the main metric
    worse_on: Sequence[str] = ()  # the labels of the metrics on which it loses to the baseline
    change: Change | None = None  # since the reference, on the main metric
    is_small: bool = False  # too small to rank beside the other groups of its list

    @property
    def breaks_a_gate(self) -> bool:
        """Whether a gate fails or is undecided."""
        return self.check is not None and not self.check["passed"]

    @property
    def has_setback(self) -> bool:
        """Whether a gate or a verdict speaks against it, whatever its size."""
        has_got_worse = self.change is not None and self.change["verdict"] == "worse"
        return self.breaks_a_gate or bool(self.worse_on) or has_got_worse


GroupsByList = Mapping[str, Sequence[GroupEntry]]  # by the name of the list


def count_groups(entries: Sequence[GroupEntry]) -> int:
    return len({entry.group.key for entry in entries})


def worst_groups_first(board: Scoreboard) -> GroupsByList:
    """Each list from its worst group, and the list with the worst of all first."""

    def order(entry: GroupEntry) -> tuple[float, ...]:
        # Setbacks of the challenger that may ship come first, so a list cut short still has them.
        is_against_the_leader = entry.model == board.leading_challenger and entry.has_setback
        is_worse_on_main = board.main.label in entry.worse_on
        return (
            not is_against_the_leader,
            entry.is_small and not entry.has_setback,
            _rank_by_gates(entry.check),
            not is_worse_on_main,
            not entry.worse_on,
            _rank_by_metric(board.main, entry),
        )

    label_lists: dict[str, list[GroupEntry]] = {}
    for entry in sorted(_entries(board), key=order):
        label_lists.setdefault(entry.group.by or "", []).append(entry)
    return label_lists


def _entries(board: Scoreboard) -> Iterator[GroupEntry]:
    gravest_checks: dict[tuple[str | None, ...], GateCheck] = {}
    for model, check in board.checks:  # which come gravest first
        gravest_checks.setdefault((model, check.get("by"), check.get("key")), check)

    changes = {
        (change.get("by"), change.get("key")): change
        for change in changes_of(board)
        if change["metric"] == board.main.label
    }
    largest: dict[str | None, int] = {}  # the size of each list's largest group
    for group in board.groups:
        largest[group.by] = max(group.n, largest.get(group.by, 0))

    for group in board.groups:
        check_cancelled()
        is_small = group.n < _FEWEST_ROWS_TO_RANK and group.n * _TIMES_AS_LARGE <= largest[group.by]
        if board.comparison is None:
            gravest = gravest_checks.get((None, group.by, group.key))
            change = changes.get((group.by, group.key))
            yield GroupEntry(group, None, gravest, change=change, is_small=is_small)
            continue
        worse_on = _metrics_that_are_worse(board, group)
        for difference in group.comparisons:
            if difference["metric"] == board.main.label:
                model = difference["model"]
                gravest = gravest_checks.get((model, group.by, group.key))
                metrics = worse_on.get(model, ())
                yield GroupEntry(group, model, gravest, difference, metrics, is_small=is_small)


def _metrics_that_are_worse(board: Scoreboard, group: RowSet) -> dict[str, list[str]]:
    """For each challenger, the labels of the metrics on which it loses in the group."""
    worse_on: dict[str, list[str]] = {}
    for difference in group.comparisons:
        if difference["verdict"] == "worse" and difference["metric"] in board.metrics:
            worse_on.setdefault(difference["model"], []).append(difference["metric"])
    return worse_on


def _rank_by_gates(check: GateCheck | None) -> int:
    if check is None:  # a group that is too small to be gated is too small to be called the worst
        return len(GRAVEST_FIRST)
    return GRAVEST_FIRST.index(check["outcome"])


def _rank_by_metric(metric: ShownMetric, entry: GroupEntry) -> float:
    """A key to sort by, lowest for the worst: from the change, the difference or else the score."""
    if entry.change is not None:
        return -rise_of(entry.change)
    if entry.difference is None:
        return metric.worst_first(entry.group.models[entry.model])
    difference = entry.difference["difference"]
    if difference is None or entry.difference["low"] is None:  # it has too few rows to tell
        return math.inf
    return difference if metric.measure.metric.best == "highest" else -difference
