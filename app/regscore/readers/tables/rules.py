"""The rules of `where`, such as status=200."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import listed, quoted
from regscore.schemas.table_options import TableOptions

_RULE = re.compile(r"(?P<column>.+?)(?P<sign>!=|<=|>=|==?|<|>)(?P<value>.*)", re.DOTALL)
# These would be read as a sign and the start of a value.
_MISTYPED_SIGNS = ("<>", "=>", "=<")
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Rule(NamedTuple):
    column: str
    sign: str
    value: str
    field: str  # the option that gives it
    decimal: str | None = None  # the decimal mark of its column
    categories: Sequence[str] = ()  # in their order, if its column is an ordered categorical

    @property
    def holds(self) -> Callable[[Any, Any], Any]:
        """The comparison, as a function of cells and a value of any type that compares."""
        return _COMPARISONS[self.sign]

    @property
    def is_equality(self) -> bool:
        return self.sign in ("=", "!=")


def parse_rules(options: TableOptions) -> list[Rule]:
    rules = [parse_rule(text, "where") for text in options.where or ()]
    return rules + [parse_rule(text, "truth_where") for text in options.truth_where or ()]


def parse_rule(text: str, field: str = "where") -> Rule:
    parts = _RULE.fullmatch(text.strip())
    if parts is None or parts["sign"] + parts["value"][:1] in _MISTYPED_SIGNS:
        message = Message(
            "{} is not a rule. Write a column, one of = != < <= > >=, and a value: status=200.",
            quoted(text),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, field)
    sign = parts["sign"].replace("==", "=")
    return Rule(parts["column"].strip(), sign, parts["value"].strip(), field)


def empty_table(options: TableOptions, without_rules: str) -> InputError:
    """The refusal of a table with no rows. `without_rules` is its message if there are no rules.

    Rules that keep no row give the code of an empty file, since among many files both are usual.
    """
    rules = [*(options.where or ()), *(options.truth_where or ())]
    if not rules:
        return InputError(ErrorCode.EMPTY_TABLE, without_rules)
    field = "truth_where" if options.truth_where else "where"
    message = Message(
        "No row is kept by {}: none satisfies {}{}. "
        "A value takes no quotes, and its letter case counts.",
        option(field),
        "all of " if len(rules) > 1 else "",
        listed(rules),
    )
    return InputError(ErrorCode.EMPTY_TABLE, message, field)
