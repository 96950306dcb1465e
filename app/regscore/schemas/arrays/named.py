"""Objects that hold an array under each name: label lists, quantiles, features and key parts."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import EXACT_INTEGER_LIMIT, Floats
from regscore.core.data.labels import BARE_GROUP_NAME, Labels
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import counted, shortened
from regscore.schemas.arrays.cells import Cells, read_ids
from regscore.schemas.arrays.labels import read_labels
from regscore.schemas.arrays.numbers import read_numbers
from regscore.schemas.levels import parse_level
from regscore.schemas.limits import Limits

MOST_NAMED_LISTS = 100  # models, label lists, or parts of a key
MOST_COLUMNS = 1_000  # features, or levels of quantiles
_LONGEST_NAME = 200


def check_names(
    named: Mapping[Any, object], field: str, fewest: int, most: int = MOST_NAMED_LISTS
) -> None:
    """Refuses an object with too few or too many names, or with one that is no short string."""
    if not fewest <= len(named) <= most:
        message = f"{field} has {counted(len(named), 'name')}. Give from {fewest} to {most:,}."
        raise InputError(ErrorCode.INVALID_VALUE, message, field)
    if not all(isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME for name in named):
        message = f"Each name in {field} must be a string of 1 to {_LONGEST_NAME} characters."
        raise InputError(ErrorCode.INVALID_VALUE, message, field)


def read_label_lists(value: object, field: str, limits: Limits) -> dict[str, Labels]:
    if not isinstance(value, Mapping):
        return {BARE_GROUP_NAME: read_labels(value, field, limits, ordered=True)}
    check_names(value, field, fewest=0)
    return {
        name: read_labels(labels, f"{field}.{name}", limits, ordered=True)
        for name, labels in value.items()
    }


def read_quantiles(value: object, field: str) -> dict[str, Floats]:
    """The predictions by level. Each level is in one spelling, so that .10 is 0.1."""
    if not isinstance(value, Mapping) or not 0 < len(value) <= MOST_COLUMNS:
        message = Message(
            "{} must map from 1 to {:,} levels to their predictions, as in {}.",
            shortened(field),
            MOST_COLUMNS,
            '{"0.1": [1], "0.9": [3]}',
        )
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    by_level = {parse_level(str(level), field): values for level, values in value.items()}
    if len(by_level) < len(value):
        message = Message("{} has a level twice. Give each once.", shortened(field))
        raise InputError(ErrorCode.INVALID_VALUE, message, field)
    return {level: read_numbers(values, f"{field}.{level}") for level, values in by_level.items()}


def read_key(value: object, field: str) -> "Cells | dict[str, Cells]":
    """One list of ids, or a named list for each part of a key."""
    if not isinstance(value, Mapping):
        return read_ids(value, field)
    check_names(value, field, fewest=1)
    return {name: read_ids(cells, f"{field}.{name}") for name, cells in value.items()}


def read_features(value: object, field: str) -> dict[str, Floats | Labels]:
    if not isinstance(value, Mapping):
        message = f'{field} must map names to columns, as in {{"age": [61, 35]}}.'
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    check_names(value, field, fewest=1, most=MOST_COLUMNS)
    return {name: _read_feature(column, f"{field}.{name}") for name, column in value.items()}


def _read_feature(column: object, field: str) -> Floats | Labels:
    """The column as numbers if all its values are numbers, and otherwise as labels."""
    with suppress(InputError):
        numbers = read_numbers(column, field)
        if numbers.ndim == 1 and not _has_long_ids(numbers):
            return numbers
    if isinstance(column, list):
        column = [_as_feature_label(item) for item in column]
    return read_labels(column, field)


def _has_long_ids(numbers: Floats) -> bool:
    """Whether a number is too long for a float but fits 64 bits. It can only be an id."""
    largest = np.fmax.reduce(np.abs(numbers), initial=0)
    return bool(EXACT_INTEGER_LIMIT <= largest <= 2**64)


def _as_feature_label(item: object) -> object:
    """A boolean or a float as text, so that it can be a label. NaN stays a missing value."""
    if isinstance(item, bool | float) and not math.isnan(item):
        return str(item).lower()
    return item
