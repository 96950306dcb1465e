"""One value of a record: as JSON that is still to be read, and as the text of a cell."""

import json
import re
from base64 import b64decode
from collections.abc import Sequence
from enum import Enum
from typing import Any

import jiter

from regscore.core.messages import option, quoted

_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*[-\[\d][-+\d\s,.eE\[]*$')
_STARTS_NESTED = re.compile(r"\s*[\[{]")
_SEVERAL_NUMBERS = re.compile(r"\s*[-+]?\.?\d[-+.\deE]*\s*[,\n]\s*[-+]?\.?\d[-+.\deE,\s]*$")


class Mark(Enum):
    absent = "absent"  # The record has no such path, which is not the same as a null there.
    twice = "twice"  # The value of a key that its object has twice.


ABSENT, TWICE = Mark.absent, Mark.twice


class BadValueError(Exception):
    """`problem` is a predicate, to be put after the value's column and line."""

    def __init__(self, code: str, problem: str, record: int = 0) -> None:
        self.code, self.problem, self.record = code, problem, record


def from_json(text: bytes) -> Any:
    """Integers of any size stay whole, and NaN is read as Python and TensorFlow write it. Raises ValueError."""
    try:
        return jiter.from_json(text, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError:
        jiter.from_json(text)  # Any fault but a repeated key, which matters only on a chosen path, is raised here.
        return json.loads(text, object_pairs_hook=_marking_repeats)


def _marking_repeats(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    marked: dict[str, Any] = {}
    for key, value in pairs:
        marked[key] = TWICE if key in marked else value
    return marked


def opened(value: Any) -> Any:
    """A string that holds an object or a list, as that. Other text, such as an error's, stays as it is."""
    if type(value) is not str or not _STARTS_NESTED.match(value):
        return value
    try:
        return from_json(value.encode())
    except ValueError:
        if _STARTS_AS_JSON.match(value):
            problem = "meets text that starts as JSON but is not one whole value: it is cut off, or is JSON Lines."
            way_out = f"Mend it, or leave the record out with {option('where')}."
            raise BadValueError("invalid_json", f"{problem} {way_out}") from None
        return value


def from_base64(value: Any) -> Any:
    if type(value) is not str:
        return ABSENT
    try:
        return b64decode("".join(value.split()), validate=True).decode()
    except ValueError:
        problem = f"meets {quoted(value)}, which is not text in base64. Leave such records out with {option('where')}."
        raise BadValueError("invalid_base64", problem) from None


def refuse_several_numbers(value: Any) -> None:
    """A server's 1,234.5 is two predictions, where a spreadsheet's is one number."""
    if type(value) is str and _SEVERAL_NUMBERS.match(value):
        problem = f"holds several numbers in one string: {quoted(value)}. Log a batch as a JSON list."
        raise BadValueError("not_a_number", problem)


def as_text(value: Any) -> str | None:
    kind = type(value)
    if kind is str:
        return str(value)
    if value is None or value is ABSENT:
        return None
    if kind is float:
        return str(int(value)) if value.is_integer() else None if value != value else repr(value)
    return str(value) if kind is int else json.dumps(value, default=str)
