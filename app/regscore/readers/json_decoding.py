"""Decodes a JSON text at once, within the limits, and says what is wrong with a faulty one."""

import codecs
import re
from typing import Any

import jiter
import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import shortened
from regscore.schemas.limits import Limits

ALWAYS_AFFORDABLE_BYTES = 2**22  # A text up to this size is decoded without counting its values.
EXAMPLE_REQUEST = '{"y_true": [1], "y_pred": [2]}'

# Parts of regular expressions, for scanning JSON without decoding it.
# Before Python 3.11.5, a possessive group that fails keeps what it took. So such groups end in an
# empty choice, which never fails.
STRING = rb'"(?:[^"\\]++|\\.|)*+"'
SPACE = rb"[ \t\r\n]*+"

_POSITION = re.compile(r" at line \d+ column \d+$")
_BYTES_COUNTED_AT_ONCE = 2**18  # so that counting takes next to no memory
_VALUES_PER_CONTAINER = 4  # A list, an object or a key takes the memory of several numbers.


def decode(text: bytes, limits: Limits, *, is_whole: bool = False) -> Any:
    """The value in a text. A refusal gives a line and a column only if the text is a whole body."""
    enforce_decoding_cost(text, limits)
    text = text.removeprefix(codecs.BOM_UTF8)
    try:
        return jiter.from_json(text, allow_inf_nan=True, catch_duplicate_keys=True)
    except ValueError as error:
        raise invalid_json(text, str(error), is_whole=is_whole) from None


def enforce_decoding_cost(text: bytes, limits: Limits) -> None:
    """Refuses a text that would take too much memory if it were decoded at once."""
    if len(text) > ALWAYS_AFFORDABLE_BYTES:
        n_containers = text.count(b"[") + text.count(b"{") + text.count(b'":')
        limits.enforce_values(count_commas(text) + _VALUES_PER_CONTAINER * n_containers)


def count_commas(text: bytes) -> int:
    """A cheap stand-in for the number of values, known before any of them takes memory."""
    codes = np.frombuffer(text, dtype=np.uint8)
    n_commas = 0
    for start in range(0, len(codes), _BYTES_COUNTED_AT_ONCE):
        block = codes[start : start + _BYTES_COUNTED_AT_ONCE]
        n_commas += int(np.count_nonzero(block == ord(",")))
    return n_commas


def invalid_json(text: bytes, complaint: str, *, is_whole: bool) -> InputError:
    """The refusal of a text, from the decoder's complaint about it."""
    if not text.strip():
        detail = f"The body is empty. Send JSON, such as {EXAMPLE_REQUEST}."
        return InputError(ErrorCode.INVALID_JSON, detail)
    cause = shortened(_POSITION.sub("", complaint))
    position = _POSITION.search(complaint)
    if position and is_whole:
        cause += position.group()
    message = Message("The body is not valid JSON: {}. {}", cause, _way_out(text, complaint))
    return InputError(ErrorCode.INVALID_JSON, message)


def _way_out(text: bytes, complaint: str) -> str:
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "unicode" in complaint:
        return "JSON must be in the encoding UTF-8."
    if not text.lstrip().startswith((b"{", b"[")) or "trailing characters" in complaint:
        return (
            "If it is a table, name its format: a Content-Type such as text/csv, "
            "or --format on the command line."
        )
    return "Write it with a JSON library, and check that it was not cut short."
