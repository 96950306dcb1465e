"""CSV or a sheet as a person may have laid it out: its header, and the rows under it, of which not all are data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted
from regscore.readers.spreadsheet.totals import TotalsWatch
from regscore.readers.tables.columns import holds_columns, select_columns
from regscore.readers.tables.names import PADDING, enforce_width
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.number_spellings import (
    MISSING_WORDS,
    looks_numeric,
    mark_shown,
    numbers_in,
)
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection, rows_satisfying
from regscore.readers.tables.table import Batch, RowNumbers, row_array, rows_where
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.fields import LONG_OPTIONS

HEAD_ROWS = 100
_NO_HEADER = option("header", "false")
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20)\d\d")

# The first rows that are not empty, by row number.
Head = dict[int, Sequence[str]]
# Every column of some rows, as text or already as floats, with the rows' numbers.
Block = tuple[pl.DataFrame, RowNumbers]

_LEADING_LABEL_COLUMNS = 3


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    row: int  # Data starts below this row.


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip(PADDING)


def find_header(head: Head, job: ReadJob) -> Header:
    """The row that names the wanted columns; failing that, the likeliest row, so that its names can be listed."""
    if not head:
        return Header([], 0)
    enforce_width(max(map(len, head.values())))
    if not job.layout.header:
        first = min(head)
        return Header([str(position + 1) for position in range(len(head[first]))], first - 1)
    found = None
    for number, row in head.items():
        if found and (row == head[found] or sum(map(looks_numeric, row)) > 1):
            break
        # Of a title and a header that both fit, the lower is the header.
        if holds_columns(row, job):
            found = number
    found = found or _likeliest_header(head)
    return Header(head[found], found)


def select_under(header: Header, head: Head, job: ReadJob, advice: str = "") -> tuple[Selection, list[Note]]:
    if not head:
        raise InputError(ErrorCode.EMPTY_TABLE, f"The table is empty.{advice}")
    if job.layout.header and any(map(looks_numeric, header.names)):
        advice += f" If the table has no header, use {_NO_HEADER} and name the columns 1, 2, …."
    if not job.layout.header and len(header.names) < max(map(len, head.values())):
        advice = f" With {_NO_HEADER} the first row sets the columns, so remove any title above the data.{advice}"
    selection = select_columns(header.names, job, advice)
    selection = _with_marks(selection, [row for number, row in head.items() if number > header.row], job)
    for number, row in head.items():
        if number < header.row and _has_scored_numbers(row, selection):
            cause = f"Row {number} holds numbers, but the header is row {header.row}."
            raise InputError(
                ErrorCode.DATA_ABOVE_HEADER, f"{cause} Move the header to the top, or remove the rows above it."
            )
    if job.layout.header and _has_scored_numbers(header.names, selection):
        cause = f"Row {header.row} was taken for the header, though it holds numbers."
        return selection, [Note(NoteCode.NUMERIC_HEADER, f"{cause} If it is data, use {_NO_HEADER}.")]
    return selection, _second_header(header, head, selection) if job.layout.header else []


def _with_marks(selection: Selection, rows: Sequence[Sequence[str]], job: ReadJob) -> Selection:
    """A column's own cells settle its decimal mark. The option goes before them, unless it may be another file's."""
    cells = {at: [row[at] for row in rows if at < len(row)] for at in selection.positions}
    if job.table_format == TableFormat.xlsx:  # A typed number comes with a point, whatever the sheet shows.
        cells = {at: [cell for cell in column if "," in cell] for at, column in cells.items()}
    shown = {at: mark_shown(column) for at, column in cells.items()}
    marks: dict[int, str | None] = {}
    for at, column in cells.items():
        marks[at] = (shown[at] or job.layout.decimal) if job.is_side else (job.layout.decimal or shown[at])
        if marks[at] is None and "," in map(shown.get, selection.numbers) and "." not in "".join(column):
            marks[at] = ","
    rules = [(at, rule._replace(decimal=marks[at])) for at, rule in selection.rules]
    return replace(selection, marks=marks, rules=rules)


def _has_scored_numbers(row: Sequence[str], selection: Selection) -> bool:
    return bool(selection.scored) and all(at < len(row) and looks_numeric(row[at]) for at in selection.scored)


def _second_header(header: Header, head: Head, selection: Selection) -> list[Note]:
    """pandas writes a row for each level of column names, and a level of years or horizons reads as data."""
    below = [row for number, row in head.items() if number > header.row]
    if len(below) < 3 or header.row + 1 not in head or 0 in selection.positions or not is_blank(header.names[:1]):
        return []
    # The index column has no cell in a header row, and the index's own name gets a row to itself.
    if (is_blank(below[0][:1]) or is_blank(below[1][1:])) and not any(is_blank(row[:1]) for row in below[1:]):
        cause = "looks like a second row of column names. It was scored as data: remove it if it is not."
        return [Note(NoteCode.POSSIBLE_SECOND_HEADER, f"Row {header.row + 1} {cause}")]
    return []


def _likeliest_header(head: Head) -> int:
    """Of the two rows above the longest run of rows with numbers, the one with more distinct names."""
    numbers = _without_gaps(head)
    start = best_start = best_length = 0
    for index, number in enumerate(numbers):
        if not any(map(looks_numeric, head[number])):
            start = index + 1
        elif index + 1 - start >= best_length:
            best_start, best_length = start, index + 1 - start
    above = numbers[max(best_start - 2, 0) : best_start]
    # A row that is set apart by an empty one is a title.
    above = [number for number in above if number >= above[-1] - 1]
    # A header with a column named 2025 starts the run itself, as may a title with a number above it.
    run = numbers[best_start : best_start + best_length]
    within = [number for number, following in pairwise(run[:3]) if _names_the_cells(head[number], head[following])]
    return max([*reversed(above), *within], key=lambda number: _distinct_names(head[number]), default=min(head))


def _without_gaps(head: Head) -> list[int]:
    """The rows' numbers, but for rows of data that have lost their numbers, which would pass for headers."""
    numeric = {number: [at for at, cell in enumerate(row) if looks_numeric(cell)] for number, row in head.items()}
    data = [number for number in head if numeric[number]]
    filled = ((at, cell) for row in data for at, cell in enumerate(head[row]) if not _is_missing(cell))
    shapes = {(at, _DIGITS.sub("0", cell)) for at, cell in filled}

    def is_gap(number: int, row: Sequence[str]) -> bool:
        names_no_numbers = all(_is_missing(row[at]) for at in numeric[data[-1]] if at < len(row))
        looks_like_data = any((at, _DIGITS.sub("0", cell)) in shapes for at, cell in enumerate(row))
        return names_no_numbers or looks_like_data or numeric.get(number - 1) == numeric[data[-1]]

    return [number for number, row in head.items() if numeric[number] or not (data and is_gap(number, row))]


def _is_missing(cell: str) -> bool:
    return cell.strip(PADDING).lower() in (*MISSING_WORDS, "-", "–", ".")


def _names_the_cells(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row has only words and years, and other cells than the row below where that has numbers."""
    if any(looks_numeric(cell) and not _YEAR.fullmatch(cell.strip(PADDING)) for cell in row):
        return False
    return any(
        looks_numeric(cell)
        and not _is_missing(name)
        and not (_YEAR.fullmatch(name.strip(PADDING)) and _YEAR.fullmatch(cell.strip(PADDING)))
        for name, cell in zip(row, below, strict=False)
    )


def _distinct_names(row: Sequence[str]) -> int:
    return len({name for cell in row if (name := cell.strip(PADDING)) and name[0] not in "(["})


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
    headers = SkippedRows(NoteCode.REPEATED_HEADER_SKIPPED, "repeated header")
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
    return [Note(NoteCode.POSSIBLE_SHIFTED_ROW, f"Row {rows[found[0]]} {cause}")] if len(found) else []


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
