"""Runs the checks on each model, and keeps the findings that no other explains."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import quoted
from regscore.service.diagnosis.baselines import Baseline, beaten_by_baseline, score_baselines
from regscore.service.diagnosis.calibration import Line, least_squares, miscalibrated
from regscore.service.diagnosis.coverage import Claim, coverage_off, interval_claims, share_held
from regscore.service.diagnosis.evidence import RMSE, Evidence
from regscore.service.diagnosis.mix_ups import log_scale, possible_leak, shifted_rows, wrong_unit
from regscore.service.diagnosis.naive import naive_forecasts
from regscore.service.rows import CheckedRows

NaiveForecasts = Mapping[str, Floats]

_FEWEST_ROWS = 10
_LEAST_SKILL = 0.02  # below this, a corrected model is only the mean in disguise


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    baselines: Sequence[Baseline]
    line: Line  # NaN where there is none
    rmse_if_corrected: float
    coverage: Sequence[tuple[Claim, float]]  # each with the share of the truths that it holds
    findings: Sequence[Note]  # the gravest first


@np.errstate(all="ignore")
def diagnose(rows: CheckedRows | None) -> tuple[dict[int, Diagnosis], list[Note]]:
    """By model, for those that can be diagnosed; and a note on whatever could not be checked."""
    if rows is None:
        way_out = f"To read a file whole, give {option('diagnose')}."
        cause = "There is no diagnosis, since the rows were streamed or summarized."
        return {}, [Note(NoteCode.NOT_DIAGNOSED, f"{cause} {way_out}")]
    if not rows.dataset.n_rows:
        return {}, [Note(NoteCode.NOT_DIAGNOSED, "There are no rows to diagnose.")]
    if rows.dataset.n_outputs > 1:
        return {}, [
            Note(
                NoteCode.NOT_DIAGNOSED,
                "There is no diagnosis of several outputs. Send one output at a time.",
            )
        ]
    diagnoses: dict[int, Diagnosis] = {}
    notes: list[Note] = []
    baselines: Sequence[Baseline] = []
    try:
        naive_of_all = naive_forecasts(rows)
    except InputError as fault:  # in a history that no metric reads, which must not stop the scores
        naive_of_all, notes = (
            {},
            [
                Note(
                    NoteCode.NOT_DIAGNOSED,
                    f"The diagnosis lacks the naive forecasts. {fault.message}",
                )
            ],
        )
    for model, evidence, naive in _evidence_of_models(rows, naive_of_all):
        if rows.plan.has_points and (not baselines or "variant" in rows.dataset.labels):
            baselines = score_baselines(evidence, naive, rows.plan.measures)
        claims = list(interval_claims(evidence.dataset.predictions[0], rows.plan.measures))
        line = least_squares(evidence) if rows.plan.has_points else Line(np.nan, np.nan)
        findings = _findings(evidence, baselines, claims, rows)
        if evidence.doubts and not findings:
            whose = f" of {quoted(rows.models.names[model])}" if rows.models else ""
            notes.append(
                Note(
                    NoteCode.NOT_DIAGNOSED,
                    f"The diagnosis{whose} is not complete: {evidence.doubts[0]}.",
                )
            )
        diagnoses[model] = Diagnosis(
            baselines=baselines,
            line=line,
            rmse_if_corrected=evidence.score(RMSE, line.apply(evidence.p)),
            coverage=[(claim, share_held(evidence, claim)) for claim in claims],
            findings=findings,
        )
    return diagnoses, notes


def _evidence_of_models(
    rows: CheckedRows, naive: NaiveForecasts
) -> Iterator[tuple[int, Evidence, NaiveForecasts]]:
    """Each with the naive forecasts of its rows."""
    dataset, asked = (
        rows.dataset,
        tuple(rows.plan.measures[at] for at in dict.fromkeys(rows.plan.labels.values())),
    )
    if rows.models is None or "variant" not in dataset.labels:
        for model, prediction in enumerate(dataset.predictions):
            yield model, Evidence(replace(dataset, predictions=[prediction]), asked, []), naive
        return
    model_of_row = dataset.labels["variant"].places_among(rows.models.names)
    for model in np.unique(model_of_row).tolist():
        own = np.flatnonzero(model_of_row == model)
        yield (
            model,
            Evidence(dataset, asked, []).of_rows(own),
            {name: point[own] for name, point in naive.items()},
        )


def _findings(
    evidence: Evidence, baselines: Sequence[Baseline], claims: Sequence[Claim], rows: CheckedRows
) -> list[Note]:
    if len(evidence.y) < _FEWEST_ROWS:
        evidence.doubts.append(f"the checks need at least {_FEWEST_ROWS} rows")
    elif not np.isfinite(evidence.rmse + evidence.spread):
        evidence.doubts.append("the values are too large or too small to be squared")
    if evidence.doubts:
        return []
    if not rows.plan.has_points:
        return list(filter(None, [coverage_off(evidence, claims)]))
    if mix_up := log_scale(evidence) or wrong_unit(evidence) or shifted_rows(evidence):
        return [mix_up]  # it explains whatever else would be found

    looks_one_step_back = rows.columns.history is None and "cutoff" not in rows.columns.times
    beaten, correction = (
        beaten_by_baseline(evidence, baselines, looks_one_step_back),
        miscalibrated(evidence),
    )
    if beaten and correction:
        corrected = evidence.corrected(correction.line.apply(evidence.p))
        if corrected.rmse > (1 - _LEAST_SKILL) * evidence.spread:
            correction = None
        elif not beaten_by_baseline(corrected, baselines, looks_one_step_back):
            beaten = None
    found = [
        possible_leak(evidence),
        beaten,
        correction and correction.note,
        coverage_off(evidence, claims),
    ]
    return [each for each in found if each]
