"""A reply as CSV that is safe to open in a spreadsheet."""

import re
from itertools import zip_longest

from regscore.core.spellings import NUMBER_PATTERN
from regscore.render.rows import NUMBER_BYTES, SCORE_KEYS, scopes_of, score_columns, written
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.replies import Scored

_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_NUMBER = re.compile(NUMBER_PATTERN)
# A spreadsheet that is set to another separator starts a cell inside a label too, whatever the quotes say.
# An apostrophe is itself guarded, so that two labels never become one.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|")*[-=+@'\uff0d\uff1d\uff0b\uff20])""")


def to_csv(reply: Scored, limits: Limits = NO_LIMITS) -> str:
    scopes = scopes_of(reply)
    columns = list(score_columns(scopes))
    places = [f"{_cell(scope.by)},{_cell(scope.key)}" for scope in scopes]
    names = [(_cell(column.model), f"{_cell(column.output)},{_cell(column.metric)}") for column in columns]
    of_names = sum(len(f"{model}{score}".encode()) + NUMBER_BYTES for model, score in names)
    limits.enforce_reply_bytes(len("".join(places).encode()) * len(columns) + of_names * len(scopes))

    sizes = {model: [str(scope.size_of(model)) for scope in scopes] for model in scopes[0].models}
    lines = [""] * (len(scopes) * len(columns))
    for at, (column, (model, score)) in enumerate(zip(columns, names, strict=True)):
        numbers = (written(each, absent="") for each in (column.values, column.lows, column.highs))
        lines[at :: len(columns)] = [
            f"{model},{place},{score},{value},{low},{high},{n}"
            for place, n, value, low, high in zip_longest(places, sizes[column.model], *numbers, fillvalue="")
        ]
    return "\r\n".join([",".join(SCORE_KEYS), *lines, ""])


def _cell(label: str | None) -> str:
    if label is None or label.isalnum() or _NUMBER.fullmatch(label):
        return label or ""
    inert = _FORMULA_START.sub("'", label)
    return '"{}"'.format(inert.replace('"', '""')) if _NEEDS_QUOTES.search(inert) else inert
