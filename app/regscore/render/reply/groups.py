"""The groups and the weak segments in a reply."""

from collections.abc import Iterator, Sequence

from regscore.core.data.bins import range_of
from regscore.core.data.labels import MISSING_LABEL
from regscore.core.data.slicing import Cut, parse_slicing
from regscore.core.data.slicing_keys import parts_of
from regscore.core.segments.features import Condition
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.scores import model_scores, scores_by_group
from regscore.schemas.replies import Where
from regscore.service.segments import WeakSegment
from regscore.service.slices import ScoredSlice


def group_entries(context: ReplyContext) -> list[ReplyEntry]:
    """The groups of every label list, in one list."""
    entries: list[ReplyEntry] = []
    for scored in context.result.grouped_slices:
        entries += _groups_of_slice(context, scored)
    return entries


def _groups_of_slice(context: ReplyContext, scored: ScoredSlice) -> Iterator[ReplyEntry]:
    slicings = context.result.options.by or ()
    cuts = parse_slicing(scored.by) if scored.by in slicings else []
    sizes = scored.sizes.tolist()
    for key, n, scores in zip(scored.keys, sizes, scores_by_group(context, scored), strict=True):
        entry: ReplyEntry = {"by": scored.by, "key": key, "n": n}
        if cuts:
            entry |= _meaning_of_key(key, cuts)
        entry |= scores
        yield entry


def _meaning_of_key(key: str, cuts: Sequence[Cut]) -> ReplyEntry:
    """A key in a form for programs: `range` if one cut has bins, and `where` for several cuts."""
    conditions = [
        _condition_of_cut(cut, part) for cut, part in zip(cuts, parts_of(key, cuts), strict=True)
    ]
    ranges = [condition["range"] for condition in conditions if "range" in condition]
    n_binned = sum(cut.has_bins for cut in cuts)
    meaning: ReplyEntry = {}
    if ranges and n_binned == 1:
        meaning["range"] = ranges[0]
    if len(conditions) > 1:
        meaning["where"] = conditions
    return meaning


def _condition_of_cut(cut: Cut, part_of_key: str) -> Where:
    if cut.has_bins and part_of_key != MISSING_LABEL:
        return {"feature": cut.name, "range": list(range_of(part_of_key))}
    return {"feature": cut.name, "values": [part_of_key]}


def segment_entry(context: ReplyContext, segment: WeakSegment) -> ReplyEntry:
    inside, rest = model_scores(context, segment.scored, segment.model)
    entry = {
        "description": " and ".join(condition.in_words() for condition in segment.conditions),
        "where": [condition_of_segment(condition) for condition in segment.conditions],
        "n": int(segment.scored.sizes[0]),
        **inside,
        "rest": rest["metrics"],
        "share_of_error": segment.share_of_error,
    }
    models = context.result.models
    if models is not None:
        baseline_inside, _ = model_scores(context, segment.scored, models.baseline)
        entry["model"] = models.names[segment.model]
        entry["baseline"] = baseline_inside["metrics"]
    return entry


def condition_of_segment(condition: Condition) -> ReplyEntry:
    if condition.values:
        return {"feature": condition.feature.name, "values": condition.values}
    return {"feature": condition.feature.name, "range": list(condition.range)}
