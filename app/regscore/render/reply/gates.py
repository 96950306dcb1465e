"""The checks of the gates in a reply."""

from collections.abc import Iterator

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.cancellation import check_cancelled
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.service.gates import GateChecks
from regscore.service.slices import WHOLE


def gates_entry(context: ReplyContext, model: int) -> ReplyEntry:
    entries: list[ReplyEntry] = []
    for checks in context.result.gates:
        if checks.model == model:
            entries += _check_entries(context, checks)
    return {"passed": all(entry["passed"] for entry in entries), "checks": entries}


def _check_entries(context: ReplyContext, checks: GateChecks) -> Iterator[ReplyEntry]:
    """An entry for each group that the gate applies to."""
    check_cancelled()
    scored = checks.scored
    observed = nullable(checks.observed)
    unless_failed = np.where(checks.undecided, "undecided", "pass")
    outcomes = np.where(checks.failed, "fail", unless_failed).tolist()
    for group in np.flatnonzero(checks.applies).tolist():
        entry = {
            "rule": checks.gate.rule,
            "observed": observed[group],
            "passed": outcomes[group] == "pass",
            "outcome": outcomes[group],
        }
        if scored.by != WHOLE:
            entry["by"] = scored.by
            entry["key"] = scored.keys[group]
        if observed[group] is None:
            entry["reason"] = context.reason(checks.why_unobserved(group))
        yield entry
