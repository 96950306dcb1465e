"""The rules of `where`, as they are written."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from regscore.core.errors import InputError
from regscore.core.messages import listed, option, quoted

_RULE = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)


class Rule(NamedTuple):
    column: str
    sign: str
    value: str


def parse_rules(where: Sequence[str] | None) -> list[Rule]:
    rules = []
    for text in where or ():
        parts = _RULE.fullmatch(text.strip())
        # SQL's <> and a mistyped => would be read as a sign and the start of a value.
        if parts is None or parts[2] + parts[3][:1] in ("<>", "=>", "=<"):
            detail = f"{quoted(text)} is not a rule. Write a column, one of = != < <= > >=, and a value: status=200."
            raise InputError("invalid_value", detail, "where")
        rules.append(Rule(parts[1].strip(), parts[2].replace("==", "="), parts[3].strip()))
    return rules


def no_row_kept(where: Sequence[str]) -> InputError:
    """It has the code of an empty table, since among many files one such is as ordinary."""
    rules = f"{'all of ' if where[1:] else ''}{listed(where)}"
    cause = f"No row is kept by {option('where')}: none satisfies {rules}."
    return InputError("empty_table", f"{cause} A value takes no quotes, and its letter case counts.", "where")
