"""The decision, the recommendation and the ranking in a reply."""

from regscore.core.codes import ReasonCode
from regscore.core.messages import Note
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.reasons import reason_for, recommendation_in_words
from regscore.service.decision.findings import GRAVEST_FIRST
from regscore.service.result import Result

_MOST_REASONS = 20


def decision_entry(context: ReplyContext) -> ReplyEntry:
    result = context.result
    reasons = []
    if result.recommendation is not None and result.options.decide == "recommendation":
        reasons.append(Note(ReasonCode.RECOMMENDATION, recommendation_in_words(result)))
        findings = result.recommendation.grounds
    else:
        findings = sorted(result.findings, key=lambda each: GRAVEST_FIRST.index(each.outcome))

    reasons += [reason_for(finding, result) for finding in findings[:_MOST_REASONS]]
    n_more = len(findings) - _MOST_REASONS
    if n_more > 0:
        reasons.append(Note(ReasonCode.MORE_REASONS, f"{n_more:,} more, none of them graver."))
    return {"outcome": result.outcome, "reasons": [context.reason(note) for note in reasons]}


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
