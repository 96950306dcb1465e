"""Reads a JSON request, and leaves its long arrays to be decoded piece by piece.

Decoded in one call, a long array would take four times its size as Python objects, and hold the
interpreter's lock for the whole time. So it is cut out of the text, and a unique name stands in
its place while the rest is decoded.
"""

import re
import secrets
import struct
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain
from typing import Any, cast

import numpy as np
import orjson

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.readers.json_decoding import (
    ALWAYS_AFFORDABLE_BYTES,
    EXAMPLE_REQUEST,
    SPACE,
    STRING,
    count_commas,
    decode,
    enforce_decoding_cost,
    invalid_json,
)
from regscore.schemas.arrays.items import LongArray
from regscore.schemas.limits import Limits
from regscore.schemas.parameters import LIST_OPTIONS

PIECE_BYTES = 2**16
# simdjson makes no Python floats. But it is not in the slim installation, and has no wheels from
# Python 3.14 on.
_HAS_SIMDJSON = find_spec("simdjson") is not None
# A valid item of an array is a number or one row. An item that holds rows of its own will be
# refused, so the search for its end gives up after this many.
_MOST_ROWS_IN_AN_ITEM = 10_000
# How many levels of nesting are searched for the names of arrays that were cut out.
_DEEPEST_ARRAY = 5  # truth, models, a model, its quantiles, a level
_DEEPEST_IN_A_REFERENCE = 7  # down to the statistics in the timeline of a summary's slice

_BLANK = re.compile(SPACE)
_OPENS_ARRAY = re.compile(rb"%b\[" % SPACE)
_OPENS_VALUE = re.compile(rb"%b:%b\[" % (SPACE, SPACE))
_CLOSES_VALUE = re.compile(
    rb"""
    %(space)b
    (?: \} %(space)b | )*+                         # the ends of any objects that hold the value
    (?: \Z | , %(space)b %(string)b %(space)b : )  # the end of the text, or the next key
    """
    % {b"space": SPACE, b"string": STRING},
    re.DOTALL | re.VERBOSE,
)

_ArraysByName = dict[str, LongArray]


def read_json(text: bytes, limits: Limits, *, in_pieces: bool = True) -> dict[str, Any]:
    """A request's fields. With `in_pieces`, a long array that may be data is a `LongArray`."""
    if len(text) > 2 * limits.max_values:  # A value takes two bytes at least.
        limits.enforce_values(count_commas(text))
    if len(text) > ALWAYS_AFFORDABLE_BYTES and _OPENS_ARRAY.match(text):
        raise _not_an_object()

    arrays: _ArraysByName = {}
    if in_pieces and len(text) > PIECE_BYTES:
        text, arrays = _cut_out_long_arrays(text, limits)
    fields = decode(text, limits, is_whole=not arrays)
    if not isinstance(fields, dict):
        raise _not_an_object()
    if not arrays:
        return fields

    _put_back(fields, arrays, _DEEPEST_ARRAY)
    # Options and a reference's summaries are checked as plain lists.
    for name in LIST_OPTIONS:
        if isinstance(fields.get(name), LongArray):
            fields[name] = _as_list(fields[name])
    if "reference" in fields:
        fields["reference"] = _with_lists(fields["reference"], arrays, _DEEPEST_IN_A_REFERENCE)
    return fields


def _not_an_object() -> InputError:
    detail = f"The body must be one JSON object of arrays, as in {EXAMPLE_REQUEST}."
    return InputError(ErrorCode.INVALID_TYPE, detail)


def _put_back(holder: dict[str, Any], arrays: _ArraysByName, depth: int) -> None:
    """Puts each array in the place of its name, down to `depth` levels of objects.

    A name that lies deeper stays. No request has a field there, so what holds it will be refused.
    """
    for key, value in holder.items():
        if type(value) is str and value in arrays:
            holder[key] = arrays[value]
        elif type(value) is dict and depth > 1:
            _put_back(value, arrays, depth - 1)


def _with_lists(value: object, arrays: _ArraysByName, depth: int) -> object:
    """The value, with a decoded list in the place of each array's name."""
    if type(value) is str and value in arrays:
        return _as_list(arrays[value])
    if depth == 0:
        return value
    if type(value) is dict:
        return {key: _with_lists(member, arrays, depth - 1) for key, member in value.items()}
    # Only the value of a key is ever cut out, so only a list of objects can hold a name.
    if type(value) is list and value and type(value[0]) is dict:
        return [_with_lists(item, arrays, depth - 1) for item in value]
    return value


def _as_list(array: LongArray) -> list[object]:
    return list(chain.from_iterable(array.pieces()))


def _cut_out_long_arrays(text: bytes, limits: Limits) -> tuple[bytes, _ArraysByName]:
    """Cuts out each long array that holds no strings, and puts a unique name in its place.

    Returns the text that is left, and the arrays by those names.
    """
    view = memoryview(text)
    prefix = secrets.token_hex(16)
    arrays: _ArraysByName = {}
    kept: list[bytes | memoryview] = []
    kept_up_to = 0
    for gap_start, gap_end in _long_gaps_between_strings(text):
        brackets = _brackets_of_array(text, gap_start, gap_end)
        if brackets is None:
            continue
        opening, closing = brackets
        name = f"{prefix}{len(arrays)}"
        arrays[name] = _ArrayText(text, opening + 1, closing, limits)
        kept.append(view[kept_up_to:opening])
        kept.append(f'"{name}"'.encode())
        kept_up_to = closing + 1
    if not arrays:
        return text, arrays
    return b"".join([*kept, view[kept_up_to:]]), arrays


def _long_gaps_between_strings(text: bytes) -> Iterator[tuple[int, int]]:
    """The start and the end of each stretch that has no string and is longer than a piece."""
    short_gap = rb'[^"]{0,%d}+' % PIECE_BYTES
    up_to_long_gap = re.compile(rb"(?:%b%b|)*+" % (short_gap, STRING), re.DOTALL)
    end = 0
    while end < len(text):
        skipped = up_to_long_gap.match(text, end)
        assert skipped  # It may match nothing, but it cannot fail.
        start = skipped.end()
        end = text.find(b'"', start)
        if end < 0:
            end = len(text)
        if end - start <= PIECE_BYTES:
            return  # the end of the text, or a string that never closes
        yield start, end


def _brackets_of_array(text: bytes, gap_start: int, gap_end: int) -> tuple[int, int] | None:
    """Where the outer brackets stand, if the gap holds one array that is the value of a key."""
    opening = _OPENS_VALUE.match(text, gap_start, gap_end)
    closing = text.rfind(b"]", gap_start, gap_end)
    if opening is None or closing < 0:
        return None
    closes_an_outer_array = text.find(b"}", gap_start, closing) >= 0
    if closes_an_outer_array or not _CLOSES_VALUE.match(text, closing + 1):
        return None
    return opening.end() - 1, closing


class _ArrayText(LongArray):
    """The text between an array's brackets."""

    def __init__(self, text: bytes, start: int, stop: int, limits: Limits) -> None:
        self._text = text
        self._start = start
        self._stop = stop
        self._limits = limits

    def pieces(self) -> Iterator[list[Any]]:
        for piece in self._texts():
            yield decode(piece, self._limits)

    def number_pieces(self) -> Iterator[list[Any] | Floats]:
        for piece in self._texts():
            numbers = _plain_numbers(piece)
            if numbers is None:
                yield decode(piece, self._limits)
            else:
                yield numbers

    def _texts(self) -> Iterator[bytes]:
        """The text of each piece, in brackets of its own."""
        view = memoryview(self._text)
        start = self._start
        while start <= self._stop:
            check_cancelled()
            end = self._end_of_piece(start)
            piece = b"".join((b"[", view[start:end], b"]"))
            is_only_piece = start == self._start and end == self._stop
            if not is_only_piece and _BLANK.fullmatch(self._text, start, end):
                raise invalid_json(piece, "a comma has no value beside it", is_whole=False)
            enforce_decoding_cost(piece, self._limits)
            yield piece
            start = end + 1

    def _end_of_piece(self, start: int) -> int:
        """The first comma between two items that is far enough on, or else the array's end."""
        text = self._text
        comma = text.find(b",", start + PIECE_BYTES, self._stop)
        if comma < 0:
            return self._stop
        if text.find(b"[", start, comma) < 0:
            return comma

        # The items are rows, and this comma may lie inside one.
        depth = _n_unclosed_brackets(text[start:comma])
        for _ in range(_MOST_ROWS_IN_AN_ITEM):
            if depth <= 0:
                break
            following = self._comma_after_row(comma)
            if following is None:
                break
            depth += _n_unclosed_brackets(text[comma:following])
            comma = following
        return comma if depth == 0 else self._stop

    def _comma_after_row(self, start: int) -> int | None:
        """The position of the comma after the next closing bracket, if there is one."""
        row_end = self._text.find(b"]", start, self._stop)
        if row_end < 0:
            return None
        comma = self._text.find(b",", row_end, self._stop)
        if comma < 0:
            return None
        return comma


def _n_unclosed_brackets(text: bytes) -> int:
    return text.count(b"[") - text.count(b"]")


def _plain_numbers(piece: bytes) -> Floats | None:
    """The numbers of a flat array. None if the text holds anything else, or is not valid JSON."""
    has_rows = piece.find(b"[", 1) >= 0
    if has_rows:
        return None
    try:
        if _HAS_SIMDJSON:
            from simdjson import Array, Parser

            array = cast(Array, Parser().parse(piece))
            return np.frombuffer(array.as_buffer(of_type="d"))
        # `struct.pack` refuses all but numbers and booleans. A "t" or an "f" gives a boolean away.
        if b"t" in piece or b"f" in piece:
            return None
        items = orjson.loads(piece)
        return np.frombuffer(struct.pack(f"{len(items)}d", *items))
    except (ValueError, TypeError, RuntimeError, struct.error):
        return None
