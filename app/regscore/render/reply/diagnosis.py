"""A model's diagnosis in a reply."""

import numpy as np

from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.service.diagnosis.baselines import ScoredBaseline
from regscore.service.diagnosis.claims import CoverageClaim


def diagnosis_entry(context: ReplyContext, model: int) -> ReplyEntry:
    diagnosis = context.result.diagnoses[model]
    n_rows = int(context.result.whole.sizes_of(model)[0])
    baselines = [_baseline_entry(context, baseline, n_rows) for baseline in diagnosis.baselines]
    entry: ReplyEntry = {"baselines": baselines}

    calibration = {
        "slope": diagnosis.line.slope,
        "intercept": diagnosis.line.intercept,
        "rmse_if_corrected": diagnosis.rmse_if_corrected,
    }
    if np.isfinite(list(calibration.values())).all():
        entry["calibration"] = calibration
    if diagnosis.coverage:
        entry["coverage"] = [_coverage_entry(claim, held) for claim, held in diagnosis.coverage]
    entry["findings"] = [context.reason(finding) for finding in diagnosis.findings]
    return entry


def _baseline_entry(context: ReplyContext, baseline: ScoredBaseline, n_rows: int) -> ReplyEntry:
    measures = context.result.whole.plan.measures
    metrics = {
        label: baseline.scores[measures[position]]
        for label, position in context.labels.items()
        if measures[position] in baseline.scores
    }
    entry: ReplyEntry = {"name": baseline.name, "metrics": metrics}
    if baseline.n_rows < n_rows:
        entry["n"] = baseline.n_rows
    return entry


def _coverage_entry(claim: CoverageClaim, share_held: float) -> ReplyEntry:
    if claim.level is None:
        return {"interval": claim.name, "observed": share_held}
    return {"interval": claim.name, "level": claim.level, "observed": share_held}
