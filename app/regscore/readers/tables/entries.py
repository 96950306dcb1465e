"""An entry is one value of a parameter, such as the 0.1:p10 of `quantiles`. It names a column."""

import re
from collections.abc import Container, Mapping, Sequence

from regscore.core.data.slicing import HORIZON, SLICING_OPTIONS, parse_slicing
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.rules import parse_rules
from regscore.schemas.levels import level_and_column
from regscore.schemas.requests import MODEL_FIELDS

EVERY_COLUMN = "*"  # in `features`
EACH_MODEL = "{model}"  # within a name, as in {model}-lo-90

_NAMED_LIST = re.compile(r"(?P<name>[^=\[]+)=(?P<column>.+)", re.DOTALL)  # region=regions[*]


def column_in(role: str, entry: str, names: Container[str]) -> str:
    """The column that an entry names, in a table with those names."""
    if role in SLICING_OPTIONS:
        return parse_slicing(entry, role)[0].name
    if role == "quantiles":
        return level_and_column(entry)[1]
    if role == "groups" and (named_list := list_and_column(entry, names)):
        return named_list[1]
    return entry


def list_and_column(entry: str, names: Container[str]) -> tuple[str, str] | None:
    """The two parts of `groups=NAME=COLUMN`.

    None if the entry has no such form, or is itself a column's name, which may have a = in it.
    """
    found = _NAMED_LIST.fullmatch(entry)
    if found is None or entry in names:
        return None
    return found["name"].strip(), found["column"]


def needs_no_column(role: str, entry: str, names: Container[str]) -> bool:
    """`*` takes the columns that are left, and a horizon is counted where no column has it."""
    if role in SLICING_OPTIONS:
        return column_in(role, entry, names) == HORIZON and HORIZON not in names
    return role == "features" and entry == EVERY_COLUMN


def is_template(role: str, entry: str) -> bool:
    return role in MODEL_FIELDS and EACH_MODEL in entry


def has_column(role: str, entry: str, names: Container[str]) -> bool:
    """Whether the table can serve an entry.

    A template is taken on trust, since its columns depend on the models.
    """
    if needs_no_column(role, entry, names) or is_template(role, entry):
        return True
    return column_in(role, entry, names) in names


def named_columns(query: TableQuery) -> list[tuple[str, str]]:
    """The role and the name of each column that the query may look for, whatever the header."""
    models = query.choice.get("models") or query.choice.get("y_pred") or [EACH_MODEL]
    named = []
    for role, entries in query.choice.items():
        for entry in entries:
            named += [(role, name) for name in _possible_columns(role, entry, models)]
    return named + [(rule.field, rule.column) for rule in parse_rules(query.options)]


def _possible_columns(role: str, entry: str, models: Sequence[str]) -> list[str]:
    column = column_in(role, entry, names=())
    if is_template(role, entry):
        return [column.replace(EACH_MODEL, model) for model in models]
    # Without the header, a=b may be the column of that name, or the column b.
    if role == "groups" and column != entry:
        return [entry, column]
    return [column]


def has_template(choice: Mapping[str, Sequence[str]]) -> bool:
    return any(is_template(role, entry) for role in choice for entry in choice[role])
