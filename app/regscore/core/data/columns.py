"""The data fields of a request, as they were sent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import BARE_GROUP_NAME, Labels
from regscore.core.data.times import Times

# Where a column stands in a request, such as ("y_true",), ("groups", "region") or ("models", "ridge", "y_lower").
FieldPath = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Shaped (rows,) or (rows, outputs), with NaN for a missing value. Models that share one hold the same object."""

    field: str  # as a refusal names it
    values: Floats


class ModelColumns(NamedTuple):
    point: NumberColumn
    bounds: tuple[NumberColumn, NumberColumn] | None
    quantiles: Mapping[float, NumberColumn]  # by level, ascending

    @property
    def inputs(self) -> dict[str, NumberColumn]:
        """All of them, under the names that `inputs_of` gives."""
        bounds = {} if self.bounds is None else {"y_lower": self.bounds[0], "y_upper": self.bounds[1]}
        return {"y_pred": self.point, **bounds, **{str(level): each for level, each in self.quantiles.items()}}


@dataclass(kw_only=True)
class Columns:
    """Nothing is checked yet."""

    y_true: NumberColumn
    models: Sequence[ModelColumns]
    weights: NumberColumn | None
    numbers: Sequence[NumberColumn]  # all of the above
    labels: Mapping[str, Labels]  # by field, such as `clusters`
    times: Mapping[str, Times]  # by field
    groups: Mapping[str, Labels]  # by the name of the list
    lengths: Mapping[str, int]  # of every column, features too, by field

    @property
    def n_rows(self) -> int:
        return len(self.y_true.values)

    @property
    def n_outputs(self) -> int:
        return count_outputs(self.y_true.values)


def flattened(fields: Mapping[str, Any], above: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flattened(value, (*above, name))
        elif value is not None:
            yield (*above, name), value


def nested(columns: Mapping[FieldPath, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for (*above, name), column in columns.items():
        holder = fields
        for step in above:
            holder = holder.setdefault(step, {})
        holder[name] = column
    return fields


def field_name(path: FieldPath) -> str:
    """As a refusal names it."""
    return "groups" if path == ("groups", BARE_GROUP_NAME) else ".".join(path)


def count_outputs(values: Floats) -> int:
    return 1 if values.ndim == 1 else values.shape[1]
