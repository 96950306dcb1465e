"""What one value of a record holds: JSON, base64, or a model server's reply with an item for each predicted row."""

import json
import re
from base64 import b64decode
from collections.abc import Sequence
from enum import Enum
from math import prod
from typing import Any

import jiter

from regscore.core.codes import ErrorCode
from regscore.core.messages import option
from regscore.core.phrases import counted, listed, quoted

_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*[-\[\d][-+\d\s,.eE\[]*$')
_STARTS_NESTED = re.compile(r"\s*[\[{]")
_SEVERAL_NUMBERS = re.compile(r"\s*[-+]?\.?\d[-+.\deE]*\s*[,\n]\s*[-+]?\.?\d[-+.\deE,\s]*$")
REPLY_KEYS = ("predictions", "outputs")


class Marker(Enum):
    absent = "absent"  # The record has no such path, which is not the same as a null there.
    twice = "twice"  # The value of a key that its object has twice.


ABSENT, TWICE = Marker.absent, Marker.twice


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


def open_json(value: Any) -> Any:
    """A string that holds an object or a list, as that. Other text, such as an error's, stays as it is."""
    if type(value) is not str or not _STARTS_NESTED.match(value):
        return value
    try:
        return from_json(value.encode())
    except ValueError:
        if _STARTS_AS_JSON.match(value):
            problem = "meets text that starts as JSON but is not one whole value: it is cut off, or is JSON Lines."
            way_out = f"Mend it, or leave the record out with {option('where')}."
            raise BadValueError(ErrorCode.INVALID_JSON, f"{problem} {way_out}") from None
        return value


def from_base64(value: Any) -> Any:
    if type(value) is not str:
        return ABSENT
    try:
        return b64decode("".join(value.split()), validate=True).decode()
    except ValueError:
        problem = f"meets {quoted(value)}, which is not text in base64. Leave such records out with {option('where')}."
        raise BadValueError(ErrorCode.INVALID_BASE64, problem) from None


def refuse_several_numbers(value: Any) -> None:
    """A server's 1,234.5 is two predictions, where a spreadsheet's is one number."""
    if type(value) is str and _SEVERAL_NUMBERS.match(value):
        problem = f"holds several numbers in one string: {quoted(value)}. Log a batch as a JSON list."
        raise BadValueError(ErrorCode.NOT_A_NUMBER, problem)


def is_tensor(value: Any) -> bool:
    """As the Open Inference Protocol writes one."""
    return type(value) is dict and ("datatype" in value or ("data" in value and ("shape" in value or "name" in value)))


def reply_items(value: dict[str, Any], tensor: str | None) -> list[Any] | None:
    """None for any object but a reply or a tensor."""
    for key in REPLY_KEYS:
        if value.get(key) is not None:
            return content_items(value[key], tensor)
    return tensor_items(value) if is_tensor(value) else None


def content_items(content: Any, tensor: str | None) -> list[Any]:
    """What stands under `predictions` or `outputs`: tensors, rows, an object of columns, or one value."""
    if is_tensor(content):
        content = [content]
    elif type(content) is dict:
        content = _of_key(content, tensor)
    if content is TWICE:
        raise BadValueError(ErrorCode.INVALID_JSON, "has a reply with one of its keys twice. Give it once.")
    if type(content) is not list:
        return [content]
    if content and is_tensor(content[0]):
        if len(content) == 1 and tensor is None:
            return tensor_items(content[0])
        names = [str(each.get("name")) if type(each) is dict else "" for each in content]
        return tensor_items(content[names.index(_choose_tensor(names, tensor))])
    return [_of_key(item, tensor) if type(item) is dict else item for item in content]


def tensor_items(tensor: dict[str, Any]) -> list[Any]:
    """The data is in row-major order, flat or nested. The first dimension counts the rows."""
    data, shape = tensor.get("data"), tensor.get("shape")
    if type(data) is not list:
        raise BadValueError(
            ErrorCode.NOT_A_NUMBER, "has a tensor with no list of data. Binary tensors are not read: log JSON."
        )
    if shape is None:
        return data
    while data and type(data[0]) is list:
        data = [number for row in data for number in (row if type(row) is list else (row,))]
    if shape == [len(data), 1] or shape == [len(data)]:
        return data
    is_shape = type(shape) is list and len(shape) <= 32 and all(type(size) is int and size >= 0 for size in shape)
    if not is_shape or prod(shape) != len(data):
        problem = f"has a tensor of {counted(len(data), 'value')}, which do not fill its shape {quoted(str(shape))}."
        raise BadValueError(ErrorCode.SHAPE_MISMATCH, f"{problem} Check what wrote the log.")
    width = prod(shape[1:])
    return data if width == 1 or not data else [data[at : at + width] for at in range(0, len(data), width)]


def _of_key(named: dict[str, Any], tensor: str | None) -> Any:
    if tensor in named:
        return named[tensor]
    return ABSENT if not named or named.get("error") is not None else named[_choose_tensor(list(named), tensor)]


def _choose_tensor(names: list[str], tensor: str | None) -> str:
    if tensor is None and len(names) == 1:
        return names[0]
    if tensor is None or names.count(tensor) > 1:
        raise BadValueError(
            ErrorCode.AMBIGUOUS_TENSOR, f"has a reply with {listed(names)}. Name one with {option('tensor')}."
        )
    if tensor not in names:
        problem = f"has a reply with no {quoted(tensor)}. Set {option('tensor')} to {listed(names)}."
        raise BadValueError(ErrorCode.TENSOR_NOT_FOUND, problem)
    return tensor
