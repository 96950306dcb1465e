"""Blocks of delimited text as rows of cells, each row checked to have as many cells as it should.

polars splits a regular block. It can neither name a faulty row nor read loose quotes, so any other block goes to
the standard library's reader, which is many times slower.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted, quoted
from regscore.readers.formats.text import count_lines
from regscore.readers.spreadsheet.grid import Block, Header, SkippedRows, is_blank
from regscore.readers.tables.names import enforce_width
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import RowNumbers

_MOST_FOOTER_LINES = 20


class RowSplitter:
    def __init__(self, separator: str, width: int, header: Header, selection: Selection, job: ReadJob) -> None:
        self._separator, self._width, self._named = separator, width, len(header.names)
        self._selection, self._job = selection, job
        self._as_text = pl.Schema({str(position): pl.String for position in range(width)})
        floats = {at for at in selection.numbers if at not in selection.texts and selection.marks[at] != ","}
        self._as_typed = pl.Schema({str(at): pl.Float64 if at in floats else pl.String for at in range(width)})
        self._comments = SkippedRows(NoteCode.COMMENT_SKIPPED, "comment line")
        self._footer = SkippedRows(NoteCode.FOOTER_SKIPPED, "footer line")
        self._footer_as_fault: InputError | None = None  # for when more data follows what seemed a footer
        self._next_row = self._rows_read = 0

    def split(self, blocks: Iterable[bytes], first_row: int, notes: list[Note]) -> Iterator[Block]:
        """The blocks' rows. What was left out is added to `notes` at the end."""
        self._next_row = first_row
        unfinished = b""
        swallowed: list[Note] = []
        for block in blocks:
            block = unfinished + block
            lines = count_lines(block)
            self._job.limits.enforce_values((self._next_row - first_row + lines) * self._selection.values_per_row)
            rows: RowNumbers
            if block.isspace():
                frame, rows = self._as_text.to_frame(), range(0)
                self._next_row += lines
            elif (regular := self._split_regular(block, lines)) is not None:
                frame, rows, unfinished = regular, range(self._next_row, self._next_row + regular.height), b""
                self._next_row += frame.height
                self._rows_read += frame.height
            else:
                (frame, rows), unfinished = self._split_any(block)
            if frame.height < lines and b'"' in block:
                swallowed = swallowed or self._swallowed_rows(frame, rows)
            yield frame, rows
        if unfinished:
            raise self._broken_quote()
        notes += self._comments.notes() + self._footer.notes() + swallowed

    def _split_regular(self, block: bytes, lines: int) -> pl.DataFrame | None:
        # polars would fill each short line to the full width, out of all proportion to the bytes.
        if lines * self._width > 2 * len(block) or self._footer.count or self._separator == " ":
            return None
        # polars reads on past a misplaced quote, and can lose the rows that follow it.
        if b'"' in block and not self._is_well_quoted(block):
            return None
        # The made-up header fixes the width, and keeps polars from taking the first bytes for a compressed file's.
        headed = self._separator.join(self._as_text).encode() + b"\n" + block
        frame = self._read(headed, self._as_typed)
        if frame is None:
            # Words such as NA tend to recur, so later blocks are spared the failed attempt.
            self._as_typed = self._as_text
            frame = self._read(headed, self._as_text)
        if frame is None or self._has_comment_or_spare_cell(frame, block):
            return None
        # polars refuses a long row, but pads a short one.
        if frame.to_series(-1).has_nulls() and (frame.height != lines or self._has_short_row(frame, headed)):
            return None
        return frame

    def _is_well_quoted(self, block: bytes) -> bool:
        """Whether each quote is at the edge of a cell or is doubled."""
        text = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(text == ord('"'))
        # Before the first byte comes the last, a line feed.
        outside = np.concatenate([text[quotes[::2] - 1], text[quotes[1::2] + 1]])
        return len(quotes) % 2 == 0 and not outside.tobytes().translate(None, f'"\n{self._separator}'.encode())

    def _read(self, headed: bytes, schema: pl.Schema) -> pl.DataFrame | None:
        quote = '"' if b'"' in headed else None  # Faster without.
        try:
            return pl.read_csv(headed, separator=self._separator, schema=schema, quote_char=quote)
        except pl.exceptions.PolarsError:
            return None

    def _has_comment_or_spare_cell(self, frame: pl.DataFrame, block: bytes) -> bool:
        first = frame.to_series(0)
        if first.dtype == pl.String and b"#" in block and first.str.starts_with("# ").any():
            return True
        return any(spare.null_count() < len(spare) for spare in frame.get_columns()[self._named :])

    def _has_short_row(self, frame: pl.DataFrame, headed: bytes) -> bool:
        separators = pl.read_lines(headed).to_series()[1:].str.count_matches(self._separator, literal=True)
        if b'"' in headed:
            quoted_separators = pl.col(pl.String).str.count_matches(self._separator, literal=True)
            separators -= frame.select(pl.sum_horizontal(0, quoted_separators)).to_series()
        short = frame.filter(separators < self._width - 1)
        return any(column.null_count() < short.height for column in short)

    def _swallowed_rows(self, frame: pl.DataFrame, rows: RowNumbers) -> list[Note]:
        """Two stray quotes on different lines make one valid cell of all the rows between them."""
        cell, separator = pl.col(pl.String), f"\\x{ord(self._separator):02x}"
        whole_rows = cell.str.count_matches(separator) == cell.str.count_matches("\n") * (self._width - 1)
        has_number = cell.str.contains(rf"[\n{separator}] *-?[\d.,]+ *{separator}")
        found = frame.with_columns(whole_rows & has_number).select(pl.any_horizontal(False, pl.col(pl.Boolean)))
        cause = "has a quoted cell whose lines look like rows of data. If they are, remove the stray quotes."
        return [
            Note(NoteCode.POSSIBLE_STRAY_QUOTE, f"Row {rows[at]} {cause}") for at in found.to_series().arg_true()[:1]
        ]

    def _split_any(self, block: bytes) -> tuple[Block, bytes]:
        """The block's rows, and its last lines if they end inside a quoted cell."""
        lines = io.StringIO(block.decode())
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
        cells: list[str] = []
        numbers: list[int] = []
        end_of_rows = 0
        try:
            for row in reader:
                if row and self._admit(row):
                    cells += row
                    numbers.append(self._next_row)
                    self._rows_read += 1
                self._next_row += 1
                end_of_rows = lines.tell()
        except csv.Error as error:
            if "unexpected end" not in str(error):
                raise self._broken_quote() from None
        flat = pl.Series(cells, dtype=pl.String)
        frame = pl.DataFrame({name: flat.gather_every(self._width, at) for at, name in enumerate(self._as_text)})
        lines.seek(end_of_rows)
        return (frame, np.array(numbers, dtype=np.int64)), lines.read().encode()

    def _admit(self, row: list[str]) -> bool:
        """Whether the row is data. A comment or a footer is counted, and a ragged row refused."""
        if is_blank(row):
            return False
        enforce_width(len(row))
        fits = len(row) == self._width and (self._width <= self._named or is_blank(row[self._named :]))
        # A label such as #1 or the cell #N/A starts a row of data, not a comment.
        if row[0].startswith("# ") or (not fits and row[0].startswith("#") and not any(map(looks_numeric, row))):
            self._comments.add(self._next_row)
            return False
        if fits and not self._footer.count:
            return True
        if not fits and _could_be_footer(row) and self._rows_read and self._footer.count < _MOST_FOOTER_LINES:
            self._footer.add(self._next_row)
            self._footer_as_fault = self._footer_as_fault or self._ragged(row)
            return False
        raise self._footer_as_fault or self._ragged(row)

    def _ragged(self, row: list[str]) -> InputError:
        expected = self._named if len(row) == self._width else self._width
        if len(row) < expected:
            cause = f"It starts with {quoted(row[0])}. Give it all its cells, or remove it if it is not data."
        elif self._separator == ",":
            cause = (
                "A decimal comma, a thousands separator or a comma in a text splits a cell unless the cell is in "
                "quotes. Quote such cells, or save the file with semicolons."
            )
        else:
            cause = f"Put quotes round any cell that holds the separator, or check {option('separator')}."
        if len(row) == expected + 1 and not self._rows_read and self._job.layout.header:
            cause += " If each row starts with a row name, as R writes them, add a name for it to the header."
        detail = f"Row {self._next_row} has {counted(len(row), 'cell')} where the table has {expected:,}. {cause}"
        return InputError(ErrorCode.RAGGED_ROW, detail, None, self._rows_read)

    def _broken_quote(self) -> InputError:
        cause = f"Row {self._next_row} has a quote that is not closed where its cell ends."
        return InputError(ErrorCode.BROKEN_QUOTE, f"{cause} Close it, and double any quote inside a quoted cell.")


def _could_be_footer(row: list[str]) -> bool:
    """Words, such as a source or a date of export, rather than a row that was cut short or parted otherwise."""
    return not any(map(looks_numeric, row)) and not re.search(r"[;\t|]\s*-?\d", "".join(row))
