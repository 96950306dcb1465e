"""What only a sheet's XML tells: its formulas, its merged cells, and which dates are really times.

Parsing every cell here takes longer than fastexcel takes to read the sheet, so it is done only
where the cells leave a doubt. Columns count from 0 at column A, and rows from 0 at row 1.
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

# These two start with a literal, which `re` finds fast, and then look behind it.
_FORMULA_TAG = re.compile(rb"f(?<=[<:]f)[\s/>]")
_ERROR_TYPE = re.compile(rb"""t(?<=\st)=(["'])e\1(?=[^<>]{0,999}>)""")  # t="e", inside a tag
# A formula that fills one cell, written as usual. The group is the letters of its column.
_PLAIN_FORMULA = re.compile(
    rb' r="([A-Z]{1,3})\d+"[^<>]{0,99}>'  # the cell's tag, from its address on
    rb"<(?:\w+:)?f"
    rb'(?: (?:\w*ca|si|ref|t(?=="shared"))="[^"]*")*'  # no attribute that makes it an array
    rb"/?>"
)
_ADDRESS = re.compile(r"([A-Z]{1,3})\$?(\d{1,7})")

_BUILT_IN_TIME_FORMATS = {"18", "19", "20", "21", "32", "33", "45", "46", "47"}
_LITERALS_OF_A_FORMAT = re.compile(
    r'"[^"]*"'
    r"|\\."
    r"|\[(?![hms]+\])[^\[\]]*\]"  # a colour or a locale, but not the [h] of a duration
)

_Attributes = dict[str, str]


class Area(NamedTuple):
    columns: range
    rows: range


class Formula(NamedTuple):
    area: Area  # the cells that it fills
    gives_text: bool


class SheetMarkup:
    def __init__(self, archive: zipfile.ZipFile, sheet_name: str) -> None:
        self._archive = archive
        self._book = _read_book(archive)
        self._path = _path_of_sheet(archive, self._book, sheet_name)

    @property
    def awaits_calculation(self) -> bool:
        """Whether the workbook asks to be calculated when it is opened.

        Libraries that write formulas set this flag, and a spreadsheet clears it when it saves.
        """
        settings = self._book.iterfind("{*}calcPr")
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)

    def formulas(self, columns: set[int]) -> Iterator[Formula]:
        """The formulas in these columns, and perhaps those in others too."""
        if not self._may_have_formulas(columns):
            return
        for column, row, cell, formula in self._cells():
            if formula is None:
                continue
            # Only the first cell of an array holds its formula.
            if formula.get("t") in ("array", "dataTable") and "ref" in formula:
                area = _parse_area(formula["ref"])
            else:
                area = Area(range(column, column + 1), range(row, row + 1))
            yield Formula(area, gives_text=cell.get("t") == "str")

    def merged_areas(self) -> Iterator[Area]:
        first_mention = self._xml.find(b"mergeCell")
        if first_mention < 0:
            return
        for tag, attributes in self._tags(first_mention):
            if tag == "mergeCell":
                yield _parse_area(attributes["ref"])

    def time_cells(self) -> Iterator[tuple[int, int]]:
        """The column and the row of each cell whose format shows a time and no date."""
        time_styles = _read_time_styles(self._archive)
        if not time_styles:
            return
        for column, row, cell, _ in self._cells():
            if cell.get("s") in time_styles:
                yield column, row

    @cached_property
    def _xml(self) -> bytes:
        return self._archive.read(self._path)

    def _may_have_formulas(self, columns: set[int]) -> bool:
        """False only where every formula is plainly in another column."""
        n_formulas = len(_FORMULA_TAG.findall(self._xml))
        if n_formulas == 0:
            return False
        letters_of_plain = _PLAIN_FORMULA.findall(self._xml)
        if len(letters_of_plain) != n_formulas:
            return True
        return any(_parse_column(each.decode()) in columns for each in set(letters_of_plain))

    def _cells(self) -> Iterator[tuple[int, int, _Attributes, _Attributes | None]]:
        """The column, the row and the attributes of each cell, and then None.

        A cell with a formula comes a second time, with the formula's attributes in place of None.
        """
        column = -1
        row = -1
        cell: _Attributes | None = None
        for tag, attributes in self._tags():
            # A cell or a row with no address follows the one before.
            if tag == "c":
                cell = attributes
                if "r" in cell:
                    column = _parse_column(cell["r"].rstrip("0123456789"))
                else:
                    column += 1
                yield column, row, cell, None
            elif tag == "f" and cell is not None:
                yield column, row, cell, attributes
            elif tag == "row":
                column = -1
                row = int(attributes["r"]) - 1 if "r" in attributes else row + 1
            elif tag == "extLst":  # The rules of validation and of colouring have formulas too.
                cell = None

    def _tags(self, start: int = 0) -> Iterator[tuple[str, _Attributes]]:
        """The name, without its prefix, and the attributes of each tag from the byte `start` on."""
        opened: list[tuple[str, _Attributes]] = []

        def on_opening(tag: str, attributes: _Attributes) -> None:
            opened.append((tag.rpartition(":")[2], attributes))

        parser = expat.ParserCreate()
        parser.Parse(self._xml[:start])  # With no handler, this takes little time.
        parser.StartElementHandler = on_opening
        for chunk_start in range(start, len(self._xml), _CHUNK_BYTES):
            chunk_stop = chunk_start + _CHUNK_BYTES
            is_last = chunk_stop >= len(self._xml)
            parser.Parse(self._xml[chunk_start:chunk_stop], is_last)
            yield from opened
            opened.clear()


def hidden_sheets(archive: zipfile.ZipFile) -> set[str | None]:
    sheets = _read_book(archive).iterfind("{*}sheets/{*}sheet")
    return {sheet.get("name") for sheet in sheets if sheet.get("state", "visible") != "visible"}


def with_errors_as_text(archive: zipfile.ZipFile) -> bytes:
    """A copy of the workbook, in which each cell with an error holds the error's name as text."""
    copy_bytes = io.BytesIO()
    with zipfile.ZipFile(copy_bytes, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _ERROR_TYPE.sub(b't="str"', archive.read(name)))
    return copy_bytes.getvalue()


def _read_book(archive: zipfile.ZipFile) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read("xl/workbook.xml"))


def _path_of_sheet(archive: zipfile.ZipFile, book: ElementTree.Element, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in book.iterfind("{*}sheets/{*}sheet")}
    # The namespace of the id differs between strict and ordinary workbooks, so it is dropped.
    attributes = {key.rpartition("}")[2]: value for key, value in sheets[name].attrib.items()}

    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    target = targets[attributes["id"]]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _read_time_styles(archive: zipfile.ZipFile) -> set[str]:
    """The numbers of the styles that show a time and no date, as cells refer to them."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    shows_time: dict[str | None, bool] = dict.fromkeys(_BUILT_IN_TIME_FORMATS, True)
    for own_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        shows_time[own_format.get("numFmtId")] = _is_time_format(own_format.get("formatCode", ""))

    time_styles = set()
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if shows_time.get(style.get("numFmtId")):
            time_styles.add(str(number))
    return time_styles


def _is_time_format(code: str) -> bool:
    """Whether a number format shows a time and no date. An m, months or minutes, tells neither."""
    letters = set(_LITERALS_OF_A_FORMAT.sub("", code.lower()))
    shows_time = not letters.isdisjoint("hs[")
    shows_date = not letters.isdisjoint("yd")
    return shows_time and not shows_date


def _parse_area(reference: str) -> Area:
    """Such as A2:B5, or A2 alone."""
    corners = _ADDRESS.findall(reference)
    left, top = corners[0]
    right, bottom = corners[-1]
    return Area(
        columns=range(_parse_column(left), _parse_column(right) + 1),
        rows=range(int(top) - 1, int(bottom)),
    )


@cache
def _parse_column(letters: str) -> int:
    """A is 0, and AA is 26."""
    letters = letters.upper()
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError("not a column")
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
