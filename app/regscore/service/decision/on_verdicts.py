"""The findings on each challenger. Verdicts in groups do not decide, since some are chance."""

from regscore.core.codes import ReasonCode
from regscore.core.inference.gates import Tally
from regscore.core.inference.verdicts import ScoreDifference
from regscore.schemas.options import Options
from regscore.service.decision.findings import Finding, gravest_first
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import ScoredSlice

_MOST_ANSWER_GAP = 0.05


def findings_on_verdicts(whole: ScoredSlice, models: Models, options: Options) -> list[Finding]:
    if not models.challengers:
        return [Finding(code=ReasonCode.NO_VERDICT, model=None)]
    findings = []
    for model in models.challengers:
        findings += _of_challenger(whole, models, model, options)
    gates = whole.plan.gates
    if not any(gate.subject is Tally.answer_rate and not gate.is_ceiling for gate in gates):
        for model in seldom_answering(whole, models):
            findings.append(Finding(code=ReasonCode.UNEVEN_MISSING, model=model))
    return findings


def seldom_answering(whole: ScoredSlice, models: Models) -> list[int]:
    """A model that gives no answer where it is unsure takes its worst rows out of the test."""
    if whole.answer_rates is None:
        return []
    rates = whole.answer_rates[:, 0]
    gaps = (rates[models.baseline] - rates).round(12)
    return [model for model in models.challengers if gaps[model] > _MOST_ANSWER_GAP]


def _of_challenger(
    whole: ScoredSlice, models: Models, model: int, options: Options
) -> list[Finding]:
    by_code: dict[ReasonCode, list[ScoreDifference]] = {}
    for position in whole.plan.asked:
        code = _standing(whole, models, model, position, options)
        by_code.setdefault(code, []).append(whole.change(model, position))

    # Something must decide. Gates can, unless a margin or a rollout asks for proof.
    asks_for_proof = options.margin is not None or _is_rollout(models, options)
    if list(by_code) == [ReasonCode.NOT_DECIDING] and (asks_for_proof or not whole.plan.gates):
        changes = by_code[ReasonCode.NOT_DECIDING]
        code = ReasonCode.NO_VERDICT
        return [Finding(code=code, model=model, changes=changes, can_be_settled=False)]
    return gravest_first(Finding(code=code, model=model, changes=by_code[code]) for code in by_code)


def _is_rollout(models: Models, options: Options) -> bool:
    """A new model is then on trial, and a lack of evidence must not promote it."""
    return models.are_variants or options.paired or options.sequential


def _standing(
    whole: ScoredSlice, models: Models, model: int, position: int, options: Options
) -> ReasonCode:
    """The code of the finding on one metric."""
    assert whole.verdicts is not None
    at = (model, position, 0, 0)
    verdict = str(whole.verdicts.verdict[at])
    if verdict == "undefined":
        is_due = _is_due_a_verdict(whole.plan, position, options)
        if is_due and (model, position) not in models.shared:
            return ReasonCode.NO_VERDICT
        return ReasonCode.NOT_DECIDING
    if verdict == "better":
        return ReasonCode.BETTER
    if options.margin is not None:
        if whole.verdicts.within_margin[at]:
            return ReasonCode.WITHIN_MARGIN
        if whole.verdicts.beyond_margin[at]:
            return ReasonCode.BEYOND_MARGIN
        return ReasonCode.MARGIN_UNPROVEN
    if verdict == "worse":
        return ReasonCode.WORSE
    if _is_rollout(models, options):
        return ReasonCode.NOT_YET_TOLD_APART
    return ReasonCode.INCONCLUSIVE


def _is_due_a_verdict(plan: Plan, position: int, options: Options) -> bool:
    """Whether the caller named the metric, and enough rows would give it a verdict."""
    measure = plan.measures[position]
    if measure.metric.best == "none" or measure.metric.rests_on == "extreme":
        return False
    return position in plan.named and (measure.is_mergeable or not options.sequential)
