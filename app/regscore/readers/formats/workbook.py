"""A workbook: one sheet as a grid of text, which then meets the same rules as CSV."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

from regscore.core.codes import DoubtCode, NoteCode
from regscore.core.doubts import Doubt
from regscore.core.messages import Message, Note, Wording, joined, option
from regscore.core.phrases import listed, quoted
from regscore.readers.formats.sheet_cells import SheetCells
from regscore.readers.formats.sheet_choice import (
    Sheet,
    head_of,
    heads_by_sheet,
    open_archive,
    open_sheet,
)
from regscore.readers.formats.sheet_markup import SheetMarkup
from regscore.readers.formats.unmarked_sheets import NoMarkup, refuse_merged_labels
from regscore.readers.spreadsheet.grid import Grid, grid_batches
from regscore.readers.spreadsheet.head import Head, Row, rows_below
from regscore.readers.spreadsheet.header import find_header, select_under
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.headers import holds_columns, outline_of
from regscore.readers.tables.names import folded, has_usual_name
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.replies import TableOutline


class _Content(IntEnum):
    """What a sheet holds. The greater, the likelier that it is the one to score."""

    NO_TABLE = 0
    LIST = 1  # most rows have a number beside another cell, such as an id
    LIST_WITH_COLUMN = 2  # a list with a usual name for the true values or the predictions
    TABLE = 3  # rows of two numbers or more
    TABLE_WITH_COLUMNS = 4  # a table with all the required columns


def batches(job: ReadJob) -> Iterator[Batch]:
    sheet = open_sheet(job)
    head = head_of(sheet.texts)
    header = find_header(head, job)
    selection, notes = select_under(header, head, job, _advice_on_sheet(sheet))
    rows = range(header.row + 1, sheet.texts.height + 1)
    job.limits.enforce_values(len(rows) * selection.values_per_row)
    notes += _notes_on_choice(sheet, job)

    if job.table_format == TableFormat.xlsx:
        with open_archive(job) as archive:
            markup = SheetMarkup(archive, sheet.name)
            cells = SheetCells(sheet, markup, selection, data_start=header.row).data_rows()
    else:
        cells = SheetCells(sheet, NoMarkup(), selection, data_start=header.row).data_rows()
        refuse_merged_labels(cells, selection, first_row=rows.start)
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
    if any(sum(map(looks_numeric, row)) > 1 for row in rows):
        if holds_columns(header.names, job):
            return _Content.TABLE_WITH_COLUMNS
        return _Content.TABLE
    if sum(map(_is_labelled_number, rows)) <= len(rows) / 2:
        return _Content.NO_TABLE
    if any(has_usual_name(header.names, role) for role in job.required):
        return _Content.LIST_WITH_COLUMN
    return _Content.LIST


def _is_labelled_number(row: Row) -> bool:
    filled = [cell for cell in row if cell.strip()]
    return len(filled) > 1 and any(map(looks_numeric, filled))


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
    visible = [name for name in sheet.other_names if name not in sheet.hidden]
    heads = heads_by_sheet(sheet.book, visible)
    lookalikes = [name for name, head in heads.items() if _has_rows_to_score(head, job)]
    if not lookalikes:
        return []
    message = Message(
        "Sheet {} comes first, but {} has such columns too.",
        quoted(sheet.name),
        quoted(lookalikes[0]),
    )
    choices = [option("sheet", name) for name in (sheet.name, *lookalikes)]
    way_out = Message("Choose with {}.", joined(" or ", choices))
    return [Doubt(DoubtCode.OTHER_SHEET, message, way_out, "sheet")]


def _has_rows_to_score(head: Head, job: ReadJob) -> bool:
    header = find_header(head, job)
    cells = chain.from_iterable(rows_below(head, header.row).values())
    return holds_columns(header.names, job) and any(map(looks_numeric, cells))
