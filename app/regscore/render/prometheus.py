"""A reply as gauges in Prometheus' text format, version 0.0.4."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from prometheus_client import Metric, generate_latest

from regscore.core.rounding import Estimate
from regscore.render.rows import checks_of, estimates_of, is_comparison, models_of, scopes_of, to_rows
from regscore.schemas.replies import Scored
from regscore.service.decision import GRAVEST_FIRST, OUTCOME_OF_ACTION

_HELP = {
    "decision": "1 for the outcome of the decision, and 0 for the others.",
    "recommendation": "1 for the action that a comparison recommends, and 0 for the others.",
    "score": "The value of a metric; NaN where it is undefined.",
    "score_low": "The low end of the interval of a score.",
    "score_high": "The high end of the interval of a score.",
    "scored_rows": "The rows that a model was scored on.",
    "dropped_rows": "The rows left out, for a missing value or a weight of zero.",
    "answer_rate": "Of the rows that have a truth, the share with a prediction.",
    "difference": "The score of a model less that of the baseline; NaN where it is undefined.",
    "difference_low": "The low end of the interval of a difference.",
    "difference_high": "The high end of the interval of a difference.",
    "relative_difference": "A difference as a share of the score of the baseline.",
    "relative_difference_low": "The low end of the interval of a relative difference.",
    "relative_difference_high": "The high end of the interval of a relative difference.",
    "verdict": "1 for better, -1 for worse, 0 for inconclusive and NaN for undefined.",
    "within_margin": "1 if the model is shown to be within the margin of the baseline, or else 0.",
    "gate_passed": "1 if a check of a gate passed, or else 0.",
    "gate_observed": "What a check of a gate judged; NaN if there was nothing to judge.",
    "join_records": "The records of a join by id, by what became of them.",
    "match_rate": "The share of distinct predictions that found their truth.",
    "resampling_units": "The number of units that the intervals rest on.",
    "sequential": "1 if the intervals hold however often the growing data is checked.",
}
_VERDICTS = {"better": 1, "worse": -1, "inconclusive": 0}

# A gauge's name, the labels of one of its series, and the value.
Sample = tuple[str, Mapping[str, str | None], float | None]


@dataclass(frozen=True)
class _Gauges:
    reply: Scored

    def collect(self) -> Iterator[Metric]:
        gauges = {name: Metric(f"regscore_{name}", help, "gauge") for name, help in _HELP.items()}
        seen = set()  # a gate may be given twice, and a repeated series spoils the whole scrape
        for samples in (_of_the_whole, _of_scores, _of_comparisons, _of_gates):
            for name, labels, value in samples(self.reply):
                texts = {label: text or "" for label, text in labels.items()}
                if (series := (name, *texts.values())) not in seen:
                    seen.add(series)
                    gauges[name].add_sample(gauges[name].name, texts, math.nan if value is None else value)
        return (gauge for gauge in gauges.values() if gauge.samples)


def to_prometheus(reply: Scored) -> str:
    return generate_latest(_Gauges(reply)).decode()


def _of_the_whole(reply: Scored) -> Iterator[Sample]:
    if "decision" in reply:
        for outcome in GRAVEST_FIRST:
            yield "decision", {"outcome": outcome}, outcome == reply["decision"]["outcome"]
    yield "dropped_rows", {}, reply["n_dropped"]
    if "join" in reply:
        yield from (("join_records", {"kind": kind}, cast(int, count)) for kind, count in reply["join"].items())
        yield "match_rate", {}, reply["match_rate"]
    if "resampling" in reply:
        yield "resampling_units", {"unit": reply["resampling"]["unit"]}, reply["resampling"]["n"]
    if "sequential" in reply:
        yield "sequential", {}, reply["sequential"]


def _of_scores(reply: Scored) -> Iterator[Sample]:
    for row in to_rows(reply):
        labels = {name: row[name] for name in ("model", "by", "key", "output", "metric")}
        yield from _estimate("score", labels, Estimate(row["value"], row["low"], row["high"]))
    for scope in scopes_of(reply):
        for model in scope.models:
            yield "scored_rows", {"model": model, "by": scope.by, "key": scope.key}, scope.size_of(model)
    for model, scores in models_of(reply).items():
        if "answer_rate" in scores:
            yield "answer_rate", {"model": model}, scores["answer_rate"]


def _of_comparisons(reply: Scored) -> Iterator[Sample]:
    if not is_comparison(reply):
        return
    for action in OUTCOME_OF_ACTION:
        yield "recommendation", {"action": action}, action == reply["recommendation"]["action"]
    for scope in scopes_of(reply):
        for each in scope.comparisons:
            pair = {"model": each["model"], "baseline": reply["baseline"], "metric": each["metric"]}
            labels, (absolute, relative) = {**pair, "by": scope.by, "key": scope.key}, estimates_of(each)
            yield from _estimate("difference", labels, absolute)
            if relative.value is not None:
                yield from _estimate("relative_difference", labels, relative)
            yield "verdict", labels, _VERDICTS.get(each["verdict"])
            if "within_margin" in each:
                yield "within_margin", labels, each["within_margin"]


def _of_gates(reply: Scored) -> Iterator[Sample]:
    for model, check in checks_of(reply):
        labels = {"model": model, "rule": check["rule"], "by": check.get("by"), "key": check.get("key")}
        yield "gate_passed", labels, check["passed"]
        yield "gate_observed", labels, check["observed"]


def _estimate(name: str, labels: Mapping[str, str | None], estimate: Estimate) -> Iterator[Sample]:
    yield name, labels, estimate.value
    yield from ((f"{name}_{end}", labels, value) for end, value in zip(("low", "high"), estimate.ends, strict=False))
