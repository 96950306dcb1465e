"""A comparison's differences, overall and by group, with the bad news first."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from regscore.core.rounding import written_apart
from regscore.render.html.metrics import ShownMetric, ShownMetrics, WrittenScore
from regscore.render.html.whiskers import Estimate
from regscore.render.wording import shown_margin
from regscore.schemas.replies import Comparison, Difference, GroupComparison, ModelScores

VERDICTS = ("worse", "undefined", "inconclusive", "better")


class Contrast(NamedTuple):
    """One model against the baseline on one metric, in all rows or in a group."""

    metric: ShownMetric
    entry: Difference
    baseline: ModelScores
    model: ModelScores
    scope: Comparison | GroupComparison

    @property
    def estimate(self) -> Estimate:
        low, high = self.entry["low"], self.entry["high"]
        return Estimate(self.entry["difference"], None if low is None or high is None else (low, high))

    @property
    def written(self) -> WrittenScore:
        value, ends = self.estimate
        if value is None:
            return WrittenScore(None)
        numbers = [value, *(ends or ())]
        texts = written_apart(numbers)
        text, *of_ends = (f"+{text}" if number > 0 else text for number, text in zip(numbers, texts, strict=True))
        return WrittenScore(text, " to ".join(of_ends) or None)

    @property
    def worse_on(self) -> list[str]:
        """The labels of all the metrics on which this model is worse here."""
        return [
            other["metric"]
            for other in self.scope["comparisons"]
            if other["verdict"] == "worse" and other["model"] == self.entry["model"]
        ]


class Standing(NamedTuple):
    """One model against the baseline, on every metric."""

    name: str
    contrasts: list[Contrast]

    @property
    def by_verdict(self) -> dict[str, list[ShownMetric]]:
        found = {v: [each.metric for each in self.contrasts if each.entry["verdict"] == v] for v in VERDICTS}
        return {verdict: metrics for verdict, metrics in found.items() if metrics}

    @property
    def outside_margin(self) -> list[ShownMetric]:
        return [each.metric for each in self.contrasts if shown_margin(each.entry) is False]


def contrasts(scope: Comparison | GroupComparison, baseline: str, metrics: Iterable[ShownMetric]) -> list[Contrast]:
    by_label = {metric.label: metric for metric in metrics}
    models = {model["name"]: model for model in scope["models"]}
    return [
        Contrast(by_label[entry["metric"]], entry, models[baseline], models[entry["model"]], scope)
        for entry in scope["comparisons"]
        if entry["metric"] in by_label
    ]


def standings(reply: Comparison, metrics: ShownMetrics) -> list[Standing]:
    """Those with a verdict of worse, or outside the margin, come first, so that a cut list keeps them."""
    by_model: dict[str, list[Contrast]] = {}
    for contrast in contrasts(reply, reply["baseline"], metrics.all):
        by_model.setdefault(contrast.entry["model"], []).append(contrast)
    found = [
        Standing(name, sorted(each, key=lambda c: c.entry["verdict"] != "worse")) for name, each in by_model.items()
    ]
    return sorted(found, key=lambda standing: ("worse" not in standing.by_verdict, not standing.outside_margin))


def worst_contrasts_first(groups: Sequence[GroupComparison], baseline: str, metric: ShownMetric) -> list[Contrast]:
    """Verdicts of worse first, on this metric and then on any other; and within each kind, the largest loss."""
    # A difference in a metric that is best at zero is of absolute values already.
    sign = 1 if metric.measure.metric.best == "highest" else -1
    placed = []
    for group in groups:
        worse_models = {entry["model"] for entry in group["comparisons"] if entry["verdict"] == "worse"}
        for contrast in contrasts(group, baseline, [metric]):
            entry = contrast.entry
            gain = math.inf if entry["difference"] is None else sign * entry["difference"]
            placed.append(((entry["verdict"] != "worse", entry["model"] not in worse_models, gain), contrast))
    return [contrast for _, contrast in sorted(placed, key=lambda pair: pair[0])]


def count_verdicts(found: Iterable[Contrast]) -> dict[str, int]:
    counts = Counter(contrast.entry["verdict"] for contrast in found)
    return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}
