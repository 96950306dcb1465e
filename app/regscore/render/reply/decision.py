"""The decision, the recommendation and the ranking in a reply."""

from regscore.core.codes import ReasonCode
from regscore.core.messages import Note, sentences
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.monitor_reasons import since_and_shift
from regscore.render.reply.reasons import (
    other_failed_gates,
    outlook_in_words,
    reason_for,
    recommendation_in_words,
)
from regscore.service.decision.findings import GRAVEST_FIRST, Finding
from regscore.service.decision.outlook import POINTS_TO_A_FAIL
from regscore.service.result import Result

_MOST_REASONS = 20


def decision_entry(context: ReplyContext) -> ReplyEntry:
    result = context.result
    entry: ReplyEntry = {"outcome": result.outcome}
    if result.rows_needed not in (None, POINTS_TO_A_FAIL):
        entry["rows_needed"] = result.rows_needed
    if result.since is not None:
        entry["since"] = result.since
    entry["reasons"] = [context.reason(note) for note in _reasons(result)]
    return entry


def _reasons(result: Result) -> list[Note]:
    """The reasons for the decision. The first one sums it up, since it may be read alone."""
    findings = _deciding_findings(result)
    reasons = [reason_for(finding, result) for finding in findings[:_MOST_REASONS]]
    n_more = len(findings) - _MOST_REASONS
    if n_more > 0:
        reasons.append(Note(ReasonCode.MORE_REASONS, f"{n_more:,} more, none of them graver."))
    if result.recommendation is not None:
        return [Note(ReasonCode.RECOMMENDATION, recommendation_in_words(result)), *reasons]

    gravest, *others = reasons
    summing_up = sentences(
        gravest.message,
        since_and_shift(result),
        other_failed_gates(findings[:1], result),
        outlook_in_words(result),
    )
    return [Note(gravest.code, summing_up), *others]


def _deciding_findings(result: Result) -> list[Finding]:
    """The findings that the decision gives as its reasons, the gravest first.

    In a comparison, the grounds of the recommendation lead. Then come the other findings on their
    models, and those that stop any other model with the same outcome.
    """
    findings = sorted(result.findings, key=lambda each: GRAVEST_FIRST.index(each.outcome))
    if result.recommendation is None:
        return findings
    grounds = list(result.recommendation.grounds)
    models = {finding.model for finding in grounds}

    def is_relevant(finding: Finding) -> bool:
        is_stopped_alike = result.outcome != "pass" and finding.outcome == result.outcome
        return finding not in grounds and (finding.model in models or is_stopped_alike)

    return [*grounds, *filter(is_relevant, findings)]


def recommendation_entry(context: ReplyContext) -> ReplyEntry:
    result = context.result
    assert result.models is not None
    assert result.recommendation is not None
    entry: ReplyEntry = {"action": result.recommendation.action}
    if result.recommendation.model is not None:
        entry["model"] = result.models.names[result.recommendation.model]
    entry["message"] = context.spell(recommendation_in_words(result))
    return entry


def ranking_entries(result: Result) -> ReplyEntry:
    """The keys `best` and `ranking`. There is no best model where no metric can rank."""
    assert result.models is not None
    assert result.ranking is not None
    ranking = result.ranking
    ranked = []
    for model in ranking.order:
        entry: ReplyEntry = {
            "model": result.models.names[model],
            "tied_for_best": model in ranking.tied_for_best,
        }
        for key, by_model in ranking.over_series.items():
            entry[key] = float(by_model[model])
        ranked.append(entry)
    if ranking.metric is None:
        return {"ranking": ranked}

    is_certain = len(ranking.tied_for_best) == 1 and len(ranked) > 1
    best = {"model": ranked[0]["model"], "metric": ranking.metric, "certain": is_certain}
    return {"best": best, "ranking": ranked}
