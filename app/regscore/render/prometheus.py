"""A reply as gauges in Prometheus' text format, version 0.0.4."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Final, NamedTuple, cast, get_args

from regscore.render.row_sets import RowSet, gate_checks_of, is_comparison, models_of, row_sets_of
from regscore.render.score_columns import (
    NUMBER_BYTES,
    NullableNumbers,
    score_columns,
    with_all_digits,
)
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.replies import (
    Action,
    Change,
    Comparison,
    GateCheck,
    JudgedDifference,
    PredictionShift,
    Relative,
    Scored,
)
from regscore.service.decision.findings import GRAVEST_FIRST

_ENDS: Final = ("low", "high")
_WITH_INTERVALS = (
    "score",
    "difference",
    "relative_difference",
    "change",
    "relative_change",
    "prediction_shift",
)
# Every gauge, in the order in which they are written.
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
    "beyond_margin": (
        "1 if the score is shown to be worse than the reference by more than the margin, or else 0."
    ),
    "prediction_mean": "The mean prediction, with or without labels.",
    "reference_prediction_mean": "The mean prediction of the reference.",
    "prediction_shift": "The mean prediction less that of the reference.",
    "prediction_moved": "1 if the mean prediction has surely moved, and by much, or else 0.",
    "gate_passed": "1 if a check of a gate passed, or else 0.",
    "gate_observed": "What a check of a gate judged; NaN if there was nothing to judge.",
    "join_records": "The records of a join by id, by what became of them.",
    "match_rate": "The share of distinct predictions that found their truth.",
    "resampling_units": "The number of units that the intervals rest on.",
    "sequential": "1 if the intervals hold however often the growing data is checked.",
    **{
        f"{name}_{end}": f"The {end} end of the interval of a {name.replace('_', ' ')}."
        for name in _WITH_INTERVALS
        for end in _ENDS
    },
}
_VERDICTS = {"better": 1.0, "worse": -1.0, "inconclusive": 0.0}

_Labels = Mapping[str, str | None]
# For the `by` and `key` of each set of rows, those two labels as they are written.
_GroupLabels = Mapping[tuple[str | None, str | None], str]


class _Samples(NamedTuple):
    """Values of one gauge, whose labels differ only in `by` and `key`."""

    gauge: str
    labels: _Labels
    values: NullableNumbers
    groups: Sequence[str] = ("",)  # those two labels for each value, as they are written

    def lines(self) -> str:
        """A line for each value, such as `regscore_score{by="",key="",metric="mae"} 0.5`."""
        labels = [f'{name}="{_escaped(text)}"' for name, text in sorted(self.labels.items())]
        before_group = f"regscore_{self.gauge}"
        after_group = ",".join(labels)
        if labels:
            before_group += "{"
            after_group += "}"
        values = with_all_digits(self.values, absent="NaN")
        pairs = zip(self.groups, values, strict=True)
        return "".join([f"{before_group}{group}{after_group} {value}\n" for group, value in pairs])

    def rough_bytes(self) -> int:
        in_each_line = len(f"regscore_{self.gauge}{self.labels}".encode()) + NUMBER_BYTES
        return len("".join(self.groups).encode()) + in_each_line * len(self.values)

    def without_absent(self) -> "_Samples":
        is_given = [value is not None for value in self.values]
        values = list(compress(self.values, is_given))
        return self._replace(values=values, groups=list(compress(self.groups, is_given)))


def to_prometheus(reply: Scored, limits: Limits = NO_LIMITS) -> str:
    # The format wants all lines of a gauge together.
    by_gauge: dict[str, list[_Samples]] = {gauge: [] for gauge in _HELP}
    size = 0
    for samples in _all_samples(reply):
        size += samples.rough_bytes()
        limits.enforce_reply_bytes(size)
        if samples.values:
            by_gauge[samples.gauge].append(samples)

    pieces = []
    for gauge, of_gauge in by_gauge.items():
        if of_gauge:
            pieces.append(f"# HELP regscore_{gauge} {_HELP[gauge]}\n")
            pieces.append(f"# TYPE regscore_{gauge} gauge\n")
            pieces += [samples.lines() for samples in of_gauge]
    return "".join(pieces)


def _escaped(text: str | None) -> str:
    return (text or "").replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")


def _written_group(by: str | None, key: str | None) -> str:
    """The labels `by` and `key` as they are written. A comma ends them, since others follow."""
    return f'by="{_escaped(by)}",key="{_escaped(key)}",'


def _all_samples(reply: Scored) -> Iterator[_Samples]:
    row_sets = row_sets_of(reply)
    groups = [_written_group(each.by, each.key) for each in row_sets]
    group_labels = {
        (row_set.by, row_set.key): group for row_set, group in zip(row_sets, groups, strict=True)
    }
    for gauge, labels, value in _single_values(reply):
        yield _Samples(gauge, labels, [float(value)])
    yield from _of_scores(row_sets, groups)
    if is_comparison(reply):
        yield from _of_comparisons(reply, row_sets, groups)
    else:
        yield from _of_changes(reply.get("changes", ()))
        yield from _of_predictions(reply.get("predictions", ()))
    yield from _of_gates(reply, group_labels)


def _single_values(reply: Scored) -> Iterator[tuple[str, _Labels, float]]:
    """The gauge, labels and value of all that is not given by group."""
    if "decision" in reply:
        for outcome in GRAVEST_FIRST:
            yield "decision", {"outcome": outcome}, outcome == reply["decision"]["outcome"]
    if is_comparison(reply):
        for action in get_args(Action):
            yield "recommendation", {"action": action}, action == reply["recommendation"]["action"]
    yield "dropped_rows", {}, reply["n_dropped"]
    if "join" in reply:
        for kind, count in reply["join"].items():
            yield "join_records", {"kind": kind}, cast(int, count)
        yield "match_rate", {}, reply["match_rate"]
    if "resampling" in reply:
        yield "resampling_units", {"unit": reply["resampling"]["unit"]}, reply["resampling"]["n"]
    if "sequential" in reply:
        yield "sequential", {}, reply["sequential"]
    for model, scores in models_of(reply).items():
        if "answer_rate" in scores:
            yield "answer_rate", {"model": model}, scores["answer_rate"]


def _of_scores(row_sets: Sequence[RowSet], groups: Sequence[str]) -> Iterator[_Samples]:
    for column in score_columns(row_sets):
        labels = {"model": column.model, "output": column.output, "metric": column.metric}
        yield _Samples("score", labels, column.values, groups)
        yield _Samples("score_low", labels, column.lows, groups).without_absent()
        yield _Samples("score_high", labels, column.highs, groups).without_absent()
    for model in row_sets[0].models:
        sizes = [float(row_set.size_of(model)) for row_set in row_sets]
        yield _Samples("scored_rows", {"model": model}, sizes, groups)


def _of_comparisons(
    reply: Comparison, row_sets: Sequence[RowSet], groups: Sequence[str]
) -> Iterator[_Samples]:
    # Every set of rows has the same challengers and metrics, in the same order.
    for differences in zip(*(row_set.comparisons for row_set in row_sets), strict=True):
        first = differences[0]
        labels = {"model": first["model"], "baseline": reply["baseline"], "metric": first["metric"]}
        yield from _of_differences("difference", labels, differences, groups)
        if "within_margin" in first:
            flags = [float(difference["within_margin"]) for difference in differences]
            yield _Samples("within_margin", labels, flags, groups)


def _of_changes(all_changes: Sequence[Change]) -> Iterator[_Samples]:
    # Keyed by group, so that no line is repeated. A label list that is named "output" could have
    # the same `by` and `key` as an output.
    by_metric: dict[str, dict[str, Change]] = defaultdict(dict)
    for change in all_changes:
        group = _written_group(change.get("by"), change.get("key"))
        by_metric[change["metric"]][group] = change
    for metric, by_group in by_metric.items():
        labels = {"metric": metric}
        groups = list(by_group)
        changes = list(by_group.values())
        references = [change["reference"] for change in changes]
        flags = [float(change["beyond_margin"]) for change in changes]
        yield from _of_differences("change", labels, changes, groups)
        yield _Samples("reference_score", labels, references, groups)
        yield _Samples("beyond_margin", labels, flags, groups)


def _of_predictions(all_shifts: Sequence[PredictionShift]) -> Iterator[_Samples]:
    by_output: dict[str | None, list[PredictionShift]] = {}
    for shift in all_shifts:
        by_output.setdefault(shift.get("output"), []).append(shift)
    for output, shifts in by_output.items():
        labels = {"output": output}
        groups = [_written_group(shift.get("by"), shift.get("key")) for shift in shifts]
        yield _Samples("prediction_mean", labels, [shift["mean"] for shift in shifts], groups)
        references = [shift["reference"] for shift in shifts]
        yield _Samples("reference_prediction_mean", labels, references, groups)
        yield from _with_ends("prediction_shift", labels, shifts, groups)
        flags = [float(shift["moved"]) for shift in shifts]
        yield _Samples("prediction_moved", labels, flags, groups)


def _of_differences(
    gauge: str, labels: _Labels, differences: Sequence[JudgedDifference], groups: Sequence[str]
) -> Iterator[_Samples]:
    yield from _with_ends(gauge, labels, differences, groups)

    has_relative = ["relative" in difference for difference in differences]
    relative = [difference["relative"] for difference in compress(differences, has_relative)]
    groups_with_relative = list(compress(groups, has_relative))
    yield from _with_ends(f"relative_{gauge}", labels, relative, groups_with_relative)

    verdicts = [_VERDICTS.get(difference["verdict"]) for difference in differences]
    yield _Samples("verdict", labels, verdicts, groups)


def _with_ends(
    gauge: str,
    labels: _Labels,
    entries: Sequence[JudgedDifference | Relative | PredictionShift],
    groups: Sequence[str],
) -> Iterator[_Samples]:
    """The samples of each entry's `difference`, and of the two ends of its interval."""
    yield _Samples(gauge, labels, [entry["difference"] for entry in entries], groups)
    for end in _ENDS:
        values = [entry[end] for entry in entries]
        yield _Samples(f"{gauge}_{end}", labels, values, groups).without_absent()


def _of_gates(reply: Scored, group_labels: _GroupLabels) -> Iterator[_Samples]:
    # A gate may be given twice, and a repeated line spoils the whole scrape. So each group keeps
    # one check of each rule.
    by_gate: dict[tuple[str | None, str], dict[str, GateCheck]] = defaultdict(dict)
    for model, check in gate_checks_of(reply):
        group = group_labels[check.get("by"), check.get("key")]
        by_gate[model, check["rule"]][group] = check
    for (model, rule), by_group in by_gate.items():
        labels = {"model": model, "rule": rule}
        groups = list(by_group)
        checks = by_group.values()
        yield _Samples("gate_passed", labels, [float(check["passed"]) for check in checks], groups)
        yield _Samples("gate_observed", labels, [check["observed"] for check in checks], groups)
