"""In words, what stops a model whatever its scores: few answers, a leak or a total far off."""

from regscore.core.codes import ReasonCode
from regscore.core.messages import Message, Wording, option, sentences
from regscore.service.decision.findings import Finding
from regscore.service.notes.on_scores import answer_rate_in_words
from regscore.service.result import Result

_ON_ANSWERS = (ReasonCode.FEW_ANSWERS, ReasonCode.UNEVEN_MISSING)


def evidence_in_words(finding: Finding, result: Result) -> Wording:
    """What follows the model's name, such as "may have a leak"."""
    assert finding.model is not None
    if finding.code in _ON_ANSWERS and not finding.cause:
        return answer_rate_in_words(result, finding.model)
    if finding.code == ReasonCode.POSSIBLE_LEAK:
        return "may have a leak"
    return finding.cause


def way_out_of(finding: Finding) -> Wording:
    """Sentences on what the reader can do about the finding. Empty if there is no such advice."""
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
    if finding.code == ReasonCode.ROWS_LEFT_OUT:
        return "Compare without that model, so that the others are scored on all their rows."
    if finding.code == ReasonCode.GROUPS_DROPPED:
        return Message("To pass without such groups, raise {}.", option("min_group_size"))
    if finding.code == ReasonCode.METRICS_DISAGREE:
        return Message(
            "Name the metric that decides: {} if totals or large errors matter, or else {}.",
            option("metrics", "rmse"),
            option("metrics", "mae"),
        )
    if finding.code == ReasonCode.MAY_BE_FAR_WORSE:
        return "Look at its largest errors."
    return ""
