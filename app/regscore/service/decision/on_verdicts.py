"""The findings on each challenger, from its verdicts on all rows.

Verdicts in groups do not decide, since among many groups some come by chance.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.metrics.skill import r2
from regscore.schemas.options import Options
from regscore.service.decision.findings import OUTCOMES, Finding, gravest_first
from regscore.service.decision.outlook import rows_to_clear
from regscore.service.diagnosis.diagnosed_rows import shortfall
from regscore.service.models import Models
from regscore.service.plan import Plan, has_default_metrics
from regscore.service.slices import OVERALL, ScoredSlice

# As a share of the baseline's distance from a perfect score. A smaller gain is negligible: with
# enough rows, even a difference by rounding gets a verdict.
LEAST_GAIN = 0.001


def findings_on_verdicts(whole: ScoredSlice, models: Models, options: Options) -> list[Finding]:
    if not models.challengers:
        return [Finding(code=ReasonCode.NO_VERDICT, model=None)]
    findings = []
    for model in models.challengers:
        findings += _of_challenger(whole, models, model, options)
    return findings


def _of_challenger(
    whole: ScoredSlice, models: Models, model: int, options: Options
) -> list[Finding]:
    """One challenger's findings, the gravest first. Metrics with the same code share a finding."""
    standings = {
        position: _standing(whole, models, model, position, options)
        for position in _deciding_positions(whole.plan, options)
    }
    if has_default_metrics(options) and _only_mae_objects(whole.plan, standings):
        return [_disagreement(whole, model)]

    is_better_by_some = ReasonCode.BETTER in standings.values()
    by_code: dict[ReasonCode, list[int]] = {}
    for position, code in standings.items():
        # An inconclusive metric passes, so the gain in another would be enough for a switch.
        would_be_passed_over = is_better_by_some and code == ReasonCode.INCONCLUSIVE
        if would_be_passed_over and whole.difference(model, position).looks_far_worse(margin=0):
            by_code.setdefault(ReasonCode.MAY_BE_FAR_WORSE, []).append(position)
        else:
            by_code.setdefault(code, []).append(position)
    findings = [_finding(code, whole, model, positions) for code, positions in by_code.items()]

    # Something must decide. Gates can, unless a margin or a rollout asks for proof.
    asks_for_proof = options.margin is not None or _is_rollout(models, options)
    gates_can_decide = bool(whole.plan.gates) and not asks_for_proof
    no_metric_decides = list(by_code) == [ReasonCode.NOT_DECIDING]
    if no_metric_decides and not gates_can_decide:
        return [replace(findings[0], code=ReasonCode.NO_VERDICT, can_be_settled=False)]
    return gravest_first(findings)


def _deciding_positions(plan: Plan, options: Options) -> list[int]:
    """The positions of the metrics that decide: those asked for, less R² among the defaults.

    MSE speaks for R² there. R² adds only the spread of the truth, in which variants differ by
    chance. And a margin on a small R² would be far stricter than on the errors.
    """
    if not has_default_metrics(options):
        return plan.asked
    return [position for position in plan.asked if plan.measures[position].metric is not r2]


def _only_mae_objects(plan: Plan, standings: Mapping[int, ReasonCode]) -> bool:
    """Whether the challenger fails by MAE, and yet is better by MSE.

    On a skewed target, MAE favours a baseline that predicts too little, or always zero.
    """
    is_worse = OUTCOMES[standings[plan.labels["mae"]]] == "fail"
    return is_worse and standings[plan.labels["mse"]] == ReasonCode.BETTER


def _disagreement(whole: ScoredSlice, model: int) -> Finding:
    differences = [whole.difference(model, whole.plan.labels[name]) for name in ("mae", "rmse")]
    return Finding(code=ReasonCode.METRICS_DISAGREE, model=model, differences=differences)


def _finding(code: ReasonCode, whole: ScoredSlice, model: int, positions: list[int]) -> Finding:
    """One finding on the metrics at `positions`.

    Where more rows could settle it, the metric that needs the most rows comes first.
    """
    rows_needed = None
    if code in (ReasonCode.MARGIN_UNPROVEN, ReasonCode.NOT_YET_TOLD_APART):
        needs = {position: _rows_needed(whole, model, position) for position in positions}
        positions = sorted(positions, key=lambda position: -needs[position])
        rows_needed = needs[positions[0]]
    differences = [whole.difference(model, position) for position in positions]
    return Finding(code=code, model=model, differences=differences, rows_needed=rows_needed)


def _rows_needed(whole: ScoredSlice, model: int, position: int) -> float:
    assert whole.verdicts is not None
    loss, _, most_loss = whole.difference(model, position).loss
    assert loss is not None
    assert most_loss is not None
    allowed = float(whole.verdicts.allowed_loss[model, position, OVERALL, 0])
    return rows_to_clear(whole.n_rows, room=allowed - loss, margin_of_error=most_loss - loss)


def _is_rollout(models: Models, options: Options) -> bool:
    """Whether a new model is on trial in live traffic. Too little evidence then means "wait"."""
    return models.are_variants or options.paired or bool(options.sequential)


def _standing(
    whole: ScoredSlice, models: Models, model: int, position: int, options: Options
) -> ReasonCode:
    """The code of the finding on one metric."""
    assert whole.verdicts is not None
    at = (model, position, OVERALL, 0)  # All rows are one group.
    verdict = str(whole.verdicts.verdict[at])
    if verdict == "undefined":
        is_shared = (model, position) in models.shared  # It reads only the baseline's columns.
        is_due = _is_due_a_verdict(whole.plan, position) and not is_shared
        return ReasonCode.NO_VERDICT if is_due else ReasonCode.NOT_DECIDING
    if options.margin is not None:
        if verdict == "better":
            return ReasonCode.BETTER
        if whole.verdicts.within_margin[at]:
            return ReasonCode.WITHIN_MARGIN
        if whole.verdicts.beyond_margin[at]:
            return ReasonCode.BEYOND_MARGIN
        return ReasonCode.MARGIN_UNPROVEN
    if verdict == "better":
        is_worth_it = _gain(whole, models, model, position) >= LEAST_GAIN
        return ReasonCode.BETTER if is_worth_it else ReasonCode.NEGLIGIBLE_GAIN
    if verdict == "worse":
        return ReasonCode.WORSE
    if _is_rollout(models, options):
        return ReasonCode.NOT_YET_TOLD_APART
    return ReasonCode.INCONCLUSIVE


@np.errstate(all="ignore")
def _gain(whole: ScoredSlice, models: Models, model: int, position: int) -> float:
    """The model's gain, as a share of the baseline's distance from a perfect score."""
    measure = whole.plan.measures[position]
    of_baseline = float(whole.scores[models.baseline, position, OVERALL, 0])
    from_perfect = shortfall(measure, of_baseline)
    # Where a perfect score is zero, or has no finite value, the score's own size stands in.
    if measure.metric.best == "zero" or not np.isfinite(from_perfect):
        from_perfect = abs(of_baseline)
    gain = abs(whole.difference(model, position).absolute.value or 0)
    return float(np.divide(gain, from_perfect))


def _is_due_a_verdict(plan: Plan, position: int) -> bool:
    """Whether the caller named the metric, and enough rows would give it a verdict."""
    metric = plan.measures[position].metric
    return position in plan.named and metric.best != "none" and metric.rests_on != "extreme"
