"""The rows under a header in CSV or a sheet, where not every row is data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from regscore.core.data.arrays import Mask
from regscore.core.messages import Note, counted
from regscore.readers.spreadsheet.totals import TotalsWatch
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.number_spellings import looks_numeric, numbers_in
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection, rows_satisfying
from regscore.readers.tables.table import Batch, RowNumbers, row_array, rows_where
from regscore.schemas.fields import LONG_OPTIONS

# Every column of some rows, as text or already as floats, with the rows' numbers.
Block = tuple[pl.DataFrame, RowNumbers]

_LEADING_LABEL_COLUMNS = 3


class SkippedRows:
    """A tally of rows of one kind that were passed over, for a note."""

    def __init__(self, code: str, noun: str) -> None:
        self._code, self._noun = code, noun
        self.count = self.first_row = 0

    def add(self, row: int, count: int = 1) -> None:
        self.first_row = self.first_row or row
        self.count += count

    def notes(self) -> list[Note]:
        message = f"Left out {counted(self.count, self._noun)}, starting at row {self.first_row}."
        return [Note(self._code, message)] if self.count else []


def grid_batches(blocks: Iterable[Block], selection: Selection, job: ReadJob, notes: list[Note]) -> Iterator[Batch]:
    """One batch a block. The last batch carries the notes."""
    totals = TotalsWatch(len(selection.scored))
    headers = SkippedRows("repeated_header_skipped", "repeated header")
    unscored = [position for position in range(len(selection.names)) if position not in selection.numbers]
    label_positions = {*unscored[:_LEADING_LABEL_COLUMNS], *selection.labels}
    without_rules = replace(selection, rules=())
    start = 0
    overflow: list[Note] = []
    for block, following in pairwise(chain(blocks, [None])):
        assert block
        frame, rows = block
        frame, rows = _without(_empty_rows(frame, selection), frame, rows)
        repeated = _repeated_headers(frame, selection)
        if repeated.any():
            headers.add(rows[repeated.arg_true()[0]], int(repeated.sum()))
            frame, rows = _without(repeated, frame, rows)
        overflow = overflow or _overflow(frame, rows, selection)
        cells = {at: frame.to_series(at) for at in selection.positions}
        kept = rows_satisfying(((cells[at], rule) for at, rule in selection.rules), len(rows))
        if not kept.all():
            cells |= {at: _empty_faults_outside(kept, cells[at], selection.marks[at]) for at in selection.numbers}
        batch = read_cells(cells, rows, start, without_rules, job)
        # A long table has no totals, but it may have rows or models that are called mean.
        if job.layout.totals == "auto" and selection.scored and job.choice.keys().isdisjoint(LONG_OPTIONS):
            label_columns = [frame.to_series(at) for at in label_positions if at < frame.width]
            batch = totals.without_totals(batch, label_columns, is_last=not following)
        # Only now, since a total is known by all the rows above it.
        if not kept.all():
            batch = batch.select(kept[np.searchsorted(row_array(rows), row_array(batch.rows))])
        start += len(batch.rows)
        yield batch if following else replace(batch, notes=[*notes, *headers.notes(), *overflow, *totals.finish()])


def _empty_faults_outside(kept: Mask, cells: pl.Series, decimal: str | None) -> pl.Series:
    """In a row that is to be left out, a cell need not be a number of the column's unit."""
    if cells.dtype != pl.String:
        return cells
    values, _, units = numbers = numbers_in(cells, decimal)
    fits = values.is_not_null() if units is None else units.eq_missing(numbers.unit_among(pl.Series(kept)))
    return cells.zip_with(fits | pl.Series(kept), cells.clear(len(kept)))


def _without(unwanted: pl.Series, frame: pl.DataFrame, rows: RowNumbers) -> Block:
    if not unwanted.any():
        return frame, rows
    return frame.filter(~unwanted), rows_where(rows, ~unwanted.to_numpy())


def _empty_rows(frame: pl.DataFrame, selection: Selection) -> pl.Series:
    """A row with a cell in any column, chosen or not, is not empty: its blanks are missing values."""
    empty = _blank(frame.to_series((selection.scored or selection.positions)[0]))
    for column in frame:
        if not empty.any():
            break
        empty &= _blank(column)
    return empty


def _blank(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells.str.strip_chars(PADDING).fill_null("") == ""
    return cells.is_null() if cells.has_nulls() else pl.Series(np.zeros(len(cells), bool))  # spares polars a query


def _overflow(frame: pl.DataFrame, rows: RowNumbers, selection: Selection) -> list[Note]:
    """A spreadsheet that has opened a row with a split cell pads all other rows, so that their lengths agree."""
    beyond = max(at for at, name in enumerate(selection.names) if name) + 1
    if beyond >= frame.width:
        return []
    found = frame.to_series(beyond).cast(pl.Float64, strict=False).is_not_null().arg_true()
    cause = "has a number to the right of the last named column. Check that a comma did not split one of its cells."
    return [Note("possible_shifted_row", f"Row {rows[found[0]]} {cause}")] if len(found) else []


def _repeated_headers(frame: pl.DataFrame, selection: Selection) -> pl.Series:
    """Joining files end to end leaves their headers among the rows."""
    named = {at: selection.names[at] for at in selection.positions}
    is_text = all(frame.dtypes[at] == pl.String for at in named)
    could_be_data = all(looks_numeric(named[at]) for at in selection.scored)
    repeated = pl.Series(np.full(frame.height, is_text and not could_be_data))
    for position, name in named.items():
        if repeated.any():
            repeated &= frame.to_series(position).str.strip_chars(PADDING).eq_missing(name)
    return repeated
