"""A reply's models, metrics and gates, each in the one order in which people are shown them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from regscore.core.inference.gates import Tally, parse_gate
from regscore.core.inference.verdicts import ScoreDifference
from regscore.core.messages import Wording
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import Estimate, written_estimate
from regscore.render.row_sets import (
    absolute_estimate,
    estimate_of,
    gate_checks_of,
    is_comparison,
    models_of,
    relative_estimate,
    row_sets_of,
)
from regscore.render.view.layout import Cell
from regscore.schemas.options import BASIC_METRICS
from regscore.schemas.replies import (
    GateCheck,
    JudgedDifference,
    Reason,
    Recommendation,
    Scored,
    Scores,
)
from regscore.service.decision.findings import GRAVEST_FIRST

_MOST_LEADING_METRICS = 6
_DIRECTIONS = {
    "lowest": "lower is better",
    "highest": "higher is better",
    "zero": "best at zero",
    "none": "",
}


def message_of(entry: Reason | Recommendation) -> Wording:
    """The entry's message under its true type: from `reply_to_view` it may have placeholders."""
    return entry["message"]


class ShownMetric(NamedTuple):
    label: str  # its key in the reply
    measure: Measure
    landmarks: Sequence[float]  # numbers that rounding must not reach or cross
    in_percent: bool  # whether a gate writes its limit in percent

    @property
    def title(self) -> str:
        return self.measure.short_title

    @property
    def direction(self) -> str:
        return _DIRECTIONS[self.measure.metric.best]

    def cell(self, scores: Scores) -> Cell:
        estimate = estimate_of(scores, self.label)
        value, interval = written_estimate(estimate, self.landmarks, in_percent=self.in_percent)
        return Cell(value, detail=interval)

    def written(self, value: float | None) -> str:
        text, _ = written_estimate(Estimate(value), self.landmarks, in_percent=self.in_percent)
        return text

    def worst_first(self, scores: Scores) -> float:
        """A key to sort by. What has no value comes last."""
        value = scores["metrics"][self.label]
        if value is None:
            return math.inf
        return -self.measure.metric.as_loss(value)

    def difference_in_words(self, difference: JudgedDifference) -> str:
        absolute = absolute_estimate(difference)
        relative = relative_estimate(difference)
        return ScoreDifference(self.measure, absolute, relative).in_words()


class Scoreboard:
    """What every part of a view reads. The one model of an evaluation has the name None."""

    def __init__(self, reply: Scored, list_length: int) -> None:
        self.reply = reply
        self.list_length = list_length  # at which a list is usually cut short
        self.notes = reply.get("notes", [])
        self.all_rows, *self.groups = row_sets_of(reply)

        self.comparison = reply if is_comparison(reply) else None
        self.models = models_of(reply)
        self.baseline: str | None = None
        self.best_first: list[str | None] = [None]
        if self.comparison is not None:
            self.baseline = self.comparison["baseline"]
            self.best_first = [ranked["model"] for ranked in self.comparison["ranking"]]

        self.checks = sorted(gate_checks_of(reply), key=_gravest_first)
        rules = {check["rule"] for _, check in self.checks}
        # The rules are known to be valid, so the index for a refusal does not matter.
        self.gates = {rule: parse_gate(rule, 0) for rule in rules}

        self.metrics = self._distinct_metrics()  # by label
        self.main = self._main_metric()
        self.leading = self._leading_metrics()  # the metrics of the first table
        self.others = [metric for metric in self.metrics.values() if metric not in self.leading]

    @property
    def has_variants(self) -> bool:
        return bool(self.all_rows.own_sizes)

    @cached_property
    def leading_challenger(self) -> str | None:
        """The challenger that is recommended, or else the best. An evaluation has none."""
        if self.comparison is None:
            return None
        recommendation = self.comparison["recommendation"]
        if recommendation["action"] == "switch":
            return recommendation["model"]
        return next((name for name in self.best_first if name != self.baseline), None)

    @property
    def r2(self) -> ShownMetric | None:
        return next((each for each in self.metrics.values() if each.measure.name == "r2"), None)

    def landmarks(self, subject: Measure | Tally) -> list[float]:
        """The numbers that rounding must not cross: the ends of a range, and the gates' limits."""
        ends = subject.metric.range if isinstance(subject, Measure) else (0, 1)
        limits = [gate.threshold for gate in self.gates.values() if gate.subject == subject]
        return [*ends, *limits]

    def _distinct_metrics(self) -> dict[str, ShownMetric]:
        """A metric that was asked for under two names is shown under the first."""
        first_labels: dict[Measure, str] = {}
        for label in self.models[self.baseline]["metrics"]:
            first_labels.setdefault(parse_measure(label), label)
        in_percent = {gate.subject for gate in self.gates.values() if gate.is_in_percent}
        return {
            label: ShownMetric(label, measure, self.landmarks(measure), measure in in_percent)
            for measure, label in first_labels.items()
        }

    def _main_metric(self) -> ShownMetric:
        """The metric that ranks. One with no direction, such as coverage, is the last resort."""
        metrics = list(self.metrics.values())
        if self.comparison is None:
            return next((metric for metric in metrics if metric.direction), metrics[0])
        if "best" in self.comparison:
            return self.metrics[self.comparison["best"]["metric"]]
        return metrics[0]

    def _leading_metrics(self) -> list[ShownMetric]:
        """The main metric, then a few more in their order. Gated and basic ones are preferred."""
        gated = {gate.subject for gate in self.gates.values()}

        def preference(metric: ShownMetric) -> tuple[bool, bool]:
            return metric.measure not in gated, metric.measure.name not in BASIC_METRICS

        candidates = [metric for metric in self.metrics.values() if metric is not self.main]
        chosen = sorted(candidates, key=preference)[: _MOST_LEADING_METRICS - 1]
        return [self.main, *(metric for metric in candidates if metric in chosen)]


def _gravest_first(model_and_check: tuple[str | None, GateCheck]) -> tuple[int, bool]:
    """Of checks with one outcome, those of all rows come before those of groups."""
    _, check = model_and_check
    return GRAVEST_FIRST.index(check["outcome"]), "by" in check
