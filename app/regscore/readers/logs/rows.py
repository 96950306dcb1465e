"""Records as rows: one for each item of a batch, with the record's single values repeated."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import counted, quoted
from regscore.readers.logs.cells import (
    as_number_cells,
    as_text_cells,
    items_in,
    labels_in,
    one_output,
    placing_faults,
)
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.indexed_lists import IndexedLists
from regscore.readers.logs.paths import ITEM, Steps
from regscore.readers.logs.records import PathValues, Records, StepBudget, pausing_collector
from regscore.readers.tables.batch import Batch, Items
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.places import NO_ITEM, cell_place
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.row_filter import rows_satisfying
from regscore.readers.tables.rules import Rule

_Counts = NDArray[np.intp]


def log_batches(chunks: Iterable[Records], found: LogColumns, job: ReadJob) -> Iterator[Batch]:
    """A batch for each chunk."""
    batches = map(_RowReader(found, job).batch, chunks)
    while True:
        # The pause covers the decoding of the chunk too, but not what the caller does with it.
        with pausing_collector():
            batch = next(batches, None)
        if batch is None:
            return
        yield batch


def records_kept(records: Records, rules: Iterable[tuple[Steps, Rule]], job: ReadJob) -> Records:
    """The records that satisfy the rules, each of which comes with the path to its column.

    The rules are applied in turn, so that a later one does not look into a record that is left out.
    """
    for steps, rule in rules:
        with placing_faults(rule.column, rule.field, records, job):
            cells = as_text_cells(records.at(steps).values)
        ruled = [(cells, rule._replace(categories=records.categories.get(str(steps[0]), ())))]
        records = records.select(rows_satisfying(ruled, len(records), job.time_format))
    return records


class _RowReader:
    def __init__(self, found: LogColumns, job: ReadJob) -> None:
        self._columns = found.columns
        self._job = job
        self._indexed_lists = IndexedLists(found, job.record_noun)

        # A rule on a whole record is applied before the record is opened, and any other to rows.
        self._record_rules = []
        item_rules = []
        for at, rule in found.selection.rules:
            if found.columns[at].is_by_item:
                item_rules.append((at, rule))
            else:
                self._record_rules.append((found.columns[at].steps, rule))
        self._selection = replace(found.selection, rules=item_rules, row_noun=job.record_noun)

        self._budget = StepBudget(job.limits)
        self._n_rows_made = 0
        self._n_rows_kept = 0
        self._n_text_bytes = 0

    def batch(self, records: Records) -> Batch:
        selection = self._selection
        records.budget = self._budget
        records = records_kept(records, self._record_rules, self._job)
        reached = self._follow_paths(records)

        rows_per_record = self._count_rows(reached, records)
        self._refuse_one_truth_for_many(reached, rows_per_record, records)
        self._n_rows_made += int(rows_per_record.sum())
        self._job.limits.enforce_values(self._n_rows_made * len(selection.positions))
        record_of_row = np.arange(len(records)).repeat(rows_per_record)
        first_rows = rows_per_record.cumsum() - rows_per_record
        item_of_row = np.arange(len(record_of_row)) - first_rows[record_of_row]

        cells = {}
        for at in selection.positions:
            if at in reached:
                cells[at] = self._cells(at, reached[at], rows_per_record)
            else:  # `_item`
                cells[at] = pl.Series(item_of_row)

        lines = records.numbers[record_of_row]
        items = _items_of_batches(reached.values(), record_of_row, item_of_row)
        batch = read_cells(cells, lines, self._n_rows_kept, selection, self._job, items)
        self._n_rows_kept += len(batch.rows)
        return replace(batch, notes=self._indexed_lists.notes(records))

    def _follow_paths(self, records: Records) -> dict[int, PathValues]:
        """The values of each column that has a path, by position."""
        selection = self._selection
        tensor = self._job.options.tensor
        reached = {}
        items_by_path: dict[Steps, PathValues] = {}  # The outputs of one reply share a path.
        n_values = 0
        for at in selection.positions:
            column = self._columns[at]
            if not column.steps:
                continue
            field = selection.numbers.get(at) or selection.texts.get(at, "where")
            with placing_faults(selection.names[at], field, records, self._job):
                if at in selection.numbers:
                    if column.steps not in items_by_path:
                        items_by_path[column.steps], _ = items_in(records, column, tensor)
                    reached[at] = one_output(items_by_path[column.steps], column)
                elif at in selection.labels:
                    reached[at] = labels_in(records, column, tensor)
                else:
                    reached[at] = records.at(column.steps)
            n_values += len(reached[at].values)
            self._job.limits.enforce_values(n_values)
        return reached

    def _count_rows(self, reached: dict[int, PathValues], records: Records) -> _Counts:
        """How many rows each record makes. Refuses a record whose lists differ in length."""
        lengths = {at: np.bincount(reached[at].owners, minlength=len(records)) for at in reached}
        at_least_one = np.ones(len(records), np.intp)
        longest: _Counts = np.maximum.reduce([at_least_one, *lengths.values()])
        for at, column in reached.items():
            is_short = column.is_batch & (lengths[at] != longest)
            if is_short.any():
                record = is_short.argmax()
                of_record = {other: int(lengths[other][record]) for other in lengths}
                raise self._short_list(at, of_record, records.numbers[record])
        return longest

    def _refuse_one_truth_for_many(
        self, reached: dict[int, PathValues], rows_per_record: _Counts, records: Records
    ) -> None:
        """Refuses a record with one true value for several predictions.

        That is allowed if a column tells the items apart, as a draw's number or a model's name
        does.
        """
        selection = self._selection
        if any(self._columns[at].is_by_item for at in selection.texts):
            return
        for at in selection.roles.get("y_true", ()):
            truths = reached.get(at)
            if truths is None:
                continue
            is_repeated = (~truths.is_batch & (rows_per_record > 1))[truths.owners]
            for index in np.flatnonzero(is_repeated):
                if type(truths.values[index]) in (int, float):
                    record = truths.owners[index]
                    raise self._lone_truth(at, rows_per_record[record], records.numbers[record])

    def _lone_truth(self, at: int, n_items: int, line: int) -> InputError:
        message = Message(
            "{} is one true value, but its record has {:,} predictions. Name a list with a truth "
            "for each, or a path to one prediction, as in [0]. If all are for that one truth, "
            "tell them apart, as with {}.",
            cell_place(self._selection.names[at], line, noun=self._job.record_noun),
            int(n_items),
            option("groups", ITEM),
        )
        return InputError(ErrorCode.LENGTH_MISMATCH, message, "y_true")

    def _short_list(self, at: int, lengths: dict[int, int], line: int) -> InputError:
        selection = self._selection
        longest = max(lengths, key=lambda other: lengths[other])
        message = Message(
            "{} has {}, but {} has {:,}. The lists of a record must be equally long.",
            cell_place(selection.names[at], line, noun=self._job.record_noun),
            counted(lengths[at], "item"),
            quoted(selection.names[longest]),
            lengths[longest],
        )
        field = selection.numbers.get(at) or selection.labels.get(at)
        return InputError(ErrorCode.LENGTH_MISMATCH, message, field)

    def _cells(self, at: int, reached: PathValues, rows_per_record: _Counts) -> pl.Series:
        """A cell for each row. A record's single value is repeated for all its rows."""
        if at in self._selection.numbers and at not in self._selection.labels:
            cells = as_number_cells(reached.values)
        else:
            cells = as_text_cells(reached.values)

        is_item = reached.is_batch[reached.owners]
        repeats = np.where(is_item, 1, rows_per_record[reached.owners])
        if cells.dtype == pl.String:
            lengths = cells.str.len_bytes().fill_null(0).to_numpy().astype(np.int64)
            # Repeats are counted before they are made: one long text could fill many rows.
            self._n_text_bytes += int(lengths @ repeats)
            self._job.limits.enforce_body_bytes(self._n_text_bytes)
        if repeats.sum() == len(cells):
            return cells
        return cells.gather(np.arange(len(cells)).repeat(repeats))


def _items_of_batches(
    columns: Iterable[PathValues], record_of_row: _Counts, item_of_row: _Counts
) -> Items:
    """Each row's item, for a refusal to name; but NO_ITEM where its record is no batch."""
    is_batch = np.logical_or.reduce([column.is_batch for column in columns])
    if not is_batch.any():
        return None
    return np.where(is_batch[record_of_row], item_of_row, NO_ITEM)
