"""CSV and TSV. The first rows show the layout, and the rest is split block by block."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

from regscore.core.codes import NoteCode
from regscore.core.messages import Message, Note, Wording, option
from regscore.readers.formats.delimited_rows import RowSplitter
from regscore.readers.formats.delimited_start import FileStart, read_start
from regscore.readers.formats.text import text_blocks
from regscore.readers.spreadsheet.grid import grid_batches
from regscore.readers.spreadsheet.header import select_under
from regscore.readers.spreadsheet.thousands import watch_for_thousands
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.headers import holds_columns
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob

_ROW_NAMES_SKIPPED = Note(
    NoteCode.ROW_NAMES_SKIPPED, "The header is one cell short, so each first cell is a row name."
)


def batches(job: ReadJob) -> Iterator[Batch]:
    with closing(text_blocks(job)) as blocks:
        first_block = next(blocks)
        start = read_start(first_block, job)
        if _decimal_is_for_the_other_file(start, job):
            job = replace(job, options=job.options.changed(decimal=None))

        advice = _advice_on_separator(start, job)
        selection, notes = select_under(start.header, start.head, job, advice)
        if start.has_row_names:
            notes.append(_ROW_NAMES_SKIPPED)

        splitter = RowSplitter(start, selection, job)
        below_header = first_block[start.data_offset :]
        grids = splitter.split(chain([below_header], blocks))
        read = grid_batches(grids, selection, job, lambda: notes + splitter.notes())
        yield from watch_for_thousands(read, selection, start.data_rows, start.separator)


def column_names(job: ReadJob) -> list[str]:
    with closing(text_blocks(job)) as blocks:
        start = read_start(next(blocks), job)
    return list(start.header.names)


def _decimal_is_for_the_other_file(start: FileStart, job: ReadJob) -> bool:
    """Whether `decimal=,` must be meant for the request's other file.

    It must if commas separate the cells of this file, and none of its numbers holds a comma.
    """
    if not job.shares_options or job.options.decimal != start.separator:
        return False
    cells = chain.from_iterable(start.head.values())
    return not any("," in cell and looks_numeric(cell) for cell in cells)


def _advice_on_separator(start: FileStart, job: ReadJob) -> Wording:
    """Advice for a header that has one cell, or would show the columns if split at spaces."""
    names = start.header.names
    words = " ".join(names).split()
    spaces_would_serve = job.options.separator is None and holds_columns(words, job)
    if len(names) != 1 and not spaces_would_serve:
        return ""
    return Message(
        "If another character parts the cells, such as a space or |, set {}.", option("separator")
    )
