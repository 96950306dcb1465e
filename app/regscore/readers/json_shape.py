"""Tells a JSON request from a table. In doubt it is a request, so that a misspelt field is refused as one."""

import re
from collections.abc import Container, Mapping
from typing import Any

from regscore.readers.tables.names import has_usual_name
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Layout, Request

OPENS_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*\{")
# These are common names for a table's columns. Any other field would be silently ignored in a table.
_HARMLESS_KINDS = (Kind.labels, Kind.ids, Kind.times)


def is_table(fields: Mapping[str, Any], parameters: Container[str]) -> bool:
    if is_request(fields):
        return False
    if is_by_index(fields) and fields.keys() - {"truth", "models", "groups", "summary"}:
        return True
    if any(name in parameters for name in (*DATA_FIELDS, *Layout.declared)):
        return True
    others = fields.keys() & Request.declared.keys() - {"y_true", "y_pred"}
    if fields.keys() >= {"y_true", "y_pred"} or any(DATA_FIELDS.get(name) not in _HARMLESS_KINDS for name in others):
        return False
    return has_usual_name(fields, "y_true") and has_usual_name(fields, "y_pred")


def is_request(fields: Mapping[str, Any]) -> bool:
    """Whether it has the data of a request, and no key that a request lacks."""
    has_truth = ("y_true" in fields and type(fields["y_true"]) is not dict) or "truth" in fields
    has_data = "summaries" in fields or (has_truth and not fields.keys().isdisjoint(("models", *MODEL_FIELDS)))
    return has_data and fields.keys() <= Request.declared.keys()


def is_by_index(fields: Mapping[str, Any]) -> bool:
    """Whether this is what pandas writes by default: for each column, its cells under the frame's index."""
    first: Any = next(iter(fields.values()), None)
    return all(type(cells) is dict and cells.keys() == first.keys() for cells in fields.values())
