"""How a model fared at its gates, in words."""

from collections.abc import Sequence

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.codes import ReasonCode
from regscore.core.data.arrays import Mask
from regscore.core.inference.gates import Tally
from regscore.core.messages import Message, Wording, joined
from regscore.core.phrases import counted, quoted
from regscore.core.rounding import Estimate, written_estimate
from regscore.service.decision.findings import Finding
from regscore.service.gates import GateChecks
from regscore.service.slices import WHOLE

_MOST_FIGURES = 5


def gates_in_words(finding: Finding) -> Message:
    """What follows the model's name, such as "fails the gate 'mae<5', with MAE 5.2"."""
    if finding.code == ReasonCode.GATES_PASSED:
        return _passed(finding.gates)
    checks = finding.gates[0]
    if finding.code == ReasonCode.GATE_FAILED:
        return Message("fails the gate {}", _rule_and_figure(checks, checks.failed))
    return Message("is undecided on the gate {}", _rule_and_figure(checks, checks.undecided))


def further_failures(subject: Wording, gates: Sequence[GateChecks]) -> Wording:
    """A sentence that lists failed gates, or nothing if there are none.

    For example: It also fails 'r2>0.9', with R² 0.8; and 'mae<5', with MAE 5.2.
    """
    if not gates:
        return ""
    failures: list[Wording] = []
    for checks in gates[:_MOST_FIGURES]:
        failures.append(_rule_and_figure(checks, checks.failed))
    if len(gates) > _MOST_FIGURES:
        failures.append(f"{len(gates) - _MOST_FIGURES:,} more")
    all_but_last = joined("; ", failures[:-1])
    return Message("{} also fails {}.", subject, joined("; and ", [all_but_last, failures[-1]]))


def why_nothing_was_observed(finding: Finding) -> Wording:
    """A sentence for a gate that is undecided for lack of a number, and otherwise nothing."""
    if finding.code != ReasonCode.GATE_UNDECIDED:
        return ""
    checks = finding.gates[0]
    first = int(checks.undecided.argmax())
    if not np.isnan(checks.observed[first]):
        return ""
    return checks.why_unobserved(first).message


def _passed(gates: Sequence[GateChecks]) -> Message:
    on_all_rows = [checks for checks in gates if checks.scored.by == WHOLE]
    which: Wording = f"its {len(on_all_rows)} gates"
    if len(on_all_rows) == 1:
        which = Message("the gate {}", quoted(gates[0].gate.rule))
    if len(on_all_rows) < len(gates):
        which += ", in groups too"
    figures = [_figure(checks, group=0) for checks in on_all_rows[:_MOST_FIGURES]]
    *others, last = dict.fromkeys(figures)  # Two gates on one metric have the same figure.
    return Message("passes {}, with {}", which, joined(" and ", [", ".join(others), last]))


def _rule_and_figure(checks: GateChecks, groups: Mask) -> Message:
    """The gate's rule, the marked groups that do not pass it, and the first one's figure."""
    first = int(groups.argmax())
    figure = _figure(checks, first)
    if groups.sum() > 1:
        figure += " in the first"
    if checks.undecided[first] and checks.low[first] < checks.high[first]:
        figure += ", on both sides of the limit"
    rule = quoted(checks.gate.rule)
    return Message("{}{}, with {}", rule, checks.scored.where(groups), figure)


def _figure(checks: GateChecks, group: int) -> str:
    """What the gate observed in a group, such as "MAE 5.2 (4.9 to 5.5)"."""
    if checks.gate.subject is Tally.n:
        return counted(int(checks.value[group]), "row")
    numbers = np.array([checks.value[group], checks.low[group], checks.high[group]])
    estimate = Estimate(*nullable(numbers))
    if estimate.low == estimate.high:
        estimate = Estimate(estimate.value)
    gate = checks.gate
    value, interval = written_estimate(estimate, [gate.threshold], in_percent=gate.is_in_percent)
    if interval:
        return f"{gate.subject_title} {value} ({interval})"
    return f"{gate.subject_title} {value}"
