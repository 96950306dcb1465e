"""Blocks of CSV as rows of cells. Comments and footers are left out, and a ragged row refused."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option, sentences
from regscore.core.phrases import counted, quoted
from regscore.readers.formats.delimited_regular import RegularSplitter, text_schema
from regscore.readers.formats.delimited_start import FileStart
from regscore.readers.formats.text import count_lines
from regscore.readers.spreadsheet.grid import Grid
from regscore.readers.spreadsheet.head import Row, is_blank
from regscore.readers.spreadsheet.skipped_rows import SkippedRows
from regscore.readers.tables.names import enforce_width
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection

_MOST_FOOTER_LINES = 20
_ROWS_BETWEEN_CHECKS = 10_000  # for cancellation: a block of short rows can take over a second
_NUMBER_AFTER_OTHER_SEPARATOR = re.compile(r"[;\t|]\s*-?\d")


class RowSplitter:
    """Splits the blocks below the header, which must come in order, and counts their rows."""

    def __init__(self, start: FileStart, selection: Selection, job: ReadJob) -> None:
        self._separator = start.separator
        self._width = start.width
        self._n_names = len(start.header.names)
        self._values_per_row = selection.values_per_row
        self._job = job
        self._regular = RegularSplitter(start, selection)

        self._first_row = start.row_at_data_offset
        self._next_row = self._first_row
        self._n_data_rows = 0
        self._unfinished_row = b""  # of a block that ended inside a quoted cell

        self._comments = SkippedRows(NoteCode.COMMENT_SKIPPED, "comment line")
        self._footer = SkippedRows(NoteCode.FOOTER_SKIPPED, "footer line")
        self._footer_as_fault: InputError | None = None  # raised if more data follows the footer
        self._notes_on_quotes: list[Note] = []

    def split(self, blocks: Iterable[bytes]) -> Iterator[Grid]:
        """A grid for each block."""
        for block in blocks:
            block = self._unfinished_row + block
            self._unfinished_row = b""
            n_lines = count_lines(block)
            n_rows = self._next_row - self._first_row + n_lines
            self._job.limits.enforce_values(n_rows * self._values_per_row)

            grid = self._split_block(block, n_lines)
            may_have_multiline_cell = grid.cells.height < n_lines and b'"' in block
            if may_have_multiline_cell and not self._notes_on_quotes:
                self._notes_on_quotes = self._notes_on_stray_quotes(grid)
            yield grid
        if self._unfinished_row:
            raise self._broken_quote()

    def notes(self) -> list[Note]:
        """The notes on the blocks that have been split so far."""
        return self._comments.notes() + self._footer.notes() + self._notes_on_quotes

    def _split_block(self, block: bytes, n_lines: int) -> Grid:
        if block.isspace():
            self._next_row += n_lines
            return Grid(text_schema(self._width).to_frame(), range(0))
        if self._footer.count:
            return self._split_row_by_row(block)
        cells = self._regular.split(block, n_lines)
        if cells is None:
            return self._split_row_by_row(block)
        rows = range(self._next_row, self._next_row + cells.height)
        self._next_row += cells.height
        self._n_data_rows += cells.height
        return Grid(cells, rows)

    def _split_row_by_row(self, block: bytes) -> Grid:
        lines = io.StringIO(block.decode())
        rows = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        cells: list[str] = []
        row_numbers = []
        end_of_last_row = 0
        try:
            for row in rows:
                if row and self._admit(row):
                    cells += row
                    row_numbers.append(self._next_row)
                    self._n_data_rows += 1
                self._next_row += 1
                end_of_last_row = lines.tell()
                if self._next_row % _ROWS_BETWEEN_CHECKS == 0:
                    check_cancelled()
        except csv.Error as error:
            ends_inside_quotes = "unexpected end" in str(error)
            if not ends_inside_quotes:
                raise self._broken_quote() from None
        lines.seek(end_of_last_row)
        self._unfinished_row = lines.read().encode()

        all_cells = pl.Series(cells, dtype=pl.String)
        columns = {str(at): all_cells.gather_every(self._width, at) for at in range(self._width)}
        return Grid(pl.DataFrame(columns), np.array(row_numbers, np.int64))

    def _admit(self, row: Row) -> bool:
        """Whether the row is data. A comment or a footer is counted, and a ragged row refused."""
        if is_blank(row):
            return False
        fits = len(row) == self._width
        if not fits:
            enforce_width(len(row))
        elif self._width > self._n_names:
            fits = is_blank(row[self._n_names :])

        if row[0][:1] == "#" and _is_comment(row, fits):
            self._comments.add(self._next_row)
            return False
        if fits and not self._footer.count:
            return True
        if not fits and self._could_be_footer(row):
            self._footer.add(self._next_row)
            self._footer_as_fault = self._footer_as_fault or self._ragged_row(row)
            return False
        raise self._footer_as_fault or self._ragged_row(row)

    def _could_be_footer(self, row: Row) -> bool:
        """Whether it holds only words, such as a source. A row with numbers is damaged data."""
        if not self._n_data_rows or self._footer.count >= _MOST_FOOTER_LINES:
            return False
        if any(map(looks_numeric, row)):
            return False
        return not _NUMBER_AFTER_OTHER_SEPARATOR.search("".join(row))

    def _notes_on_stray_quotes(self, grid: Grid) -> list[Note]:
        """A doubt if the lines of a quoted cell look like rows of data.

        Two stray quotes on different lines make one valid cell of all the rows between them.
        """
        separator = f"\\x{ord(self._separator):02x}"  # as a pattern
        cell = pl.col(pl.String)
        n_line_feeds = cell.str.count_matches("\n")
        holds_whole_rows = cell.str.count_matches(separator) == n_line_feeds * (self._width - 1)
        holds_number = cell.str.contains(rf"[\n{separator}] *-?[\d.,]+ *{separator}")
        suspect_cells = grid.cells.with_columns(holds_whole_rows & holds_number)
        is_suspect = suspect_cells.select(pl.any_horizontal(False, pl.col(pl.Boolean))).to_series()
        if not is_suspect.any():
            return []
        row = grid.rows[is_suspect.arg_true()[0]]
        message = f"Row {row} has a quoted cell whose lines look like rows of data."
        way_out = "If they are, remove the stray quotes."
        return [Doubt(DoubtCode.POSSIBLE_STRAY_QUOTE, message, way_out)]

    def _ragged_row(self, row: Row) -> InputError:
        # A row of the right width is ragged if it has a cell past the last name.
        n_expected = self._n_names if len(row) == self._width else self._width
        cells = counted(len(row), "cell")
        message = sentences(
            f"Row {self._next_row} has {cells} where the table has {n_expected:,}.",
            self._advice_on_ragged_row(row, n_expected),
        )
        if len(row) == n_expected + 1 and not self._n_data_rows and self._job.options.header:
            message = sentences(
                message,
                "If each row starts with a row name, as R writes them, "
                "add a name for it to the header.",
            )
        return InputError(ErrorCode.RAGGED_ROW, message, index=self._n_data_rows)

    def _advice_on_ragged_row(self, row: Row, n_expected: int) -> Wording:
        if len(row) < n_expected:
            return Message(
                "It starts with {}. Give it all its cells, or remove it if it is not data.",
                quoted(row[0]),
            )
        if self._separator == ",":
            return (
                "A decimal comma, a thousands separator or a comma in a text splits a cell unless "
                "the cell is in quotes. Quote such cells, or save the file with semicolons."
            )
        return Message(
            "Put quotes round any cell that holds the separator, or check {}.", option("separator")
        )

    def _broken_quote(self) -> InputError:
        detail = (
            f"Row {self._next_row} has a quote that is not closed where its cell ends. "
            "Close it, and double any quote inside a quoted cell."
        )
        return InputError(ErrorCode.BROKEN_QUOTE, detail)


def _is_comment(row: Row, fits: bool) -> bool:
    """Whether a row that starts with # is a comment. `fits` says that it has the table's width.

    A label such as #1, or the cell #N/A, starts a row of data.
    """
    if row[0].startswith("# "):
        return True
    return not fits and not any(map(looks_numeric, row))
