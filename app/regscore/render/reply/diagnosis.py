"""A model's diagnosis in a reply."""

from collections.abc import Mapping

import numpy as np

from regscore.core.diagnosis.expected import ExpectedRange
from regscore.core.metrics.measure import Measure
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.groups import condition_of_segment
from regscore.service.diagnosis.baselines import CONSTANT_BASELINES, ScoredBaseline
from regscore.service.diagnosis.checks.faulty_parts import FaultyPart
from regscore.service.diagnosis.claims import CoverageClaim
from regscore.service.diagnosis.findings import Correctable, Fault


def diagnosis_entry(context: ReplyContext, model: int) -> ReplyEntry:
    diagnosis = context.result.diagnoses[model]
    n_rows = int(context.result.whole.sizes_of(model)[0])
    baselines = [_baseline_entry(context, baseline, n_rows) for baseline in diagnosis.baselines]
    entry: ReplyEntry = {"baselines": baselines}
    if any(baseline.name not in CONSTANT_BASELINES for baseline in diagnosis.baselines):
        entry["known_until"] = diagnosis.known_until
    if diagnosis.on_same_rows:
        entry["on_same_rows"] = {
            name: {"metrics": _by_label(context, scores)}
            for name, scores in diagnosis.on_same_rows.items()
        }
    if diagnosis.expected:
        entry["expected"] = [_expected_entry(each) for each in diagnosis.expected]

    calibration = {
        "slope": diagnosis.line.slope,
        "intercept": diagnosis.line.intercept,
        "rmse_if_corrected": diagnosis.rmse_if_corrected,
    }
    if np.isfinite(list(calibration.values())).all():
        entry["calibration"] = calibration
    if diagnosis.coverage:
        entry["coverage"] = [_coverage_entry(claim, held) for claim, held in diagnosis.coverage]
    entry["findings"] = [_finding_entry(context, fault) for fault in diagnosis.faults]
    if diagnosis.looked_for and not diagnosis.faults:
        entry["checked"] = [str(code) for code in diagnosis.looked_for]
    return entry


def _finding_entry(context: ReplyContext, fault: Fault) -> ReplyEntry:
    entry = context.reason(fault.note())
    if isinstance(fault, Correctable) and fault.correction is not None:
        slope, intercept = fault.correction
        entry["correction"] = {"scale": float(slope), "offset": float(intercept)}
    if isinstance(fault, FaultyPart):
        entry["by"] = fault.partition.by
        entry["key"] = fault.key
        if fault.partition.conditions:
            entry["where"] = [condition_of_segment(each) for each in fault.partition.conditions]
    return entry


def _expected_entry(expected: ExpectedRange) -> ReplyEntry:
    return {
        "from": expected.start,
        "to": expected.end,
        "n": expected.n_rows,
        "low": expected.low,
        "high": expected.high,
    }


def _by_label(context: ReplyContext, scores: Mapping[Measure, float]) -> dict[str, float]:
    """The scores under the labels that the caller gave their metrics."""
    measures = context.result.whole.plan.measures
    return {
        label: scores[measures[position]]
        for label, position in context.labels.items()
        if measures[position] in scores
    }


def _baseline_entry(context: ReplyContext, baseline: ScoredBaseline, n_rows: int) -> ReplyEntry:
    entry: ReplyEntry = {"name": baseline.name, "metrics": _by_label(context, baseline.scores)}
    if baseline.n_rows < n_rows:
        entry["n"] = baseline.n_rows
    return entry


def _coverage_entry(claim: CoverageClaim, share_held: float) -> ReplyEntry:
    if claim.level is None:
        return {"interval": claim.name, "observed": share_held}
    return {"interval": claim.name, "level": claim.level, "observed": share_held}
