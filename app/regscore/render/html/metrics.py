"""The metrics that a report shows, and how each one's values are written and ranked."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from regscore.core.inference.gates import Gate, Tally
from regscore.core.metrics.catalog import Measure, parse_measure
from regscore.core.rounding import written_apart
from regscore.render.html.whiskers import Estimate
from regscore.schemas.fields import BASIC_METRICS
from regscore.schemas.replies import Scores
from regscore.service.plan import Plan

Entry = TypeVar("Entry")

_FAMILIAR_NAMES = {"mae": "MAE", "mse": "MSE", "rmse": "RMSE", "r2": "R²"}
_DIRECTIONS = {"lowest": "lower is better", "highest": "higher is better", "zero": "best at zero", "none": ""}


def with_basic_metrics(plan: Plan) -> dict[str, int]:
    """The caller's own metrics, then those of the four that open a report which are not among them."""
    basic = {name: plan.position(parse_measure(name)) for name in BASIC_METRICS}
    return {**plan.labels, **{name: at for name, at in basic.items() if at not in plan.labels.values()}}


class WrittenScore(NamedTuple):
    value: str | None  # None where the metric is undefined
    interval: str | None = None


@dataclass(frozen=True)
class ShownMetric:
    label: str  # its key in the reply
    measure: Measure
    landmarks: tuple[float, ...]  # numbers that rounding must not reach or cross

    @property
    def name(self) -> str:
        return _FAMILIAR_NAMES.get(self.measure.name, self.measure.name.removesuffix(".0"))

    @property
    def direction(self) -> str:
        return _DIRECTIONS[self.measure.metric.best]

    def value(self, scores: Scores) -> float | None:
        return scores["metrics"][self.label]

    def ends(self, scores: Scores) -> tuple[float, float] | None:
        interval = scores.get("intervals", {}).get(self.label)
        return None if interval is None else (interval["low"], interval["high"])

    def estimates(self, entries: Iterable[Scores]) -> list[Estimate]:
        return [Estimate(self.value(scores), self.ends(scores)) for scores in entries]

    def written(self, scores: Scores) -> WrittenScore:
        value, ends = self.value(scores), self.ends(scores)
        if value is None:
            return WrittenScore(None)
        text, *of_ends = written_apart([value, *(ends or ())], self.landmarks)
        return WrittenScore(text, " to ".join(of_ends) or None)

    def as_loss(self, value: float) -> float:
        return self.measure.metric.as_loss(value)

    def ranked(self, entries: Iterable[Entry], scores_of: Callable[[Entry], Scores], *, worst: bool) -> list[Entry]:
        """The worst first, or else the best first. Those with no value come last either way."""

        def place(entry: Entry) -> float:
            value = self.value(scores_of(entry))
            return math.inf if value is None else self.as_loss(value) * (-1 if worst else 1)

        return sorted(entries, key=place)


class ShownMetrics:
    """Each measure once, however many ways it was spelled, in the order asked."""

    def __init__(self, plan: Plan) -> None:
        labels: dict[Measure, str] = {}
        for label, position in with_basic_metrics(plan).items():
            labels.setdefault(plan.metric_set.measures[position], label)
        self.by_label = {
            label: ShownMetric(label, measure, landmarks(measure, plan.gates)) for measure, label in labels.items()
        }
        asked = list(self.by_label.values())
        by_name = {metric.measure.name: metric for metric in asked}
        self.basic = [by_name[name] for name in BASIC_METRICS]
        self.others = [metric for metric in asked if metric.measure.name not in BASIC_METRICS]
        self.r2 = by_name["r2"]
        # Coverage is neither better high nor better low, so it cannot rank.
        self.ranking = next(metric for metric in asked if metric.direction)
        self.other_basic = [metric for metric in self.basic if metric is not self.ranking]
        self.all = [self.ranking, *(metric for metric in asked if metric is not self.ranking)]


def landmarks(subject: Measure | Tally, gates: Iterable[Gate]) -> tuple[float, ...]:
    """The ends of the metric's range, and the thresholds of its gates."""
    ends = subject.metric.range if isinstance(subject, Measure) else (0, 1)
    return (*ends, *(gate.threshold for gate in gates if gate.subject == subject))
