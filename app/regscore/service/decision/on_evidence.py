"""The findings on what the scores rest on: too few answers, a leak, or a total that is far off."""

from collections.abc import Sequence
from itertools import product

from regscore.core.codes import ReasonCode
from regscore.core.data.arrays import Floats
from regscore.core.inference.gates import Tally
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.core.rounding import percent
from regscore.schemas.options import Options
from regscore.service.cautions import Caution
from regscore.service.decision.findings import Finding
from regscore.service.models import Models, judged_models
from regscore.service.plan import Plan, has_default_metrics
from regscore.service.slices import ScoredSlice

LEAST_ANSWER_RATE = 0.95
_LEAST_ANSWER_RATE_OF_A_GROUP = 0.5  # A small group misses 95% by chance.
_MOST_ANSWER_GAP = 0.05  # by which a challenger's answer rate may lie below the baseline's
_DECIMALS = 12  # Rates are rounded, so that float error does not push one across its limit.


def findings_on_answers(whole: ScoredSlice, models: Models | None) -> list[Finding]:
    """A finding for each model that answers too few rows, unless a gate sets its own floor.

    A model that gives no answer where it is unsure keeps its worst rows out of its scores.
    """
    if whole.answer_rates is None or _gates_the_answer_rate(whole.plan):
        return []
    rates = _rates_of_models(whole.answer_rates).round(_DECIMALS)
    uneven = seldom_answering(whole, models) if models else []
    findings = []
    for model in judged_models(models):
        if rates[model] < LEAST_ANSWER_RATE:
            code = ReasonCode.UNEVEN_MISSING if model in uneven else ReasonCode.FEW_ANSWERS
            findings.append(Finding(code=code, model=model))
    if findings and models and not models.are_variants:
        findings += _on_rows_left_out(rates, models)
    return findings


def findings_on_answers_in_groups(
    slices: Sequence[ScoredSlice], models: Models | None, options: Options
) -> list[Finding]:
    """A finding where a model answers under half of a gated group. The overall rate hides that."""
    whole, *of_lists = slices
    if not (options.gate_groups and whole.plan.gates) or _gates_the_answer_rate(whole.plan):
        return []
    findings = []
    for scored, model in product(of_lists, judged_models(models)):
        is_gated = scored.sizes_of(model) >= options.min_group_size
        is_sparse = is_gated & (scored.answer_rate_of(model) < _LEAST_ANSWER_RATE_OF_A_GROUP)
        if is_sparse.any():
            groups = scored.name_groups(is_sparse)
            cause = Message("has a prediction for under half of the rows in {}", groups)
            findings.append(Finding(code=ReasonCode.FEW_ANSWERS, model=model, cause=cause))
    return findings


def _gates_the_answer_rate(plan: Plan) -> bool:
    """Whether the caller set a floor on the answer rate, which then replaces the floors here."""
    return any(gate.subject is Tally.answer_rate and not gate.is_ceiling for gate in plan.gates)


def _on_rows_left_out(rates: Floats, models: Models) -> list[Finding]:
    """A finding on each challenger that answers enough rows, beside one that does not.

    The models are scored on the rows that all of them answer, so the gaps of one model can hide the
    worst rows of another.
    """
    sparsest = min(models.challengers, key=lambda model: rates[model])
    cause = Message(
        "was not scored on the {} of the rows for which {} has no prediction",
        percent(1 - rates[sparsest], digits=3),
        quoted(models.names[sparsest]),
    )
    return [
        Finding(code=ReasonCode.ROWS_LEFT_OUT, model=model, cause=cause)
        for model in models.challengers
        if rates[model] >= LEAST_ANSWER_RATE
    ]


def seldom_answering(whole: ScoredSlice, models: Models) -> list[int]:
    """The challengers that answer far less often than the baseline."""
    if whole.answer_rates is None:
        return []
    rates = _rates_of_models(whole.answer_rates)
    gaps = (rates[models.baseline] - rates).round(_DECIMALS)
    return [model for model in models.challengers if gaps[model] > _MOST_ANSWER_GAP]


def _rates_of_models(answer_rates: Floats) -> Floats:
    """The rates are shaped (models, groups), and the slice of all rows has one group."""
    return answer_rates[:, 0]


def findings_on_cautions(
    cautions: Sequence[Caution], models: Models | None, plan: Plan, options: Options
) -> list[Finding]:
    """A finding for each caution, except where the caller has said what matters.

    TOTAL_OFF is skipped if the caller chose the metrics. FEW_ANSWERS, which as a caution goes by
    weight and not by rows, is skipped if a gate sets a floor on the answer rate.
    """
    codes = [ReasonCode.POSSIBLE_LEAK]
    if has_default_metrics(options):
        codes.append(ReasonCode.TOTAL_OFF)
    if not _gates_the_answer_rate(plan):
        codes.append(ReasonCode.FEW_ANSWERS)
    names = list(models.names) if models else [""]
    return [
        Finding(code=ReasonCode(each.code), model=names.index(each.model), cause=each.message)
        for each in cautions
        if each.code in codes and each.model in names
    ]
