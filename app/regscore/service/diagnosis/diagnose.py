"""Diagnoses each model of a request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode, NoteCode
from regscore.core.diagnosis.expected import ExpectedRange, expected_ranges
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.service.diagnosis.baselines import (
    KnownUntil,
    ScoredBaseline,
    score_baselines,
    scores_on_rows_of,
)
from regscore.service.diagnosis.claims import CoverageClaim, interval_claims, share_held
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows, rows_of_each_model
from regscore.service.diagnosis.findings import CheckInputs, Fault, faults_looked_for, find_faults
from regscore.service.diagnosis.lines import Line, least_squares
from regscore.service.diagnosis.naive import known_until, naive_forecasts
from regscore.service.diagnosis.parts import Partition, partitions_of
from regscore.service.rows import CheckedRows
from regscore.service.segments import WeakSegment


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    baselines: Sequence[ScoredBaseline]
    known_until: KnownUntil
    # By the name of each baseline that cannot predict all rows, the model's scores on its rows.
    on_same_rows: Mapping[str, Mapping[Measure, float]]
    line: Line  # the least-squares line of the truth on the prediction; NaN if there is none
    rmse_if_corrected: float  # by that line
    coverage: Sequence[tuple[CoverageClaim, float]]  # each with the share of truths that it holds
    expected: Sequence[ExpectedRange]
    faults: Sequence[Fault]  # the gravest first
    looked_for: Sequence[FindingCode]


@np.errstate(all="ignore")
def diagnose(
    rows: CheckedRows | None, segments: Sequence[WeakSegment]
) -> tuple[dict[int, Diagnosis], list[Note]]:
    """The diagnosis of each model that can have one, and notes on what could not be checked.

    `rows` is None if the rows were streamed or summarized.
    """
    if rows is None:
        message = Message(
            "There is no diagnosis, since the rows were streamed or summarized. "
            "To read a file whole, give {}.",
            option("diagnose"),
        )
        return {}, [_not_diagnosed(message)]
    if not rows.dataset.n_rows:
        return {}, [_not_diagnosed("There are no rows to diagnose.")]
    if rows.dataset.n_outputs > 1:
        cause = "There is no diagnosis of several outputs. Send one output at a time."
        return {}, [_not_diagnosed(cause)]
    return _diagnose_models(rows, segments)


def _diagnose_models(
    checked: CheckedRows, segments: Sequence[WeakSegment]
) -> tuple[dict[int, Diagnosis], list[Note]]:
    notes = []
    try:
        naive = naive_forecasts(checked)
    except InputError as error:
        # The fault is in a history that no metric reads, so it must not stop the scores.
        naive = {}
        message = Message("The diagnosis lacks the naive forecasts. {}", error.message)
        notes.append(_not_diagnosed(message))

    diagnoses = {}
    baselines: Sequence[ScoredBaseline] = []
    models_share_rows = "variant" not in checked.dataset.labels
    for of_model in rows_of_each_model(checked):
        model, rows, positions = of_model
        can_reuse_baselines = bool(baselines) and models_share_rows
        if checked.plan.has_points and not can_reuse_baselines:
            own_naive = {name: forecast[positions] for name, forecast in naive.items()}
            baselines = score_baselines(rows, own_naive, checked.plan.measures)
        partitions = partitions_of(checked, of_model, segments)
        diagnoses[model] = _diagnosis(checked, rows, baselines, partitions)
        if rows.obstacles and not diagnoses[model].faults:
            notes.append(_incomplete(checked, model, rows.obstacles[0]))
    return diagnoses, notes


def _diagnosis(
    checked: CheckedRows,
    rows: DiagnosedRows,
    baselines: Sequence[ScoredBaseline],
    partitions: Sequence[Partition],
) -> Diagnosis:
    inputs = CheckInputs(
        rows=rows,
        has_points=checked.plan.has_points,
        partitions=partitions,
        baselines=baselines,
        known_until=known_until(checked),
        claims=interval_claims(rows.prediction, checked.plan.measures),
    )
    line = Line(np.nan, np.nan)
    expected = []
    if inputs.has_points:
        line = least_squares(rows)
        expected = expected_ranges(rows.y_true, rows.y_pred, rows.weights, rows.sample_positions)
    on_same_rows = {
        baseline.name: scores_on_rows_of(baseline, rows)
        for baseline in baselines
        if baseline.n_rows < rows.n_rows
    }
    return Diagnosis(
        baselines=baselines,
        known_until=inputs.known_until,
        on_same_rows=on_same_rows,
        line=line,
        rmse_if_corrected=rows.score(RMSE, line.apply(rows.y_pred)),
        coverage=[(claim, share_held(rows, claim)) for claim in inputs.claims],
        expected=expected,
        faults=find_faults(inputs),
        looked_for=faults_looked_for(inputs),
    )


def _incomplete(checked: CheckedRows, model: int, obstacle: Wording) -> Note:
    subject: Wording = "The diagnosis"
    if checked.models is not None:
        subject += Message(" of {}", quoted(checked.models.names[model]))
    return _not_diagnosed(Message("{} is not complete: {}.", subject, obstacle))


def _not_diagnosed(message: Wording) -> Note:
    return Note(NoteCode.NOT_DIAGNOSED, message)
