"""Pools summaries into the summary of all their rows, and notes what is odd about those that a caller has stored."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.labels import in_reply_order
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted, quoted
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options, ResamplingOptions
from regscore.schemas.replies import JoinCounts
from regscore.service.slices import WHOLE
from regscore.service.summaries.stored import find_note, read_summary
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of

_BATCH = 500

Numbered = tuple[int, Summary]  # with its place in the caller's list
_MOST_WARNED_OF_BY_CHANCE = 0.1  # of the rows: among many windows, a few always are
_AUTOCORRELATED = Note(
    NoteCode.AUTOCORRELATED_ERRORS,
    "In the rows behind these summaries, each error resembled the one before. If the rows follow each other in time, "
    f"the intervals are too narrow and verdicts too bold. Summarize with long periods as {option('clusters')}.",
)


def pool(summaries: Iterable[Summary], field: str = "summaries") -> Summary:
    """It spells the metrics as the first does. It has buckets only if all do, and then the highest confidence.

    It works in batches, so that summaries which are read as they are needed are never all in memory.
    """
    rest = enumerate(summaries)
    pools = [_pool_batch(batch, field) for batch in iter(lambda: list(islice(rest, _BATCH)), [])]
    return (pools[0] if len(pools) == 1 else _pool_batch(pools, field))[1]


def _pool_batch(batch: Sequence[Numbered], field: str) -> Numbered:
    # A window that had no rows cannot know its outputs or its columns, and fits any other.
    numbered = [pair for pair in batch if pair[1].n_rows or pair[1].n_dropped] or batch[:1]
    _check_alike(numbered, field)
    place, first = numbered[0]
    parts = [_with_models_of(first, summary) for _, summary in numbered]
    reductions = reductions_of(first.plan().measures)
    levels = [part.options.confidence or 0 for part in parts]
    of_parts = {by: [part.slices[by] for part in parts] for by in first.slices}
    slices = {
        by: _pool_slices(each, reductions, first.order_of(by)) for by, each in of_parts.items()
    }
    return place, Summary(
        options=first.options.changed(confidence=max(levels) if all(levels) else None),
        n_outputs=first.n_outputs,
        weighted=any(part.weighted for part in parts),
        n_dropped=sum(part.n_dropped for part in parts),
        slices=slices,
        join=_pooled_join([summary for _, summary in batch]),
        answers=np.sum([part.answers for part in parts], axis=0),
        levels=first.levels,
        sampled=first.sampled,
        clustered=any(part.clustered for part in parts),
        models={
            name: sorted({each for part in parts for each in part.models[name]})
            for name in first.models
        },
        notes=list({note.code: note for part in reversed(parts) for note in part.notes}.values()),
    )


def _pooled_join(summaries: Sequence[Summary]) -> JoinCounts | None:
    """A window whose labels are all still out has no rows, but its predictions count."""
    joins = [cast(Mapping[str, int], each.join) for each in summaries if each.join]
    if not joins or any(not each.join and (each.n_rows or each.n_dropped) for each in summaries):
        return None
    return cast(JoinCounts, {name: sum(each[name] for each in joins) for name in joins[0]})


def _check_alike(numbered: Sequence[Numbered], field: str) -> None:
    first, expected = numbered[0][0], _traits(numbered[0][1])
    for index, summary in numbered:
        for trait, value in _traits(summary).items():
            if value != expected[trait]:
                odd = min(set(value) ^ set(expected[trait]), default=None)
                difference = (
                    "their order differs" if odd is None else f"only one of them has {quoted(odd)}"
                )
                detail = (
                    f"{field}[{index}] was made with other {trait} than {field}[{first}]: {difference}. "
                    "Summarize every part with the same options."
                )
                raise InputError(ErrorCode.INCOMPATIBLE_SUMMARIES, detail, field, index)


def _traits(summary: Summary) -> dict[str, list[str]]:
    """What must agree for summaries to merge."""
    plan = summary.plan()
    return {
        "metrics": sorted(measure.name for measure in plan.measures),
        "models": sorted(summary.models),
        "baseline": [summary.options.baseline] if summary.options.baseline else [],
        "quantiles": [str(level) for level in summary.levels] + ["samples"] * summary.sampled,
        "outputs": list(plan.output_names),
        "output_weights": [
            f"{at}: {weight}" for at, weight in enumerate(summary.options.output_weights or ())
        ],
        "multioutput": ["variance_weighted"] if plan.metric_set.variance_weighted else [],
        "by": sorted(set(summary.options.by or ())),
        "groups": sorted(by for by in summary.slices if by != WHOLE),
    }


def _with_models_of(first: Summary, summary: Summary) -> Summary:
    """In the same order, which JSON objects need not keep."""
    if list(first.models) == list(summary.models):
        return summary
    order = [list(summary.models).index(name) for name in first.models]
    slices = {
        by: part._replace(models=[part.models[at] for at in order])
        for by, part in summary.slices.items()
    }
    return replace(summary, slices=slices, answers=summary.answers[[*order, -1]])


def _pool_slices(
    parts: Sequence[SummarySlice],
    reductions: Sequence[Reduction],
    in_order: Callable[[Iterable[str]], list[str]],
) -> SummarySlice:
    keys = in_order({key for part in parts for key in part.keys})
    position, n_buckets = (
        {key: code for code, key in enumerate(keys)},
        min(part.n_buckets for part in parts),
    )
    groups = np.concatenate(
        [np.array([position[key] for key in part.keys], np.int64)[part.groups] for part in parts]
    )
    codes = (
        groups * n_buckets
        + np.concatenate([part.cells % part.n_buckets for part in parts]) % n_buckets
    )
    models = [
        Moments.joined(of_model, reductions).pooled(codes, reductions)
        for of_model in zip(*(part.models for part in parts), strict=True)
    ]
    dropped_keys = in_reply_order({key for part in parts for key in part.dropped_keys} - set(keys))
    return SummarySlice(keys, n_buckets, np.flatnonzero(np.bincount(codes)), models, dropped_keys)


class _MergedPart(NamedTuple):
    """What is kept of a summary once it is pooled."""

    checksum: str
    n_rows: int
    weighted: bool
    confidence: float
    is_autocorrelated: bool


def merge(
    documents: Iterable[dict[str, Any]], options: Options, limits: Limits
) -> tuple[Summary, Options, list[Note]]:
    """The pooled summary, and the request with the confidence that any of the summaries was made for."""
    parts: list[_MergedPart] = []

    def read() -> Iterator[Summary]:
        for index, document in enumerate(documents):
            summary = read_summary(document, index, limits)
            level, is_autocorrelated = (
                summary.options.confidence or 0,
                bool(find_note(document, _AUTOCORRELATED.code)),
            )
            parts.append(
                _MergedPart(
                    document["checksum"], summary.n_rows, summary.weighted, level, is_autocorrelated
                )
            )
            yield summary

    pooled = pool(read())
    confidence = max(part.confidence for part in parts)
    if not confidence and (
        name := "confidence" if options.confidence else options.first_changed(ResamplingOptions)
    ):
        cause = f"An interval needs the rows, or summaries made with {option('confidence')}."
        raise InputError(
            ErrorCode.UNKNOWN_FIELD, f"{option(name)} does not apply here. {cause}", name
        )
    if confidence and not options.confidence:
        options = options.changed(confidence=confidence)
    if (
        sum(part.n_rows for part in parts if part.is_autocorrelated)
        > _MOST_WARNED_OF_BY_CHANCE * pooled.n_rows
    ):
        pooled = replace(pooled, notes=[_AUTOCORRELATED])
    return pooled, options, list(_notes_on_parts(parts))


def _notes_on_parts(parts: Sequence[_MergedPart]) -> Iterator[Note]:
    if len({part.weighted for part in parts if part.n_rows}) > 1:
        message = "Some summaries were made with sample_weight and some without. Rows without one weigh 1."
        yield Note(NoteCode.MIXED_WEIGHTS, message)
    copies = Counter(part.checksum for part in parts if part.n_rows)
    if n_repeats := copies.total() - len(copies):
        ((checksum, count),) = copies.most_common(1)
        first = [part.checksum for part in parts].index(checksum)
        message = (
            f"summaries[{first}] is given {count:,} times, and its rows count each time "
            f"({counted(n_repeats, 'repeat')} in all). Send each window once."
        )
        yield Note(NoteCode.REPEATED_SUMMARY, message)
