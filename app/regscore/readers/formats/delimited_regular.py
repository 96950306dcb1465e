"""Splits a regular block of CSV with polars: one in which each row is data and has all its cells.

polars is many times faster than the standard library's reader. But it can neither name a faulty
row nor read loose quotes, so it is trusted with no other block.
"""

import numpy as np
import polars as pl

from regscore.readers.formats.delimited_start import FileStart
from regscore.readers.tables.selection import Selection


def text_schema(width: int) -> pl.Schema:
    """Columns of text, named by their positions."""
    return pl.Schema({str(position): pl.String for position in range(width)})


class RegularSplitter:
    def __init__(self, start: FileStart, selection: Selection) -> None:
        self._separator = start.separator
        self._width = start.width
        self._n_names = len(start.header.names)
        self._text_schema = text_schema(self._width)
        self._typed_schema = text_schema(self._width)
        for at in selection.numbers:
            # polars reads the numbers itself, unless their spelling matters or they have commas.
            is_plain = at not in selection.texts and selection.marks[at] != ","
            if is_plain and at < self._width:
                self._typed_schema[str(at)] = pl.Float64()
        # A header fixes the width, and keeps polars from mistaking the block for a compressed file.
        self._made_up_header = self._separator.join(self._text_schema).encode() + b"\n"

    def split(self, block: bytes, n_lines: int) -> pl.DataFrame | None:
        """The block's cells, or None if it is not regular."""
        if not self._is_safe_for_polars(block, n_lines):
            return None
        text = self._made_up_header + block
        cells = self._read(text, self._typed_schema)
        if cells is None:
            # Words such as NA tend to recur, so later blocks are spared the failed attempt.
            self._typed_schema = self._text_schema
            cells = self._read(text, self._text_schema)
        if cells is None or self._has_comment(cells, block) or self._has_spare_cell(cells):
            return None
        if self._may_have_short_row(cells, text, n_lines):
            return None
        return cells

    def _is_safe_for_polars(self, block: bytes, n_lines: int) -> bool:
        # Several spaces are one separator, and polars would take them for several.
        if self._separator == " ":
            return False
        # polars would fill each short line to the full width, out of all proportion to the bytes.
        if n_lines * self._width > 2 * len(block):
            return False
        # polars reads on past a misplaced quote, and can lose the rows that follow it.
        return b'"' not in block or self._is_well_quoted(block)

    def _is_well_quoted(self, block: bytes) -> bool:
        """Whether each quote is at the edge of a cell or is doubled."""
        codes = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(codes == ord('"'))
        if len(quotes) % 2:
            return False
        # For a quote at the very start this wraps round to the last byte, a line feed.
        before_opening = codes[quotes[::2] - 1].tobytes()
        after_closing = codes[quotes[1::2] + 1].tobytes()
        allowed = f'"\n{self._separator}'.encode()
        other_neighbours = (before_opening + after_closing).translate(None, delete=allowed)
        return not other_neighbours

    def _read(self, text: bytes, schema: pl.Schema) -> pl.DataFrame | None:
        quote = '"' if b'"' in text else None  # Faster without.
        try:
            return pl.read_csv(text, separator=self._separator, schema=schema, quote_char=quote)
        except pl.exceptions.PolarsError:
            return None

    def _has_comment(self, cells: pl.DataFrame, block: bytes) -> bool:
        first_column = cells.to_series(0)
        if first_column.dtype != pl.String or b"#" not in block:
            return False
        return first_column.str.starts_with("# ").any()

    def _has_spare_cell(self, cells: pl.DataFrame) -> bool:
        """Whether any row has a cell to the right of the header's last name."""
        return any(map(_has_any_cell, cells.get_columns()[self._n_names :]))

    def _may_have_short_row(self, cells: pl.DataFrame, text: bytes, n_lines: int) -> bool:
        """polars refuses a long row, but pads a short one with nulls."""
        if not cells.to_series(-1).has_nulls():
            return False
        if cells.height != n_lines:  # A cell has several lines, so lines cannot stand for rows.
            return True
        lines = pl.read_lines(text).to_series()[1:]
        n_separators = lines.str.count_matches(self._separator, literal=True)
        if b'"' in text:
            within_cells = pl.col(pl.String).str.count_matches(self._separator, literal=True)
            n_separators -= cells.select(pl.sum_horizontal(0, within_cells)).to_series()
        short_rows = cells.filter(n_separators < self._width - 1)
        return any(map(_has_any_cell, short_rows))  # An empty line does no harm.


def _has_any_cell(column: pl.Series) -> bool:
    return column.null_count() < len(column)
