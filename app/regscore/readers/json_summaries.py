"""Cuts a long list of summaries out of a JSON request, to be decoded one summary at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regscore.core.cancellation import check_cancelled
from regscore.readers.json_decoding import SPACE, STRING, decode
from regscore.schemas.limits import Limits

_LONGEST_DECODED_AT_ONCE = 2**16
_DEEPEST_OBJECT = 4  # a summary, a slice, its statistics, and one to spare


def _object_pattern(depth: int) -> bytes:
    """Matches a JSON object that has at most this many levels of objects, itself included."""
    contents = [rb'[^{}"]++', STRING]
    if depth > 1:
        contents.append(_object_pattern(depth - 1))
    return rb"\{(?:%b)*+\}" % b"|".join(contents)


_PIECES = {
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
    % _PIECES,
    re.DOTALL | re.VERBOSE,
)
_ITEM = re.compile(
    rb"%(space)b (?P<summary>%(object)b) %(space)b (?P<ending>[,\]])" % _PIECES,
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class SummaryTexts:
    """Stands in for the list of summaries, and decodes each as it is reached."""

    text: bytes
    spans: list[tuple[int, int]]
    limits: Limits

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start, end in self.spans:
            yield decode(self.text[start:end], self.limits)


def cut_out_summaries(text: bytes, limits: Limits) -> tuple[dict[str, Any], SummaryTexts] | None:
    """A request's fields, with one empty summary in place of all; and the summaries.

    None for a text that is short, or not of that shape.
    """
    if len(text) <= _LONGEST_DECODED_AT_ONCE:
        return None
    opening = _UP_TO_THE_LIST.match(text)
    if opening is None:
        return None

    spans = []
    n_values = 0
    at = opening.end()
    while item := _ITEM.match(text, at):
        check_cancelled()
        spans.append(item.span("summary"))
        n_values += text.count(b",", at, item.end())
        at = item.end()
        if item["ending"] == b"]":
            limits.enforce_values(n_values)
            fields = decode(opening[0] + b"{}]" + text[at:], limits)
            return fields, SummaryTexts(text, spans, limits)
    return None
