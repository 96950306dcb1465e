"""Merges the summaries that a caller has stored, and notes what is odd about them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from regscore.core.errors import InputError
from regscore.core.messages import Note, counted, option
from regscore.schemas.fields import INTERVALS, Request
from regscore.schemas.limits import Limits
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.stored import find_note, read_summary
from regscore.service.summaries.summary import Summary

_MOST_WARNED_OF_BY_CHANCE = 0.1  # of the rows: among many windows, a few always are
_AUTOCORRELATED = Note(
    "autocorrelated_errors",
    "In the rows behind these summaries, each error resembled the one before. If the rows follow each other in time, "
    f"the intervals are too narrow and verdicts too bold. Summarize with long periods as {option('clusters')}.",
)


class _MergedPart(NamedTuple):
    """What is kept of a summary once it is pooled."""

    checksum: str
    n_rows: int
    weighted: bool
    confidence: float
    is_autocorrelated: bool


def merge(request: Request, limits: Limits) -> tuple[Summary, Request, list[Note]]:
    """The pooled summary, and the request with the confidence that any of the summaries was made for."""
    parts: list[_MergedPart] = []

    def read() -> Iterator[Summary]:
        for index, document in enumerate(request.summaries):
            summary = read_summary(document, index, limits)
            level, is_autocorrelated = summary.options.confidence or 0, bool(find_note(document, _AUTOCORRELATED.code))
            parts.append(_MergedPart(document["checksum"], summary.n_rows, summary.weighted, level, is_autocorrelated))
            yield summary

    pooled = pool(read())
    confidence = max(part.confidence for part in parts)
    if not confidence and (name := "confidence" if request.confidence else request.first_given(INTERVALS)):
        cause = f"An interval needs the rows, or summaries made with {option('confidence')}."
        raise InputError("unknown_field", f"{option(name)} does not apply here. {cause}", name)
    if confidence and not request.confidence:
        request = request.changed(confidence=confidence)
    if sum(part.n_rows for part in parts if part.is_autocorrelated) > _MOST_WARNED_OF_BY_CHANCE * pooled.n_rows:
        pooled = replace(pooled, notes=[_AUTOCORRELATED])
    return pooled, request, list(_notes_on_parts(parts))


def _notes_on_parts(parts: Sequence[_MergedPart]) -> Iterator[Note]:
    if len({part.weighted for part in parts if part.n_rows}) > 1:
        message = "Some summaries were made with sample_weight and some without. Rows without one weigh 1."
        yield Note("mixed_weights", message)
    copies = Counter(part.checksum for part in parts if part.n_rows)
    if n_repeats := copies.total() - len(copies):
        ((checksum, count),) = copies.most_common(1)
        first = [part.checksum for part in parts].index(checksum)
        message = (
            f"summaries[{first}] is given {count:,} times, and its rows count each time "
            f"({counted(n_repeats, 'repeat')} in all). Send each window once."
        )
        yield Note("repeated_summary", message)
