"""Runs the checks on one model, and keeps the faults that no other explains."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from regscore.core.messages import Note
from regscore.service.diagnosis.baselines import ScoredBaseline
from regscore.service.diagnosis.checks.better_baseline import find_better_baseline
from regscore.service.diagnosis.checks.coverage import find_coverage_off
from regscore.service.diagnosis.checks.leak import find_leak
from regscore.service.diagnosis.checks.log_scale import find_log_scale
from regscore.service.diagnosis.checks.miscalibration import find_miscalibration
from regscore.service.diagnosis.checks.shifted_rows import find_shifted_rows
from regscore.service.diagnosis.checks.wrong_unit import find_wrong_unit
from regscore.service.diagnosis.claims import CoverageClaim
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows
from regscore.service.diagnosis.naive import looks_one_step_back
from regscore.service.rows import CheckedRows

_FEWEST_ROWS = 10
_LEAST_SKILL = 0.02  # below this, a corrected model is only the mean in disguise


class Fault(Protocol):
    """The numbers that a check found."""

    def note(self) -> Note: ...


# Faults in how the predictions were handed over. The first that is found explains all else.
_MIX_UP_CHECKS: Sequence[Callable[[DiagnosedRows], Fault | None]] = (
    find_log_scale,
    find_wrong_unit,
    find_shifted_rows,
)


def find_faults(
    checked: CheckedRows,
    rows: DiagnosedRows,
    baselines: Sequence[ScoredBaseline],
    claims: Sequence[CoverageClaim],
) -> list[Fault]:
    """The gravest first. What keeps a check from telling is added to the rows' `obstacles`."""
    if rows.n_rows < _FEWEST_ROWS:
        rows.obstacles.append(f"the checks need at least {_FEWEST_ROWS} rows")
        return []
    if not np.isfinite(rows.rmse + rows.spread):
        rows.obstacles.append("the values are too large or too small to be squared")
        return []

    faults: list[Fault | None] = []
    if checked.plan.has_points:
        for check in _MIX_UP_CHECKS:
            if mix_up := check(rows):
                return [mix_up]
        faults.append(find_leak(rows))
        faults += _beaten_or_miscalibrated(rows, baselines, looks_one_step_back(checked))
    faults.append(find_coverage_off(rows, claims))
    return [fault for fault in faults if fault is not None]


def _beaten_or_miscalibrated(
    rows: DiagnosedRows, baselines: Sequence[ScoredBaseline], is_one_step: bool
) -> list[Fault | None]:
    """Where both are found, the corrected model shows whether one explains the other."""
    beaten = find_better_baseline(rows, baselines, is_one_step=is_one_step)
    miscalibration = find_miscalibration(rows)
    if beaten is not None and miscalibration is not None:
        corrected = rows.with_predictions(miscalibration.line.apply(rows.y_pred))
        if corrected.rmse > (1 - _LEAST_SKILL) * rows.spread:
            return [beaten]
        if find_better_baseline(corrected, baselines, is_one_step=is_one_step) is None:
            return [miscalibration]
    return [beaten, miscalibration]
