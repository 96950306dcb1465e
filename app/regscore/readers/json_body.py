"""Reads a JSON request.

A long array is cut out of the text and decoded piece by piece, when pydantic asks for it. Decoded in one call, it
would take four times its size as Python objects, and hold the interpreter's lock for the whole time. A long list of
summaries is cut out too, and decoded one summary at a time.
"""

import codecs
import re
import secrets
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import Any, cast

import jiter
import numpy as np
import orjson

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.phrases import shortened
from regscore.schemas.arrays import LongArray
from regscore.schemas.fields import LIST_OPTIONS
from regscore.schemas.limits import Limits

PIECE_BYTES = 2**16
# It makes no Python floats, but it is not in the slim installation, and has no wheels from Python 3.14 on.
_HAS_SIMDJSON = find_spec("simdjson") is not None
_ALWAYS_AFFORDABLE_BYTES = 2**22
_MOST_ROWS_IN_AN_ITEM = 10_000  # a sound item is one row; rows of rows are cut only to be refused sooner
_DEEPEST_ARRAY = 5  # truth, models, a model, its quantiles, a level
# Before Python 3.11.5, a possessive group that fails keeps what it took. An empty last choice never fails.
_STRING = rb'"(?:[^"\\]++|\\.|)*+"'
_SPACE = rb"[ \t\r\n]*+"
_OPENS_VALUE = re.compile(rb"%b:%b\[" % (_SPACE, _SPACE))
_CLOSES_VALUE = re.compile(rb"%b(?:\}%b|)*+(?:\Z|,%b%b%b:)" % (_SPACE, _SPACE, _SPACE, _STRING, _SPACE), re.DOTALL)
_OPENS_ARRAY = re.compile(rb"%b\[" % _SPACE)
_BLANK = re.compile(_SPACE)
_EXAMPLE = '{"y_true": [1], "y_pred": [2]}'
_POSITION = re.compile(r" at line \d+ column \d+$")
_DEEPEST_OBJECT = 4  # a summary, a slice, its statistics, and one to spare
_KEY = rb'"summaries"%b:' % _SPACE


def read_json(text: bytes, limits: Limits, *, in_pieces: bool = True) -> dict[str, Any]:
    """The request's fields. With `in_pieces`, a long array that may be data comes as a `LongArray`."""
    if len(text) > 2 * limits.max_values:  # a value takes two bytes at least
        limits.enforce_values(_count_commas(text))
    if len(text) > _ALWAYS_AFFORDABLE_BYTES and _OPENS_ARRAY.match(text):
        raise _not_an_object()
    outline, arrays = _cut_out_long_arrays(text, limits) if in_pieces and len(text) > PIECE_BYTES else (text, {})
    fields = _decode(outline, limits, is_whole=not arrays)
    if not isinstance(fields, dict):
        raise _not_an_object()
    if arrays:
        _put_back(fields, arrays, _DEEPEST_ARRAY)
        for name in LIST_OPTIONS:
            if isinstance(fields.get(name), LongArray):
                fields[name] = list(chain.from_iterable(fields[name].pieces()))
        if "reference" in fields:
            fields["reference"] = _with_plain_arrays(fields["reference"], arrays)
    return fields


def _with_plain_arrays(value: Any, arrays: dict[str, LongArray], depth: int = 7) -> Any:
    """For summaries, which are checked as plain lists. None is nested deeper."""
    if type(value) is str and value in arrays:
        return list(chain.from_iterable(arrays[value].pieces()))
    if type(value) is dict and depth:
        return {key: _with_plain_arrays(each, arrays, depth - 1) for key, each in value.items()}
    if type(value) is list and depth and value and type(value[0]) is dict:
        return [_with_plain_arrays(each, arrays, depth - 1) for each in value]
    return value


def _put_back(holder: dict[str, Any], arrays: dict[str, LongArray], depth: int) -> None:
    """An array any deeper stays cut out, and is refused with what holds it."""
    for name, value in holder.items():
        if type(value) is str and value in arrays:
            holder[name] = arrays[value]
        elif type(value) is dict and depth > 1:
            _put_back(value, arrays, depth - 1)


def _not_an_object() -> InputError:
    return InputError(ErrorCode.INVALID_TYPE, f"The body must be one JSON object of arrays, as in {_EXAMPLE}.")


def _count_commas(text: bytes) -> int:
    """A cheap stand-in for the number of values, known before any of them takes memory."""
    codes = np.frombuffer(text, dtype=np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + 2**18] == ord(","))) for at in range(0, len(codes), 2**18))


def enforce_decoding_cost(text: bytes, limits: Limits) -> None:
    """Of text that is about to be decoded at once. A list, an object or a key takes the memory of several numbers."""
    if len(text) > _ALWAYS_AFFORDABLE_BYTES:
        limits.enforce_values(_count_commas(text) + 4 * sum(map(text.count, (b"[", b"{", b'":'))))


def _decode(text: bytes, limits: Limits, *, is_whole: bool = False) -> Any:
    """A refusal gives a line and a column only in a text that is whole."""
    enforce_decoding_cost(text, limits)
    text = text.removeprefix(codecs.BOM_UTF8)
    try:
        return jiter.from_json(text, allow_inf_nan=True, catch_duplicate_keys=True)
    except ValueError as error:
        raise invalid_json(text, str(error), is_whole) from None


def invalid_json(text: bytes, complaint: str, is_whole: bool) -> InputError:
    position = _POSITION.search(complaint)
    cause = shortened(_POSITION.sub("", complaint)) + (position[0] if position and is_whole else "")
    if not text.strip():
        return InputError(ErrorCode.INVALID_JSON, f"The body is empty. Send JSON, such as {_EXAMPLE}.")
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "unicode" in complaint:
        way_out = "JSON must be in the encoding UTF-8."
    elif text.lstrip()[:1] not in b"{[" or "trailing characters" in complaint:
        way_out = "If it is a table, name its format: a Content-Type such as text/csv, or --format on the command line."
    else:
        way_out = "Write it with a JSON library, and check that it was not cut short."
    return InputError(ErrorCode.INVALID_JSON, f"The body is not valid JSON: {cause}. {way_out}")


def _cut_out_long_arrays(text: bytes, limits: Limits) -> tuple[bytes, dict[str, LongArray]]:
    """The text with a unique name in place of each long array that holds no strings, and the arrays by name."""
    up_to_long_gap = re.compile(rb'(?:[^"]{0,%d}+%b|)*+' % (PIECE_BYTES, _STRING), re.DOTALL)
    view, marker = memoryview(text), secrets.token_hex(16)
    kept: list[bytes | memoryview] = []
    arrays: dict[str, LongArray] = {}
    copied = at = 0
    while at < len(text):
        skipped = up_to_long_gap.match(text, at)
        gap_start = skipped.end() if skipped else at
        quote = text.find(b'"', gap_start)
        at = len(text) if quote < 0 else quote
        if at - gap_start <= PIECE_BYTES:
            break  # the end of the text, or a string that never closes
        opening = _OPENS_VALUE.match(text, gap_start, at)
        close = text.rfind(b"]", gap_start, at)
        closes_an_outer_array = text.find(b"}", gap_start, close) >= 0
        if opening and close > 0 and not closes_an_outer_array and _CLOSES_VALUE.match(text, close + 1):
            name = f"{marker}{len(arrays)}"
            arrays[name] = _ArrayText(text, opening.end(), close, limits)
            kept += [view[copied : opening.end() - 1], f'"{name}"'.encode()]
            copied = close + 1
    return (b"".join([*kept, view[copied:]]) if arrays else text), arrays


class _ArrayText(LongArray):
    """The text between an array's brackets."""

    def __init__(self, text: bytes, start: int, stop: int, limits: Limits) -> None:
        self._text, self._start, self._stop, self._limits = text, start, stop, limits

    def pieces(self) -> Iterator[list[Any]]:
        for piece in self._texts():
            yield _decode(piece, self._limits)

    def number_pieces(self) -> Iterator[list[Any] | Floats]:
        for piece in self._texts():
            numbers = _plain_numbers(piece)
            yield _decode(piece, self._limits) if numbers is None else numbers

    def _texts(self) -> Iterator[bytes]:
        """Each piece as an array of its own. Pieces end at a comma between two items."""
        text, view, at = self._text, memoryview(self._text), self._start
        while at <= self._stop:
            check_cancelled()
            end = self._next_comma(at)
            piece = b"".join((b"[", view[at:end], b"]"))
            if (at, end) != (self._start, self._stop) and _BLANK.fullmatch(text, at, end):
                raise invalid_json(piece, "a comma has no value beside it", is_whole=False)
            enforce_decoding_cost(piece, self._limits)
            yield piece
            at = end + 1

    def _next_comma(self, start: int) -> int:
        text, stop = self._text, self._stop
        comma = text.find(b",", start + PIECE_BYTES, stop)
        if comma >= 0 and text.find(b"[", start, comma) >= 0:
            depth = _depth(text[start:comma])
            for _ in range(_MOST_ROWS_IN_AN_ITEM):
                row_end = text.find(b"]", comma, stop) if depth > 0 else -1
                following = text.find(b",", row_end, stop) if row_end >= 0 else -1
                if following < 0:
                    break
                depth, comma = depth + _depth(text[comma:following]), following
            if depth:
                return stop
        return stop if comma < 0 else comma


def _plain_numbers(piece: bytes) -> Floats | None:
    """None unless the text is valid JSON, and a flat array of nothing but numbers."""
    if piece.find(b"[", 1) >= 0:
        return None
    try:
        if _HAS_SIMDJSON:
            from simdjson import Array, Parser

            return np.frombuffer(cast(Array, Parser().parse(piece)).as_buffer(of_type="d"))
        # Packing refuses all but numbers and booleans, and only a boolean has a "t" or an "f" in it.
        items = orjson.loads(piece)
        return None if b"t" in piece or b"f" in piece else np.frombuffer(struct.pack(f"{len(items)}d", *items))
    except (ValueError, TypeError, RuntimeError, struct.error):
        return None


def _depth(text: bytes) -> int:
    return text.count(b"[") - text.count(b"]")


def _object(depth: int) -> bytes:
    inner = b"|" + _object(depth - 1) if depth > 1 else b""
    return rb'\{(?:[^{}"]++|%b%b)*+\}' % (_STRING, inner)


_UP_TO_THE_LIST = re.compile(rb'%b\{(?:[^{}"]++|(?!%b)%b)*+%b%b\[' % (_SPACE, _KEY, _STRING, _KEY, _SPACE), re.DOTALL)
_ITEM = re.compile(rb"%b(%b)%b([,\]])" % (_SPACE, _object(_DEEPEST_OBJECT), _SPACE), re.DOTALL)


@dataclass(frozen=True)
class SummaryTexts:
    """Stands in for the list of summaries, and decodes each as it is reached."""

    text: bytes
    spans: list[tuple[int, int]]
    limits: Limits

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (_decode(self.text[start:end], self.limits) for start, end in self.spans)


def cut_out_summaries(text: bytes, limits: Limits) -> tuple[dict[str, Any], SummaryTexts] | None:
    """The fields, with one empty summary in place of all. None for a text that is short, or not of that shape."""
    opening = _UP_TO_THE_LIST.match(text) if len(text) > PIECE_BYTES else None
    if opening is None:
        return None
    spans, at, n_values = [], opening.end(), 0
    while item := _ITEM.match(text, at):
        spans.append(item.span(1))
        n_values += text.count(b",", at, item.end())
        at = item.end()
        if item[2] == b"]":
            limits.enforce_values(n_values)
            return _decode(b"%b{}]%b" % (opening[0], text[at:]), limits), SummaryTexts(text, spans, limits)
    return None
