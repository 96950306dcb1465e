"""The findings of the gates."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.inference.gates import Tally
from regscore.core.messages import Message
from regscore.schemas.options import Options
from regscore.service.decision.findings import Finding, gravest_first
from regscore.service.decision.outlook import rows_to_clear
from regscore.service.gates import GateChecks
from regscore.service.models import Models, judged_models
from regscore.service.slices import ScoredSlice, groups_in_words


def findings_on_gates(gates: Sequence[GateChecks], n_rows: int) -> list[Finding]:
    """Each model's findings. The checks of one model must stand together in `gates`."""
    findings = []
    for model, own in groupby(gates, attrgetter("model")):
        findings += _of_one_model(model, list(own), n_rows)
    return findings


def findings_on_dropped_groups(
    whole: ScoredSlice,
    dropped_keys: Mapping[str, Sequence[str]],
    models: Models | None,
    options: Options,
) -> list[Finding]:
    """A gated group that lost all its rows has not passed, unless `min_group_size` exempts it."""
    gates_every_group = options.gate_groups and whole.plan.gates and options.min_group_size <= 1
    if not gates_every_group or not whole.n_rows:
        return []
    findings = []
    for by, keys in dropped_keys.items():
        if not keys:
            continue
        cause = Message("cannot be gated in {}, where no row is left", groups_in_words(by, keys))
        for model in judged_models(models):
            findings.append(Finding(code=ReasonCode.GROUPS_DROPPED, model=model, cause=cause))
    return findings


def _of_one_model(model: int, gates: Sequence[GateChecks], n_rows: int) -> list[Finding]:
    """A finding for each gate that failed or is undecided, or else one that all have passed."""
    setbacks = []
    for checks in gates:
        if checks.failed.any():
            setbacks.append(Finding(code=ReasonCode.GATE_FAILED, model=model, gates=[checks]))
        if checks.undecided.any():
            needed = _rows_needed(checks, n_rows)
            code = ReasonCode.GATE_UNDECIDED
            setbacks.append(Finding(code=code, model=model, gates=[checks], rows_needed=needed))
    if setbacks:
        return gravest_first(setbacks)
    return [Finding(code=ReasonCode.GATES_PASSED, model=model, gates=gates)]


def _rows_needed(checks: GateChecks, n_rows: int) -> float | None:
    """How many rows in all would settle the gate, if each group keeps its share of them.

    None if that cannot be estimated, as for a gate on a rate, or for a score with no interval.
    """
    gate = checks.gate
    values = checks.value[checks.undecided]
    if gate.subject is Tally.n:
        has_an_empty_group = not values.all()
        if gate.is_ceiling or has_an_empty_group:
            return None
        least = math.floor(gate.threshold) + 1 if gate.comparison == ">" else gate.threshold
        smallest_group = values.min()
        return float(least * n_rows / smallest_group)
    observed = checks.observed[checks.undecided]
    if isinstance(gate.subject, Tally) or np.isnan(observed).any():
        return None
    rooms = gate.threshold - values if gate.is_ceiling else values - gate.threshold
    margins_of_error = np.abs(observed - values)
    of_each_group = zip(rooms.tolist(), margins_of_error.tolist(), strict=True)
    return max(rows_to_clear(n_rows, room, margin) for room, margin in of_each_group)
