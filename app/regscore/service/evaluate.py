"""The steps from rows or from a summary to a result. Each that was not asked for is skipped."""

from dataclasses import replace
from functools import partial

from regscore.core.data.dependence import INDEPENDENT
from regscore.core.messages import Note
from regscore.schemas.limits import Limits
from regscore.service.decision.findings import Finding
from regscore.service.decision.on_changes import findings_on_changes
from regscore.service.decision.on_evidence import (
    findings_on_answers,
    findings_on_answers_in_groups,
    findings_on_cautions,
)
from regscore.service.decision.on_gates import findings_on_dropped_groups, findings_on_gates
from regscore.service.decision.on_verdicts import findings_on_verdicts
from regscore.service.decision.recommendation import recommend
from regscore.service.decision.row_checks import cautions_in
from regscore.service.dependence import rescore_rows
from regscore.service.diagnosis.diagnose import diagnose
from regscore.service.gates import check_gate_options, check_gates
from regscore.service.models import Models, check_what_is_compared
from regscore.service.notes.on_dependence import notes_on_dependence
from regscore.service.notes.on_rows import notes_on_rows
from regscore.service.notes.on_scores import notes_on_scores
from regscore.service.plan import interval_options
from regscore.service.ranking import Rescore, rank_models
from regscore.service.reference.comparing import set_against_reference
from regscore.service.result import Origin, Result
from regscore.service.rows import CheckedRows
from regscore.service.segments import find_segments
from regscore.service.series_ranking import with_skill_and_win_rate
from regscore.service.slices import WHOLE
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.workload import enforce_resampling_work


def evaluate(data: CheckedRows | CheckedSummary, origin: Origin, limits: Limits) -> Result:
    """Score the rows or the summary, and add the gates, findings, recommendation and notes."""
    options = data.options
    label_lists = data.label_lists
    check_gate_options(options, has_groups=bool(label_lists))
    check_what_is_compared(options, data.models)
    _enforce_resampling_work(data, limits)
    rows = data if isinstance(data, CheckedRows) else None
    notes = list(data.notes)
    if rows:
        notes += notes_on_rows(rows)

    slices = [data.score(by, data.plan, data.models) for by in (WHOLE, *label_lists)]
    monitoring = None
    if options.reference:
        monitoring = set_against_reference(data, slices, limits)
        slices = list(monitoring.slices)
    whole = slices[0]
    notes += notes_on_dependence(whole, rows.dataset.dependence if rows else INDEPENDENT)
    gates = check_gates(slices, options, origin.match_rate)
    result = Result(
        options=options,
        origin=origin,
        rows=rows,
        models=data.models,
        slices=slices,
        n_dropped=data.n_dropped,
        dropped_keys=data.dropped_keys,
        gates=gates,
        monitoring=monitoring,
        findings=findings_on_gates(gates, whole.n_rows),
    )
    if rows and options.segments:
        result.segments, on_segments = find_segments(rows)
        notes += on_segments

    # Each step puts its findings first. Among equally grave ones, a reply keeps that order.
    if gates or options.reference or data.models:
        result.findings = [*_findings_on_evidence(data, result), *result.findings]
    if monitoring:
        result.findings = [*findings_on_changes(monitoring, options), *result.findings]
        notes += monitoring.notes
    if data.models:
        rescore = partial(rescore_rows, rows) if rows else data.score
        notes += _add_recommendation(result, data.models, rescore)

    result.notes = [*notes_on_scores(result), *notes, *origin.notes]
    return _with_diagnoses(result) if options.diagnose else result


def for_people(result: Result) -> Result:
    """The result as a table or a report shows it: with a diagnosis, unless the request declines.

    Merged summaries have no rows to diagnose, and `diagnose=true` has had its diagnosis already.
    """
    if result.options.diagnose is None and not result.origin.merged:
        return _with_diagnoses(result)
    return result


def _enforce_resampling_work(data: CheckedRows | CheckedSummary, limits: Limits) -> None:
    if intervals := interval_options(data.options):
        n_models = len(data.models.names) if data.models else 1
        enforce_resampling_work(data.plan, intervals, data.bootstrap_sizes(), n_models, limits)


def _findings_on_evidence(data: CheckedRows | CheckedSummary, result: Result) -> list[Finding]:
    """What can stop a model whatever its scores: cautions, missing answers and dropped groups."""
    models = data.models
    options = data.options
    cautions = cautions_in(data) if isinstance(data, CheckedRows) else data.cautions
    return [
        *findings_on_cautions(cautions, models, data.plan, options),
        *findings_on_answers(result.whole, models),
        *findings_on_answers_in_groups(result.slices, models, options),
        *findings_on_dropped_groups(result.whole, result.dropped_keys, models, options),
    ]


def _add_recommendation(result: Result, models: Models, rescore: Rescore) -> list[Note]:
    """Add a comparison's findings, ranking and recommendation. Gives the notes on the ranking."""
    on_verdicts = findings_on_verdicts(result.whole, models, result.options)
    result.findings = [*on_verdicts, *result.findings]
    result.ranking = rank_models(result.whole, models, rescore)
    result.recommendation = recommend(result.findings, models, result.ranking.order)
    if result.rows is None or "series" not in result.rows.columns.labels:
        return []
    result.ranking, notes = with_skill_and_win_rate(result.ranking, result.rows)
    return notes


def _with_diagnoses(result: Result) -> Result:
    diagnoses, notes = diagnose(result.rows, result.segments or ())
    return replace(result, diagnoses=diagnoses, notes=[*result.notes, *notes])
