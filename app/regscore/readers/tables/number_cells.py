"""Cells as numbers. A spelling with one meaning is read; any other is refused with its likely cause."""

import re
from collections.abc import Mapping

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import quoted
from regscore.readers.spreadsheet.totals import names_a_summary
from regscore.readers.tables.column_units import describe_unit
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import (
    NumberCells,
    digits_of,
    looks_numeric,
    numbers_in,
)
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection, rows_satisfying
from regscore.readers.tables.table import Batch, Items, RowNumbers, cell_place, rows_where

_MOST_OTHERS_NAMED = 3
_THOUSANDS = "It has thousands separators that could be read in two ways. Save the numbers without them."
_LIST_OF_NUMBERS = r"\[.*\d,?\s.*\]|\[.*\..*,.*\]|[\w.]+\(\[.*\d,?\s+-?\d.*"
_CAUSES = {
    r"\([\d.,]+\)|[\d.,]+-": "Write a negative number with a leading minus sign.",
    _LIST_OF_NUMBERS: "A cell holds one number. Give each output a column of its own.",
    r"#[A-Z/0_]+[!?]?": "It is a spreadsheet error. Mend the formula, or empty the cell to mark it as missing.",
    r"(?i)true|false": "Booleans are not numbers. Write them as 1 and 0.",
    r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}": "Dates are not numbers. Check the column and its cell format.",
}


def read_cells(
    cells: Mapping[int, pl.Series],
    rows: RowNumbers,
    start: int,
    selection: Selection,
    job: ReadJob,
    items: Items = None,
) -> Batch:
    """Of rows that follow `start` rows of data, those that the rules keep. The others may hold anything."""
    if selection.rules:
        kept = rows_satisfying(((cells[at], rule) for at, rule in selection.rules), len(rows))
        cells, rows = {at: column.filter(kept) for at, column in cells.items()}, rows_where(rows, kept)
        items = None if items is None else items[kept]
    marks = selection.marks
    read = {at: numbers_in(cells[at], marks.get(at)) for at in selection.numbers if cells[at].dtype == pl.String}
    faults = {at: found for at, each in read.items() if len(found := each.faults())}
    if faults:
        (index, at), *others = sorted((i, at) for at in faults for i in faults[at][: _MOST_OTHERS_NAMED + 1])
        text, item = cells[at][index].strip(PADDING), -1 if items is None else items[index]
        cause = _unlike_unit(read[at], index) or _cause(text, marks.get(at), job, follows_header=start + index == 0)
        place = cell_place(selection.names[at], rows[index], item, selection.row_noun)
        detail = f"{place} is not a number: {quoted(text)}. {cause}"
        if others:
            noun = selection.row_noun
            named = (
                f"{_quote_briefly(cells[at][i])} ({_quote_briefly(selection.names[at])}, {noun} {rows[i]})"
                for i, at in others[:_MOST_OTHERS_NAMED]
            )
            # The rest of a large file is not read for the sake of a count.
            count = f"Up to {noun} {rows[-1]}, {sum(map(len, faults.values())):,} cells cannot be read"
            detail += f" {count}. Next: {', '.join(named)}."
        raise InputError(ErrorCode.NOT_A_NUMBER, detail, selection.numbers[at], start + index)
    values = {**cells, **{at: each.values for at, each in read.items()}}
    numbers = {at: values[at].cast(pl.Float64).to_numpy() for at in selection.numbers}
    labels = {at: cells[at] for at in (*selection.labels, *selection.watched) if at in cells}
    units = {at: each.unit_among() for at, each in read.items()}
    return Batch(selection, numbers, labels, rows, items=items, units=units)


def _quote_briefly(text: str) -> str:
    text = text.strip(PADDING)
    return quoted(text if len(text) <= 20 else f"{text[:20]}…")


def _unlike_unit(column: NumberCells, index: int) -> str | None:
    if column.units is None or column.units[index] is None:
        return None
    own, others = describe_unit(column.units[index]), describe_unit(column.unit_among())
    return f"It has {own}, and other cells of the column have {others}. Give all one unit, or none."


def _cause(text: str, mark: str | None, job: ReadJob, *, follows_header: bool) -> str:
    text = text[:100]
    if job.may_nest and text.startswith(("[", "{")):
        return "A cell holds one number. Name a path into it: .key for a key, or [*] for a row of each item."
    for pattern, cause in _CAUSES.items():
        if re.fullmatch(pattern, text):
            return cause
    if looks_numeric(digits := digits_of(text)) and re.search("[.,]", digits) and not digits[0].isalpha():
        return _cause_in_marks(digits, mark, job)
    if names_a_summary(pl.Series([text])).item():
        return "It looks like the label of a totals row. Remove that row."
    if follows_header and job.takes("header") and not re.search(r"\b\d", text):
        if not job.layout.header:
            return f"If the first row names the columns, leave out {option('header', 'false')}."
        return "If this is a row of units or a second header, remove it; if not, check the choice of column."
    return "Correct the cell, or empty it to mark it as missing."


def _cause_in_marks(text: str, mark: str | None, job: ReadJob) -> str:
    lone_group = re.fullmatch(r"\W*[1-9]\d{0,2}[.,]\d{3}\]?", text)
    comma_is_last = text.rfind(",") > text.rfind(".")
    if not job.takes("decimal"):
        return "Write numbers with a decimal point and no thousands separators."
    comma, point = option("decimal", ","), option("decimal", ".")
    if mark == ",":
        return _THOUSANDS if comma_is_last else "It has a decimal point, in a column of commas. Use one decimal mark."
    if lone_group:
        return f"Use {comma} if the comma is a decimal mark, or {point} if it is a thousands separator."
    if comma_is_last and text.count(",") == 1:
        return f"Use {comma} to read it, if it has a decimal comma."
    return _THOUSANDS
