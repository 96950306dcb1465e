"""Records as batches of rows: one row for each item of a batch, with the record's single values repeated."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note
from regscore.core.phrases import counted, escaped, listed, quoted
from regscore.readers.labels.spellings import spell_json_value
from regscore.readers.logs.records import (
    LogColumn,
    LogColumns,
    Move,
    PathValues,
    Records,
    StepBudget,
    Steps,
    format_path,
    pausing_collector,
)
from regscore.readers.logs.values import (
    ABSENT,
    BadValueError,
    Marker,
    is_tensor,
    refuse_several_numbers,
)
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Rule, rows_satisfying
from regscore.readers.tables.table import Batch, cell_place

_PLAIN_NUMBERS = {float, int, type(None), Marker}


def log_batches(chunks: Iterable[Records], found: LogColumns, job: ReadJob) -> Iterator[Batch]:
    """One batch a chunk."""
    batches = map(_RowReader(found, job).batch, chunks)
    while True:
        with pausing_collector():
            batch = next(batches, None)
        if batch is None:
            return
        yield batch


class _RowReader:
    def __init__(self, found: LogColumns, job: ReadJob) -> None:
        self._columns, self._selection, self._job = found.columns, found.selection, job
        rules = found.selection.rules
        self._record_rules = [(found.columns[at].steps, rule) for at, rule in rules if not found.columns[at].is_by_item]
        self._item_rules = [(at, rule) for at, rule in rules if found.columns[at].is_by_item]
        self._of_items = replace(found.selection, rules=self._item_rules, row_noun=job.record_noun)
        self._rows_made = self._rows_kept = self._text_bytes = 0
        self._budget = StepBudget(job.limits)
        self._indexed = _indexed_lists(found)

    def batch(self, records: Records) -> Batch:
        records.budget = self._budget
        records = records_kept(records, self._record_rules, self._job)
        reached = self._follow_paths(records)
        sizes = self._sizes(reached, records)
        self._rows_made += int(sizes.sum())
        self._job.limits.enforce_values(self._rows_made * len(self._of_items.positions))
        owners = np.arange(len(records)).repeat(sizes)
        items = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners]
        cells = {at: pl.Series(items) for at in self._of_items.positions if at not in reached}
        is_batch = np.zeros(len(records), np.bool_)
        for at, each in reached.items():
            cells[at] = self._cells(at, each, np.where(each.is_batch[each.owners], 1, sizes[each.owners]))
            is_batch |= each.is_batch
        batch_items = np.where(is_batch[owners], items, -1) if is_batch.any() else None
        batch = read_cells(cells, records.numbers[owners], self._rows_kept, self._of_items, self._job, batch_items)
        self._rows_kept += len(batch.rows)
        return replace(batch, notes=self._items_left_out(records))

    def _follow_paths(self, records: Records) -> dict[int, PathValues]:
        selection, tensor = self._of_items, self._job.layout.tensor
        reached: dict[int, PathValues] = {}
        rows_of_outputs: dict[Steps, PathValues] = {}
        values = 0
        for at in [at for at in selection.positions if self._columns[at].steps]:  # `_item` has no path
            column, field = self._columns[at], selection.numbers.get(at) or selection.texts.get(at, "where")
            with placing_faults(selection.names[at], field, records, self._job):
                if at in selection.numbers:
                    if column.steps not in rows_of_outputs:
                        rows_of_outputs[column.steps] = items_in(records, column, tensor)[0]
                    reached[at] = one_output(rows_of_outputs[column.steps], column)
                elif at in selection.labels:
                    reached[at] = labels_in(records, column, tensor)
                else:
                    reached[at] = records.at(column.steps)
            values += len(reached[at].values)
            self._job.limits.enforce_values(values)
        return reached

    def _sizes(self, reached: dict[int, PathValues], records: Records) -> NDArray[np.intp]:
        """The rows that each record makes."""
        counts = {at: np.bincount(each.owners, minlength=len(records)) for at, each in reached.items()}
        sizes: NDArray[np.intp] = np.maximum.reduce([np.ones(len(records), np.intp), *counts.values()])
        for at, each in reached.items():
            if (is_short := each.is_batch & (counts[at] != sizes)).any():
                record, names = is_short.argmax(), self._selection.names
                longest = next(names[other] for other in counts if counts[other][record] == sizes[record])
                place = cell_place(names[at], records.numbers[record], noun=self._job.record_noun)
                cause = f"has {counted(counts[at][record], 'item')}, but {quoted(longest)} has {sizes[record]:,}"
                detail = f"{place} {cause}. The lists of a record must be equally long."
                raise InputError(
                    ErrorCode.LENGTH_MISMATCH, detail, (self._selection.labels | self._selection.numbers).get(at)
                )
        return sizes

    def _cells(self, at: int, reached: PathValues, repeats: NDArray[np.intp]) -> pl.Series:
        is_number = at in self._selection.numbers and at not in self._selection.labels
        cells = as_cells(reached.values, are_numbers=is_number)
        if cells.dtype == pl.String:
            self._text_bytes += int(cells.str.len_bytes().fill_null(0).to_numpy().astype(np.int64) @ repeats)
            self._job.limits.enforce_body_bytes(self._text_bytes)
        return cells if repeats.sum() == len(cells) else cells.gather(np.arange(len(cells)).repeat(repeats))

    def _items_left_out(self, records: Records) -> list[Note]:
        """An index may pick one of a row's outputs, but it may as well pick one prediction of a batch."""
        notes = []
        for steps, (name, taken) in list(self._indexed.items()):
            lists = records.opened_at(steps)
            for value, record in zip(lists.values, lists.owners.tolist(), strict=True):
                if type(value) is list and len(value) > taken and not is_tensor(value[0]):
                    place = cell_place(name, records.numbers[record], noun=self._job.record_noun)
                    message = (
                        f"{place} takes one item of a list of {len(value):,}, and the others were not scored. "
                        "If the list is a batch, put [*] in place of the index."
                    )
                    notes.append(Note(NoteCode.ITEMS_LEFT_OUT, message))
                    del self._indexed[steps]
                    break
        return notes


def _indexed_lists(found: LogColumns) -> dict[Steps, tuple[str, int]]:
    """The lists that scored columns take single items of, each with one such column and how many items are taken."""
    starts = {column.steps[:end] for column in found.columns.values() for end in range(1, len(column.steps) + 1)}
    taken = Counter(steps[:-1] for steps in starts if isinstance(steps[-1], int))
    lists = {}
    for at in found.selection.scored:
        steps = found.columns[at].steps
        for end, step in enumerate(steps):
            if isinstance(step, int) and steps[end - 1] is not Move.each:
                lists[steps[:end]] = found.selection.names[at], taken[steps[:end]]
    return lists


@contextmanager
def placing_faults(name: str, field: str, records: Records, job: ReadJob) -> Iterator[None]:
    """A bad value is refused with its column and its line."""
    try:
        yield
    except BadValueError as fault:
        place = cell_place(name, records.numbers[fault.record], noun=job.record_noun)
        raise InputError(fault.code, f"{place} {fault.problem}", field) from None


def records_kept(records: Records, rules: Iterable[tuple[Steps, Rule]], job: ReadJob) -> Records:
    """Rule by rule, so that a later one does not look into a record that is left out."""
    for steps, rule in rules:
        with placing_faults(rule.column, rule.field, records, job):
            cells = as_cells(records.at(steps).values)
        records = records.select(rows_satisfying([(cells, rule)], len(records)))
    return records


def labels_in(records: Records, column: LogColumn, tensor: str | None) -> PathValues:
    reached, replies = records.items_at(column.steps, tensor, as_numbers=False)
    reached = reached.spread(replies) if replies else reached
    if not reached.kinds & {dict, list}:
        return reached
    return (reached.map(unwrap) if reached.is_batch.any() else reached).map(_one_label)


def items_in(records: Records, column: LogColumn, tensor: str | None) -> tuple[PathValues, bool]:
    """The numbers or rows of numbers that a column has, and whether any came from a reply."""
    reached, replies = records.items_at(column.steps, tensor, as_numbers=True)
    if replies or column.holds_replies:
        others = zip(reached.values, replies or [None] * len(reached.values), strict=True)
        reached = reached._replace(values=[None if items else _unless_error(value) for value, items in others])
        reached = reached.spread(replies) if replies else reached
    kinds = reached.kinds
    if str in kinds and (replies or column.holds_replies or column.steps[1:]):
        reached.map(refuse_several_numbers)
    return reached.map(unwrap) if list in kinds else reached, bool(replies)


def one_output(reached: PathValues, column: LogColumn) -> PathValues:
    """Of each item, the number that belongs to this column's output."""

    def number_of(item: Any) -> Any:
        if item is None or item is ABSENT:
            return None
        if type(item) is dict:
            problem = f"is not a number, but an object with {listed(list(item)) or 'no key'}. Go on to one of its keys."
            raise BadValueError(ErrorCode.NOT_A_NUMBER, problem)
        width = len(item) if type(item) is list else 1
        if width == column.outputs:
            return unwrap(item[column.output]) if width > 1 else item
        if column.outputs == 1 and not reached.is_batch.any():
            way_out = f"For a row of each, name {escaped(format_path(column.steps)[:100])}[*]"
            raise BadValueError(ErrorCode.NOT_A_NUMBER, f"is not a number, but a list of {width:,}. {way_out}.")
        problem = f"has a row of {counted(width, 'output')}, where {column.outputs:,} should be."
        raise BadValueError(
            ErrorCode.SHAPE_MISMATCH, f"{problem} To take the first of each row, end a path with [*][0]."
        )

    return reached.map(number_of) if column.outputs > 1 or reached.kinds & {dict, list} else reached


def unwrap(value: Any) -> Any:
    while type(value) is list and len(value) <= 1:
        value = value[0] if value else None
    return value


def as_cells(values: list[Any], *, are_numbers: bool = False) -> pl.Series:
    """Floats where all are plain numbers, and otherwise text, which meets the rules of any table."""
    if are_numbers and set(map(type, values)) <= _PLAIN_NUMBERS:
        with suppress(OverflowError, TypeError):
            return pl.Series(np.array([None if value is ABSENT else value for value in values], np.float64))
    return pl.Series([None if value is ABSENT else spell_json_value(value) for value in values], dtype=pl.String)


def _unless_error(value: Any) -> Any:
    """In a reply's place, words and other objects tell of a failure. What may be a prediction is never dropped."""
    if type(value) is str:
        return value if looks_numeric(value) else None
    return None if type(value) is dict else value


def _one_label(value: Any) -> Any:
    if type(value) in (dict, list):
        raise BadValueError(
            ErrorCode.NOT_A_LABEL, "is not a label. Go on into it with a key, an index such as [0], or [*]."
        )
    return value
