"""The findings of the gates."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from regscore.core.codes import ReasonCode
from regscore.schemas.options import Options
from regscore.service.decision.findings import Finding
from regscore.service.gates import GateChecks
from regscore.service.models import Models


def findings_on_gates(
    gates: Sequence[GateChecks], models: Models | None, options: Options
) -> list[Finding]:
    findings = []
    for model, own in groupby(gates, attrgetter("model")):
        is_baseline = models is not None and model == models.baseline
        if options.gate_baseline or not is_baseline:
            findings += _of_one_model(model, list(own))
    return findings


def _of_one_model(model: int, gates: Sequence[GateChecks]) -> list[Finding]:
    setbacks = [
        Finding(code=ReasonCode.GATE_FAILED, model=model, gates=[gate])
        for gate in gates
        if gate.failed.any()
    ]
    setbacks += [
        Finding(code=ReasonCode.GATE_UNDECIDED, model=model, gates=[gate])
        for gate in gates
        if gate.undecided.any()
    ]
    return setbacks or [Finding(code=ReasonCode.GATES_PASSED, model=model, gates=gates)]
