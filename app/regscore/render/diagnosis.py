"""What a view says of the diagnosis: its findings, the best baseline, and how often intervals hold."""

from collections.abc import Iterator

from regscore.core.phrases import quoted
from regscore.core.rounding import exact_percent, percent, written_apart
from regscore.render.scoreboard import Scoreboard
from regscore.schemas.replies import Baseline, Diagnosis

BASELINE_TITLES = {
    "mean": "always the mean",
    "median": "always the median",
    "last_value": "the last value",
    "seasonal_naive": "a season before",
}
NOT_DIAGNOSED = "not_diagnosed"

_CHECKS_OF_POINTS = ("units", "logarithms", "shifted rows", "leaks", "baselines", "calibration")
_MOST_FINDINGS = 5
_MOST_MODELS = _MOST_INTERVALS = 3


def _diagnoses(board: Scoreboard) -> dict[str | None, Diagnosis]:
    """From the best model."""
    models = ((name, board.models[name]) for name in board.best_first)
    return {name: model["diagnosis"] for name, model in models if "diagnosis" in model}


def findings(board: Scoreboard) -> list[str]:
    lines = [
        each["message"] if name is None else f"{quoted(name)}: {each['message']}"
        for name, diagnosis in _diagnoses(board).items()
        for each in diagnosis["findings"]
    ]
    if len(lines) > _MOST_FINDINGS:
        lines[_MOST_FINDINGS:] = [f"The JSON reply has {len(lines) - _MOST_FINDINGS:,} more findings."]
    return lines


def what_was_checked(board: Scoreboard) -> str:
    """Or what could not be. Nothing where findings speak for themselves."""
    if gaps := [note["message"] for note in board.reply.get("notes", ()) if note["code"] == NOT_DIAGNOSED]:
        return gaps[0]
    diagnoses = _diagnoses(board).values()
    if not diagnoses or any(each["findings"] for each in diagnoses):
        return ""
    checks = [*_CHECKS_OF_POINTS] if any(each["baselines"] for each in diagnoses) else []
    if any("level" in each for diagnosis in diagnoses for each in diagnosis.get("coverage", ())):
        checks.append("coverage")
    return f"No fault was found. Checked: {', '.join(checks)}." if checks else ""


def best_baseline(board: Scoreboard) -> Baseline | None:
    """By the main metric. Variants have rows of their own, and so no baseline in common."""
    diagnosis, label = next(iter(_diagnoses(board).values()), None), board.main.label
    if diagnosis is None or board.whole.own_sizes or board.main.measure.metric.best not in ("lowest", "highest"):
        return None
    rivals = [each for each in diagnosis["baselines"] if label in each["metrics"]]
    return min(rivals, key=lambda each: board.main.measure.metric.as_loss(each["metrics"][label]), default=None)


def against_baseline(board: Scoreboard) -> str:
    """For one model."""
    baseline, main = best_baseline(board), board.main
    own = board.models[None]["metrics"][main.label]
    if baseline is None or own is None or not main.measure.metric.has_true_zero:
        return ""
    theirs = baseline["metrics"][main.label]
    figures = " against ".join(written_apart([own, theirs]))
    change = "the same as" if own == theirs else f"{'lower' if own < theirs else 'higher'} than"
    if own != theirs and theirs > 0 and own / theirs < 2:
        change = f"{percent(abs(own / theirs - 1))} {change}"
    rows = f", on the {baseline['n']:,} rows that have one" if "n" in baseline else ""
    title = BASELINE_TITLES[baseline["name"]]
    return f"Its {main.title} is {change} that of the best baseline, {title}: {figures}{rows}."


def coverage(board: Scoreboard) -> Iterator[str]:
    for name, diagnosis in list(_diagnoses(board).items())[:_MOST_MODELS]:
        intervals = diagnosis.get("coverage", [])
        shares = [
            f"{percent(each['observed'], 3)} lie within the {each['interval']}"
            + (f" (claimed: {exact_percent(each['level'])})" if "level" in each else "")
            for each in intervals[:: len(intervals) // (_MOST_INTERVALS + 1) + 1]
        ]
        if shares:
            yield f"Of the truths{'' if name is None else f' for {quoted(name)}'}, {', and '.join(shares)}."
