"""The items of a model server's reply: one for each row that it predicted.

A reply may name several outputs. `tensor_name` says which to score, if the caller gave it.
"""

import re
from math import prod

from regscore.core.codes import ErrorCode
from regscore.core.messages import Message, option
from regscore.core.phrases import counted, listed, quoted
from regscore.readers.logs.values import ABSENT, TWICE, BadValueError, JsonObject, JsonValue

REPLY_KEYS = ("predictions", "outputs")
_MOST_DIMENSIONS = 32
# The keys with which servers tell how a call went, such as code, statusCode and error_message.
_STATUS_KEY = re.compile(
    r"((http|grpc|err|error)[-_]?)?(status|(status[-_]?)?(code|message|msg)|details?|reason)"
    r"|errno|errors?",
    re.IGNORECASE,
)


def is_tensor(value: JsonValue) -> bool:
    """Whether a value is a tensor as the Open Inference Protocol writes one."""
    if type(value) is not dict:
        return False
    if "datatype" in value:
        return True
    return "data" in value and ("shape" in value or "name" in value)


def reply_items(value: JsonObject, tensor_name: str | None) -> list[JsonValue] | None:
    """The items of a reply or of a tensor. None for any other object."""
    for key in REPLY_KEYS:
        if value.get(key) is not None:
            return content_items(value[key], tensor_name)
    if is_tensor(value):
        return tensor_items(value)
    return None


def content_items(content: JsonValue, tensor_name: str | None) -> list[JsonValue]:
    """The items under a reply's key: from tensors, rows, an object of columns, or one value."""
    if is_tensor(content):
        content = [content]
    elif type(content) is dict:
        content = _chosen_output(content, tensor_name)
    if content is TWICE:
        problem = "has a reply with one of its keys twice. Give it once."
        raise BadValueError(ErrorCode.INVALID_JSON, problem)
    if type(content) is not list:
        return [content]
    if content and is_tensor(content[0]):
        return tensor_items(_chosen_tensor(content, tensor_name))
    return [_chosen_output(item, tensor_name) if type(item) is dict else item for item in content]


def tensor_items(tensor: JsonObject) -> list[JsonValue]:
    """A tensor's rows, which its first dimension counts. The data is row-major, flat or nested."""
    data = tensor.get("data")
    shape = tensor.get("shape")
    if type(data) is not list:
        problem = "has a tensor with no list of data. Binary tensors are not read: log JSON."
        raise BadValueError(ErrorCode.NOT_A_NUMBER, problem)
    if shape is None:
        return data
    while data and type(data[0]) is list:
        data = _flattened_once(data)
    if shape == [len(data), 1] or shape == [len(data)]:  # nearly always
        return data

    _check_shape(shape, len(data))
    width = prod(shape[1:])
    if width == 1 or not data:
        return data
    return [data[start : start + width] for start in range(0, len(data), width)]


def _flattened_once(rows: list[JsonValue]) -> list[JsonValue]:
    flat = []
    for row in rows:
        if type(row) is list:
            flat += row
        else:
            flat.append(row)
    return flat


def _check_shape(shape: JsonValue, n_values: int) -> None:
    if not _is_shape(shape) or prod(shape) != n_values:
        problem = Message(
            "has a tensor of {}, which do not fill its shape {}. Check what wrote the log.",
            counted(n_values, "value"),
            quoted(str(shape)),
        )
        raise BadValueError(ErrorCode.SHAPE_MISMATCH, problem)


def _is_shape(value: JsonValue) -> bool:
    if type(value) is not list or len(value) > _MOST_DIMENSIONS:
        return False
    return all(type(size) is int and size >= 0 for size in value)


def _chosen_tensor(tensors: list[JsonValue], tensor_name: str | None) -> JsonValue:
    if len(tensors) == 1 and tensor_name is None:
        return tensors[0]
    names = [str(each.get("name")) if type(each) is dict else "" for each in tensors]
    return tensors[names.index(_chosen_name(names, tensor_name))]


def _chosen_output(outputs: JsonObject, tensor_name: str | None) -> JsonValue:
    """The output to score among an object's keys. `ABSENT` if the object tells of a failed call."""
    if tensor_name in outputs:
        return outputs[tensor_name]
    has_only_a_status = all(map(_STATUS_KEY.fullmatch, outputs))
    if has_only_a_status or outputs.get("error") is not None:
        return ABSENT
    return outputs[_chosen_name(list(outputs), tensor_name)]


def _chosen_name(names: list[str], tensor_name: str | None) -> str:
    if tensor_name is None and len(names) == 1:
        return names[0]
    if tensor_name is None or names.count(tensor_name) > 1:
        problem = Message("has a reply with {}. Name one with {}.", listed(names), option("tensor"))
        raise BadValueError(ErrorCode.AMBIGUOUS_TENSOR, problem)
    if tensor_name not in names:
        problem = Message(
            "has a reply with no {}. Set {} to {}.",
            quoted(tensor_name),
            option("tensor"),
            listed(names),
        )
        raise BadValueError(ErrorCode.TENSOR_NOT_FOUND, problem)
    return tensor_name
