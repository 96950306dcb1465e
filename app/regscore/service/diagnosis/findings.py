"""Runs the checks on one model, and keeps the faults that no other explains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Note
from regscore.service.diagnosis.baselines import KnownUntil, ScoredBaseline
from regscore.service.diagnosis.checks.beaten_in_most_series import find_beaten_in_most_series
from regscore.service.diagnosis.checks.better_baseline import can_show_a_lead, find_better_baseline
from regscore.service.diagnosis.checks.clipped import find_clipped
from regscore.service.diagnosis.checks.coverage import find_coverage_off
from regscore.service.diagnosis.checks.fallback_value import find_fallback_value
from regscore.service.diagnosis.checks.faulty_parts import (
    find_miscalibrated_parts,
    find_parts_in_wrong_unit,
)
from regscore.service.diagnosis.checks.impossible_values import find_impossible_values
from regscore.service.diagnosis.checks.leak import find_leak
from regscore.service.diagnosis.checks.log_scale import find_log_scale
from regscore.service.diagnosis.checks.low_total import find_low_total
from regscore.service.diagnosis.checks.misaligned_rows import (
    FEWEST_ROWS_TO_ALIGN,
    find_shuffled_rows,
    find_sorted_rows,
)
from regscore.service.diagnosis.checks.miscalibration import (
    find_miscalibration,
    measure_to_improve,
)
from regscore.service.diagnosis.checks.shifted_rows import find_shifted_rows
from regscore.service.diagnosis.checks.wrong_unit import find_wrong_unit
from regscore.service.diagnosis.claims import CoverageClaim
from regscore.service.diagnosis.diagnosed_rows import MAE, DiagnosedRows
from regscore.service.diagnosis.lines import Line
from regscore.service.diagnosis.parts import Partition

_FEWEST_ROWS = 10
# The share by which a corrected model's RMSE must beat that of the mean, to be more than the mean.
_LEAST_SKILL = 0.02


class Fault(Protocol):
    """The numbers that a check found."""

    def note(self) -> Note: ...


@runtime_checkable
class Correctable(Protocol):
    """A fault whose advice may be a straight line."""

    @property
    def correction(self) -> Line | None: ...


@dataclass(frozen=True, kw_only=True)
class CheckInputs:
    """All that the checks are told of one model."""

    rows: DiagnosedRows
    has_points: bool
    partitions: Sequence[Partition]
    baselines: Sequence[ScoredBaseline]
    known_until: KnownUntil
    claims: Sequence[CoverageClaim]


def find_faults(inputs: CheckInputs) -> list[Fault]:
    """The model's faults, the gravest first. A mix-up is reported without any other fault.

    What keeps a check from an answer is added to the rows' `obstacles`.
    """
    rows = inputs.rows
    if obstacle := _obstacle_to_every_check(rows):
        rows.obstacles.append(obstacle)
        return []

    faults: list[Fault | None] = []
    if inputs.has_points:
        for mix_ups in _mix_ups(inputs):
            if any(mix_ups):
                return _found(mix_ups)
        faults.append(find_leak(rows))
        faults += _faults_of_the_model(inputs)
    faults.append(find_coverage_off(rows, inputs.claims))
    return _found(faults)


def faults_looked_for(inputs: CheckInputs) -> list[FindingCode]:
    """The kinds of fault that the checks could have found in these rows."""
    rows = inputs.rows
    if _obstacle_to_every_check(rows):
        return []
    of_points = {
        FindingCode.WRONG_UNIT: True,
        FindingCode.LOG_SCALE: True,
        FindingCode.SHIFTED_ROWS: True,
        FindingCode.MISALIGNED_ROWS: rows.n_rows >= FEWEST_ROWS_TO_ALIGN,
        FindingCode.FALLBACK_VALUE: True,
        FindingCode.CLIPPED: True,
        FindingCode.IMPOSSIBLE_VALUES: rows.y_true.min() >= 0,
        FindingCode.POSSIBLE_LEAK: True,
        FindingCode.BEATEN_BY_BASELINE: _can_be_beaten(inputs),
        FindingCode.MISCALIBRATED: measure_to_improve(rows.asked) is not None,
    }
    codes = [code for code, was_sought in of_points.items() if was_sought and inputs.has_points]
    if rows.prediction.quantiles or any(claim.level is not None for claim in inputs.claims):
        codes.append(FindingCode.COVERAGE_OFF)
    return codes


def _can_be_beaten(inputs: CheckInputs) -> bool:
    scored = {measure for baseline in inputs.baselines for measure in baseline.scores}
    return any(can_show_a_lead(measure) for measure in scored.intersection(inputs.rows.asked))


def _obstacle_to_every_check(rows: DiagnosedRows) -> str:
    """Why no check can run on these rows, or an empty text if they can."""
    if rows.n_rows < _FEWEST_ROWS:
        return f"the checks need at least {_FEWEST_ROWS} rows"
    if not np.isfinite(rows.rmse + rows.spread):
        return "the values are too large or too small to be squared"
    return ""


def _found(faults: Sequence[Fault | None]) -> list[Fault]:
    return [fault for fault in faults if fault is not None]


def _mix_ups(inputs: CheckInputs) -> Iterator[Sequence[Fault | None]]:
    """Check by check, the faults in how the predictions were handed over.

    The checks run lazily, since the first that finds a fault explains all else.
    """
    rows = inputs.rows
    yield [find_sorted_rows(rows)]
    yield [find_log_scale(rows)]
    yield [find_wrong_unit(rows, inputs.partitions)]
    yield find_parts_in_wrong_unit(rows, inputs.partitions)
    yield [find_fallback_value(rows)]
    yield [find_shifted_rows(rows)]
    yield [find_shuffled_rows(rows)]
    yield [find_clipped(rows)]


def _faults_of_the_model(inputs: CheckInputs) -> Sequence[Fault | None]:
    """The faults of predictions that were handed over rightly, with None for each not found.

    A fault is left out if mending another one mends it too.
    """
    rows = inputs.rows
    of_all_rows = find_miscalibration(rows, inputs.partitions)
    impossible = find_impossible_values(rows)
    if parts := find_miscalibrated_parts(rows, inputs.partitions, of_all_rows):
        return [*parts, impossible]

    beaten = _beaten(inputs, rows)
    if beaten and impossible and not _beaten(inputs, _raised_to_lowest_truth(rows)):
        beaten = None
    miscalibration = find_low_total(rows, of_all_rows) or of_all_rows
    if of_all_rows is None:
        return [beaten, impossible, miscalibration]

    corrected = rows.with_predictions(of_all_rows.correction.apply(rows.y_pred))
    is_only_the_mean = corrected.rmse > (1 - _LEAST_SKILL) * rows.spread
    if beaten and is_only_the_mean:
        return [beaten, impossible]
    if beaten and not _beaten(inputs, corrected):
        beaten = None
    if impossible is None or not find_impossible_values(corrected):
        return [beaten, miscalibration]
    # Both remedies are needed. The one that gains more comes first.
    if corrected.score(MAE, corrected.y_pred) < impossible.mae_if_mended:
        return [beaten, miscalibration, impossible]
    return [beaten, impossible, miscalibration]


def _raised_to_lowest_truth(rows: DiagnosedRows) -> DiagnosedRows:
    return rows.with_predictions(rows.y_pred.clip(rows.y_true.min()))


def _beaten(inputs: CheckInputs, rows: DiagnosedRows) -> Fault | None:
    """The fault that a baseline beats the model: on all rows together, or else in most series."""
    on_all_rows = find_better_baseline(rows, inputs.baselines, inputs.known_until)
    return on_all_rows or find_beaten_in_most_series(rows, inputs.baselines, inputs.known_until)
