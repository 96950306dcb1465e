"""The gates' checks and the undefined metrics, gathered from all over a reply."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regscore.core.inference.gates import Gate
from regscore.core.rounding import written_apart
from regscore.render.html.metrics import ShownMetric, ShownMetrics, landmarks
from regscore.schemas.replies import Evaluation, GateCheck, GroupComparison, GroupScores, ModelScores, Scores


class Check(NamedTuple):
    model: str
    entry: GateCheck
    landmarks: tuple[float, ...]

    @property
    def observed(self) -> str | None:
        value = self.entry["observed"]
        return None if value is None else written_apart([value], self.landmarks)[0]


def gate_checks(models: Mapping[str, Evaluation | ModelScores], gates: Sequence[Gate]) -> list[Check]:
    """Failed ones first, and within each kind those on all rows before those on groups."""
    by_rule = {gate.rule: landmarks(gate.subject, gates) for gate in gates}
    checks = [
        Check(name, entry, by_rule[entry["rule"]])
        for name, scores in models.items()
        if "gates" in scores
        for entry in scores["gates"]["checks"]
    ]
    return sorted(checks, key=lambda check: (check.entry["passed"], "by" in check.entry))


class Place(NamedTuple):
    model: str
    kind: str  # "all", "output" or "group"
    by: str = ""


@dataclass
class Undefined:
    """A metric that has no value, for one reason, in `count` outputs or groups. The message is the example's."""

    metric: ShownMetric
    place: Place
    example: str
    message: str
    count: int = 0


def undefined_metrics(
    models: Mapping[str, Evaluation | ModelScores],
    groups: Sequence[GroupScores | GroupComparison],
    output_names: Sequence[str],
    metrics: ShownMetrics,
) -> list[Undefined]:
    found: dict[tuple[Place, str, str], Undefined] = {}
    for place, name, scores in _all_scores(models, groups, output_names):
        for label, reason in scores.get("undefined", {}).items():
            if label in metrics.by_label:
                key = (place, label, reason["code"])
                if key not in found:
                    found[key] = Undefined(metrics.by_label[label], place, name, reason["message"])
                found[key].count += 1
    return list(found.values())


def _all_scores(
    models: Mapping[str, Evaluation | ModelScores],
    groups: Sequence[GroupScores | GroupComparison],
    output_names: Sequence[str],
) -> Iterator[tuple[Place, str, Scores]]:
    for model, scores in models.items():
        yield Place(model, "all"), "", scores
    for model, scores in models.items():
        for name, of_output in zip(output_names, scores.get("outputs", ()), strict=False):
            yield Place(model, "output"), name, of_output
    for group in groups:
        for model, of_group in zip(models, group.get("models", [group]), strict=True):  # type: ignore[call-overload]
            yield Place(model, "group", group["by"]), group["key"], of_group
