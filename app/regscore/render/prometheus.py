"""A reply as gauges in Prometheus' text format, version 0.0.4."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from prometheus_client import Metric, generate_latest

from regscore.render.rows import Part, checks_of, comparisons_of, models_of, scored_parts, to_rows
from regscore.service.decision import Outcome

_HELP = {
    "decision": "1 for the outcome of the decision, and 0 for the others.",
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
Sample = tuple[str, dict[str, str | None], float | None]


@dataclass(frozen=True)
class _Gauges:
    reply: Part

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


def to_prometheus(reply: Part) -> str:
    return generate_latest(_Gauges(reply)).decode()


def _of_the_whole(reply: Part) -> Iterator[Sample]:
    if "decision" in reply:
        for outcome in get_args(Outcome):
            yield "decision", {"outcome": outcome}, outcome == reply["decision"]["outcome"]
    yield "dropped_rows", {}, reply["n_dropped"]
    for kind, count in reply.get("join", {}).items():
        yield "join_records", {"kind": kind}, count
    if "resampling" in reply:
        yield "resampling_units", {"unit": reply["resampling"]["unit"]}, reply["resampling"]["n"]
    yield from ((name, {}, reply[name]) for name in ("match_rate", "sequential") if name in reply)


def _of_scores(reply: Part) -> Iterator[Sample]:
    row: Part
    for row in to_rows(reply):
        labels = {name: row[name] for name in ("model", "by", "key", "output", "metric")}
        yield from _estimate("score", labels, row["value"], row)
    for model, by, key, n, _ in scored_parts(reply):
        yield "scored_rows", {"model": model, "by": by, "key": key}, n
    for model, scores in models_of(reply):
        if "answer_rate" in scores:
            yield "answer_rate", {"model": model}, scores["answer_rate"]


def _of_comparisons(reply: Part) -> Iterator[Sample]:
    for scope, each in comparisons_of(reply):
        labels = {"model": each["model"], "baseline": reply["baseline"], "metric": each["metric"], **_place(scope)}
        yield from _estimate("difference", labels, each["difference"], each)
        if relative := each.get("relative"):
            yield from _estimate("relative_difference", labels, relative["difference"], relative)
        yield "verdict", labels, _VERDICTS.get(each["verdict"])
        if "within_margin" in each:
            yield "within_margin", labels, each["within_margin"]


def _of_gates(reply: Part) -> Iterator[Sample]:
    for model, check in checks_of(reply):
        labels = {"model": model, "rule": check["rule"], **_place(check)}
        yield "gate_passed", labels, check["passed"]
        yield "gate_observed", labels, check["observed"]


def _estimate(name: str, labels: dict[str, str | None], value: float | None, interval: Part) -> Iterator[Sample]:
    yield name, labels, value
    yield from ((f"{name}_{end}", labels, interval[end]) for end in ("low", "high") if interval.get(end) is not None)


def _place(scope: Part) -> dict[str, str | None]:
    return {"by": scope.get("by"), "key": scope.get("key")}
