"""Cuts a long list of summaries out of a JSON request, to be decoded one summary at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.readers.json_decoding import SPACE, STRING, decode
from regscore.schemas.limits import Limits

_MOST_BYTES_DECODED_AT_ONCE = 2**16
_DEEPEST_OBJECT = 4  # a summary, a slice, its statistics, and one to spare


def _object_pattern(depth: int) -> bytes:
    """Matches a JSON object that has at most this many levels of objects, itself included."""
    contents = [rb'[^{}"]++', STRING]
    if depth > 1:
        contents.append(_object_pattern(depth - 1))
    return rb"\{(?:%b)*+\}" % b"|".join(contents)


_SUBPATTERNS = {
    b"space": SPACE,
    b"string": STRING,
    b"key": rb'"summaries"%b:' % SPACE,
    b"object": _object_pattern(_DEEPEST_OBJECT),
}
_UP_TO_THE_LIST = re.compile(
    rb"""
    %(space)b \{
    (?: [^{}"]++ | (?!%(key)b) %(string)b )*+  # other fields, none of which holds an object
    %(key)b %(space)b \[
    """
    % _SUBPATTERNS,
    re.DOTALL | re.VERBOSE,
)
_ITEM = re.compile(
    rb"%(space)b (?P<summary>%(object)b) %(space)b (?P<ending>[,\]])" % _SUBPATTERNS,
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class SummaryTexts:
    """Stands in for the list of summaries, and decodes each as it is reached."""

    text: bytes
    spans: list[tuple[int, int]]  # the start and the end of each summary in the text
    limits: Limits

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start, end in self.spans:
            yield decode(self.text[start:end], self.limits)


class LongMergeRequest(NamedTuple):
    fields: dict[str, Any]  # Their `summaries` is a placeholder: a list of one empty object.
    summaries: SummaryTexts


def cut_out_summaries(text: bytes, limits: Limits) -> LongMergeRequest | None:
    """Decodes all of a merge request but its summaries, which stay text.

    Returns None for a text that is short or has another shape. Decode that one whole.
    """
    if len(text) <= _MOST_BYTES_DECODED_AT_ONCE:
        return None
    opening = _UP_TO_THE_LIST.match(text)
    if opening is None:
        return None

    spans = []
    n_values = 0
    position = opening.end()
    while item := _ITEM.match(text, position):
        check_cancelled()
        spans.append(item.span("summary"))
        n_values += text.count(b",", position, item.end())
        position = item.end()
        if item["ending"] == b"]":
            limits.enforce_values(n_values)
            fields = decode(opening.group() + b"{}]" + text[position:], limits)
            return LongMergeRequest(fields, SummaryTexts(text, spans, limits))
    return None
