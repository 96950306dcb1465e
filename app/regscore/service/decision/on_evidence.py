"""The findings on what the scores rest on: too few answers, a leak, or a total that is far off."""

from collections.abc import Sequence

from regscore.core.codes import ReasonCode
from regscore.core.inference.gates import Tally
from regscore.schemas.options import BASIC_METRICS, Options
from regscore.service.cautions import Caution
from regscore.service.decision.findings import Finding
from regscore.service.models import Models
from regscore.service.slices import ScoredSlice

LEAST_ANSWER_RATE = 0.95
_MOST_ANSWER_GAP = 0.05
_DECIMALS = 12  # Rates are rounded, so that float error does not push one across its limit.


def findings_on_answers(whole: ScoredSlice, models: Models | None) -> list[Finding]:
    """A finding for each model that answers too few rows, unless a gate sets its own floor.

    A model that gives no answer where it is unsure keeps its worst rows out of its scores.
    """
    gates = whole.plan.gates
    has_own_floor = any(gate.subject is Tally.answer_rate and not gate.is_ceiling for gate in gates)
    if whole.answer_rates is None or has_own_floor:
        return []
    rates = whole.answer_rates[:, 0].round(_DECIMALS)
    uneven = seldom_answering(whole, models) if models else []
    findings = []
    for model in models.challengers if models else [0]:
        if rates[model] < LEAST_ANSWER_RATE:
            code = ReasonCode.UNEVEN_MISSING if model in uneven else ReasonCode.FEW_ANSWERS
            findings.append(Finding(code=code, model=model))
    return findings


def seldom_answering(whole: ScoredSlice, models: Models) -> list[int]:
    """The challengers that answer far less often than the baseline."""
    if whole.answer_rates is None:
        return []
    rates = whole.answer_rates[:, 0]
    gaps = (rates[models.baseline] - rates).round(_DECIMALS)
    return [model for model in models.challengers if gaps[model] > _MOST_ANSWER_GAP]


def findings_on_cautions(
    cautions: Sequence[Caution], models: Models | None, options: Options
) -> list[Finding]:
    """A finding for each possible leak and, with the default metrics, each total that is far off.

    A caller who names the metrics has said by them whether the total matters.
    """
    codes = [ReasonCode.POSSIBLE_LEAK]
    if tuple(options.metrics) == BASIC_METRICS:
        codes.append(ReasonCode.TOTAL_OFF)
    names = list(models.names) if models else [""]
    return [
        Finding(code=ReasonCode(each.code), model=names.index(each.model), cause=each.message)
        for each in cautions
        if each.code in codes and each.model in names
    ]
