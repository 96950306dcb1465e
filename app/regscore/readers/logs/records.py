"""A chunk of records, and how a path is followed through it: each step for all records at once."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Mask
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.readers.logs.paths import Move, Steps
from regscore.readers.logs.replies import is_tensor, tensor_items
from regscore.readers.logs.values import (
    ABSENT,
    TWICE,
    BadValueError,
    JsonObject,
    JsonValue,
    from_base64,
    open_json,
)
from regscore.schemas.limits import NO_LIMITS, Limits

_STEPS_PER_VALUE = 4  # This many steps along paths count as one value against the limit.


class PathValues(NamedTuple):
    """The values at the end of a path. Each record has at least one."""

    values: list[JsonValue]
    owners: NDArray[np.intp]  # the index of each value's record
    is_batch: Mask  # by record: whether its values are a list's items

    @property
    def types(self) -> set[type]:
        return set(map(type, self.values))

    @property
    def has_containers(self) -> bool:
        return not self.types.isdisjoint((dict, list))

    def with_values(self, values: list[JsonValue]) -> "PathValues":
        return self._replace(values=values)

    def map(self, change: Callable[[JsonValue], JsonValue]) -> "PathValues":
        """With each value changed. A `BadValueError` gets the index of its record."""
        changed: list[JsonValue] = []
        try:
            changed.extend(map(change, self.values))
        except BadValueError as fault:
            fault.record = int(self.owners[len(changed)])
            raise
        return self.with_values(changed)

    def spread(self, lists: Sequence[list[JsonValue] | None]) -> "PathValues":
        """Replaces each value by the items of its list. A value whose list is None stays."""
        has_list = np.array([items is not None for items in lists], np.bool_)
        if not has_list.any():
            return self
        # An empty batch becomes one missing value, so that its record does not vanish.
        pieces = [
            (value,) if items is None else items or (None,)
            for value, items in zip(self.values, lists, strict=True)
        ]
        is_batch = self.is_batch.copy()
        is_batch[self.owners[has_list]] = True
        return PathValues(
            values=list(chain.from_iterable(pieces)),
            owners=self.owners.repeat(list(map(len, pieces))),
            is_batch=is_batch,
        )


class StepBudget:
    """Counts the steps taken along paths against the limit on values.

    Long paths through many small records take time out of all proportion to their bytes.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._n_steps = 0

    def spend(self, n_steps: int) -> None:
        check_cancelled()
        self._n_steps += n_steps
        self._limits.enforce_values(self._n_steps // _STEPS_PER_VALUE)


class Records:
    def __init__(
        self,
        records: list[JsonObject],
        numbers: NDArray[np.int64],
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.records = records
        self.numbers = numbers  # each record's line or row in the file
        self.categories = categories or {}  # of each ordered categorical column, by its name
        self.budget = StepBudget(NO_LIMITS)
        whole_records = PathValues(
            values=records,
            owners=np.arange(len(records)),
            is_batch=np.zeros(len(records), np.bool_),
        )
        # Paths often start alike, and JSON within a string is costly to decode.
        self._opened: dict[Steps, PathValues] = {(): whole_records}

    def __len__(self) -> int:
        return len(self.records)

    @property
    def keys(self) -> list[str]:
        """The keys of all the records, in the order in which they first come."""
        merged: JsonObject = {}
        for record in self.records:
            merged |= record
        return list(merged)

    def select(self, kept: Mask) -> "Records":
        if kept.all():
            return self
        records = list(compress(self.records, kept.tolist()))
        fewer = Records(records, self.numbers[kept], self.categories)
        fewer.budget = self.budget
        return fewer

    def at(self, steps: Steps) -> PathValues:
        """The values at the end of a path, with `ABSENT` where a record has no such path."""
        earlier_steps = steps[:-1]
        step = steps[-1]
        holders = self.at(earlier_steps) if step is Move.base64 else self.opened_at(earlier_steps)
        check_cancelled()
        self.budget.spend(len(holders.values))

        if step is Move.base64:
            return holders.map(from_base64)
        if step is Move.each:
            if len(earlier_steps) > 1 and earlier_steps[-1] == "data":
                # A tensor's data is flat, and only its shape tells where a row ends.
                holders = self.opened_at(earlier_steps[:-1]).map(_data_in_rows)
            return _each_item(holders)
        if isinstance(step, int):
            return _at_index(holders, step)
        return _at_key(holders, step)

    def opened_at(self, steps: Steps) -> PathValues:
        """As `at`, but with strings that hold JSON decoded."""
        if steps not in self._opened:
            reached = self.at(steps)
            if str in reached.types:
                reached = reached.map(open_json)
            self._opened[steps] = reached
        return self._opened[steps]


@contextmanager
def pausing_collector() -> Iterator[None]:
    """Turns the garbage collector off within the block.

    Decoded JSON has no cycles, and looking for them takes as long as reading the records.
    """
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()


def _at_key(holders: PathValues, key: str) -> PathValues:
    values = [each.get(key, ABSENT) if type(each) is dict else ABSENT for each in holders.values]
    if TWICE in values:
        record = int(holders.owners[values.index(TWICE)])
        problem = Message("has the key {} twice. Give it once.", quoted(key))
        raise BadValueError(ErrorCode.INVALID_JSON, problem, record)
    return holders.with_values(values)


def _at_index(holders: PathValues, index: int) -> PathValues:
    length_needed = index + 1 if index >= 0 else -index
    values = [
        each[index] if type(each) is list and len(each) >= length_needed else ABSENT
        for each in holders.values
    ]
    return holders.with_values(values)


def _each_item(holders: PathValues) -> PathValues:
    lists = [each if type(each) is list else None for each in holders.values]
    return holders.with_values([ABSENT] * len(lists)).spread(lists)


def _data_in_rows(holder: JsonValue) -> JsonValue:
    """What stands under the key `data`: as rows, if the holder is a tensor that has rows."""
    if type(holder) is not dict:
        return ABSENT
    shape = holder.get("shape")
    has_rows = type(shape) is list and len(shape) > 1
    if not has_rows or not is_tensor(holder):
        return open_json(holder.get("data", ABSENT))

    rows = tensor_items(holder)
    data = holder["data"]
    if data and type(data[0]) is list:
        # Where the log nests rows of one number, the path may go on into them.
        return [row if type(row) is list else [row] for row in rows]
    return rows
