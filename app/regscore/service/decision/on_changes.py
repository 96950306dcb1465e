"""The findings against a reference. It is an alarm: only a rise shown to pass the margin fails."""

from collections.abc import Sequence

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.data.arrays import Mask
from regscore.service.decision.findings import Finding
from regscore.service.reference.changes import Changes


def findings_on_changes(changes: Sequence[Changes]) -> list[Finding]:
    degraded = []
    for of_slice in changes:
        raises_alarm = of_slice.verdicts.beyond_margin & of_slice.decides
        if raises_alarm.any():
            degraded.append(_finding(ReasonCode.DEGRADED, of_slice, raises_alarm))
    if degraded:
        return degraded
    whole = changes[0]
    is_judged = whole.decides & (whole.verdicts.verdict != "undefined")
    code = ReasonCode.NOT_DEGRADED if is_judged.any() else ReasonCode.CHANGE_UNDECIDED
    return [_finding(code, whole, is_judged)]


def _finding(code: ReasonCode, changes: Changes, which: Mask) -> Finding:
    """`which` is shaped (measures, 1, groups)."""
    groups = np.asarray(which.any(axis=(0, 1)))
    first = int(groups.argmax())
    figures = [changes.difference(at, first) for at in np.flatnonzero(which[:, 0, first]).tolist()]
    return Finding(code=code, model=0, changes=figures, groups=(changes.scored, groups))
