"""What fastexcel does not tell about a sheet: its formulas, its merged cells, and which dates are really times.

Parsing every cell here takes longer than reading the sheet does, so ask only where the cells leave a doubt.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

_CHUNK_BYTES = 2**16
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")
_PLAIN_FORMULA = re.compile(
    rb' r="([A-Z]{1,3})\d+"[^<>]{0,99}><(?:\w+:)?f(?: (?:\w*ca|si|ref|t(?=="shared"))="[^"]*")*/?>'
)
_BUILT_IN_TIME_FORMATS = {"18", "19", "20", "21", "32", "33", "45", "46", "47"}
_LITERALS_OF_A_FORMAT = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\[\]]*\]')

Attributes = dict[str, str]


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
