"""xlsx: one sheet as a grid of text, which then meets the same rules as CSV."""

from collections.abc import Iterator
from enum import IntEnum

from regscore.core.codes import NoteCode
from regscore.core.messages import Message, Note, Wording, option
from regscore.core.phrases import listed, quoted
from regscore.readers.formats.sheet_cells import SheetCells
from regscore.readers.formats.sheet_choice import (
    Sheet,
    head_of,
    heads_by_sheet,
    open_archive,
    open_sheet,
    sheets_with_columns,
)
from regscore.readers.formats.sheet_markup import SheetMarkup
from regscore.readers.spreadsheet.grid import Grid, grid_batches
from regscore.readers.spreadsheet.head import Head, rows_below
from regscore.readers.spreadsheet.header import find_header, select_under
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.headers import holds_columns, outline_of
from regscore.readers.tables.names import folded
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.schemas.replies import TableOutline


class _Content(IntEnum):
    """What a sheet holds. The greater, the likelier that it is the one to score."""

    NO_TABLE = 0
    TABLE = 1  # rows of two numbers or more
    TABLE_WITH_COLUMNS = 2


def batches(job: ReadJob) -> Iterator[Batch]:
    sheet = open_sheet(job)
    head = head_of(sheet.texts)
    header = find_header(head, job)
    selection, notes = select_under(header, head, job, _advice_on_sheet(sheet))
    rows = range(header.row + 1, sheet.texts.height + 1)
    job.limits.enforce_values(len(rows) * selection.values_per_row)
    notes += _notes_on_choice(sheet, job)

    with open_archive(job) as archive:
        markup = SheetMarkup(archive, sheet.name)
        cells = SheetCells(sheet, markup, selection, data_start=header.row).data_rows()
    yield from grid_batches([Grid(cells, rows)], selection, job, lambda: notes)


def column_names(job: ReadJob) -> list[str]:
    """The header of the sheet that `batches` would read."""
    head = head_of(open_sheet(job).texts)
    return list(find_header(head, job).names)


def outline(job: ReadJob) -> TableOutline:
    """The columns, the sheets, and any other sheet that looks more like the table to score."""
    sheet = open_sheet(job)
    head = head_of(sheet.texts)
    found = outline_of(find_header(head, job).names)
    found["sheets"] = sheet.all_names

    best_content = _content_of(head, job)
    if best_content == _Content.TABLE_WITH_COLUMNS:
        return found
    for name, other_head in heads_by_sheet(sheet.book, sheet.other_names).items():
        content = _content_of(other_head, job)
        if content > best_content:
            best_content = content
            found["sheet_with_table"] = name
    return found


def _content_of(head: Head, job: ReadJob) -> _Content:
    header = find_header(head, job)
    rows = rows_below(head, header.row).values()
    if not any(sum(map(looks_numeric, row)) > 1 for row in rows):
        return _Content.NO_TABLE
    if holds_columns(header.names, job):
        return _Content.TABLE_WITH_COLUMNS
    return _Content.TABLE


def _advice_on_sheet(sheet: Sheet) -> Wording:
    if not sheet.other_names:
        return ""
    return Message(
        "This is sheet {}; set {} to read another: {}.",
        quoted(sheet.name),
        option("sheet"),
        listed(sheet.other_names),
    )


def _notes_on_choice(sheet: Sheet, job: ReadJob) -> list[Note]:
    asked = job.options.sheet
    if asked is not None and folded(asked) != folded(sheet.name):
        message = Message(
            "There is no sheet {}, so the one with such columns was read: {}.",
            quoted(asked),
            quoted(sheet.name),
        )
        return [Note(NoteCode.OTHER_SHEET, message)]
    if asked is not None or not job.options.header:
        return []

    # Training and test results often stand on sheets that look alike.
    lookalikes = sheets_with_columns(sheet.book, sheet.other_names, job)
    if not lookalikes:
        return []
    message = Message(
        "Sheet {} was read, but {} has such columns too. Set {} to choose.",
        quoted(sheet.name),
        quoted(lookalikes[0]),
        option("sheet"),
    )
    return [Note(NoteCode.OTHER_SHEET, message)]
