"""xlsx: one sheet as a grid of text, which then meets the same rules as CSV."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from xml.etree import ElementTree
from xml.parsers import expat

import fastexcel
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import listed, quoted
from regscore.readers.formats.sheet_markup import (
    SheetCells,
    SheetMarkup,
    hidden_sheets,
    spell_durations,
    with_errors_as_text,
)
from regscore.readers.spreadsheet.grid import (
    HEAD_ROWS,
    Head,
    find_header,
    grid_batches,
    select_under,
)
from regscore.readers.tables.columns import holds_columns, outline_of
from regscore.readers.tables.names import PADDING, folded
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import Batch
from regscore.schemas.replies import TableOutline

_ERROR_CELLS = {"NA": "#N/A", "Div0": "#DIV/0!", "Name": "#NAME?"}
_MOST_SHEETS_SEARCHED = 10


def batches(job: ReadJob) -> Iterator[Batch]:
    book, sheets, name, sheet = _open(job)
    grid, first_column = _text_grid(sheet, job)
    head = _head(grid)
    header = find_header(head, job)
    others = [other for other in sheets if other != name]
    advice = f" This is sheet {quoted(name)}; set {option('sheet')} to read another: {listed(others)}."
    selection, notes = select_under(header, head, job, advice if others else "")
    job.limits.enforce_values((grid.height - header.row) * selection.values_per_row)
    if job.layout.sheet is not None and folded(job.layout.sheet) != folded(name):
        cause = f"There is no sheet {quoted(job.layout.sheet)}, so the one with such columns was read: {quoted(name)}."
        notes.append(Note(NoteCode.OTHER_SHEET, cause))
    if job.layout.sheet is None and job.layout.header:
        notes += _rival_sheet(book, name, others, job)
    with _archive(job) as archive:
        cells = SheetCells(SheetMarkup(archive, name), first_column, header.row, selection)
        if times := cells.times_in(grid):
            spans = _load(book, name, "duration").to_polars()
            durations = [spell_durations(grid.to_series(at), spans.to_series(at), times[at]) for at in times]
            grid = grid.with_columns(durations)
        grid = _with_exact_numbers(grid, book, name, selection)
        cells.check_formulas(grid)
        rows = cells.with_merged_labels(grid).slice(header.row)
    yield from grid_batches([(rows, range(header.row + 1, grid.height + 1))], selection, job, notes)


def column_names(job: ReadJob) -> list[str]:
    """The header of the sheet that `batches` would read."""
    sheet = _open(job)[3]
    return list(find_header(_head(_text_grid(sheet, job)[0]), job).names)


def outline(job: ReadJob) -> TableOutline:
    book, sheets, name, sheet = _open(job)
    head = _head(_text_grid(sheet, job)[0])
    found: TableOutline = {**outline_of(find_header(head, job).names), "sheets": sheets}
    likeness = {name: _table_likeness(head, job)}
    if not all(likeness[name]):
        others = [other for other in sheets if other != name]
        likeness |= {other: _table_likeness(top, job) for other, top in _heads(book, others)}
    if (best := max(likeness, key=likeness.__getitem__)) != name:
        found["sheet_with_table"] = best
    return found


def _table_likeness(head: Head, job: ReadJob) -> tuple[bool, bool]:
    """Whether a sheet has rows of two numbers or more, and whether it has the usual names too."""
    header = find_header(head, job)
    has_table = any(number > header.row and sum(map(looks_numeric, row)) > 1 for number, row in head.items())
    return has_table, has_table and holds_columns(header.names, job)


def _open(job: ReadJob) -> tuple[fastexcel.ExcelReader, list[str], str, fastexcel.ExcelSheet]:
    """The workbook, its sheets with the hidden ones last, and the name and the text of the sheet to read."""
    with _archive(job) as archive, job.open() as file:
        job.limits.enforce_body_bytes(sum(member.file_size for member in archive.infolist()))
        book = fastexcel.read_excel(file.read())
        sheets = sorted(book.sheet_names, key=hidden_sheets(archive).__contains__)
        name = _choose_sheet(book, sheets, job)
        try:
            return book, sheets, name, _load(book, name, "string")
        except fastexcel.CalamineError:
            book = fastexcel.read_excel(with_errors_as_text(archive))
            return book, sheets, name, _load(book, name, "string")


@contextmanager
def _archive(job: ReadJob) -> Iterator[zipfile.ZipFile]:
    try:
        with job.open() as file, zipfile.ZipFile(file) as archive:
            yield archive
    except InputError:
        raise
    except (LookupError, ValueError, ElementTree.ParseError, expat.ExpatError):
        raise job.damaged() from None


def _choose_sheet(book: fastexcel.ExcelReader, sheets: list[str], job: ReadJob) -> str:
    """The one that is asked for, or else the first. But one option cannot serve two files, so theirs are looked for."""
    asked = job.layout.sheet
    for name in sheets:
        if asked is not None and folded(name) == folded(asked):
            return name
    fitting = _sheets_with_columns(book, sheets, job) if job.is_side else []
    if job.is_side and not fitting:  # A truth's column may yet be found by the name of the predictions' column.
        fitting = _sheets_with_columns(book, sheets, replace(job, needs=job.needs[:1]))
    if asked is None or len(fitting) == 1:
        return (fitting or sheets)[0]
    detail = f"The workbook has no sheet {quoted(asked)}. Set {option('sheet')} to one of {listed(sheets)}."
    raise InputError(ErrorCode.SHEET_NOT_FOUND, detail, "sheet")


def _load(book: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    """From row 1, and from the first column that holds anything."""
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _text_grid(sheet: fastexcel.ExcelSheet, job: ReadJob) -> tuple[pl.DataFrame, int]:
    """The cells, and how many empty columns lie to their left."""
    way_out = "Every cell up to the sheet's last row and column counts. Clear stray cells, or send the table as CSV."
    job.limits.enforce("max_values", sheet.height * sheet.width, "values", way_out)
    if not sheet.width:
        return pl.DataFrame(), 0
    cells, errors = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(cells).get_columns()
    # An error cell comes as a null, which would pass for a missing value.
    errors_by_column: dict[int, dict[int, str]] = {}
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        kind = match[1] if (match := re.search(r"Error\((\w+)\)", error.detail)) else "Value"
        errors_by_column.setdefault(column, {})[row] = _ERROR_CELLS.get(kind, f"#{kind.upper()}!")
    for column, texts in errors_by_column.items():
        columns[column] = columns[column].scatter(list(texts), list(texts.values()))
    return pl.DataFrame(columns), sheet.selected_columns[0].absolute_index


def _head(grid: pl.DataFrame) -> Head:
    if grid.is_empty():
        return {}
    filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars(PADDING) != "")).to_series().arg_true()[:HEAD_ROWS]
    return {index + 1: row for index, row in zip(filled, grid[filled].fill_null("").rows(), strict=True)}


def _with_exact_numbers(
    grid: pl.DataFrame, book: fastexcel.ExcelReader, name: str, selection: Selection
) -> pl.DataFrame:
    """fastexcel rounds a number to nine decimals when it makes text of it, so the sheet is read as floats too."""
    floats = _load(book, name, "float").to_polars()
    # As booleans, cells of text are null. That alone tells the number 1.234 from the text, which decimal=, governs.
    booleans = _load(book, name, "boolean").to_polars() if "," in selection.marks.values() else None
    only_labels = selection.labels.keys() - {*selection.numbers, *selection.fields.get("features", ())}
    columns = grid.get_columns()
    for position in selection.positions:
        texts, exact = columns[position], floats.to_series(position)
        was_rounded = (texts.cast(pl.Float64, strict=False) != exact).fill_null(False)
        if was_rounded.any():
            texts = exact.cast(pl.String).zip_with(was_rounded, texts)
        if position in selection.texts:
            texts = texts.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")  # A date comes with a time of midnight.
        if booleans is not None and selection.marks[position] == "," and position not in only_labels:
            is_typed = booleans.to_series(position).is_not_null()
            texts = texts.str.replace(".", ",", literal=True).zip_with(is_typed, texts)
        columns[position] = texts
    return pl.DataFrame(columns)


def _heads(book: fastexcel.ExcelReader, names: list[str]) -> Iterator[tuple[str, Head]]:
    for name in names[:_MOST_SHEETS_SEARCHED]:
        try:
            top = book.load_sheet(name, header_row=None, n_rows=HEAD_ROWS, dtypes="string").to_polars()
        except fastexcel.FastExcelError:
            continue
        yield name, _head(top)


def _rival_sheet(book: fastexcel.ExcelReader, name: str, others: list[str], job: ReadJob) -> list[Note]:
    """Training and test results often stand on sheets that look alike."""
    if rivals := _sheets_with_columns(book, others, job):
        cause = f"Sheet {quoted(name)} was read, but {quoted(rivals[0])} has such columns too."
        return [Note(NoteCode.OTHER_SHEET, f"{cause} Set {option('sheet')} to choose.")]
    return []


def _sheets_with_columns(book: fastexcel.ExcelReader, names: list[str], job: ReadJob) -> list[str]:
    return [name for name, head in _heads(book, names) if any(holds_columns(row, job) for row in head.values())]
