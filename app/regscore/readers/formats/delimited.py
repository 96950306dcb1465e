"""CSV and TSV: the separator, the header, and the number of cells that each row must have."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import quoted
from regscore.readers.formats.delimited_rows import RowSplitter
from regscore.readers.formats.text import text_blocks
from regscore.readers.spreadsheet.grid import (
    HEAD_ROWS,
    Head,
    Header,
    find_header,
    grid_batches,
    is_blank,
    select_under,
)
from regscore.readers.tables.columns import holds_columns
from regscore.readers.tables.number_spellings import digits_of, looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection
from regscore.readers.tables.table import Batch, cell_place

# In a tie the earlier wins: a comma is often part of a cell, a tab hardly ever.
_SEPARATORS = "\t;,"
_EXCEL_SEPARATOR_LINE = re.compile(rb'"?sep=([,;:|\t ])"?[,;\t]*\n', re.IGNORECASE)
_SET_SEPARATOR = f" If another character parts the cells, such as a space or |, set {option('separator')}."
_WHOLE_WITH_POINTS = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{3})?)")


@dataclass(frozen=True)
class _Start:
    """The first rows of a file, as one separator splits them."""

    separator: str
    head: Head
    ends: dict[int, int]  # Where each row ends in the block; row 0 ends where row 1 starts.
    header: Header
    has_row_names: bool = False

    @property
    def regularity(self) -> int:
        return max(Counter(len(row) for row in self.head.values() if len(row) > 1).values(), default=0)

    @property
    def width(self) -> int:
        """The header's cells, give or take a trailing separator that only the header or only the rows have."""
        names = self.header.names
        rows = [row for number, row in self.head.items() if number > self.header.row]
        usual = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
        spare_cells_are_empty = is_blank(names[usual:]) and all(is_blank(row[len(names) :]) for row in rows)
        return usual if spare_cells_are_empty else len(names)


def batches(job: ReadJob) -> Iterator[Batch]:
    with closing(text_blocks(job)) as blocks:
        first = next(blocks)
        start = _read_start(first, job)
        names = start.header.names
        is_unparted = len(names) == 1 or (job.layout.separator is None and holds_columns(" ".join(names).split(), job))
        advice = _SET_SEPARATOR if is_unparted else ""
        has_commas = any("," in cell and looks_numeric(cell) for row in start.head.values() for cell in row)
        if job.is_side and job.layout.decimal == start.separator and not has_commas:  # The option is the other file's.
            job = replace(job, layout=job.layout.changed(decimal=None))
        selection, notes = select_under(start.header, start.head, job, advice)
        notes += _thousands_points(start, selection)
        if start.has_row_names:
            notes.append(
                Note(NoteCode.ROW_NAMES_SKIPPED, "The header is one cell short, so each first cell is a row name.")
            )
        splitter = RowSplitter(start.separator, start.width, start.header, selection, job)
        last_row_above = max(row for row in start.ends if row <= start.header.row)
        below_header = first[start.ends[last_row_above] :]
        split = splitter.split(chain([below_header], blocks), last_row_above + 1, notes)
        yield from grid_batches(split, selection, job, notes)


def column_names(job: ReadJob) -> list[str]:
    with closing(text_blocks(job)) as blocks:
        return list(_read_start(next(blocks), job).header.names)


def _thousands_points(start: _Start, selection: Selection) -> list[Note]:
    """Where semicolons are the custom, 1.234 is a whole number, and a column of such has no comma to show it."""
    rows = {number: row for number, row in start.head.items() if number > start.header.row}
    suits_commas = start.separator == ";" or "," in selection.marks.values()
    for at in [at for at in selection.numbers if selection.marks[at] is None]:
        written = {number: row[at].strip() for number, row in rows.items() if at < len(row) and looks_numeric(row[at])}
        cells = {number: digits_of(cell) for number, cell in written.items()}
        # Hardly any money has three decimals.
        is_amount = any(cell != cells[number] and "%" not in cell for number, cell in written.items())
        pointed = [number for number, cell in cells.items() if "." in cell]
        # A program that writes three decimals between tabs gives them to every cell.
        is_doubtful = is_amount or suits_commas or (start.separator != "," and len(pointed) < len(cells))
        if pointed and is_doubtful and all(map(_WHOLE_WITH_POINTS.fullmatch, cells.values())):
            message = (
                f"{cell_place(selection.names[at], pointed[0])} holds {quoted(written[pointed[0]])}, which was read as "
                f"a fraction. Use {option('decimal', ',')} if the point parts thousands, or {option('decimal', '.')} "
                "to end this note."
            )
            return [Note(NoteCode.POSSIBLE_THOUSANDS, message)]
    return []


def _read_start(block: bytes, job: ReadJob) -> _Start:
    declared = _EXCEL_SEPARATOR_LINE.match(block)
    separators = declared[1].decode() if declared else _SEPARATORS
    if job.layout.separator is not None:
        # Of two files, either may be the one that the option is for.
        separators = _parse_separator(job.layout.separator) + (separators if job.is_side else "")
    # Excel hides its sep= line, so that line has no row number.
    starts = [_split_start(block, declared.end() if declared else 0, separator, job) for separator in separators]
    fitting = [start for start in starts if job.layout.header and holds_columns(start.header.names, job)]
    if job.layout.separator is not None:
        return (fitting or starts)[0]
    return max(fitting or starts, key=lambda start: start.regularity)


def _split_start(block: bytes, offset: int, separator: str, job: ReadJob) -> _Start:
    head: Head = {}
    ends = {0: offset}

    def lines() -> Iterator[str]:
        nonlocal offset
        while end := block.find(b"\n", offset) + 1:
            line, offset = block[offset:end].decode(), end
            yield line

    # A broken quote ends the head here, and is refused with its row when the rows are read.
    with suppress(csv.Error):
        for number, row in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1):
            if not is_blank(row) and (job.layout.header or not row[0].startswith("# ")):
                head[number], ends[number] = row, offset
            if len(head) == HEAD_ROWS or number > 100 * HEAD_ROWS:
                break
    header = find_header(head, job)
    below = [number for number in head if number > header.row]
    texts = [block[ends[above] : ends[number]] for above, number in pairwise(ends) if number > header.row]
    if job.layout.header and _have_row_names(header.names, [head[number] for number in below], texts, separator, job):
        return _Start(separator, head, ends, Header(["", *header.names], header.row), has_row_names=True)
    return _Start(separator, head, ends, header)


def _parse_separator(separator: str) -> str:
    if separator.lower() in ("tab", "\\t"):
        return "\t"
    if len(separator) == 1 and separator.isascii() and not separator.isalnum() and separator not in '"\r\n\0.+-':
        return separator
    way_out = f"Set {option('separator')} to one character such as ; or |, or to tab."
    raise InputError(ErrorCode.INVALID_SEPARATOR, f"{quoted(separator)} cannot part cells. {way_out}", "separator")


def _have_row_names(
    names: Sequence[str], rows: Sequence[Sequence[str]], lines: Sequence[bytes], separator: str, job: ReadJob
) -> bool:
    """R's `write.table` gives each row a name, and the header no cell for it. But a decimal comma adds a cell too."""
    if not rows or any(len(row) != len(names) + 1 for row in rows) or is_blank([row[-1] for row in rows]):
        return False
    firsts = [row[0] for row in rows]
    # R names a row that was sampled twice 7 and 7.1.
    are_names = all(cell.replace(".", "", 1).isdigit() or not looks_numeric(cell) for cell in firsts)
    if len(set(firsts)) < len(firsts) or not are_names:
        return False
    first_name_is_scored = holds_columns(names, job) and not holds_columns(names[1:], job)
    # R quotes names, and never numbers.
    if all(line.lstrip().startswith(b'"') and line.count(b'"') < 2 * len(rows[0]) for line in lines):
        has_point = any("." in cell and looks_numeric(cell) for row in rows for cell in row[1:])
        return separator != "," or has_point or first_name_is_scored
    are_counted = len(rows) > 2 and firsts == [str(number + 1) for number in range(len(rows))]
    return separator != "," and (are_counted or (first_name_is_scored and not any(map(looks_numeric, firsts))))
