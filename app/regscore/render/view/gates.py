"""The table of the gates' checks."""

from regscore.core.rounding import Estimate, written_estimate
from regscore.render.view.cells import name_column, number_column, outcome_cell, which_rows_column
from regscore.render.view.layout import Section, TextColumn, TextTable, left_out
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import GateCheck

_HINT = (
    "A check is undecided where evidence is lacking. "
    "With gate_on=interval, the end that decides is observed."
)


def section(board: Scoreboard) -> Section | None:
    if not board.checks:
        return None
    n_shown = 2 * board.list_length
    models = [model for model, _ in board.checks[:n_shown]]
    checks = [check for _, check in board.checks[:n_shown]]
    columns = [
        TextColumn("Outcome", [outcome_cell(check["outcome"]) for check in checks]),
        name_column("Rule", [check["rule"] for check in checks]),
        number_column("Observed", [written_observation(board, check) for check in checks]),
    ]
    if board.comparison:
        columns.append(name_column("Model", models))
    columns.append(which_rows_column(checks))

    more = left_out(board.checks, n_shown, "check")
    n_not_passed = sum(not check["passed"] for _, check in board.checks[n_shown:])
    if n_not_passed:
        more += f"Of those, {n_not_passed:,} did not pass."
    return Section("gates", "Gates", hint=_HINT, tables=[TextTable(columns, left_out=more)])


def written_observation(board: Scoreboard, check: GateCheck) -> str:
    """The observed value, with enough digits to keep it on its own side of the gate's limit."""
    gate = board.gates[check["rule"]]
    landmarks = board.landmarks(gate.subject)
    text, _ = written_estimate(
        Estimate(check["observed"]), landmarks, in_percent=gate.is_in_percent
    )
    return text
