"""What a view says of the diagnosis: the findings, the best baseline, and coverage."""

from collections.abc import Iterator
from itertools import islice

from regscore.core.codes import NoteCode
from regscore.core.messages import Message, Wording
from regscore.core.phrases import quoted
from regscore.core.rounding import exact_percent, percent, written_apart
from regscore.render.view.scoreboard import Scoreboard, message_of
from regscore.schemas.replies import Baseline, Coverage, Diagnosis

BASELINE_TITLES = {
    "mean": "always the mean",
    "median": "always the median",
    "last_value": "the last value",
    "seasonal_naive": "a season before",
}

_CHECKS_OF_POINTS = ("units", "logarithms", "shifted rows", "leaks", "baselines", "calibration")
_MOST_FINDINGS = 5
_MOST_MODELS = 3
_MOST_INTERVALS = 4


def _diagnoses(board: Scoreboard) -> dict[str | None, Diagnosis]:
    """By the model's name, from the best model to the worst."""
    return {
        name: board.models[name]["diagnosis"]
        for name in board.best_first
        if "diagnosis" in board.models[name]
    }


def findings(board: Scoreboard) -> list[Wording]:
    lines: list[Wording] = []
    for name, diagnosis in _diagnoses(board).items():
        for finding in diagnosis["findings"]:
            if name is None:
                lines.append(message_of(finding))
            else:
                lines.append(Message("{}: {}", quoted(name), message_of(finding)))
    n_more = len(lines) - _MOST_FINDINGS
    if n_more <= 0:
        return lines
    return [*lines[:_MOST_FINDINGS], f"The JSON reply has {n_more:,} more findings."]


def what_was_checked(board: Scoreboard) -> Wording:
    """What could not be checked; or else, if nothing was found, what was checked."""
    for note in board.notes:
        if note["code"] == NoteCode.NOT_DIAGNOSED:
            return message_of(note)
    diagnoses = _diagnoses(board).values()
    if any(diagnosis["findings"] for diagnosis in diagnoses):
        return ""

    checks: list[str] = []
    if any(diagnosis["baselines"] for diagnosis in diagnoses):
        checks += _CHECKS_OF_POINTS
    if any(_claims_a_level(diagnosis) for diagnosis in diagnoses):
        checks.append("coverage")
    if not checks:
        return ""
    return f"No fault was found. Checked: {', '.join(checks)}."


def _claims_a_level(diagnosis: Diagnosis) -> bool:
    return any("level" in coverage for coverage in diagnosis.get("coverage", ()))


def best_baseline(board: Scoreboard) -> Baseline | None:
    """By the main metric. Variants have rows of their own, and so no baseline in common."""
    metric = board.main.measure.metric
    if board.has_variants or metric.best not in ("lowest", "highest"):
        return None
    diagnosis = next(iter(_diagnoses(board).values()), None)
    if diagnosis is None:
        return None
    label = board.main.label
    baselines = [baseline for baseline in diagnosis["baselines"] if label in baseline["metrics"]]
    return min(baselines, key=lambda each: metric.as_loss(each["metrics"][label]), default=None)


def against_best_baseline(board: Scoreboard) -> str:
    """A sentence on the one model of an evaluation, or nothing."""
    main = board.main
    baseline = best_baseline(board)
    of_model = board.models[None]["metrics"][main.label]
    if baseline is None or of_model is None or not main.measure.metric.has_true_zero:
        return ""
    of_baseline = baseline["metrics"][main.label]
    figures = " against ".join(written_apart([of_model, of_baseline]))
    if "n" in baseline:
        figures += f", on the {baseline['n']:,} rows that have one"
    relation = _relation(of_model, of_baseline)
    title = BASELINE_TITLES[baseline["name"]]
    return f"Its {main.title} is {relation} that of the best baseline, {title}: {figures}."


def _relation(score: float, other: float) -> str:
    """Such as "12% lower than". From twice as much, a percentage says less than the figures."""
    if score == other:
        return "the same as"
    direction = "lower" if score < other else "higher"
    if other > 0 and score / other < 2:
        return f"{percent(abs(score / other - 1))} {direction} than"
    return f"{direction} than"


def coverage_in_words(board: Scoreboard) -> Iterator[Wording]:
    """A sentence for each of the best models that has bounds or quantiles."""
    for name, diagnosis in islice(_diagnoses(board).items(), _MOST_MODELS):
        coverages = diagnosis.get("coverage")
        if not coverages:
            continue
        step = len(coverages) // _MOST_INTERVALS + 1
        shares = ", and ".join(_share_within(coverage) for coverage in coverages[::step])
        if name is None:
            yield f"Of the truths, {shares}."
        else:
            yield Message("Of the truths for {}, {}.", quoted(name), shares)


def _share_within(coverage: Coverage) -> str:
    share = f"{percent(coverage['observed'], digits=3)} lie within the {coverage['interval']}"
    if "level" in coverage:
        return f"{share} (claimed: {exact_percent(coverage['level'])})"
    return share
