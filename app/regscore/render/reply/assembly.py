"""Puts the parts of a reply together."""

from typing import cast

import numpy as np

from regscore.core.messages import spell
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.decision import decision_entry, ranking_entries, recommendation_entry
from regscore.render.reply.diagnosis import diagnosis_entry
from regscore.render.reply.differences import change_entries
from regscore.render.reply.gates import gates_entry
from regscore.render.reply.groups import group_entries, segment_entry
from regscore.render.reply.predictions import prediction_entries
from regscore.render.reply.scores import scores_by_group
from regscore.schemas.replies import Scored
from regscore.service.decision.findings import gravest_outcome
from regscore.service.result import Origin, Result
from regscore.service.summaries.writing import write_summary


def reply_of(result: Result) -> Scored:
    """The reply of evaluate, compare or merge."""
    return _reply(ReplyContext(result, result.whole.plan.labels, spell))


def reply_to_view(result: Result) -> Scored:
    """The reply that a view is made from.

    It has every metric that was scored, such as those of the gates. Its messages keep their
    placeholders, so that the terminal, Markdown and the report can each spell them.
    """
    plan = result.whole.plan
    labels = dict(plan.labels)
    for position, measure in enumerate(plan.measures):
        if position not in plan.labels.values():
            labels[measure.name] = position
    return _reply(ReplyContext(result, labels, spell=lambda message: message))


def _reply(context: ReplyContext) -> Scored:
    result = context.result
    reply = _opening(context)
    (of_all_rows,) = scores_by_group(context, result.whole)
    reply |= of_all_rows
    if groups := group_entries(context):
        reply["groups"] = groups

    if result.models is None:
        reply |= _about_model(context, model=0)
    else:
        for model, entry in enumerate(reply["models"]):
            entry |= _about_model(context, model)
        reply |= ranking_entries(result)

    if monitoring := result.monitoring:
        reply["changes"] = change_entries(monitoring.all_changes)
        if monitoring.shifts:
            output_names = result.whole.plan.output_names
            reply["predictions"] = prediction_entries(monitoring.shifts, output_names)
    if result.segments is not None:
        reply["segments"] = [segment_entry(context, segment) for segment in result.segments]
    if result.findings:
        reply["decision"] = decision_entry(context)
    if result.notes:
        reply["notes"] = [context.reason(note) for note in result.notes]
    _add_origin(reply, result.origin)
    return cast(Scored, reply)


def _opening(context: ReplyContext) -> ReplyEntry:
    """The keys before the scores."""
    result = context.result
    whole = result.whole
    reply: ReplyEntry = {}
    if result.models is not None:
        reply["recommendation"] = recommendation_entry(context)
    reply["n"] = whole.n_rows
    reply["n_dropped"] = result.n_dropped
    if result.rows is not None and result.rows.summation is not None:
        reply["sums"] = {"by": result.options.sum_by, "rows": result.rows.summation.n_summed}
    if result.models is not None:
        reply["baseline"] = result.models.names[result.models.baseline]
        reply["confidence"] = result.options.level
    if result.options.sequential:
        reply["sequential"] = True
    if whole.resampling:
        reply["resampling"] = {"unit": whole.resampling.unit, "n": whole.resampling.n}
    return reply


def _about_model(context: ReplyContext, model: int) -> ReplyEntry:
    """What a model has beside its scores on all rows."""
    result = context.result
    answer_rates = result.whole.answer_rates
    entry: ReplyEntry = {}
    if answer_rates is not None and not np.isnan(answer_rates[model, 0]):
        entry["answer_rate"] = float(answer_rates[model, 0])
    if result.gates:
        entry["gates"] = gates_entry(context, model)
    if model in result.diagnoses:
        entry["diagnosis"] = diagnosis_entry(context, model)
    if result.models is not None:
        own_findings = [finding for finding in result.findings if finding.model == model]
        entry["outcome"] = gravest_outcome(own_findings)
    return entry


def _add_origin(reply: ReplyEntry, origin: Origin) -> None:
    if origin.columns:
        reply["columns"] = origin.columns
    if origin.join:
        reply["join"] = origin.join
        reply["match_rate"] = origin.match_rate
    if origin.merged:
        reply["summary"] = write_summary(origin.merged)
        # Generated clients demand `metrics` of every merge, even that of a comparison.
        for entry in (reply, *reply.get("groups", ())):
            entry.setdefault("metrics", {})
