"""A model server's reply, read by its shape into one item for each row that was predicted."""

from math import prod
from typing import Any

from regscore.core.messages import counted, listed, option, quoted
from regscore.readers.logs.values import ABSENT, TWICE, BadValueError

REPLY_KEYS = ("predictions", "outputs")


def is_tensor(value: Any) -> bool:
    """As the Open Inference Protocol writes one."""
    return type(value) is dict and ("datatype" in value or ("data" in value and ("shape" in value or "name" in value)))


def reply_items(value: Any, tensor: str | None) -> list[Any] | None:
    """None for anything but a reply or a tensor."""
    if type(value) is not dict:
        return None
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
        raise BadValueError("invalid_json", "has a reply with one of its keys twice. Give it once.")
    if type(content) is not list:
        return [content]
    if content and is_tensor(content[0]):
        if len(content) == 1 and tensor is None:
            return tensor_items(content[0])
        names = [str(each.get("name")) if type(each) is dict else "" for each in content]
        return tensor_items(content[names.index(_chosen(names, tensor))])
    return [_of_key(item, tensor) if type(item) is dict else item for item in content]


def tensor_items(tensor: dict[str, Any]) -> list[Any]:
    """The data is in row-major order, flat or nested. The first dimension counts the rows."""
    data, shape = tensor.get("data"), tensor.get("shape")
    if type(data) is not list:
        raise BadValueError("not_a_number", "has a tensor with no list of data. Binary tensors are not read: log JSON.")
    if shape is None:
        return data
    while data and type(data[0]) is list:
        data = [number for row in data for number in (row if type(row) is list else (row,))]
    if shape == [len(data), 1] or shape == [len(data)]:
        return data
    is_shape = type(shape) is list and len(shape) <= 32 and all(type(size) is int and size >= 0 for size in shape)
    if not is_shape or prod(shape) != len(data):
        problem = f"has a tensor of {counted(len(data), 'value')}, which do not fill its shape {quoted(str(shape))}."
        raise BadValueError("shape_mismatch", f"{problem} Check what wrote the log.")
    width = prod(shape[1:])
    return data if width == 1 or not data else [data[at : at + width] for at in range(0, len(data), width)]


def _of_key(named: dict[str, Any], tensor: str | None) -> Any:
    if tensor in named:
        return named[tensor]
    return ABSENT if not named or named.get("error") is not None else named[_chosen(list(named), tensor)]


def _chosen(names: list[str], tensor: str | None) -> str:
    if tensor is None and len(names) == 1:
        return names[0]
    if tensor is None or names.count(tensor) > 1:
        raise BadValueError("ambiguous_tensor", f"has a reply with {listed(names)}. Name one with {option('tensor')}.")
    if tensor not in names:
        problem = f"has a reply with no {quoted(tensor)}. Set {option('tensor')} to {listed(names)}."
        raise BadValueError("tensor_not_found", problem)
    return tensor
