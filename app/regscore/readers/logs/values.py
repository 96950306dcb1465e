"""One value of a record, which may be text that holds more JSON, or base64."""

import json
import re
from base64 import b64decode
from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias

import jiter

from regscore.core.codes import ErrorCode
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import quoted

# Whatever JSON can hold, or a `Marker`. Its type is tested with `type(value) is …`, which is
# quicker than `isinstance` and takes no boolean for an integer.
JsonValue: TypeAlias = Any
JsonObject = dict[str, JsonValue]

_STARTS_NESTED = re.compile(r"\s*[\[{]")
# Text that was meant as JSON, unlike an error's text such as "[Errno 111] refused".
_STARTS_AS_JSON = re.compile(
    r'\s*(\[\s*)?\{\s*"'  # an object, or a list of them
    r"|\s*\[\s*[-\[\d][-+\d\s,.eE\[]*$"  # a list of numbers that never closes
)


class Marker(Enum):
    absent = "absent"  # The record has no such path, which is not the same as a null there.
    twice = "twice"  # The value of a key that its object has twice.


ABSENT = Marker.absent
TWICE = Marker.twice


class BadValueError(Exception):
    """`problem` is the rest of a sentence that starts with the value's column and line."""

    def __init__(self, code: ErrorCode, problem: Wording, record: int = 0) -> None:
        self.code = code
        self.problem = problem
        self.record = record  # its index in its chunk


def from_json(text: bytes) -> JsonValue:
    """Decodes a text, or raises ValueError.

    Integers of any size stay whole, and NaN is read as Python and TensorFlow write it. A key that
    comes twice matters only on a chosen path, so it just gets the value `TWICE`.
    """
    try:
        return jiter.from_json(text, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError:
        jiter.from_json(text)  # Any fault but a repeated key is raised again here.
        return json.loads(text, object_pairs_hook=_with_repeats_marked)


def open_json(value: JsonValue) -> JsonValue:
    """The object or the list that a string holds. Any other value stays as it is."""
    if type(value) is not str or not _STARTS_NESTED.match(value):
        return value
    try:
        return from_json(value.encode())
    except ValueError:
        if not _STARTS_AS_JSON.match(value):
            return value
        problem = Message(
            "meets text that starts as JSON but is not one whole value: it is cut off, or is JSON "
            "Lines. Mend it, or leave the record out with {}.",
            option("where"),
        )
        raise BadValueError(ErrorCode.INVALID_JSON, problem) from None


def from_base64(value: JsonValue) -> str | Marker:
    if type(value) is not str:
        return ABSENT
    without_spaces = "".join(value.split())
    try:
        return b64decode(without_spaces, validate=True).decode()
    except ValueError:
        problem = Message(
            "meets {}, which is not text in base64. Leave such records out with {}.",
            quoted(value),
            option("where"),
        )
        raise BadValueError(ErrorCode.INVALID_BASE64, problem) from None


def _with_repeats_marked(pairs: Sequence[tuple[str, JsonValue]]) -> JsonObject:
    marked: JsonObject = {}
    for key, value in pairs:
        marked[key] = TWICE if key in marked else value
    return marked
