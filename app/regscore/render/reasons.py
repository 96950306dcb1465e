"""The decision's findings and the recommendation, in words."""

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.inference.gates import Tally
from regscore.core.messages import Note, option
from regscore.core.metrics.measure import listed_metrics
from regscore.core.phrases import counted, quoted
from regscore.core.rounding import Estimate, exact_percent, written, written_estimate
from regscore.schemas.replies import Action
from regscore.service.decision.findings import Finding
from regscore.service.gates import GateChecks
from regscore.service.notes.on_scores import answer_rates_in_words
from regscore.service.result import Result
from regscore.service.slices import WHOLE

_MOST_FIGURES = 3
_REASONS = {
    "worse": "{model} is worse than {baseline} on {metrics}.",
    "beyond_margin": "{model} is worse than {baseline} by more than the margin on {metrics}.",
    "margin_unproven": "{model} is not yet shown to be within the margin of {baseline} on {metrics}.",
    "no_verdict": "{model} has no verdict on {metrics}, for lack of a value or an interval.",
    "not_yet_told_apart": "{model} cannot yet be told from {baseline} on {metrics}. "
    "More rows, or a margin, may settle it.",
    "better": "{model} is better than {baseline} on {metrics}.",
    "within_margin": "{model} is within the margin of {baseline} on {metrics}.",
    "inconclusive": "{model} cannot be told from {baseline} on {metrics}. That does not show it to be as good: to ask "
    f"that, give {option('margin')}.",
    "not_deciding": "The decision on {model} leaves out {metrics}, on which there can be no verdict.",
}
_NOTHING_DECIDES = (
    "{model} can have no verdict on {metrics}, as with any metric that has no direction, no interval or the "
    "baseline's own bounds. Add a metric that can decide, such as mae or interval_score@0.8."
)
# What follows the deciding number in a recommendation.
_SIGNIFICANCE = {
    "beyond_margin": ", which is beyond the {margin} margin",
    "margin_unproven": ", which is not yet shown to be within the {margin} margin",
    "within_margin": ", which is within the {margin} margin",
    "not_yet_told_apart": ", which could still be chance",
    "inconclusive": ", so the two cannot be told apart",
    "no_verdict": ", with too little evidence for a verdict",
    "not_deciding": ", and that metric can give no verdict",
}
_OPENINGS: dict[Action, str] = {
    "switch": "Switch to {}",
    "wait": "Wait, and stay on {}",
    "keep": "Keep {}",
    "none": "Ship none of the models",
}
_OPENINGS_FOR_A_CANARY: dict[Action, str] = {
    **_OPENINGS,
    "switch": "Promote {}",
    "keep": "Roll back to {}",
}


def reason_for(finding: Finding, result: Result) -> Note:
    if finding.groups:
        return Note(finding.code, _against_the_reference(finding, result))
    if not finding.changes:
        clause = _clause(finding, result, _name(result, finding.model))
        return Note(finding.code, f"{clause[0].upper()}{clause[1:]}.{_advice(finding)}")
    assert result.models is not None
    words = _REASONS[finding.code] if finding.can_be_settled else _NOTHING_DECIDES
    model, baseline = _name(result, finding.model), _name(result, result.models.baseline)
    metrics = listed_metrics([change.measure for change in finding.changes])
    return Note(finding.code, words.format(model=model, baseline=baseline, metrics=metrics))


def recommendation_in_words(result: Result) -> str:
    """One sentence, which holds the deciding number."""
    assert result.recommendation is not None
    action, model, grounds = result.recommendation
    opening = (
        _OPENINGS_FOR_A_CANARY if result.models and result.models.are_variants else _OPENINGS
    )[action]
    # "It" must stand for the model of the opening, with no other in between.
    is_sole_subject = all(each.model == model for each in grounds)
    clauses = [
        _clause(each, result, "it" if is_sole_subject else _name(result, each.model))
        for each in grounds
    ]
    return f"{opening.format(_name(result, model))}: {', and '.join(clauses)}."


def _against_the_reference(finding: Finding, result: Result) -> str:
    assert finding.groups is not None
    if not finding.changes:
        rows = counted(int(result.whole.sizes[0]), "row")
        return f"The model cannot be set against its reference: on {rows}, no metric that could decide has an interval."
    (scored, groups), change, margin = finding.groups, finding.changes[0], result.options.margin
    verdict = "worse" if finding.code == "degraded" else "not shown to be worse"
    by_margin = f" by more than {exact_percent(margin)}" if margin else ""
    figure = f"its {change.measure.short_title} is {change.in_words()}"
    if groups.sum() > 1:
        figure += " in the first"
    return f"The model is {verdict} than its reference{by_margin}{scored.where(groups)}: {figure}."


def _name(result: Result, model: int | None) -> str:
    return (
        "the model"
        if result.models is None or model is None
        else quoted(result.models.names[model])
    )


def _clause(finding: Finding, result: Result, who: str) -> str:
    if finding.model is None:
        return "no variant but the baseline has been seen yet"
    if finding.gates:
        return f"{who} {_on_gates(finding)}"
    if finding.code == "uneven_missing":
        return answer_rates_in_words(result, finding.model)
    change = finding.changes[0]
    subject = (
        f"its {change.measure.short_title}"
        if who == "it"
        else f"the {change.measure.short_title} of {who}"
    )
    if change.absolute.value is None:
        n_rows = int(result.whole.sizes_of(finding.model)[0])
        return f"{subject} cannot be set against the baseline's, on {counted(n_rows, 'row')}"
    figure = change.in_words()
    if not change.absolute.value:
        score = result.whole.scores[finding.model, result.whole.plan.position(change.measure), 0, 0]
        figure += f", at {written(score)}"
    significance = _SIGNIFICANCE.get(finding.code if finding.can_be_settled else "not_deciding", "")
    return f"{subject} is {figure}{significance.format(margin=exact_percent(result.options.margin or 0))}"


def _on_gates(finding: Finding) -> str:
    checks = finding.gates[0]
    rule = f"the gate {quoted(checks.gate.rule)}"
    if finding.code == "gates_passed":
        of_all_rows = [each for each in finding.gates if each.scored.by == WHOLE]
        gates = rule if len(of_all_rows) == 1 else f"its {len(of_all_rows)} gates"
        figures = " and ".join(
            dict.fromkeys(_figure(each, 0) for each in of_all_rows[:_MOST_FIGURES])
        )
        return f"passes {gates}{', in groups too' if len(of_all_rows) < len(finding.gates) else ''}, with {figures}"
    verb, groups = (
        ("fails", checks.failed)
        if finding.code == "gate_failed"
        else ("is undecided on", checks.undecided)
    )
    first = int(groups.argmax())
    place = " in the first" if groups.sum() > 1 else ""
    straddles = checks.undecided[first] and checks.low[first] < checks.high[first]
    doubt = ", on both sides of the limit" if straddles else ""
    return (
        f"{verb} {rule}{checks.scored.where(groups)}, with {_figure(checks, first)}{place}{doubt}"
    )


def _figure(checks: GateChecks, group: int) -> str:
    estimate = Estimate(
        *nullable(np.array([checks.value[group], checks.low[group], checks.high[group]]))
    )
    shown = Estimate(estimate.value) if estimate.low == estimate.high else estimate
    value, interval = written_estimate(shown, [checks.gate.threshold])
    if checks.gate.subject is Tally.n:
        return counted(int(checks.value[group]), "row")
    return f"{checks.gate.subject_title} {value}" + (f" ({interval})" if interval else "")


def _advice(finding: Finding) -> str:
    if finding.code == "uneven_missing":
        return " To accept that, add a gate on answer_rate."
    if finding.code != "gate_undecided":
        return ""
    checks = finding.gates[0]
    first = int(checks.undecided.argmax())
    return f" {checks.why_unobserved(first).message}" if np.isnan(checks.observed[first]) else ""
