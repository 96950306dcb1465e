"""What a view says of the diagnosis: the findings, what was checked, and coverage."""

from collections.abc import Iterator
from itertools import islice

from regscore.core.codes import FindingCode, NoteCode
from regscore.core.messages import Message, Wording
from regscore.core.phrases import quoted
from regscore.core.rounding import exact_percent, percent
from regscore.render.view.scoreboard import Scoreboard, message_of
from regscore.schemas.replies import Coverage, Diagnosis

_NAMES_OF_CHECKS: dict[str, str] = {
    FindingCode.WRONG_UNIT: "units",
    FindingCode.LOG_SCALE: "logarithms",
    FindingCode.SHIFTED_ROWS: "shifted rows",
    FindingCode.MISALIGNED_ROWS: "shuffled or sorted rows",
    FindingCode.FALLBACK_VALUE: "fallback values",
    FindingCode.CLIPPED: "clipping",
    FindingCode.IMPOSSIBLE_VALUES: "negative values",
    FindingCode.POSSIBLE_LEAK: "copied truths",
    FindingCode.BEATEN_BY_BASELINE: "baselines",
    FindingCode.MISCALIBRATED: "calibration",
    FindingCode.COVERAGE_OFF: "coverage",
}
_MOST_FINDINGS = 5
# In the sentences on coverage.
_MOST_MODELS = 3
_MOST_INTERVALS = 4


def diagnoses_of(board: Scoreboard) -> dict[str | None, Diagnosis]:
    """Each diagnosis by its model's name, from the best model to the worst."""
    return {
        name: board.models[name]["diagnosis"]
        for name in board.best_first
        if "diagnosis" in board.models[name]
    }


def findings(board: Scoreboard) -> list[Wording]:
    lines: list[Wording] = []
    for name, diagnosis in diagnoses_of(board).items():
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
    diagnoses = diagnoses_of(board).values()
    if any(diagnosis["findings"] for diagnosis in diagnoses):
        return ""

    checked = {code for diagnosis in diagnoses for code in diagnosis.get("checked", ())}
    if not checked:
        return ""
    names = ", ".join(name for code, name in _NAMES_OF_CHECKS.items() if code in checked)
    no_fault = "No other fault" if board.reply.get("segments") else "No fault"
    return (
        f"{no_fault} was found. Checked: {names}. "
        "A leak through a feature cannot be seen in the predictions."
    )


def coverage_in_words(board: Scoreboard) -> Iterator[Wording]:
    """A sentence for each of the best models that has bounds or quantiles."""
    for name, diagnosis in islice(diagnoses_of(board).items(), _MOST_MODELS):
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
