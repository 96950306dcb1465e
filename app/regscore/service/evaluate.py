"""The steps from rows or from a summary to a result."""

from dataclasses import replace

from regscore.schemas.limits import Limits
from regscore.service.changes import Changes, find_changes
from regscore.service.decision import (
    findings_on_changes,
    findings_on_gates,
    findings_on_verdicts,
    recommend,
)
from regscore.service.diagnosis.diagnose import diagnose
from regscore.service.gates import check_gate_options, check_gates
from regscore.service.models import check_what_is_compared
from regscore.service.notes import CHECKS
from regscore.service.plan import method_of
from regscore.service.ranking import rank_models, with_series
from regscore.service.result import Origin, Result
from regscore.service.row_notes import notes_on_rows
from regscore.service.rows import CheckedRows
from regscore.service.segments import find_segments
from regscore.service.slices import WHOLE
from regscore.service.summaries.checked import CheckedSummary


def evaluate(data: CheckedRows | CheckedSummary, origin: Origin, limits: Limits) -> Result:
    options, plan, models = data.options, data.plan, data.models
    rows = data if isinstance(data, CheckedRows) else None
    dropped_keys = data.dropped_keys
    check_gate_options(options, has_groups=bool(dropped_keys))
    check_what_is_compared(options, models)
    if method := method_of(options):
        plan.enforce_resampling_work(
            method, data.resampling_sizes(), len(models.names) if models else 1, limits
        )
    notes = [*data.notes, *(notes_on_rows(rows) if rows else ())]

    slices = [data.score(by, plan, models) for by in (WHOLE, *dropped_keys)]
    segments = find_segments(rows, notes) if rows and options.segments else None
    gates = check_gates(slices, options, origin.match_rate)
    findings = list(findings_on_gates(gates, models, options))
    changes, ranking, recommendation = list[Changes](), None, None
    if options.reference:
        changes, on_changes = find_changes(slices, options, limits)
        findings, notes = [*findings_on_changes(changes), *findings], [*notes, *on_changes]
    if models is not None:
        findings = [*findings_on_verdicts(slices[0], models, options), *findings]
        ranking = rank_models(slices[0], models, data.score)
        if rows and "series" in rows.columns.labels:
            ranking = with_series(ranking, rows, notes)
        recommendation = recommend(findings, models, ranking.order)

    result = Result(
        options=options,
        origin=origin,
        rows=rows,
        models=models,
        slices=slices,
        n_dropped=data.n_dropped,
        dropped_keys=dropped_keys,
        segments=segments,
        gates=gates,
        changes=changes,
        findings=findings,
        ranking=ranking,
        recommendation=recommendation,
        notes=[],
    )
    result.notes = [*(note for check in CHECKS for note in check(result)), *notes, *origin.notes]
    return _with_diagnoses(result) if options.diagnose else result


def for_people(result: Result) -> Result:
    """A table or a report is diagnosed unless the request says otherwise."""
    return (
        _with_diagnoses(result)
        if result.options.diagnose is None and not result.origin.merged
        else result
    )


def _with_diagnoses(result: Result) -> Result:
    diagnoses, notes = diagnose(result.rows)
    return replace(result, diagnoses=diagnoses, notes=[*result.notes, *notes])
