"""What a row of names tells on its own, before any column is chosen."""

from collections.abc import Sequence

from regscore.readers.tables.entries import has_column
from regscore.readers.tables.names import ColumnNames, folded, has_usual_name
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.rules import parse_rules
from regscore.readers.tables.scored_columns import lacks_usual_name
from regscore.schemas.replies import TableOutline


def outline_of(header: Sequence[str]) -> TableOutline:
    names = ColumnNames(header)
    outline = TableOutline(columns=names.available)
    for role in ("y_true", "y_pred"):
        found = names.usual(role)
        if len(found) == 1:
            outline[role] = names.trimmed[found[0]]
    return outline


def holds_columns(header: Sequence[str], query: TableQuery) -> bool:
    """Whether these names include the required columns: a cheap test of a would-be header."""
    return all(_holds_role(header, query, role) for role in query.required)


def _holds_role(header: Sequence[str], query: TableQuery, role: str) -> bool:
    """Only a role's first column is looked for. Models have no usual name, so unnamed ones pass."""
    if named := query.choice.get(role):
        return folded(named[0]) in map(folded, header)
    return role == "models" or has_usual_name(header, role)


def has_every_column(header: Sequence[str], query: TableQuery) -> bool:
    """Whether these names include all that the query looks for."""
    names = ColumnNames(header)
    for role, entries in query.choice.items():
        if not all(has_column(role, entry, names) for entry in entries):
            return False
    if not all(rule.column in names for rule in parse_rules(query.options)):
        return False
    return not any(lacks_usual_name(names, query, role) for role in query.required)
