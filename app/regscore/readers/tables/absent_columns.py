"""All that a table lacks, so that one refusal is enough to mend a call."""

from regscore.core.messages import Message, Wording, joined, option
from regscore.core.phrases import quoted
from regscore.readers.tables.entries import column_in, has_column, has_template
from regscore.readers.tables.names import ColumnNames, MissingColumnError
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.scored_columns import lacks_usual_name

_MOST_LISTED = 5


def what_else_is_lacking(
    names: ColumnNames, query: TableQuery, refused: MissingColumnError
) -> Wording:
    """Sentences to follow the refusal of the first column, each with a leading space."""
    absent = [
        Message("{} for {}", quoted(column), option(role))
        for role, column in _absent_columns(names, query)
        if (role, column) != (refused.field, refused.column)
    ]
    unnamed = [option(role) for role in _unnamed_roles(names, query) if role != refused.field]
    words = Message()
    if absent:
        words += Message(" It also lacks {}.", joined(", ", absent[:_MOST_LISTED]))
    if unnamed:
        words += Message(" Give {} too.", joined(" and ", unnamed))
    return words


def _absent_columns(names: ColumnNames, query: TableQuery) -> list[tuple[str, str]]:
    """The role and the name of each column that the query names and the table lacks."""
    choice = dict(query.choice)
    if has_template(choice):
        choice.pop("models", None)  # A model may then be a name with no column of its own.
    absent = []
    for role, entries in choice.items():
        lacking = [entry for entry in entries if not has_column(role, entry, names)]
        absent += [(role, column_in(role, entry, names)) for entry in lacking]
    return absent


def _unnamed_roles(names: ColumnNames, query: TableQuery) -> list[str]:
    """The required roles that neither the caller nor a usual name fills."""
    return [role for role in query.required if lacks_usual_name(names, query, role)]
