"""Tells a JSON request from a JSON table.

JSON that is in doubt is a request, so that a misspelt field is refused as one.
"""

from collections.abc import Iterable, Mapping

from regscore.readers.tables.names import has_usual_name
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import ALL_FIELDS, DATA_FIELDS
from regscore.schemas.roles import PREDICTION_ROLES
from regscore.schemas.table_options import TableOptions

# A table often has a column that is named like a field of these kinds, such as `id` or `time`.
# Any other field marks a request, since in a table it would be ignored without a word.
_KINDS_COMMON_IN_TABLES = (DataKind.LABELS, DataKind.IDS, DataKind.TIMES)
# JSON with these keys alone is a request or a summary, though it looks like a table by index.
_MAY_HOLD_OBJECTS = frozenset({"truth", "models", "groups", "summary"})
_PARAMETERS_FOR_TABLES = frozenset({*DATA_FIELDS, *TableOptions.model_fields})


def is_table(fields: Mapping[str, object], parameters: Iterable[str]) -> bool:
    """Whether a JSON object is a table, with a column under each key.

    `parameters` has the names of the query parameters and of the other files that came with it.
    """
    if is_request(fields):
        return False
    if is_by_index(fields) and not _MAY_HOLD_OBJECTS.issuperset(fields):
        return True
    if any(map(applies_to_tables, parameters)):
        return True
    if "y_true" in fields and "y_pred" in fields:
        return False
    other_fields = (fields.keys() & ALL_FIELDS.keys()) - {"y_true", "y_pred"}
    if any(DATA_FIELDS.get(name) not in _KINDS_COMMON_IN_TABLES for name in other_fields):
        return False
    return has_usual_name(fields, "y_true") and has_usual_name(fields, "y_pred")


def applies_to_tables(parameter: str) -> bool:
    """Whether a query parameter or a flag means nothing beside a JSON request."""
    return parameter in _PARAMETERS_FOR_TABLES


def is_request(fields: Mapping[str, object]) -> bool:
    """Whether it has the data of a request, and no key that a request lacks."""
    if not fields.keys() <= ALL_FIELDS.keys():
        return False
    # An object under y_true is a column as pandas writes it.
    has_y_true = "y_true" in fields and not isinstance(fields["y_true"], dict)
    has_truth = has_y_true or "truth" in fields
    has_predictions = any(role in fields for role in PREDICTION_ROLES)
    return "summaries" in fields or (has_truth and has_predictions)


def is_by_index(fields: Mapping[str, object]) -> bool:
    """Whether it is what pandas writes by default: each column's cells under the frame's index."""
    columns = [cells for cells in fields.values() if isinstance(cells, dict)]
    if len(columns) < len(fields):
        return False
    return all(cells.keys() == columns[0].keys() for cells in columns)
