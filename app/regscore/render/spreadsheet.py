"""A reply as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re

from regscore.core.spellings import NUMBER_PATTERN
from regscore.render.rows import Row, to_rows
from regscore.schemas.replies import Scored

_NUMBER = re.compile(NUMBER_PATTERN)
# A spreadsheet that is set to another separator starts a cell inside a label too, whatever the quotes say.
# An apostrophe is itself guarded, so that two labels never become one.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[-=+@'\uff0d\uff1d\uff0b\uff20])""")


def to_csv(reply: Scored) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(Row.__annotations__)
    writer.writerows(
        [_inert(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in to_rows(reply)
    )
    return text.getvalue()


def _inert(label: str) -> str:
    return label if _NUMBER.fullmatch(label) else _FORMULA_START.sub("'", label)
