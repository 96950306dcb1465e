"""Finds the header among the first rows of CSV or a sheet, and the chosen columns under it."""

from dataclasses import dataclass

from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option, sentences
from regscore.readers.spreadsheet.decimal_marks import with_decimal_marks
from regscore.readers.spreadsheet.head import Head, Row, is_blank, rows_below
from regscore.readers.spreadsheet.header_guess import likeliest_header
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.headers import holds_columns
from regscore.readers.tables.names import enforce_width
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection

_NO_HEADER = option("header", "false")


@dataclass(frozen=True)
class Header:
    names: Row
    row: int  # Data starts below this row.


def find_header(head: Head, job: ReadJob) -> Header:
    """The row that names the wanted columns; or else the likeliest, so that it can be listed."""
    if not head:
        return Header([], 0)
    enforce_width(_width_of(head))
    if not job.options.header:
        first = min(head)
        names = [str(position + 1) for position in range(len(head[first]))]
        return Header(names, first - 1)
    number = _row_with_columns(head, job) or likeliest_header(head)
    return Header(head[number], number)


def select_under(
    header: Header, head: Head, job: ReadJob, advice: Wording = ""
) -> tuple[Selection, list[Note]]:
    """The chosen columns, and any notes on the header.

    `advice` ends the refusal of a table that is empty or lacks a column.
    """
    if not head:
        raise InputError(ErrorCode.EMPTY_TABLE, sentences("The table is empty.", advice))
    advice = _with_advice_on_header(advice, header, head, job)
    selection = select_columns(header.names, job, Message(" {}", advice) if advice else "")
    selection = with_decimal_marks(selection, rows_below(head, header.row), job)
    _refuse_data_above(header, head, selection)
    if not job.options.header:
        return selection, []
    return selection, _notes_on(header, head, selection)


def _width_of(head: Head) -> int:
    return max(map(len, head.values()))


def _row_with_columns(head: Head, job: ReadJob) -> int | None:
    """The number of the row that names the wanted columns, or None.

    If a title and a header both name them, the lower is taken. The search ends at a repeat of the
    header, or at a row of data, which has several numbers.
    """
    if not job.required:
        return None  # Every row would do.
    found = None
    for number, row in head.items():
        if found is not None:
            is_repeat = row == head[found]
            if is_repeat or sum(map(looks_numeric, row)) > 1:
                break
        if holds_columns(row, job):
            found = number
    return found


def _with_advice_on_header(advice: Wording, header: Header, head: Head, job: ReadJob) -> Wording:
    if job.options.header and any(map(looks_numeric, header.names)):
        may_be_data = Message(
            "If the table has no header, use {} and name the columns 1, 2, ….", _NO_HEADER
        )
        return sentences(advice, may_be_data)
    if not job.options.header and len(header.names) < _width_of(head):
        may_be_title = Message(
            "With {} the first row sets the columns, so remove any title above the data.",
            _NO_HEADER,
        )
        return sentences(may_be_title, advice)
    return advice


def _refuse_data_above(header: Header, head: Head, selection: Selection) -> None:
    for number, row in head.items():
        if number < header.row and _has_scored_numbers(row, selection):
            detail = (
                f"Row {number} holds numbers, but the header is row {header.row}. "
                "Move the header to the top, or remove the rows above it."
            )
            raise InputError(ErrorCode.DATA_ABOVE_HEADER, detail)


def _notes_on(header: Header, head: Head, selection: Selection) -> list[Note]:
    if _has_scored_numbers(header.names, selection):
        message = Message(
            "Row {} was taken for the header, though it holds numbers. If it is data, use {}.",
            header.row,
            _NO_HEADER,
        )
        return [Note(NoteCode.NUMERIC_HEADER, message)]
    if _has_second_header(header, head, selection):
        cause = f"Row {header.row + 1} looks like a second row of column names."
        return [Doubt(DoubtCode.POSSIBLE_SECOND_HEADER, cause, "If it is, remove it.")]
    return []


def _has_scored_numbers(row: Row, selection: Selection) -> bool:
    if not selection.scored:
        return False
    return all(at < len(row) and looks_numeric(row[at]) for at in selection.scored)


def _has_second_header(header: Header, head: Head, selection: Selection) -> bool:
    """Whether the row below the header is a second level of names, as pandas writes them.

    A level of years would read as data.
    """
    starts_with_index = is_blank(header.names[:1]) and 0 not in selection.positions
    below = list(rows_below(head, header.row).values())
    if not starts_with_index or len(below) < 3 or header.row + 1 not in head:
        return False
    suspect, *later_rows = below
    if any(is_blank(row[:1]) for row in later_rows):
        return False
    # The index has no cell in a header row, and the index's own name gets a row to itself.
    has_no_index = is_blank(suspect[:1])
    index_name_follows = is_blank(later_rows[0][1:])
    return has_no_index or index_name_follows
