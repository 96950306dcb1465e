"""Reads a JSON request.

A long array is cut out of the text and decoded piece by piece, when pydantic asks for it. Decoded in one call, it
would take four times its size as Python objects, and hold the interpreter's lock for the whole time.
"""

import codecs
import re
import secrets
import struct
from collections.abc import Iterator
from mmap import mmap
from typing import Any

import jiter
import numpy as np
import orjson

from regscore.core.arrays import Floats
from regscore.core.cancellation import checkpoint
from regscore.core.errors import InputError, UnreadableError, shortened
from regscore.schemas.arrays import LongArray
from regscore.schemas.limits import Limits

Body = bytes | mmap

PIECE_BYTES = 2**16

_ARRAY_FIELDS = frozenset({"y_true", "y_pred", "y_lower", "y_upper", "sample_weight", "groups", "clusters"})
_FIELDS_OF_ARRAYS = frozenset({"models", "groups"})
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SPACE = rb"[ \t\r\n]*+"
_OPENS_VALUE = re.compile(rb"%b:%b\[" % (_SPACE, _SPACE))
_CLOSES_VALUE = re.compile(rb"%b(?:\}%b)*+(?:\Z|,%b%b%b:)" % (_SPACE, _SPACE, _SPACE, _STRING, _SPACE), re.DOTALL)
_BLANK = re.compile(_SPACE)
_POSITION = re.compile(r" at line \d+ column \d+$")


def read_json(text: Body, limits: Limits) -> dict[str, Any]:
    """The request's fields. A long array in a data field comes as a `LongArray`."""
    if len(text) > 2 * limits.max_values:  # a value takes two bytes at least
        limits.enforce_values(_count_commas(text))
    outline, arrays = _cut_out_long_arrays(text) if len(text) > PIECE_BYTES else (text, {})
    fields = _decode(outline, is_whole=not arrays)
    if not isinstance(fields, dict):
        raise InputError("invalid_type", 'The body must be a JSON object, such as {"y_true": [1], "y_pred": [2]}.')
    if arrays:
        for name in _ARRAY_FIELDS & fields.keys():
            _put_back(fields, name, arrays)
        for name in _FIELDS_OF_ARRAYS & fields.keys():
            for inner in fields[name] if isinstance(fields[name], dict) else ():
                _put_back(fields[name], inner, arrays)
    # Any array still cut out stood elsewhere, as in a summary, and belongs there as a plain list.
    return _decode(text, is_whole=True) if arrays else fields


def _count_commas(text: Body) -> int:
    """A cheap stand-in for the number of values, known before any of them takes memory."""
    codes = np.frombuffer(text, dtype=np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + 2**18] == ord(","))) for at in range(0, len(codes), 2**18))


def _decode(body: Body, is_whole: bool) -> Any:
    text = body[:].removeprefix(codecs.BOM_UTF8)
    try:
        return jiter.from_json(text, allow_inf_nan=True, catch_duplicate_keys=True, cache_mode="none")
    except ValueError as error:
        raise _unreadable(text, str(error), is_whole) from None


def _unreadable(text: bytes, complaint: str, is_whole: bool) -> UnreadableError:
    position = _POSITION.search(complaint)
    cause = shortened(_POSITION.sub("", complaint)) + (position[0] if position and is_whole else "")
    if not text.strip():
        return UnreadableError("invalid_json", 'The body is empty. Send JSON, such as {"y_true": [1], "y_pred": [2]}.')
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "unicode" in complaint:
        way_out = "JSON must be in the encoding UTF-8."
    elif text.lstrip()[:1] not in b"{[" or "trailing characters" in complaint:
        way_out = "If it is a table, name its format: a Content-Type such as text/csv, or --format on the command line."
    else:
        way_out = "Write it with a JSON library, and check that it was not cut short."
    return UnreadableError("invalid_json", f"The body is not valid JSON: {cause}. {way_out}")


def _cut_out_long_arrays(text: Body) -> tuple[Body, dict[str, LongArray]]:
    """The text with a unique name in place of each long array that holds no strings, and the arrays by name."""
    up_to_long_gap = re.compile(rb'(?:[^"]{0,%d}+%b)*+' % (PIECE_BYTES, _STRING), re.DOTALL)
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
        if opening and close > 0 and text.find(b"}", gap_start, close) < 0 and _CLOSES_VALUE.match(text, close + 1):
            name = f"{marker}{len(arrays)}"
            arrays[name] = _ArrayText(text, opening.end(), close)
            kept += [view[copied : opening.end() - 1], f'"{name}"'.encode()]
            copied = close + 1
    return (b"".join([*kept, view[copied:]]) if arrays else text), arrays


def _put_back(fields: dict[str, Any], name: str, arrays: dict[str, LongArray]) -> None:
    if isinstance(fields[name], str):
        fields[name] = arrays.pop(fields[name], fields[name])


class _ArrayText(LongArray):
    """The text between an array's brackets."""

    def __init__(self, text: Body, start: int, stop: int) -> None:
        self._text, self._start, self._stop = text, start, stop

    def pieces(self) -> Iterator[list[Any]]:
        for piece in self._texts():
            yield _decode(piece, is_whole=False)

    def number_pieces(self) -> Iterator[list[Any] | Floats]:
        for piece in self._texts():
            try:
                items = orjson.loads(piece)
                # Packing refuses all but numbers and booleans, and only a boolean has a "t" or an "f" in it.
                packed = None if b"t" in piece or b"f" in piece else struct.Struct(f"{len(items)}d").pack(*items)
            except orjson.JSONDecodeError:
                items, packed = _decode(piece, is_whole=False), None  # orjson is quicker, but does not read NaN
            except struct.error:
                packed = None
            yield items if packed is None else np.frombuffer(packed)

    def _texts(self) -> Iterator[bytes]:
        """Each piece as an array of its own. Pieces end at a comma between two items."""
        text, view, at = self._text, memoryview(self._text), self._start
        while at <= self._stop:
            checkpoint()
            end = self._next_comma(at)
            piece = b"".join((b"[", view[at:end], b"]"))
            if (at, end) != (self._start, self._stop) and _BLANK.fullmatch(text, at, end):
                raise _unreadable(piece, "a comma has no value beside it", is_whole=False)
            yield piece
            at = end + 1

    def _next_comma(self, start: int) -> int:
        text, stop = self._text, self._stop
        comma = text.find(b",", start + PIECE_BYTES, stop)
        if comma >= 0 and text.find(b"[", start, comma) >= 0:
            if text.rfind(b"[", start, comma) > text.rfind(b"]", start, comma):  # inside a row
                row_end = text.find(b"]", comma, stop)
                if row_end < 0 or (comma := text.find(b",", row_end, stop)) < 0:
                    return stop
            # Rows of rows are refused anyway, so they need not be cut with care.
            piece = text[start:comma]
            return comma if piece.count(b"[") == piece.count(b"]") else stop
        return stop if comma < 0 else comma
