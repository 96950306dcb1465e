"""Merges the summaries that a caller has stored, and notes what is odd about them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from regscore.core.codes import DoubtCode, ErrorCode
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options, ResamplingOptions
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.reading import read_summary
from regscore.service.summaries.summary import Summary


class _MergedPart(NamedTuple):
    """What is kept of a summary once it is pooled."""

    checksum: str
    n_rows: int
    weighted: bool
    confidence: float  # 0 for none


class PooledSummaries(NamedTuple):
    summary: Summary
    confidence: float  # the highest that any was made for, or 0
    doubts: list[Note]


def merge_summaries(
    documents: Iterable[dict[str, Any]], options: Options, limits: Limits
) -> tuple[Summary, Options, list[Note]]:
    """Gives the pooled summary, the options to score it with, and the doubts.

    If the caller gave no confidence, the options take the highest that a summary was made for.
    """
    pooled = pool_stored(documents, "summaries", limits)
    return pooled.summary, _with_confidence(options, pooled.confidence), pooled.doubts


def pool_stored(documents: Iterable[dict[str, Any]], field: str, limits: Limits) -> PooledSummaries:
    """Reads and pools stored summaries. `field` is where the request has them, for a refusal."""
    parts: list[_MergedPart] = []

    # One at a time, so that the summaries are never all in memory.
    def read() -> Iterator[Summary]:
        for index, document in enumerate(documents):
            summary = read_summary(document, index, limits, field)
            parts.append(_part_of(document, summary))
            yield summary

    pooled = pool(read(), field)
    return PooledSummaries(
        summary=pooled,
        confidence=max(part.confidence for part in parts),
        doubts=[*_on_weights(parts, field), *_on_repeats(parts, field)],
    )


def _part_of(document: dict[str, Any], summary: Summary) -> _MergedPart:
    return _MergedPart(
        checksum=document["checksum"],
        n_rows=summary.n_rows,
        weighted=summary.weighted,
        confidence=summary.options.confidence or 0,
    )


def _with_confidence(options: Options, stored: float) -> Options:
    """The options, with the summaries' `stored` confidence unless the caller gave one.

    If `stored` is 0, the summaries allow no intervals, and any option for those is refused.
    """
    if stored:
        return options.changed(confidence=options.confidence or stored)
    name = "confidence" if options.confidence else options.first_changed(ResamplingOptions)
    if name is None:
        return options
    message = Message(
        "{} does not apply here. An interval needs the rows, or summaries made with {}.",
        option(name),
        option("confidence"),
    )
    raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)


def _on_weights(parts: Sequence[_MergedPart], field: str) -> Iterator[Doubt]:
    """A doubt if some of the summaries were made with weights, and some without."""
    filled = [(place, part) for place, part in enumerate(parts) if part.n_rows]
    weighted = [place for place, part in filled if part.weighted]
    unweighted = [place for place, part in filled if not part.weighted]
    if not (weighted and unweighted):
        return
    message = (
        f"{field}[{weighted[0]}] was made with sample_weight and "
        f"{field}[{unweighted[0]}] without, so each of its rows weighs 1."
    )
    way_out = "Summarize every part with weights, or none."
    yield Doubt(DoubtCode.MIXED_WEIGHTS, message, way_out, field, unweighted[0])


def _on_repeats(parts: Sequence[_MergedPart], field: str) -> Iterator[Doubt]:
    """A doubt if one summary was given more than once."""
    copies = Counter(part.checksum for part in parts if part.n_rows)
    n_repeats = copies.total() - len(copies)
    if not n_repeats:
        return
    ((checksum, count),) = copies.most_common(1)
    first, second, *_ = (place for place, part in enumerate(parts) if part.checksum == checksum)
    message = (
        f"{field}[{first}] is given {count:,} times, and its rows count each time "
        f"({counted(n_repeats, 'repeat')} in all)."
    )
    yield Doubt(DoubtCode.REPEATED_SUMMARY, message, "Send each one once.", field, second)
