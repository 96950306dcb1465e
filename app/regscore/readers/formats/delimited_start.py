"""What the first rows of CSV show: the separator, the header, and how many cells a row has."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.readers.formats.row_names import have_row_names
from regscore.readers.spreadsheet.head import HEAD_ROWS, Head, is_blank, rows_below
from regscore.readers.spreadsheet.header import Header, find_header
from regscore.readers.tables.headers import holds_columns
from regscore.readers.tables.read_job import ReadJob

# In a tie the earlier wins: a comma is often part of a cell, a tab hardly ever.
_USUAL_SEPARATORS = "\t;,"
_NEVER_SEPARATORS = '"\r\n\0.+-'
_EXCEL_SEPARATOR_LINE = re.compile(rb'"?sep=(?P<separator>[,;:|\t ])"?[,;\t]*\n', re.IGNORECASE)
_MOST_ROWS_SEARCHED = 100 * HEAD_ROWS  # empty ones included


@dataclass(frozen=True)
class FileStart:
    """The first rows of a file, as one separator splits them."""

    separator: str
    head: Head
    header: Header
    has_row_names: bool
    # Where to go on from, once the header is known: a byte of the first block, and its row.
    data_offset: int
    row_at_data_offset: int

    @property
    def data_rows(self) -> Head:
        return rows_below(self.head, self.header.row)

    @property
    def width(self) -> int:
        """How many cells each row must have.

        That is as many as the header has, unless the two differ only by empty cells at the end, as
        when one of them ends in a separator. Then it is the rows' usual number.
        """
        names = self.header.names
        rows = self.data_rows.values()
        if not rows:
            return len(names)
        usual_width, _ = Counter(map(len, rows)).most_common(1)[0]
        has_no_spare_name = is_blank(names[usual_width:])
        has_no_spare_cell = all(is_blank(row[len(names) :]) for row in rows)
        if has_no_spare_name and has_no_spare_cell:
            return usual_width
        return len(names)


def read_start(block: bytes, job: ReadJob) -> FileStart:
    """Tries each likely separator on the first block. One that shows the wanted columns wins."""
    separators = _USUAL_SEPARATORS
    offset = 0
    if declaration := _EXCEL_SEPARATOR_LINE.match(block):
        separators = declaration["separator"].decode()
        offset = declaration.end()  # Excel hides this line, so it has no row number.
    if job.options.separator is not None:
        given = _parse_separator(job.options.separator)
        # Of two files, either may be the one that the option is for.
        separators = given + separators if job.shares_options else given
    elif present := [each for each in separators if each.encode() in block]:
        # Those in the block are tried first. Any other separator gives one column, in which the
        # search for a header is long and in vain.
        start = _best_start(block, offset, present, job)
        if holds_columns(start.header.names, job) and _count_rows_of_one_width(start):
            return start
    return _best_start(block, offset, separators, job)


def _best_start(block: bytes, offset: int, separators: Iterable[str], job: ReadJob) -> FileStart:
    starts = [_split_start(block, offset, separator, job) for separator in separators]
    if job.options.header:
        with_columns = [start for start in starts if holds_columns(start.header.names, job)]
        starts = with_columns or starts
    if job.options.separator is not None:
        return starts[0]
    return max(starts, key=_count_rows_of_one_width)


def _parse_separator(text: str) -> str:
    if text.lower() in ("tab", "\\t"):
        return "\t"
    is_one_sign = len(text) == 1 and text.isascii() and not text.isalnum()
    if is_one_sign and text not in _NEVER_SEPARATORS:
        return text
    message = Message(
        "{} cannot part cells. Set {} to one character such as ; or |, or to tab.",
        quoted(text),
        option("separator"),
    )
    raise InputError(ErrorCode.INVALID_SEPARATOR, message, "separator")


def _count_rows_of_one_width(start: FileStart) -> int:
    """How many rows have the commonest width above 1. The right separator gives the most."""
    widths = Counter(len(row) for row in start.head.values() if len(row) > 1)
    return max(widths.values(), default=0)


def _split_start(block: bytes, offset: int, separator: str, job: ReadJob) -> FileStart:
    head, row_ends = _read_head(block, offset, separator, job)
    header = find_header(head, job)

    rows = list(rows_below(head, header.row).values())
    lines = [
        block[row_ends[above] : row_ends[number]]
        for above, number in pairwise(row_ends)
        if number > header.row
    ]
    has_row_names = job.options.header and have_row_names(header.names, rows, lines, separator, job)
    if has_row_names:
        header = Header(["", *header.names], header.row)

    last_row_above = max(number for number in row_ends if number <= header.row)
    return FileStart(
        separator=separator,
        head=head,
        header=header,
        has_row_names=has_row_names,
        data_offset=row_ends[last_row_above],
        row_at_data_offset=last_row_above + 1,
    )


def _read_head(
    block: bytes, offset: int, separator: str, job: ReadJob
) -> tuple[Head, dict[int, int]]:
    """The head, and where each of its rows ends in the block. Row 0 ends where row 1 starts."""
    head: Head = {}
    row_ends = {0: offset}

    def lines() -> Iterator[str]:
        nonlocal offset
        while end := block.find(b"\n", offset) + 1:
            line = block[offset:end].decode()
            offset = end
            yield line

    rows = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    # A broken quote ends the head here, and is refused with its row when the rows are read.
    with suppress(csv.Error):
        for number, row in enumerate(rows, 1):
            # numpy writes the header as a comment, so comments are kept if a header is expected.
            if not is_blank(row) and (job.options.header or not row[0].startswith("# ")):
                head[number] = row
                row_ends[number] = offset
            if len(head) == HEAD_ROWS or number > _MOST_ROWS_SEARCHED:
                break
    return head, row_ends
