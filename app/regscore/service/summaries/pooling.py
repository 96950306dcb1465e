"""Pools summaries into the summary of all their rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import cast

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers
from regscore.core.data.labels import in_reply_order
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording
from regscore.core.phrases import quoted
from regscore.core.statistics.base import Reduction, distinct_reductions
from regscore.core.statistics.moments import Moments
from regscore.schemas.replies import JoinCounts
from regscore.service.cautions import pooled_cautions
from regscore.service.slices import WHOLE
from regscore.service.summaries.dropped_answers import DroppedAnswers, pooled_dropped_answers
from regscore.service.summaries.summary import (
    PREDICTION_MOMENTS,
    Summary,
    SummarySlice,
    reductions_of,
)
from regscore.service.summaries.timelines import pooled_timeline

_SUMMARIES_AT_ONCE = 500

_Numbered = tuple[int, Summary]  # with its place in the caller's list


def pool(summaries: Iterable[Summary], field: str = "summaries") -> Summary:
    """The pool spells the metrics as the first summary does, and has buckets only if all do.

    Summaries are pooled in batches, so those that are read lazily are never all in memory.
    """
    numbered = enumerate(summaries)
    pools = []
    while batch := list(islice(numbered, _SUMMARIES_AT_ONCE)):
        pools.append(_pool_batch(batch, field))
    _, pooled = pools[0] if len(pools) == 1 else _pool_batch(pools, field)
    return pooled


def _pool_batch(batch: Sequence[_Numbered], field: str) -> _Numbered:
    """The pool, numbered as the first of its summaries with rows, for a later refusal to name."""
    # A summary of no rows fits any other.
    filled = [(place, summary) for place, summary in batch if not summary.is_empty] or batch[:1]
    _check_alike(filled, field)
    place, first = filled[0]
    parts = [_with_models_in_order(first.models, summary) for _, summary in filled]
    of_metrics = reductions_of(first.plan().measures)
    reductions = of_metrics
    if all(part.has_prediction_moments for part in parts):
        reductions = distinct_reductions([*of_metrics, *PREDICTION_MOMENTS])
    slices = {by: _pool_slices(parts, by, reductions, of_metrics) for by in first.slices}
    confidences = [part.options.confidence or 0 for part in parts]
    confidence = max(confidences) if all(confidences) else None
    # In reverse, so that the note of an earlier part overwrites that of a later one.
    first_note_of_code = {note.code: note for part in reversed(parts) for note in part.notes}
    return place, Summary(
        options=first.options.changed(confidence=confidence),
        n_outputs=first.n_outputs,
        weighted=any(part.weighted for part in parts),
        n_dropped=sum(part.n_dropped for part in parts),
        slices=slices,
        join=_pooled_join([summary for _, summary in batch]),
        answers=np.sum([part.answers for part in parts], axis=0),
        dropped_answers={by: _dropped_answers(parts, by) for by in slices if by != WHOLE},
        levels=first.levels,
        sampled=first.sampled,
        clustered=any(part.clustered for part in parts),
        models={name: _inputs_shared_with_baseline(name, parts) for name in first.models},
        notes=list(first_note_of_code.values()),
        cautions=pooled_cautions(chain.from_iterable(part.cautions for part in parts)),
    )


def _dropped_answers(parts: Sequence[Summary], by: str) -> DroppedAnswers:
    return pooled_dropped_answers(part.dropped_answers.get(by, {}) for part in parts)


def _inputs_shared_with_baseline(model: str, parts: Sequence[Summary]) -> list[str]:
    """The inputs that the model shares with the baseline in any of the parts."""
    return sorted({name for part in parts for name in part.models[model]})


def _pooled_join(summaries: Sequence[Summary]) -> JoinCounts | None:
    """The sum of the join counts, if every summary with rows came from a join.

    A summary whose labels have not come yet has no rows, but its predictions are counted.
    """
    joins = [cast(Mapping[str, int], each.join) for each in summaries if each.join]
    all_were_joined = all(each.join or each.is_empty for each in summaries)
    if not (joins and all_were_joined):
        return None
    return cast(JoinCounts, {name: sum(each[name] for each in joins) for name in joins[0]})


def _check_alike(numbered: Sequence[_Numbered], field: str) -> None:
    first_place, first = numbered[0]
    expected = _traits(first)
    for place, summary in numbered:
        for trait, values in _traits(summary).items():
            if values != expected[trait]:
                message = Message(
                    "{field}[{}] was made with other {} than {field}[{}]: {}. "
                    "Summarize every part with the same options.",
                    place,
                    trait,
                    first_place,
                    _difference(values, expected[trait]),
                    field=field,
                )
                raise InputError(ErrorCode.INCOMPATIBLE_SUMMARIES, message, field, place)


def _difference(values: Sequence[str], others: Sequence[str]) -> Wording:
    if in_only_one := set(values) ^ set(others):
        return Message("only one of them has {}", quoted(min(in_only_one)))
    return "their order differs"


def _traits(summary: Summary) -> dict[str, list[str]]:
    """What must agree for summaries to merge, by the name that a refusal gives it."""
    plan = summary.plan()
    options = summary.options
    weights = enumerate(options.output_weights or ())
    return {
        "metrics": sorted(measure.name for measure in plan.measures),
        "models": sorted(summary.models),
        "baseline": [options.baseline] if options.baseline else [],
        "quantiles": [*map(str, summary.levels), *(["samples"] if summary.sampled else [])],
        "outputs": list(plan.output_names),
        "output_weights": [f"{output}: {weight}" for output, weight in weights],
        "multioutput": ["variance_weighted"] if plan.metric_set.variance_weighted else [],
        "by": sorted(set(options.by or ())),
        "groups": sorted(by for by in summary.slices if by != WHOLE),
    }


def _with_models_in_order(names: Iterable[str], summary: Summary) -> Summary:
    """The summary with its models' moments and counts in the order of `names`.

    Two parts may differ in that order, since a JSON object need not keep the order of its keys.
    """
    own_names = list(summary.models)
    order = [own_names.index(name) for name in names]
    if order == sorted(order):
        return summary

    def in_order(part: SummarySlice) -> SummarySlice:
        timeline = part.timeline
        if timeline is not None:
            timeline = replace(timeline, models=[timeline.models[model] for model in order])
        return part._replace(models=[part.models[model] for model in order], timeline=timeline)

    slices = {by: in_order(part) for by, part in summary.slices.items()}
    order_of_counts = [*order, -1]  # The last count is that of the rows with a truth.
    dropped_answers = {
        by: {key: counts[order_of_counts] for key, counts in of_groups.items()}
        for by, of_groups in summary.dropped_answers.items()
    }
    answers = summary.answers[order_of_counts]
    return replace(summary, slices=slices, answers=answers, dropped_answers=dropped_answers)


def _pool_slices(
    summaries: Sequence[Summary],
    by: str,
    reductions: Sequence[Reduction],
    of_metrics: Sequence[Reduction],
) -> SummarySlice:
    """The slice `by` of the pool. Its cells hold `reductions`, and its timeline `of_metrics`."""
    parts = [summary.slices[by] for summary in summaries]
    keys = summaries[0].in_order(by, {key for part in parts for key in part.keys})
    group_of_key = {key: group for group, key in enumerate(keys)}
    # For each part, the places of its groups in the pool.
    new_groups = [np.array([group_of_key[key] for key in part.keys], np.int64) for part in parts]
    n_buckets = min(part.n_buckets for part in parts)

    def new_cells(part: SummarySlice, groups: Integers) -> Integers:
        """A cell is group × n_buckets + bucket. A part's extra buckets are folded together."""
        buckets = part.cells % part.n_buckets
        cells: Integers = groups[part.groups] * n_buckets + buckets % n_buckets
        return cells

    cells = np.concatenate(list(map(new_cells, parts, new_groups)))
    models = [
        Moments.joined(of_one_model, reductions).pooled(cells, reductions)
        for of_one_model in zip(*(part.models for part in parts), strict=True)
    ]
    timeline = pooled_timeline(parts, new_groups, by, of_metrics) if n_buckets > 1 else None
    dropped_keys = {key for part in parts for key in part.dropped_keys}.difference(keys)
    filled_cells = np.flatnonzero(np.bincount(cells))
    return SummarySlice(
        keys, n_buckets, filled_cells, models, in_reply_order(dropped_keys), timeline
    )
