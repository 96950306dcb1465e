"""A reply as CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from regscore.core.spellings import NUMBER_PATTERN
from regscore.render.row_sets import row_sets_of
from regscore.render.score_columns import NUMBER_BYTES, ScoreColumn, score_columns, with_all_digits
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.replies import Scored

_HEADER = "model,by,key,output,metric,value,low,high,n"
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_NUMBER = re.compile(NUMBER_PATTERN)
# Where an apostrophe must go, so that no formula starts. A spreadsheet that is set to another
# separator starts a cell inside a label too, whatever the quotes say. An apostrophe is itself
# guarded, so that two labels never become one.
_FORMULA_START = re.compile(
    r"(?:^|(?<=[;\t\r\n]))"  # where a cell may start,
    r'(?=(?:[^\S\t\r\n]|")*'  # if after any spaces and quotes
    r"[-=+@'\uff0d\uff1d\uff0b\uff20])"  # comes one of these signs, or its wide form
)


class _ColumnNames(NamedTuple):
    """The cells that name a column of scores. In a line, the group's cells stand between them."""

    model: str
    output_and_metric: str


def to_csv(reply: Scored, limits: Limits = NO_LIMITS) -> str:
    """A line for each score: those of all rows, then those of each group."""
    row_sets = row_sets_of(reply)
    columns = list(score_columns(row_sets))
    groups = [f"{_cell(row_set.by)},{_cell(row_set.key)}" for row_set in row_sets]
    names = [_names_of(column) for column in columns]
    limits.enforce_reply_bytes(_rough_bytes(groups, names))

    sizes = {}
    for model in row_sets[0].models:
        sizes[model] = [str(row_set.size_of(model)) for row_set in row_sets]
    lines = [""] * (len(row_sets) * len(columns))
    for position, column in enumerate(columns):
        model, output_and_metric = names[position]
        values = with_all_digits(column.values, absent="")
        lows = with_all_digits(column.lows, absent="")
        highs = with_all_digits(column.highs, absent="")
        cells = zip_longest(groups, values, lows, highs, sizes[column.model], fillvalue="")
        # A column has one line in each group, and the lines of a group stay together.
        lines[position :: len(columns)] = [
            f"{model},{group},{output_and_metric},{value},{low},{high},{n}"
            for group, value, low, high, n in cells
        ]
    return "\r\n".join([_HEADER, *lines, ""])


def _names_of(column: ScoreColumn) -> _ColumnNames:
    return _ColumnNames(_cell(column.model), f"{_cell(column.output)},{_cell(column.metric)}")


def _rough_bytes(groups: Sequence[str], names: Sequence[_ColumnNames]) -> int:
    """About how large the CSV will be. It has a line for each pair of a group and a name."""
    of_groups = len("".join(groups).encode())
    of_scores = sum(len("".join(name).encode()) + NUMBER_BYTES for name in names)
    return of_groups * len(names) + of_scores * len(groups)


def _cell(label: str | None) -> str:
    """The label as a cell, in quotes where needed, and guarded so that it starts no formula."""
    if label is None:
        return ""
    if label.isalnum() or _NUMBER.fullmatch(label):
        return label
    inert = _FORMULA_START.sub("'", label)
    if not _NEEDS_QUOTES.search(inert):
        return inert
    doubled = inert.replace('"', '""')
    return f'"{doubled}"'
