"""A reply's models, metrics, checks and groups, each in the one order that people are shown them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.core.inference.gates import Tally, parse_gate
from regscore.core.inference.verdicts import ScoreDifference
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import written_estimate
from regscore.render.layout import Cell
from regscore.render.rows import (
    Scope,
    checks_of,
    estimate_of,
    estimates_of,
    is_comparison,
    models_of,
    scopes_of,
)
from regscore.schemas.options import BASIC_METRICS
from regscore.schemas.replies import Difference, GateCheck, JudgedDifference, Scored, Scores
from regscore.service.decision.findings import GRAVEST_FIRST

MOST_LEADING_METRICS = 6

_DIRECTIONS = {"lowest": "lower is better", "highest": "higher is better", "zero": "best at zero", "none": ""}


class ShownMetric(NamedTuple):
    label: str  # its key in the reply
    measure: Measure
    landmarks: Sequence[float]  # numbers that rounding must not reach or cross

    @property
    def title(self) -> str:
        return self.measure.short_title

    @property
    def direction(self) -> str:
        return _DIRECTIONS[self.measure.metric.best]

    def cell(self, scores: Scores) -> Cell:
        return Cell(*written_estimate(estimate_of(scores, self.label), self.landmarks))

    def worst_first(self, scores: Scores) -> float:
        """A key to sort by. What has no value comes last."""
        value = scores["metrics"][self.label]
        return math.inf if value is None else -self.measure.metric.as_loss(value)

    def change(self, difference: JudgedDifference) -> ScoreDifference:
        return ScoreDifference(self.measure, *estimates_of(difference))


class GroupEntry(NamedTuple):
    """One model in one group. In a comparison it is a challenger, with its difference on the main metric."""

    scope: Scope
    model: str | None
    check: GateCheck | None  # its gravest
    difference: Difference | None
    worse_on: Sequence[str]  # the labels of metrics


class Scoreboard:
    def __init__(self, reply: Scored, most: int) -> None:
        """`most` is the usual length at which a list is cut short."""
        self.reply, self.most = reply, most
        self.comparison = reply if is_comparison(reply) else None
        self.whole, *self.groups = scopes_of(reply)
        self.models, self.baseline = models_of(reply), self.comparison["baseline"] if self.comparison else None
        self.best_first = [each["model"] for each in self.comparison["ranking"]] if self.comparison else [None]
        self.checks = checks_of(reply)
        self.checks.sort(key=lambda pair: (GRAVEST_FIRST.index(pair[1]["outcome"]), "by" in pair[1]))
        rules = {check["rule"] for _, check in self.checks}
        self.gates = {rule: parse_gate(rule, 0) for rule in rules}

        labels: dict[Measure, str] = {}
        for label in self.models[self.baseline]["metrics"]:
            labels.setdefault(parse_measure(label), label)
        shown = (ShownMetric(label, measure, self.landmarks(measure)) for measure, label in labels.items())
        self.metrics = {each.label: each for each in shown}
        self.main = self._main_metric()
        others = [metric for metric in self.metrics.values() if metric is not self.main]
        gated = {gate.subject for gate in self.gates.values()}
        by_claim = sorted(others, key=lambda each: (each.measure not in gated, each.measure.name not in BASIC_METRICS))
        self.leading = [self.main, *(each for each in others if each in by_claim[: MOST_LEADING_METRICS - 1])]
        self.others = [each for each in others if each not in self.leading]

    def _main_metric(self) -> ShownMetric:
        """The one that ranks. Coverage is neither better high nor better low, so it does only for lack of another."""
        first = next(iter(self.metrics.values()))
        if self.comparison is None:
            return next((each for each in self.metrics.values() if each.direction), first)
        return self.metrics[self.comparison["best"]["metric"]] if "best" in self.comparison else first

    def landmarks(self, subject: Measure | Tally) -> list[float]:
        """The ends of its range, and the limits of its gates."""
        ends = subject.metric.range if isinstance(subject, Measure) else (0, 1)
        return [*ends, *(gate.threshold for gate in self.gates.values() if gate.subject == subject)]

    def label_lists(self) -> dict[str, list[GroupEntry]]:
        """Each from its worst group, and the list with the worst of all first."""
        gravest = {(model, check.get("by"), check.get("key")): check for model, check in reversed(self.checks)}
        are_gated = any(by is not None for _, by, _ in gravest)
        entries = []
        for scope in self.groups:
            check_cancelled()
            differences = {each["model"]: each for each in scope.comparisons if each["metric"] == self.main.label}
            of_shown_metrics = (each for each in scope.comparisons if each["metric"] in self.metrics)
            worse = [each for each in of_shown_metrics if each["verdict"] == "worse"]
            for model in differences if self.comparison else [None]:
                worse_on = [each["metric"] for each in worse if each["model"] == model]
                check = gravest.get((model, scope.by, scope.key))
                entries.append(GroupEntry(scope, model, check, differences.get(model or ""), worse_on))

        def place(entry: GroupEntry) -> tuple[int, bool, bool, float]:
            # A group that is too small to be gated is too small to be called the worst.
            by_gates = GRAVEST_FIRST.index(entry.check["outcome"]) if entry.check else len(GRAVEST_FIRST) * are_gated
            return by_gates, self.main.label not in entry.worse_on, not entry.worse_on, self._gain(entry)

        lists: dict[str, list[GroupEntry]] = {}
        for entry in sorted(entries, key=place):
            lists.setdefault(entry.scope.by or "", []).append(entry)
        return lists

    def _gain(self, entry: GroupEntry) -> float:
        if entry.difference is None:
            return self.main.worst_first(entry.scope.models[entry.model])
        difference = entry.difference["difference"]
        if difference is None or entry.difference["low"] is None:  # with no interval, it has too few rows to tell
            return math.inf
        return difference if self.main.measure.metric.best == "highest" else -difference
