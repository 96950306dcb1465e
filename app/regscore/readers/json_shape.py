"""Tells a JSON request from a JSON table.

JSON that is in doubt is a request, so that a misspelt field is refused as one.
"""

from collections.abc import Iterable, Mapping

from regscore.readers.tables.names import has_usual_name
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import ALL_FIELDS, DATA_FIELDS
from regscore.schemas.roles import PREDICTION_ROLES
from regscore.schemas.table_options import TableOptions

# Tables often have columns of these names. Any other field would be ignored there without a word.
_HARMLESS_KINDS = (DataKind.LABELS, DataKind.IDS, DataKind.TIMES)
_MAY_HOLD_OBJECTS = frozenset({"truth", "models", "groups", "summary"})
_ON_TABLES = frozenset({*DATA_FIELDS, *TableOptions.model_fields})
_PREDICTIONS = frozenset(PREDICTION_ROLES)


def is_table(fields: Mapping[str, object], parameters: Iterable[str]) -> bool:
    """`parameters` names the query parameters and the further files that came with it."""
    if is_request(fields):
        return False
    if is_by_index(fields) and not _MAY_HOLD_OBJECTS.issuperset(fields):
        return True
    if any(map(applies_to_tables, parameters)):
        return True
    if "y_true" in fields and "y_pred" in fields:
        return False
    other_fields = (fields.keys() & ALL_FIELDS.keys()) - {"y_true", "y_pred"}
    if any(DATA_FIELDS.get(name) not in _HARMLESS_KINDS for name in other_fields):
        return False
    return has_usual_name(fields, "y_true") and has_usual_name(fields, "y_pred")


def applies_to_tables(parameter: str) -> bool:
    """Whether a query parameter or a flag means nothing beside a JSON request."""
    return parameter in _ON_TABLES


def is_request(fields: Mapping[str, object]) -> bool:
    """Whether it has the data of a request, and no key that a request lacks."""
    if not fields.keys() <= ALL_FIELDS.keys():
        return False
    has_y_true = "y_true" in fields and not isinstance(fields["y_true"], dict)
    has_truth = has_y_true or "truth" in fields
    return "summaries" in fields or (has_truth and not _PREDICTIONS.isdisjoint(fields))


def is_by_index(fields: Mapping[str, object]) -> bool:
    """Whether it is what pandas writes by default: each column's cells under the frame's index."""
    columns = [cells for cells in fields.values() if isinstance(cells, dict)]
    if len(columns) < len(fields):
        return False
    return all(cells.keys() == columns[0].keys() for cells in columns)
