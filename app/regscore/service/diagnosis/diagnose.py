"""Diagnoses each model of a request."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.phrases import quoted
from regscore.service.diagnosis.baselines import ScoredBaseline, score_baselines
from regscore.service.diagnosis.claims import CoverageClaim, interval_claims, share_held
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows, rows_of_each_model
from regscore.service.diagnosis.findings import find_faults
from regscore.service.diagnosis.lines import Line, least_squares
from regscore.service.diagnosis.naive import naive_forecasts
from regscore.service.rows import CheckedRows


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    baselines: Sequence[ScoredBaseline]
    line: Line  # NaN where there is none
    rmse_if_corrected: float
    coverage: Sequence[tuple[CoverageClaim, float]]  # each with the share of truths that it holds
    findings: Sequence[Note]  # the gravest first


@np.errstate(all="ignore")
def diagnose(rows: CheckedRows | None) -> tuple[dict[int, Diagnosis], list[Note]]:
    """By model, for those that can be diagnosed; and notes on whatever could not be checked."""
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
    return _diagnose_models(rows)


def _diagnose_models(checked: CheckedRows) -> tuple[dict[int, Diagnosis], list[Note]]:
    notes = []
    try:
        naive = naive_forecasts(checked)
    except InputError as error:  # in a history that no metric reads, which must not stop the scores
        naive = {}
        message = Message("The diagnosis lacks the naive forecasts. {}", error.message)
        notes.append(_not_diagnosed(message))

    diagnoses = {}
    baselines: Sequence[ScoredBaseline] = []
    models_share_rows = "variant" not in checked.dataset.labels
    for model, rows, positions in rows_of_each_model(checked):
        has_baselines = baselines and models_share_rows
        if checked.plan.has_points and not has_baselines:
            own_naive = {name: forecast[positions] for name, forecast in naive.items()}
            baselines = score_baselines(rows, own_naive, checked.plan.measures)
        diagnoses[model] = _diagnosis(checked, rows, baselines)
        if rows.obstacles and not diagnoses[model].findings:
            notes.append(_incomplete(checked, model, rows.obstacles[0]))
    return diagnoses, notes


def _diagnosis(
    checked: CheckedRows, rows: DiagnosedRows, baselines: Sequence[ScoredBaseline]
) -> Diagnosis:
    claims = interval_claims(rows.prediction, checked.plan.measures)
    line = least_squares(rows) if checked.plan.has_points else Line(np.nan, np.nan)
    faults = find_faults(checked, rows, baselines, claims)
    return Diagnosis(
        baselines=baselines,
        line=line,
        rmse_if_corrected=rows.score(RMSE, line.apply(rows.y_pred)),
        coverage=[(claim, share_held(rows, claim)) for claim in claims],
        findings=[fault.note() for fault in faults],
    )


def _incomplete(checked: CheckedRows, model: int, obstacle: Wording) -> Note:
    subject: Wording = "The diagnosis"
    if checked.models is not None:
        subject += Message(" of {}", quoted(checked.models.names[model]))
    return _not_diagnosed(Message("{} is not complete: {}.", subject, obstacle))


def _not_diagnosed(message: Wording) -> Note:
    return Note(NoteCode.NOT_DIAGNOSED, message)
