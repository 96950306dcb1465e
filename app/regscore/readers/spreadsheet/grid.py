"""The rows under the header of CSV or a sheet, as batches. Not all such rows are data."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import DoubtCode, NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.doubts import Doubt
from regscore.core.messages import Note
from regscore.readers.spreadsheet.skipped_rows import SkippedRows
from regscore.readers.spreadsheet.totals import TotalsWatch
from regscore.readers.tables.batch import Batch, RowNumbers, row_array, rows_where
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.number_spellings import looks_numeric, numbers_in
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.row_filter import rows_satisfying
from regscore.readers.tables.selection import Selection

_LEADING_LABEL_COLUMNS = 3  # are searched for a label such as Total, even if they are not chosen


class Grid(NamedTuple):
    """Every column of some rows, as text or already as floats."""

    cells: pl.DataFrame
    rows: RowNumbers

    def without(self, unwanted: pl.Series) -> "Grid":
        if not unwanted.any():
            return self
        kept = ~unwanted
        return Grid(self.cells.filter(kept), rows_where(self.rows, kept.to_numpy()))


def grid_batches(
    grids: Iterable[Grid], selection: Selection, job: ReadJob, notes: Callable[[], list[Note]]
) -> Iterator[Batch]:
    """A batch for each of one or more grids.

    The last batch carries all notes. `notes` gives the caller's own, once every grid is read.
    """
    reader = _GridReader(selection, job)
    remaining = iter(grids)
    grid = next(remaining)
    for following in remaining:
        yield reader.batch(grid, is_last=False)
        grid = following
    last = reader.batch(grid, is_last=True)
    yield replace(last, notes=notes() + reader.finish())


class _GridReader:
    def __init__(self, selection: Selection, job: ReadJob) -> None:
        self._selection = selection
        self._without_rules = replace(selection, rules=())
        self._job = job
        self._n_rows_kept = 0
        self._repeated_headers = SkippedRows(NoteCode.REPEATED_HEADER_SKIPPED, "repeated header")
        self._notes_on_shift: list[Note] = []

        # A long table has no totals, but it may have rows or models that are called mean.
        is_asked = job.options.totals == "auto"
        self._may_have_totals = is_asked and bool(selection.scored) and not job.is_long
        self._totals = TotalsWatch(selection)
        self._label_positions = _where_totals_are_labelled(selection)

    def batch(self, grid: Grid, *, is_last: bool) -> Batch:
        grid = grid.without(_empty_rows(grid.cells, self._selection))
        grid = self._without_repeated_headers(grid)

        # A total is known by all the rows above it, so the rules leave rows out only at the end.
        ruled_columns = [(grid.cells.to_series(at), rule) for at, rule in self._selection.rules]
        kept = rows_satisfying(ruled_columns, len(grid.rows), self._job.time_format)
        batch = self._read_every_row(grid, kept)
        if not self._notes_on_shift:
            self._notes_on_shift = _doubts_on_shifted_row(grid, batch, kept)
        if self._may_have_totals:
            positions = [at for at in self._label_positions if at < grid.cells.width]
            labels = {at: grid.cells.to_series(at) for at in positions}
            batch = self._totals.without_totals(batch, labels, kept, is_last=is_last)
        if not kept.all():
            indices_in_grid = np.searchsorted(row_array(grid.rows), row_array(batch.rows))
            batch = batch.select(kept[indices_in_grid])
        self._n_rows_kept += len(batch.rows)
        return batch

    def finish(self) -> list[Note]:
        """Refuses or notes what only the whole table shows."""
        return self._repeated_headers.notes() + self._notes_on_shift + self._totals.finish()

    def _without_repeated_headers(self, grid: Grid) -> Grid:
        repeated = _rows_that_repeat_the_header(grid.cells, self._selection)
        if not repeated.any():
            return grid
        indices = repeated.arg_true()
        self._repeated_headers.add(grid.rows[indices[0]], len(indices))
        return grid.without(repeated)

    def _read_every_row(self, grid: Grid, kept: Mask) -> Batch:
        """A batch of all the grid's rows. Only those in `kept` can be refused for their cells."""
        selection = self._selection
        cells = {at: grid.cells.to_series(at) for at in selection.positions}
        if not kept.all():
            for at in selection.numbers:
                cells[at] = _without_faults_outside(kept, cells[at], selection.marks[at])
        return read_cells(cells, grid.rows, self._n_rows_kept, self._without_rules, self._job)


def _where_totals_are_labelled(selection: Selection) -> set[int]:
    others = [at for at in range(len(selection.names)) if at not in selection.numbers]
    return {*others[:_LEADING_LABEL_COLUMNS], *selection.labels}


def _without_faults_outside(kept: Mask, cells: pl.Series, decimal: str | None) -> pl.Series:
    """In a row that is to be left out, a cell that is no number of the column's unit is emptied."""
    if cells.dtype != pl.String:
        return cells
    is_kept = pl.Series(kept)
    numbers = numbers_in(cells, decimal)
    if numbers.units is None:
        is_sound = numbers.values.is_not_null()
    else:
        is_sound = numbers.units.eq_missing(numbers.unit_among(is_kept))
    nulls = cells.clear(len(cells))
    return cells.zip_with(is_sound | is_kept, nulls)


def _empty_rows(cells: pl.DataFrame, selection: Selection) -> pl.Series:
    """Which rows have no cell at all. One with a cell in an unchosen column has missing values."""
    # A scored column is seldom blank, so it is often the only one that need be looked at.
    likeliest_filled = (selection.scored or selection.positions)[0]
    is_empty = _blank_cells(cells.to_series(likeliest_filled))
    for column in cells:
        if not is_empty.any():
            break
        is_empty &= _blank_cells(column)
    return is_empty


def _blank_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.strip_chars(PADDING).fill_null("") == ""
    if column.has_nulls():
        return column.is_null()
    return pl.Series(np.zeros(len(column), bool))  # Quicker than asking polars.


def _rows_that_repeat_the_header(cells: pl.DataFrame, selection: Selection) -> pl.Series:
    """Joining files end to end leaves their headers among the rows."""
    names = selection.names
    is_all_text = all(cells.dtypes[at] == pl.String for at in selection.positions)
    header_could_be_data = all(looks_numeric(names[at]) for at in selection.scored)
    repeats = pl.Series(np.full(cells.height, is_all_text and not header_could_be_data))
    for at in selection.positions:
        if not repeats.any():
            break
        repeats &= cells.to_series(at).str.strip_chars(PADDING).eq_missing(names[at])
    return repeats


def _doubts_on_shifted_row(grid: Grid, batch: Batch, kept: Mask) -> list[Note]:
    """Finds a row that a stray comma has made one cell too long.

    Its length does not show it once a spreadsheet has saved the file, since that pads the others.
    """
    last_named = max(at for at, name in enumerate(batch.selection.names) if name)
    if last_named + 1 >= grid.cells.width:
        return []
    spare_column = grid.cells.to_series(last_named + 1)
    has_number = spare_column.cast(pl.Float64, strict=False).is_not_null().to_numpy()
    is_shifted = has_number & kept
    if not is_shifted.any():
        return []
    # A column that is full merely lacks its name, unless a decimal comma split every row.
    is_full = len(has_number) > 1 and has_number.all()
    if is_full and not _each_row_has_a_whole_number(batch):
        return []
    message = (
        f"Row {grid.rows[int(is_shifted.argmax())]} has a number to the right of the last "
        "named column, as when a comma splits a cell and shifts the rest."
    )
    way_out = "Mend that row, or give the column a name."
    return [Doubt(DoubtCode.POSSIBLE_SHIFTED_ROW, message, way_out)]


def _each_row_has_a_whole_number(batch: Batch) -> bool:
    """A number that was split at its decimal comma leaves a whole number in its column."""
    is_whole = [values.round() == values for values in batch.numbers.values()]
    return bool(np.any(is_whole, axis=0).all())
