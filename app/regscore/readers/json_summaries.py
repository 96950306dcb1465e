"""Reads a long request to merge, one summary at a time.

Decoded at once, its millions of objects would hold the interpreter's lock for seconds: to make, to collect and to free.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from regscore.core.cancellation import checkpoint
from regscore.readers.json_body import PIECE_BYTES, SPACE, STRING, decode
from regscore.schemas.limits import Limits

_DEEPEST_OBJECT = 4  # a summary, a slice, its statistics, and one to spare
_KEY = rb'"summaries"%b:' % SPACE


def _object(depth: int) -> bytes:
    inner = b"|" + _object(depth - 1) if depth > 1 else b""
    return rb'\{(?:[^{}"]++|%b%b)*+\}' % (STRING, inner)


_UP_TO_THE_LIST = re.compile(rb'%b\{(?:[^{}"]++|(?!%b)%b)*+%b%b\[' % (SPACE, _KEY, STRING, _KEY, SPACE), re.DOTALL)
_ITEM = re.compile(rb"%b(%b)%b([,\]])" % (SPACE, _object(_DEEPEST_OBJECT), SPACE), re.DOTALL)


@dataclass(frozen=True)
class SummaryTexts:
    """Stands in for the list of summaries, and decodes each as it is reached."""

    text: bytes
    spans: list[tuple[int, int]]
    limits: Limits

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (decode(self.text[start:end], self.limits) for start, end in self.spans)


def cut_out_summaries(text: bytes, limits: Limits) -> tuple[dict[str, Any], SummaryTexts] | None:
    """The fields, with one empty summary in place of all. None for a text that is short, or not of that shape."""
    opening = _UP_TO_THE_LIST.match(text) if len(text) > PIECE_BYTES else None
    if opening is None:
        return None
    spans, at, n_values = [], opening.end(), 0
    while item := _ITEM.match(text, at):
        checkpoint()
        spans.append(item.span(1))
        n_values += text.count(b",", at, item.end())
        at = item.end()
        if item[2] == b"]":
            limits.enforce_values(n_values)
            return decode(b"%b{}]%b" % (opening[0], text[at:]), limits), SummaryTexts(text, spans, limits)
    return None
