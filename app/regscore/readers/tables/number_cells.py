"""Cells as a batch. A number with one meaning is read; any other is refused, with its place."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, joined, sentences
from regscore.core.phrases import quoted
from regscore.readers.tables.batch import Batch, Items, RowNumbers, rows_where
from regscore.readers.tables.column_units import describe_unit
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_causes import likely_cause
from regscore.readers.tables.number_spellings import NumberCells, numbers_in
from regscore.readers.tables.places import NO_ITEM, cell_place
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.row_filter import rows_satisfying
from regscore.readers.tables.selection import Selection

_MOST_OTHERS_NAMED = 3  # unreadable cells that a refusal names after the first
_LONGEST_BRIEF_QUOTE = 20


class _Fault(NamedTuple):
    """A cell that cannot be read. Faults sort row by row, and from the left within a row."""

    row_index: int
    position: int
    text: str


def read_cells(
    cells: Mapping[int, pl.Series],
    rows: RowNumbers,
    start: int,
    selection: Selection,
    job: ReadJob,
    items: Items = None,
) -> Batch:
    """The rows that the rules keep, with their numbers read. The other rows may hold anything.

    `cells` has the chosen columns by position, and `rows` their rows' numbers in the file.
    `start` counts the rows of data before these, for the index in a refusal.
    """
    if selection.rules:
        ruled = [(cells[at], rule) for at, rule in selection.rules]
        kept = rows_satisfying(ruled, len(rows), job.time_format)
        cells = {at: column.filter(kept) for at, column in cells.items()}
        rows = rows_where(rows, kept)
        if items is not None:
            items = items[kept]

    parsed = {
        at: numbers_in(cells[at], selection.marks.get(at))
        for at in selection.numbers
        if cells[at].dtype == pl.String
    }
    faults, n_faults = _first_faults(cells, parsed)
    if faults:
        index, at, text = faults[0]
        cause = _unlike_unit(parsed[at], index)
        if cause is None:
            is_first_row = start + index == 0
            cause = likely_cause(text, selection.marks.get(at), job, follows_header=is_first_row)
        item = NO_ITEM if items is None else items[index]
        place = cell_place(selection.names[at], rows[index], item, selection.row_noun)
        message = sentences(
            Message("{} is not a number: {}.", place, quoted(text)),
            cause,
            _name_further_faults(faults[1:], n_faults, rows, selection),
        )
        raise InputError(ErrorCode.NOT_A_NUMBER, message, selection.numbers[at], start + index)

    values = {**cells, **{at: column.values for at, column in parsed.items()}}
    numbers = {at: values[at].cast(pl.Float64).to_numpy() for at in selection.numbers}
    labels = {at: cells[at] for at in (*selection.labels, *selection.watched) if at in cells}
    units = {at: column.unit_among() for at, column in parsed.items()}
    return Batch(selection, numbers, labels, rows, items=items, units=units)


def _first_faults(
    cells: Mapping[int, pl.Series], parsed: Mapping[int, NumberCells]
) -> tuple[list[_Fault], int]:
    """As many faults as a refusal names, in order; and the count of all."""
    n_named = 1 + _MOST_OTHERS_NAMED
    faults = []
    n_faults = 0
    for at, column in parsed.items():
        indices = column.faults()
        n_faults += len(indices)
        for index in indices[:n_named]:
            faults.append(_Fault(index, at, cells[at][index].strip(PADDING)))
    return sorted(faults)[:n_named], n_faults


def _unlike_unit(column: NumberCells, index: int) -> Wording | None:
    """Advice on a cell that is a number, but of another unit. None if it is no number."""
    if column.units is None or column.units[index] is None:
        return None
    return Message(
        "It has {}, and other cells of the column have {}. Give all one unit, or none.",
        describe_unit(column.units[index]),
        describe_unit(column.unit_among()),
    )


def _name_further_faults(
    faults: list[_Fault], n_faults: int, rows: RowNumbers, selection: Selection
) -> Wording:
    if not faults:
        return ""
    noun = selection.row_noun
    named = []
    for index, at, text in faults:
        column = _quote_briefly(selection.names[at])
        named.append(Message("{} ({}, {} {})", _quote_briefly(text), column, noun, rows[index]))
    # The rest of a large file is not read for the sake of a count.
    count = f"Up to {noun} {rows[-1]}, {n_faults:,} cells cannot be read."
    return Message("{} Next: {}.", count, joined(", ", named))


def _quote_briefly(text: str) -> Message:
    text = text.strip(PADDING)
    if len(text) > _LONGEST_BRIEF_QUOTE:
        text = text[:_LONGEST_BRIEF_QUOTE] + "…"
    return quoted(text)
