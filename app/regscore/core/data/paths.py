"""A request's data as one flat dictionary, in which each array has a path."""

from collections.abc import Iterator, Mapping
from typing import Any

from regscore.core.data.labels import BARE_GROUP_NAME

# Such as ("y_true",), ("groups", "region") or ("models", "ridge", "y_lower").
FieldPath = tuple[str, ...]

# Each is numbers, labels, or the cells of ids or times. The first step of its path says which.
Arrays = dict[FieldPath, Any]


def flattened(fields: Mapping[str, object]) -> Arrays:
    """Nested fields as one dictionary by path. Fields that are None are left out."""
    return dict(_paths_and_arrays(fields, above=()))


def _paths_and_arrays(
    fields: Mapping[str, object], above: FieldPath
) -> Iterator[tuple[FieldPath, object]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _paths_and_arrays(value, (*above, name))
        elif value is not None:
            yield (*above, name), value


def nested(arrays: Arrays) -> dict[str, Any]:
    """The arrays nested as a JSON request holds them. It undoes `flattened`."""
    fields: dict[str, Any] = {}
    for (*above, name), array in arrays.items():
        holder = fields
        for step in above:
            holder = holder.setdefault(step, {})
        holder[name] = array
    return fields


def field_name(path: FieldPath) -> str:
    """The path as a refusal names it, such as `models.ridge.y_lower`."""
    if path == ("groups", BARE_GROUP_NAME):
        return "groups"
    return ".".join(path)


def role_of(path: FieldPath) -> str:
    """The field or option that chose the array.

    A model's own y_lower has the role `y_lower`, but its y_pred has the role `models`.
    """
    is_of_one_model = path[0] == "models" and len(path) > 2
    if is_of_one_model and path[2] != "y_pred":
        return path[2]
    return path[0]
