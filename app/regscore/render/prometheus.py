"""A reply as gauges in Prometheus' text format, version 0.0.4."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Final, NamedTuple, cast

from regscore.render import rows
from regscore.render.rows import Numbers, Scope, is_comparison
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.replies import Change, Comparison, GateCheck, JudgedDifference, Scored
from regscore.service.decision.findings import GRAVEST_FIRST
from regscore.service.decision.recommendation import OUTCOME_OF_ACTION

_HELP = {
    "decision": "1 for the outcome of the decision, and 0 for the others.",
    "recommendation": "1 for the action that a comparison recommends, and 0 for the others.",
    "score": "The value of a metric; NaN where it is undefined.",
    "scored_rows": "The rows that a model was scored on.",
    "dropped_rows": "The rows left out, for a missing value or a weight of zero.",
    "answer_rate": "Of the rows that have a truth, the share with a prediction.",
    "difference": "The score of a model less that of the baseline; NaN where it is undefined.",
    "relative_difference": "A difference as a share of the score of the baseline.",
    "verdict": "1 for better, -1 for worse, 0 for inconclusive and NaN for undefined.",
    "within_margin": "1 if the model is shown to be within the margin of the baseline, or else 0.",
    "reference_score": "The score of the reference.",
    "change": "A score less that of the reference; NaN where it is undefined.",
    "relative_change": "A change as a share of the score of the reference.",
    "beyond_margin": "1 if the score is shown to be worse than the reference by more than the margin, or else 0.",
    "gate_passed": "1 if a check of a gate passed, or else 0.",
    "gate_observed": "What a check of a gate judged; NaN if there was nothing to judge.",
    "join_records": "The records of a join by id, by what became of them.",
    "match_rate": "The share of distinct predictions that found their truth.",
    "resampling_units": "The number of units that the intervals rest on.",
    "sequential": "1 if the intervals hold however often the growing data is checked.",
}
_ENDS: Final = ("low", "high")
_HELP |= {
    f"{name}_{end}": f"The {end} end of the interval of a {name.replace('_', ' ')}."
    for name in ("score", "difference", "relative_difference", "change", "relative_change")
    for end in _ENDS
}
_VERDICTS = {"better": 1.0, "worse": -1.0, "inconclusive": 0.0}

Labels = Mapping[str, str | None]
PlaceOf = Mapping[tuple[str | None, str | None], str]  # by `by` and `key`


class _Series(NamedTuple):
    """Of one gauge, with the same labels but for `by` and `key`."""

    name: str
    labels: Labels
    values: Numbers
    places: Sequence[str] = ("",)  # those two labels for each value, as they are written

    def lines(self) -> str:
        labels = ",".join(f'{label}="{_escaped(text)}"' for label, text in sorted(self.labels.items()))
        start, end = (f"regscore_{self.name}{{", f"{labels}}} ") if labels else (f"regscore_{self.name}", " ")
        values = rows.written(self.values, absent="NaN")
        return "".join([f"{start}{place}{end}{value}\n" for place, value in zip(self.places, values, strict=True)])

    def about_bytes(self) -> int:
        shared = len(f"regscore_{self.name}{self.labels}".encode()) + rows.NUMBER_BYTES
        return len("".join(self.places).encode()) + shared * len(self.values)


def to_prometheus(reply: Scored, limits: Limits = NO_LIMITS) -> str:
    gauges: dict[str, list[_Series]] = {name: [] for name in _HELP}
    size = 0
    for series in _series_of(reply):
        limits.enforce_reply_bytes(size := size + series.about_bytes())
        if series.values:
            gauges[series.name].append(series)
    pieces = []
    for name, of_gauge in gauges.items():
        if of_gauge:
            pieces.append(f"# HELP regscore_{name} {_HELP[name]}\n# TYPE regscore_{name} gauge\n")
            pieces += [series.lines() for series in of_gauge]
    return "".join(pieces)


def _escaped(text: str | None) -> str:
    return (text or "").replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


def _series_of(reply: Scored) -> Iterator[_Series]:
    scopes = rows.scopes_of(reply)
    places = [f'by="{_escaped(scope.by)}",key="{_escaped(scope.key)}",' for scope in scopes]
    for name, labels, value in _of_the_whole(reply):
        yield _Series(name, labels, [float(value)])
    for column in rows.score_columns(scopes):
        labels = {"model": column.model, "output": column.output, "metric": column.metric}
        yield _Series("score", labels, column.values, places)
        yield _where_given("score_low", labels, column.lows, places)
        yield _where_given("score_high", labels, column.highs, places)
    for model in scopes[0].models:
        yield _Series("scored_rows", {"model": model}, [float(scope.size_of(model)) for scope in scopes], places)
    if is_comparison(reply):
        yield from _of_comparisons(reply, scopes, places)
    place_of = {(scope.by, scope.key): place for scope, place in zip(scopes, places, strict=True)}
    if not is_comparison(reply):
        yield from _of_changes(reply.get("changes", ()), place_of)
    yield from _of_gates(reply, place_of)


def _of_the_whole(reply: Scored) -> Iterator[tuple[str, Labels, float]]:
    if "decision" in reply:
        for outcome in GRAVEST_FIRST:
            yield "decision", {"outcome": outcome}, outcome == reply["decision"]["outcome"]
    if is_comparison(reply):
        for action in OUTCOME_OF_ACTION:
            yield "recommendation", {"action": action}, action == reply["recommendation"]["action"]
    yield "dropped_rows", {}, reply["n_dropped"]
    if "join" in reply:
        yield from (("join_records", {"kind": kind}, cast(int, count)) for kind, count in reply["join"].items())
        yield "match_rate", {}, reply["match_rate"]
    if "resampling" in reply:
        yield "resampling_units", {"unit": reply["resampling"]["unit"]}, reply["resampling"]["n"]
    if "sequential" in reply:
        yield "sequential", {}, reply["sequential"]
    for model, scores in rows.models_of(reply).items():
        if "answer_rate" in scores:
            yield "answer_rate", {"model": model}, scores["answer_rate"]


def _of_comparisons(reply: Comparison, scopes: Sequence[Scope], places: Sequence[str]) -> Iterator[_Series]:
    for column in zip(*(scope.comparisons for scope in scopes), strict=True):
        labels = {"model": column[0]["model"], "baseline": reply["baseline"], "metric": column[0]["metric"]}
        yield from _of_differences("difference", labels, column, places)
        if "within_margin" in column[0]:
            yield _Series("within_margin", labels, [float(each["within_margin"]) for each in column], places)


def _of_changes(changes: Sequence[Change], place_of: PlaceOf) -> Iterator[_Series]:
    for metric in dict.fromkeys(each["metric"] for each in changes):
        labels, column = {"metric": metric}, [each for each in changes if each["metric"] == metric]
        places = [place_of[each.get("by"), each.get("key")] for each in column]
        yield from _of_differences("change", labels, column, places)
        yield _Series("reference_score", labels, [each["reference"] for each in column], places)
        yield _Series("beyond_margin", labels, [float(each["beyond_margin"]) for each in column], places)


def _of_differences(
    name: str, labels: Labels, column: Sequence[JudgedDifference], places: Sequence[str]
) -> Iterator[_Series]:
    shares = [each["relative"] for each in column if "relative" in each]
    of_shares = list(compress(places, ("relative" in each for each in column)))
    yield _Series(name, labels, [each["difference"] for each in column], places)
    yield _Series(f"relative_{name}", labels, [each["difference"] for each in shares], of_shares)
    for end in _ENDS:
        yield _where_given(f"{name}_{end}", labels, [each[end] for each in column], places)
        yield _where_given(f"relative_{name}_{end}", labels, [each[end] for each in shares], of_shares)
    yield _Series("verdict", labels, [_VERDICTS.get(each["verdict"]) for each in column], places)


def _of_gates(reply: Scored, place_of: PlaceOf) -> Iterator[_Series]:
    """A gate may be given twice, and a repeated series spoils the whole scrape, so checks are kept by their place."""
    by_gate: defaultdict[tuple[str | None, str], dict[str, GateCheck]] = defaultdict(dict)
    for model, check in rows.checks_of(reply):
        by_gate[model, check["rule"]][place_of[check.get("by"), check.get("key")]] = check
    for (model, rule), by_place in by_gate.items():
        labels, places = {"model": model, "rule": rule}, list(by_place)
        yield _Series("gate_passed", labels, [float(check["passed"]) for check in by_place.values()], places)
        yield _Series("gate_observed", labels, [check["observed"] for check in by_place.values()], places)


def _where_given(name: str, labels: Labels, values: Numbers, places: Sequence[str]) -> _Series:
    is_given = [value is not None for value in values]
    return _Series(name, labels, list(compress(values, is_given)), list(compress(places, is_given)))
