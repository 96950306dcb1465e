"""How a model fared at its gates, in words."""

from collections.abc import Sequence

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.codes import ReasonCode
from regscore.core.data.arrays import Mask
from regscore.core.inference.gates import Tally
from regscore.core.messages import Message, Wording
from regscore.core.phrases import counted, quoted
from regscore.core.rounding import Estimate, written_estimate
from regscore.service.decision.findings import Finding
from regscore.service.gates import GateChecks
from regscore.service.slices import WHOLE

_MOST_FIGURES = 3


def gates_in_words(finding: Finding) -> Message:
    """What follows the model's name, such as "fails the gate 'mae<5', with MAE 5.2"."""
    if finding.code == ReasonCode.GATES_PASSED:
        return _passed(finding.gates)
    checks = finding.gates[0]
    if finding.code == ReasonCode.GATE_FAILED:
        return _not_passed("fails", checks, checks.failed)
    return _not_passed("is undecided on", checks, checks.undecided)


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
    figures = dict.fromkeys(_figure(checks, group=0) for checks in on_all_rows[:_MOST_FIGURES])
    return Message("passes {}, with {}", which, " and ".join(figures))


def _not_passed(verb: str, checks: GateChecks, groups: Mask) -> Message:
    first = int(groups.argmax())
    figure = _figure(checks, first)
    if groups.sum() > 1:
        figure += " in the first"
    if checks.undecided[first] and checks.low[first] < checks.high[first]:
        figure += ", on both sides of the limit"
    rule = quoted(checks.gate.rule)
    return Message("{} the gate {}{}, with {}", verb, rule, checks.scored.where(groups), figure)


def _figure(checks: GateChecks, group: int) -> str:
    """Such as "MAE 5.2 (4.9 to 5.5)"."""
    if checks.gate.subject is Tally.n:
        return counted(int(checks.value[group]), "row")
    numbers = np.array([checks.value[group], checks.low[group], checks.high[group]])
    estimate = Estimate(*nullable(numbers))
    if estimate.low == estimate.high:
        estimate = Estimate(estimate.value)
    value, interval = written_estimate(estimate, landmarks=[checks.gate.threshold])
    if interval:
        return f"{checks.gate.subject_title} {value} ({interval})"
    return f"{checks.gate.subject_title} {value}"
