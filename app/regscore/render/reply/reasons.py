"""The reasons for a decision, and the recommendation, in words."""

from collections.abc import Sequence

from regscore.core.codes import ReasonCode
from regscore.core.messages import Message, Note, Wording, joined, option, sentences
from regscore.core.metrics.measure import listed_metrics
from regscore.core.phrases import counted, quoted
from regscore.core.rounding import exact_percent, written
from regscore.render.reply.evidence_reasons import evidence_in_words, way_out_of
from regscore.render.reply.gate_reasons import (
    further_failures,
    gates_in_words,
    why_nothing_was_observed,
)
from regscore.render.reply.monitor_reasons import against_reference
from regscore.schemas.replies import Action
from regscore.service.decision.findings import Finding
from regscore.service.decision.on_verdicts import LEAST_GAIN
from regscore.service.decision.outlook import POINTS_TO_A_FAIL
from regscore.service.gates import GateChecks
from regscore.service.result import Result
from regscore.service.slices import OVERALL

_VERDICTS = {
    ReasonCode.WORSE: "{model} is worse than {baseline} on {metrics}.",
    ReasonCode.BEYOND_MARGIN: (
        "{model} is worse than {baseline} by more than the margin on {metrics}."
    ),
    ReasonCode.MARGIN_UNPROVEN: (
        "{model} is not yet shown to be within the margin of {baseline} on {metrics}."
    ),
    ReasonCode.NO_VERDICT: (
        "{model} has no verdict on {metrics}, for lack of a value or an interval."
    ),
    ReasonCode.NOT_YET_TOLD_APART: (
        "{model} cannot yet be told from {baseline} on {metrics}. "
        "To ask only whether it is no worse, give {margin_option}."
    ),
    ReasonCode.MAY_BE_FAR_WORSE: "{model} may be far worse than {baseline} on {metrics}.",
    ReasonCode.METRICS_DISAGREE: "{metrics} disagree on whether {model} is better than {baseline}.",
    ReasonCode.NEGLIGIBLE_GAIN: (
        "{model} is better than {baseline} on {metrics} by under {least_gain}, which is no gain. "
        "To ask only whether it is no worse, give {margin_option}."
    ),
    ReasonCode.BETTER: "{model} is better than {baseline} on {metrics}.",
    ReasonCode.WITHIN_MARGIN: "{model} is within the margin of {baseline} on {metrics}.",
    ReasonCode.INCONCLUSIVE: (
        "{model} cannot be told from {baseline} on {metrics}. "
        "That does not show it to be as good: to ask that, give {margin_option}."
    ),
    ReasonCode.NOT_DECIDING: (
        "The decision on {model} leaves out {metrics}, on which there can be no verdict."
    ),
}
_NO_METRIC_DECIDES = (
    "{model} can have no verdict on {metrics}, as with any metric that has no direction, no "
    "interval or the baseline's own bounds. Add a metric that can decide, such as mae or "
    "interval_score@0.8."
)

_OPENINGS: dict[Action, str] = {
    "switch": "Switch to {model}",
    "wait": "Wait, and stay on {model}",
    "keep": "Keep {model}",
    "none": "Ship none of the models",
}
_OPENINGS_FOR_VARIANTS: dict[Action, str] = {
    **_OPENINGS,
    "switch": "Promote {model}",
    "keep": "Roll back to {model}",
}
# What follows the deciding number in a recommendation.
_ENDINGS = {
    ReasonCode.BEYOND_MARGIN: ", which is beyond the {margin} margin",
    ReasonCode.MARGIN_UNPROVEN: ", which is not yet shown to be within the {margin} margin",
    ReasonCode.WITHIN_MARGIN: ", which is within the {margin} margin",
    ReasonCode.NOT_YET_TOLD_APART: ", which could still be chance",
    ReasonCode.MAY_BE_FAR_WORSE: ", which is not sure, but too much to pass over",
    ReasonCode.NEGLIGIBLE_GAIN: ", which is too little to count",
    ReasonCode.INCONCLUSIVE: ", so the two cannot be told apart",
    ReasonCode.NO_VERDICT: ", with too little evidence for a verdict",
    ReasonCode.NOT_DECIDING: ", and that metric can give no verdict",
}
_NO_CHALLENGER = "no variant but the baseline has been seen yet"


def reason_for(finding: Finding, result: Result) -> Note:
    return Note(finding.code, _reason_in_words(finding, result))


def _reason_in_words(finding: Finding, result: Result) -> Wording:
    if finding.model is None:
        return f"{_NO_CHALLENGER.capitalize()}."
    if finding.groups:
        return against_reference(finding, result)
    if finding.differences:
        return sentences(_against_baseline(finding, result), way_out_of(finding))
    model = "The model" if result.models is None else _name(result, finding.model)
    if finding.gates:
        sentence = Message("{} {}.", model, _gates(finding, result))
        return sentences(sentence, why_nothing_was_observed(finding))
    sentence = Message("{} {}.", model, evidence_in_words(finding, result))
    return sentences(sentence, way_out_of(finding))


def outlook_in_words(result: Result) -> str:
    """What more rows would do for an undecided outcome, where that can be told."""
    if result.rows_needed is None:
        return ""
    if result.rows_needed == POINTS_TO_A_FAIL:
        return "The scores point to a fail, so more rows are not likely to help."
    return f"At these scores, about {result.rows_needed:,} rows would settle it."


def _against_baseline(finding: Finding, result: Result) -> Message:
    assert result.models is not None
    template = _NO_METRIC_DECIDES
    if finding.can_be_settled:
        template = _VERDICTS[finding.code]
    return Message(
        template,
        model=_name(result, finding.model),
        baseline=_name(result, result.models.baseline),
        metrics=listed_metrics([each.measure for each in finding.differences]),
        margin_option=option("margin"),
        least_gain=exact_percent(LEAST_GAIN),
    )


def recommendation_in_words(result: Result) -> Message:
    """The recommendation: a sentence with the action and the deciding number, then any advice."""
    assert result.models is not None
    assert result.recommendation is not None
    recommendation = result.recommendation
    grounds = recommendation.grounds
    openings = _OPENINGS_FOR_VARIANTS if result.models.are_variants else _OPENINGS
    opening = Message(openings[recommendation.action], model=_name(result, recommendation.model))
    # "It" must stand for the model of the opening, with no other in between.
    says_it = all(finding.model == recommendation.model for finding in grounds)
    clauses = [_clause(finding, result, says_it=says_it) for finding in grounds]
    return sentences(
        Message("{}: {}.", opening, joined(", and ", clauses)),
        other_failed_gates(grounds, result),
        *map(way_out_of, grounds),
        outlook_in_words(result),
        _on_the_first_in_rank(result),
    )


def other_failed_gates(told: Sequence[Finding], result: Result) -> Message:
    """A sentence for each model of the findings `told`, on the failed gates that those leave out.

    Without it, a reader would mend the gate that was named, only to be stopped by the next.
    """
    of_each_model = []
    for model in dict.fromkeys(finding.model for finding in told):
        rules_told = {each.gate.rule for each in _failed_gates(told, model)}
        # By rule, so that one which fails on all rows and in groups comes once.
        untold: dict[str, GateChecks] = {}
        for checks in _failed_gates(result.findings, model):
            if checks.gate.rule not in rules_told:
                untold.setdefault(checks.gate.rule, checks)
        subject = "It" if result.models is None else _name(result, model)
        of_each_model.append(further_failures(subject, list(untold.values())))
    return sentences(*of_each_model)


def _failed_gates(findings: Sequence[Finding], model: int | None) -> list[GateChecks]:
    own = [finding for finding in findings if finding.model == model]
    return [finding.gates[0] for finding in own if finding.code == ReasonCode.GATE_FAILED]


def _on_the_first_in_rank(result: Result) -> Wording:
    """A sentence on a model that ranks first but is not recommended, if there is one."""
    assert result.recommendation is not None
    assert result.ranking is not None
    finding = result.recommendation.passed_over
    if finding is None or result.ranking.metric is None:
        return ""
    plan = result.whole.plan
    measure = plan.measures[plan.labels[result.ranking.metric]]
    ranks_first = Message("{} ranks first by {}", _name(result, finding.model), measure.short_title)
    if finding not in result.recommendation.grounds:
        return Message("{}, but {}.", ranks_first, _clause(finding, result, says_it=True))
    if finding.outcome == "fail":
        return Message("That counts, though {}.", ranks_first)
    return ""


def _clause(finding: Finding, result: Result, *, says_it: bool) -> Wording:
    """One ground of a recommendation. With `says_it`, the model is "it" and is not named."""
    if finding.model is None:
        return _NO_CHALLENGER
    name = _name(result, finding.model)
    subject = "it" if says_it else name
    if finding.gates:
        return Message("{} {}", subject, _gates(finding, result))
    if not finding.differences:
        return Message("{} {}", subject, evidence_in_words(finding, result))
    title = finding.differences[0].measure.short_title
    difference = _difference_in_words(finding, result)
    if finding.code == ReasonCode.METRICS_DISAGREE:
        other = finding.differences[1]
        difference += f", but its {other.measure.short_title} is {other.in_words()}"
    if says_it:
        return f"its {title} {difference}"
    return Message("the {} of {} {}", title, name, difference)


def _gates(finding: Finding, result: Result) -> Message:
    if result.options.gate_on == "interval":
        return gates_in_words(finding) + _at_these_times(result)
    return gates_in_words(finding)


def _at_these_times(result: Result) -> str:
    """A caveat for where the times are too few for the intervals to hold at others; or nothing."""
    scheme = result.whole.resampling
    return " at these times" if scheme and scheme.at_given_times else ""


def _difference_in_words(finding: Finding, result: Result) -> str:
    """Words after a metric, such as "is 4% lower (1 to 7%), which is within the 2% margin"."""
    assert finding.model is not None
    whole = result.whole
    difference = finding.differences[0]
    if difference.absolute.value is None:
        n_rows = int(whole.sizes_of(finding.model)[0])
        return f"cannot be set against the baseline's, on {counted(n_rows, 'row')}"

    figure = difference.in_words()
    if difference.absolute.value == 0:
        position = whole.plan.position(difference.measure)
        score = whole.scores[finding.model, position, OVERALL, 0]
        figure += f", at {written(score)}"
    code = finding.code if finding.can_be_settled else ReasonCode.NOT_DECIDING
    ending = _ENDINGS.get(code, "").format(margin=exact_percent(result.options.margin or 0))
    return f"is {figure}{_at_these_times(result)}{ending}"


def _name(result: Result, model: int | None) -> Wording:
    if result.models is None or model is None:
        return "the model"
    return quoted(result.models.names[model])
