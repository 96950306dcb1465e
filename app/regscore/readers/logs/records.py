"""How a path is written, and how paths are followed through records: each step for all records at once."""

import gc
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Mask
from regscore.core.errors import InputError
from regscore.core.phrases import quoted
from regscore.readers.logs.values import (
    ABSENT,
    REPLY_KEYS,
    TWICE,
    BadValueError,
    content_items,
    from_base64,
    is_tensor,
    open_json,
    reply_items,
    tensor_items,
)
from regscore.readers.tables.selection import Selection
from regscore.schemas.limits import NO_LIMITS, Limits

ITEM = "_item"
_STEPS_PER_VALUE = 4


class Move(Enum):
    each = "[*]"
    base64 = ".base64()"


Step = str | int | Move  # a key, an index or a move
Steps = tuple[Step, ...]

_MOST_STEPS = 64
_STEP = re.compile(r'(\[\*\]|\.base64\(\))|\[(-?\d{1,9})\]|\["([^"]*)"\]|\.([^.\[]+)')


def parse_steps(text: str) -> Steps | None:
    """What follows the column at the start of a path, or None if it is not steps."""
    steps: list[Step] = []
    at = 0
    while found := _STEP.match(text, at):
        if len(steps) == _MOST_STEPS:
            raise InputError(
                ErrorCode.INVALID_VALUE, f"A path may take {_MOST_STEPS} steps, and {quoted(text)} takes more."
            )
        move, index, quoted_key, key = found.groups()
        steps.append(Move(move) if move else int(index) if index else key or quoted_key)
        at = found.end()
    return tuple(steps) if at == len(text) else None


def format_path(steps: Steps) -> str:
    return str(steps[0]) + "".join(map(_format_step, steps[1:]))


def _format_step(step: Step) -> str:
    if isinstance(step, str):
        return f".{step}" if re.fullmatch(r"[^.\[]+", step) else f'["{step}"]'
    return step.value if isinstance(step, Move) else f"[{step}]"


@dataclass(frozen=True)
class LogColumn:
    steps: Steps  # The first is a key of the record. `_item` has none.
    holds_replies: bool = False  # Then whatever else stands in a reply's place is an error record.
    outputs: int = 1  # The numbers in each item.
    output: int = 0

    @property
    def is_by_item(self) -> bool:
        return not self.steps or Move.each in self.steps


@dataclass(frozen=True)
class LogColumns:
    selection: Selection
    columns: Mapping[int, LogColumn]  # by position in the selection
    is_settled: bool  # Whether each column of numbers was seen to hold a number or a reply.

    @property
    def are_flat(self) -> bool:
        return all(len(each.steps) == each.outputs == 1 and not each.holds_replies for each in self.columns.values())


class PathValues(NamedTuple):
    """What a path ends at. Each record has one value at least."""

    values: list[Any]
    owners: NDArray[np.intp]  # the record of each value
    is_batch: Mask  # by record: whether its values are a list's items

    def map(self, change: Callable[[Any], Any]) -> "PathValues":
        changed: list[Any] = []
        try:
            changed.extend(map(change, self.values))
        except BadValueError as fault:
            fault.record = int(self.owners[len(changed)])
            raise
        return self._replace(values=changed)

    def spread(self, lists: Sequence[list[Any] | None]) -> "PathValues":
        """Each value that has a list gives way to its items. An empty batch is a missing value, not nothing."""
        has_list = np.array([each is not None for each in lists], np.bool_)
        if not has_list.any():
            return self
        pieces = [(value,) if each is None else each or (None,) for value, each in zip(self.values, lists, strict=True)]
        is_batch = self.is_batch.copy()
        is_batch[self.owners[has_list]] = True
        return PathValues(list(chain.from_iterable(pieces)), self.owners.repeat(list(map(len, pieces))), is_batch)

    @property
    def kinds(self) -> set[type]:
        return set(map(type, self.values))


@contextmanager
def pausing_collector() -> Iterator[None]:
    """Decoded JSON has no cycles, and looking for them in a chunk of records takes as long as reading it."""
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()


class StepBudget:
    """Long paths through many small records would take time and memory out of all proportion to the bytes."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._steps = limits, 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        self._limits.enforce_values(self._steps // _STEPS_PER_VALUE)


class Records:
    def __init__(self, records: list[dict[str, Any]], numbers: NDArray[np.int64]) -> None:
        self.records, self.numbers = records, numbers  # A number is a record's line or row in the file.
        self.budget = StepBudget(NO_LIMITS)
        whole = PathValues(records, np.arange(len(records)), np.zeros(len(records), np.bool_))
        self._opened: dict[Steps, PathValues] = {(): whole}

    def __len__(self) -> int:
        return len(self.records)

    @property
    def keys(self) -> list[str]:
        merged: dict[str, Any] = {}
        for record in self.records:
            merged |= record
        return list(merged)

    def select(self, kept: Mask) -> "Records":
        if kept.all():
            return self
        fewer = Records(list(compress(self.records, kept.tolist())), self.numbers[kept])
        fewer.budget = self.budget
        return fewer

    def at(self, steps: Steps) -> PathValues:
        before, step = steps[:-1], steps[-1]
        reached = self.at(before) if step is Move.base64 else self.opened_at(before)
        self.budget.spend(len(reached.values))
        if step is Move.base64:
            return reached.map(from_base64)
        if step is Move.each:
            if before[1:] and before[-1] == "data":
                # A tensor's data is flat, and only its shape tells where a row ends.
                reached = self.opened_at(before[:-1]).map(_rows_of_data)
            lists = [value if type(value) is list else None for value in reached.values]
            return reached._replace(values=[ABSENT] * len(lists)).spread(lists)
        reached = reached._replace(values=_take_step(reached.values, step))
        if TWICE in reached.values:
            record = int(reached.owners[reached.values.index(TWICE)])
            raise BadValueError(ErrorCode.INVALID_JSON, f"has the key {quoted(str(step))} twice. Give it once.", record)
        return reached

    def opened_at(self, steps: Steps) -> PathValues:
        """With strings read as JSON."""
        if steps not in self._opened:
            reached = self.at(steps)
            self._opened[steps] = reached.map(open_json) if str in reached.kinds else reached
        return self._opened[steps]

    def items_at(self, steps: Steps, tensor: str | None, *, as_numbers: bool) -> tuple[PathValues, list[Any] | None]:
        """The values, and the items of each that is a reply. A label that looks like JSON stays as it is written."""
        reached = self.opened_at(steps) if as_numbers else self.at(steps)
        if not reached.kinds & {dict, list}:
            return reached, None
        # The key itself stands for its reply, which is the only name that a log of bare replies has for it.
        is_content = steps[-1] in REPLY_KEYS

        def items_of(value: object) -> list[Any] | None:
            items = reply_items(value, tensor) if type(value) is dict else None
            if items is None and is_content and type(value) in (dict, list):
                return content_items(value, tensor)
            return items

        lists = reached.map(items_of).values
        return reached, lists if lists.count(None) < len(lists) else None


def _take_step(values: list[Any], step: Step) -> list[Any]:
    if isinstance(step, int):
        return [each[step] if type(each) is list and -len(each) <= step < len(each) else ABSENT for each in values]
    return [each.get(step, ABSENT) if type(each) is dict else ABSENT for each in values]


def _rows_of_data(holder: Any) -> Any:
    if is_tensor(holder) and type(holder.get("shape")) is list and len(holder["shape"]) > 1:
        rows = tensor_items(holder)
        # Where the log nests rows of one number, the path may go on into them.
        is_nested = holder["data"] and type(holder["data"][0]) is list
        return [row if type(row) is list else [row] for row in rows] if is_nested else rows
    return open_json(holder.get("data", ABSENT)) if type(holder) is dict else ABSENT
