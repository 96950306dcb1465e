"""What fastexcel does not tell about a sheet: its formulas, its merged cells, and which dates are really times.

Parsing every cell here takes longer than reading the sheet does, so it is done only where the cells leave a doubt.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import cell_place

_CHUNK_BYTES = 2**16
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")
_PLAIN_FORMULA = re.compile(
    rb' r="([A-Z]{1,3})\d+"[^<>]{0,99}><(?:\w+:)?f(?: (?:\w*ca|si|ref|t(?=="shared"))="[^"]*")*/?>'
)
_BUILT_IN_TIME_FORMATS = {"18", "19", "20", "21", "32", "33", "45", "46", "47"}
_LITERALS_OF_A_FORMAT = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\[\]]*\]')

Attributes = dict[str, str]
# Times and durations come as dates near the day from which a workbook counts.
_EARLY_DATE = r"^(18\d\d|19[0-2]\d)-\d\d-\d\d "


class Area(NamedTuple):
    """Columns count from 0 at column A, and rows from 0 at row 1."""

    columns: range
    rows: range


class SheetMarkup:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._book = archive, _book(archive)
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = {sheet.get("name"): sheet.attrib for sheet in self._book.iterfind("{*}sheets/{*}sheet")}
        # The namespace of this attribute differs between strict and ordinary workbooks.
        link_id = {key.rpartition("}")[2]: value for key, value in sheets[name].items()}["id"]
        target = {link.get("Id"): link.attrib["Target"] for link in links}[link_id]
        self._path = "xl/" + target.removeprefix("/").removeprefix("xl/")

    @cached_property
    def _xml(self) -> bytes:
        return self._archive.read(self._path)

    @property
    def awaits_calculation(self) -> bool:
        """Libraries that write formulas ask for this, and a spreadsheet clears it when it saves."""
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in self._book.iterfind("{*}calcPr"))

    def formulas(self, columns: set[int]) -> Iterator[tuple[Area, bool]]:
        """The cells that each fills, and whether its result is text. Others may come beside those asked for."""
        if self._may_have_formulas(columns):
            for column, row, cell, formula in self._cells():
                if formula is not None:
                    # Only the first cell of an array holds its formula.
                    is_array = formula.get("t") in ("array", "dataTable") and "ref" in formula
                    area = _area(formula["ref"]) if is_array else Area(range(column, column + 1), range(row, row + 1))
                    yield area, cell.get("t") == "str"

    def _may_have_formulas(self, columns: set[int]) -> bool:
        """Spares the parser only where every formula is plainly in another column."""
        n_formulas = len(_FORMULA.findall(self._xml))
        plain = _PLAIN_FORMULA.findall(self._xml) if n_formulas else []
        return len(plain) != n_formulas or any(_column(letters.decode()) in columns for letters in set(plain))

    def merged_areas(self) -> Iterator[Area]:
        if (first := self._xml.find(b"mergeCell")) >= 0:
            yield from (_area(attributes["ref"]) for tag, attributes in self._tags(first) if tag == "mergeCell")

    def times(self) -> Iterator[tuple[int, int]]:
        """The column and the row of each cell whose format shows hours, minutes or seconds, and no date."""
        styles = ElementTree.fromstring(self._archive.read("xl/styles.xml"))
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        formats = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        of_times = (_BUILT_IN_TIME_FORMATS - codes.keys()) | {number for number in codes if _shows_time(codes[number])}
        timed = {str(style) for style, number in enumerate(formats) if number in of_times}
        if timed:
            yield from ((column, row) for column, row, cell, _ in self._cells() if cell.get("s") in timed)

    def _cells(self) -> Iterator[tuple[int, int, Attributes, Attributes | None]]:
        """Each as it opens, and again with its formula. A cell or a row with no address follows the one before."""
        column = row = -1
        cell: Attributes | None = None
        for tag, attributes in self._tags():
            if tag == "c":
                cell = attributes
                column = _column(cell["r"].rstrip("0123456789")) if "r" in cell else column + 1
                yield column, row, cell, None
            elif tag == "f" and cell is not None:
                yield column, row, cell, attributes
            elif tag == "row":
                column, row = -1, int(attributes.get("r", row + 2)) - 1
            elif tag == "extLst":  # The rules of validation and of colouring have formulas too.
                cell = None

    def _tags(self, start: int = 0) -> Iterator[tuple[str, Attributes]]:
        """Those that open from `start` on, without their prefixes. What lies before is parsed at the speed of C."""
        parser, found = expat.ParserCreate(), list[tuple[str, Attributes]]()
        parser.Parse(self._xml[:start])
        parser.StartElementHandler = lambda tag, attributes: found.append((tag.rpartition(":")[2], attributes))
        for at in range(start, len(self._xml), _CHUNK_BYTES):
            parser.Parse(self._xml[at : at + _CHUNK_BYTES], at + _CHUNK_BYTES >= len(self._xml))
            yield from found
            found.clear()


def hidden_sheets(archive: zipfile.ZipFile) -> set[str | None]:
    sheets = _book(archive).iterfind("{*}sheets/{*}sheet")
    return {sheet.get("name") for sheet in sheets if sheet.get("state", "visible") != "visible"}


def with_errors_as_text(archive: zipfile.ZipFile) -> bytes:
    """The workbook again. fastexcel gives up on a whole sheet at an error that is new to it, such as #SPILL!."""
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, re.sub(rb"""t(?<=\st)=(["'])e\1(?=[^<>]{0,999}>)""", b't="str"', archive.read(name)))
    return sink.getvalue()


def _book(archive: zipfile.ZipFile) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read("xl/workbook.xml"))


def _shows_time(code: str) -> bool:
    letters = set(_LITERALS_OF_A_FORMAT.sub("", code.lower()))
    return bool(letters & set("hs[")) and not letters & set("yd")


def _area(reference: str) -> Area:
    corners = re.findall(r"([A-Z]{1,3})\$?(\d{1,7})", reference)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return Area(range(_column(left), _column(right) + 1), range(int(top) - 1, int(bottom)))


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters.upper()):
        raise ValueError("not a column")
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1


@dataclass(frozen=True)
class SheetCells:
    """A grid starts at row 1, and at `first_column`. Its rows of data start at the index `header_row`."""

    markup: SheetMarkup
    first_column: int
    header_row: int
    selection: Selection

    def check_formulas(self, grid: pl.DataFrame) -> None:
        """Libraries store 0 or nothing for a formula, and LibreOffice saves that 0 again as if it were a result."""
        fields = self.selection.texts | self.selection.numbers
        is_blank = {at: (grid.to_series(at).fill_null("") == "").to_numpy() for at in fields}
        is_void = {at: is_blank[at] | grid.to_series(at).eq_missing("0").to_numpy() for at in fields}
        doubted = {at for at in fields if is_void[at][self.header_row :].any()}
        first_rows: dict[int, int] = {}
        for area, is_text in self.markup.formulas({at + self.first_column for at in doubted}) if doubted else ():
            rows = slice(max(area.rows.start, self.header_row), area.rows.stop)
            for at in [at for at in doubted if at + self.first_column in area.columns and rows.start < rows.stop]:
                first_rows.setdefault(at, rows.start)
                if is_text or not is_void[at][rows].all():
                    doubted.remove(at)
            if not doubted:
                return
        for at in sorted(doubted & first_rows.keys(), key=first_rows.__getitem__):
            row = first_rows[at]
            # Among typed numbers, a spreadsheet's own formula may well come to 0.
            if self.markup.awaits_calculation or is_blank[at][row:][:1].all() or is_void[at][self.header_row :].all():
                detail = (
                    f"{cell_place(self.selection.names[at], row + 1)} is a formula, and every formula in that column "
                    "holds 0 or nothing, as when it was never calculated. Recalculate the workbook (Ctrl+Shift+F9 in "
                    "LibreOffice) and save it, or write values in place of formulas."
                )
                raise InputError(ErrorCode.UNCALCULATED_FORMULA, detail, fields[at])

    def times_in(self, grid: pl.DataFrame) -> dict[int, list[int]]:
        """For the columns of labels, the rows that hold a time or a duration."""
        doubted = {at for at in self.selection.texts if grid.to_series(at).str.contains(_EARLY_DATE).any()}
        rows: dict[int, list[int]] = {}
        for column, row in self.markup.times() if doubted else ():
            if column - self.first_column in doubted and row < grid.height:
                rows.setdefault(column - self.first_column, []).append(row)
        return rows

    def with_merged_labels(self, grid: pl.DataFrame) -> pl.DataFrame:
        """pandas and people merge a group's label down over its rows, and only the top cell stores it."""
        tops = {at: np.arange(grid.height) for at in self.selection.texts if at not in self.selection.numbers}
        for columns, rows in self.markup.merged_areas() if tops else ():
            if rows.start >= self.header_row and columns.start - self.first_column in tops:
                tops[columns.start - self.first_column][rows.start : rows.stop] = rows.start
        return grid.with_columns(grid.to_series(at).gather(rows) for at, rows in tops.items())


def spell_durations(texts: pl.Series, spans: pl.Series, rows: list[int]) -> pl.Series:
    """A date that is only shown as a time stays a date."""
    are_early = texts.gather(rows).str.contains(_EARLY_DATE) & spans.gather(rows).is_not_null()
    early = pl.Series(rows).filter(are_early)
    return texts.clone().scatter(early, pl.Series(map(_as_clock, spans.gather(early)), dtype=pl.String))


def _as_clock(span: timedelta) -> str:
    """The hours go on past 24."""
    minutes, milliseconds = divmod(round(abs(span) / timedelta(milliseconds=1)), 60_000)
    seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"{'-' * (span < timedelta(0))}{minutes // 60:02}:{minutes % 60:02}:{seconds}"
