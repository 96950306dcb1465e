"""In words, what stops a model whatever its scores: few answers, a leak or a total far off."""

from regscore.core.codes import ReasonCode
from regscore.core.messages import Message, Wording, option, sentences
from regscore.service.decision.findings import Finding
from regscore.service.notes.on_scores import answer_rate_in_words
from regscore.service.result import Result

_ON_ANSWERS = (ReasonCode.FEW_ANSWERS, ReasonCode.UNEVEN_MISSING)


def evidence_in_words(finding: Finding, result: Result) -> Wording:
    """What follows the model's name."""
    assert finding.model is not None
    if finding.code in _ON_ANSWERS:
        return answer_rate_in_words(result, finding.model)
    if finding.code == ReasonCode.POSSIBLE_LEAK:
        return "may have a leak"
    return finding.cause


def way_out_of(finding: Finding) -> Wording:
    """Whole sentences. It is empty for a finding of any other kind."""
    if finding.code in _ON_ANSWERS:
        return "The other rows may be its worst. To accept that, add a gate on answer_rate."
    if finding.code == ReasonCode.POSSIBLE_LEAK:
        advice = Message("If it is sound, give {}.", option("allow", finding.code))
        return sentences(finding.cause, advice)
    if finding.code == ReasonCode.TOTAL_OFF:
        return Message(
            "If the total does not matter, name the metric that does, as in {}.",
            option("metrics", "mae"),
        )
    return ""
