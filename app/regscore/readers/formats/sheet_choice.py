"""Opens a workbook, chooses the sheet to read, and gives its cells as text."""

import re
import zipfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from xml.etree import ElementTree
from xml.parsers import expat

import fastexcel
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import listed, quoted
from regscore.readers.formats.sheet_markup import hidden_sheets, with_errors_as_text
from regscore.readers.spreadsheet.head import HEAD_ROWS, Head
from regscore.readers.tables.headers import holds_columns
from regscore.readers.tables.names import PADDING, folded
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table_format import TableFormat

_MOST_SHEETS_SEARCHED = 10
_KIND_OF_ERROR = re.compile(r"Error\((\w+)\)")
# By fastexcel's name for the error. Any other name is put in capitals: Value becomes #VALUE!
_ERROR_CELLS = {"NA": "#N/A", "Div0": "#DIV/0!", "Name": "#NAME?"}


@dataclass(frozen=True)
class Sheet:
    book: fastexcel.ExcelReader
    name: str
    all_names: list[str]  # of the workbook's sheets, with the hidden ones last
    hidden: Container[str | None]
    texts: pl.DataFrame  # from row 1, and from the first column that holds anything
    first_column: int  # how many empty columns lie to the left

    @property
    def other_names(self) -> list[str]:
        return [name for name in self.all_names if name != self.name]

    def cells_as(self, dtype: fastexcel.DType) -> pl.DataFrame:
        """The same cells as `texts`, with a null for each that cannot have this type."""
        return _load(self.book, self.name, dtype).to_polars()


def open_sheet(job: ReadJob) -> Sheet:
    if job.table_format != TableFormat.xls:
        with open_archive(job) as archive:
            job.limits.enforce_body_bytes(sum(member.file_size for member in archive.infolist()))
    with job.open() as file:
        book = fastexcel.read_excel(file.read())
    hidden = _hidden_sheets(book, job)
    all_names = sorted(book.sheet_names, key=lambda name: name in hidden)
    if not all_names:
        raise job.damaged("it has no sheet")
    name = _choose_sheet(book, all_names, job)
    try:
        loaded = _load(book, name, "string")
    except fastexcel.CalamineError:
        # fastexcel gives up on a whole sheet at an error that is new to it, such as #SPILL!.
        with open_archive(job) as archive:
            book = fastexcel.read_excel(with_errors_as_text(archive))
        loaded = _load(book, name, "string")

    way_out = (
        "Every cell up to the sheet's last row and column counts. "
        "Clear stray cells, or send the table as CSV."
    )
    job.limits.enforce("max_values", loaded.height * loaded.width, "values", way_out)
    if loaded.width == 0:
        return Sheet(book, name, all_names, hidden, pl.DataFrame(), first_column=0)
    texts = _texts_of(loaded)
    return Sheet(book, name, all_names, hidden, texts, loaded.selected_columns[0].absolute_index)


def _hidden_sheets(book: fastexcel.ExcelReader, job: ReadJob) -> Container[str | None]:
    """The names of the hidden sheets.

    fastexcel must load a sheet to tell. For xlsx that is slow, so its XML is read instead.
    """
    if job.table_format == TableFormat.xlsx:
        with open_archive(job) as archive:
            return hidden_sheets(archive)
    sheets = (book.load_sheet(name, header_row=None, n_rows=0) for name in book.sheet_names)
    return {sheet.name for sheet in sheets if sheet.visible != "visible"}


@contextmanager
def open_archive(job: ReadJob) -> Iterator[zipfile.ZipFile]:
    """Within the block, a part that is missing or malformed is refused as damage."""
    try:
        with job.open() as file, zipfile.ZipFile(file) as archive:
            yield archive
    except InputError:  # which is a ValueError too
        raise
    except (LookupError, ValueError, ElementTree.ParseError, expat.ExpatError):
        raise job.damaged() from None


def head_of(texts: pl.DataFrame) -> Head:
    if texts.is_empty():
        return {}
    is_filled = texts.select(pl.any_horizontal(pl.all().str.strip_chars(PADDING) != ""))
    indices = is_filled.to_series().arg_true()[:HEAD_ROWS]
    rows = texts[indices].fill_null("").rows()
    return {index + 1: row for index, row in zip(indices, rows, strict=True)}


def heads_by_sheet(book: fastexcel.ExcelReader, names: list[str]) -> dict[str, Head]:
    """The heads of the first few of these sheets, leaving out any that cannot be read."""
    heads = {}
    for name in names[:_MOST_SHEETS_SEARCHED]:
        try:
            top = book.load_sheet(name, header_row=None, n_rows=HEAD_ROWS, dtypes="string")
            texts = top.to_polars()
        except fastexcel.FastExcelError:
            continue
        heads[name] = head_of(texts)
    return heads


def sheets_with_columns(book: fastexcel.ExcelReader, names: list[str], job: ReadJob) -> list[str]:
    """Those of these sheets in which some row names the wanted columns."""
    found = []
    for name, head in heads_by_sheet(book, names).items():
        if any(holds_columns(row, job) for row in head.values()):
            found.append(name)
    return found


def _choose_sheet(book: fastexcel.ExcelReader, names: list[str], job: ReadJob) -> str:
    """The name of the sheet that is asked for, or else of the first.

    Where two files share the option, a sheet with the wanted columns is preferred to the first. If
    only one sheet has them, it also stands in for a name that this workbook lacks.
    """
    asked = job.options.sheet
    if asked is not None:
        for name in names:
            if folded(name) == folded(asked):
                return name

    # One option cannot serve two files, so their sheets are looked for by their columns.
    fitting = []
    if job.shares_options:
        fitting = sheets_with_columns(book, names, job)
    if job.shares_options and not fitting:
        # The first required role, such as the id, must do: the truth's column may yet be found by
        # the name of the predictions' column.
        fitting = sheets_with_columns(book, names, replace(job, required=job.required[:1]))

    if asked is None or len(fitting) == 1:
        return (fitting or names)[0]
    message = Message(
        "The workbook has no sheet {}. Set {} to one of {}.",
        quoted(asked),
        option("sheet"),
        listed(names),
    )
    raise InputError(ErrorCode.SHEET_NOT_FOUND, message, "sheet")


def _load(book: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _texts_of(loaded: fastexcel.ExcelSheet) -> pl.DataFrame:
    """The cells as text, with each error spelled out: as a null it would pass for missing."""
    cells, errors = loaded.to_arrow_with_errors()
    if not errors:
        return pl.DataFrame(cells)

    errors_by_column: dict[int, dict[int, str]] = {}
    for error in errors.errors:
        row, position = error.offset_position
        errors_by_column.setdefault(position, {})[row] = _spell_error(error.detail)
    columns = pl.DataFrame(cells).get_columns()
    for position, by_row in errors_by_column.items():
        columns[position] = columns[position].scatter(list(by_row), list(by_row.values()))
    return pl.DataFrame(columns)


def _spell_error(complaint: str) -> str:
    """The error as the sheet shows it, such as #DIV/0!, from fastexcel's complaint."""
    found = _KIND_OF_ERROR.search(complaint)
    kind = found[1] if found else "Value"
    return _ERROR_CELLS.get(kind, f"#{kind.upper()}!")
