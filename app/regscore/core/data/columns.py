"""The data fields of a request, as they were sent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import BARE_GROUP_NAME, Labels
from regscore.core.data.times import Times

# Where a column stands in a request, such as ("y_true",), ("groups", "region") or ("models", "ridge", "y_lower").
FieldPath = tuple[str, ...]
NO_DRAW = np.finfo(np.float64).max  # It sorts last, and NaN would say that a draw is missing.


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Shaped (rows,) or (rows, outputs), with NaN for a missing value. Models that share one hold the same object."""

    field: str  # as a refusal names it
    values: Floats


class SampleColumn(NumberColumn):
    """Shaped (rows, draws). A row with fewer draws than the others is filled up with NO_DRAW."""

    @cached_property
    def _ascending(self) -> Floats:
        return np.sort(self.values.reshape(len(self.values), count_outputs(self.values)), axis=1)

    @cached_property
    def _n_draws(self) -> Integers:
        counts: Integers = np.count_nonzero(self._ascending != NO_DRAW, axis=1, keepdims=True).clip(1)
        return counts

    @cached_property
    def median(self) -> NumberColumn:
        return NumberColumn(self.field, self.quantile(0.5))

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Floats:
        """Between the two nearest draws, as numpy and R do by default."""
        place = level * (self._n_draws - 1)
        below, above = (np.take_along_axis(self._ascending, at(place).astype(np.intp), 1) for at in (np.floor, np.ceil))
        return (below + place % 1 * (above - below)).ravel()

    @np.errstate(all="ignore")
    def crps(self, y_true: Floats) -> Floats:
        """The sum over all pairs equals twice the mean pinball loss of the sorted draws, at the levels (i − ½) / n."""
        levels = (np.arange(self._ascending.shape[1]) + 0.5) / self._n_draws
        errors = np.where(levels < 1, self._ascending - y_true.reshape(-1, 1), 0)
        scores: Floats = 2 * np.vecdot(errors, (errors > 0) - levels) / self._n_draws.ravel()
        return scores


class ModelColumns(NamedTuple):
    point: NumberColumn | None  # None where bounds or quantiles are all that a model gives
    bounds: tuple[NumberColumn, NumberColumn] | None
    quantiles: Mapping[float, NumberColumn]  # by level, ascending
    samples: SampleColumn | None
    absent_point: str | None  # the name of its field

    @property
    def inputs(self) -> dict[str, NumberColumn]:
        """All of them, under the names that `inputs_of` gives."""
        lower, upper = self.bounds or (None, None)
        named = {"y_pred": self.point, "y_lower": lower, "y_upper": upper, "samples": self.samples}
        named |= {str(level): each for level, each in self.quantiles.items()}
        return {name: column for name, column in named.items() if column is not None}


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


def field_of(path: FieldPath) -> str:
    """The field by which the caller chose a column. A model's own bounds and quantiles count as those fields."""
    is_own_field = path[0] == "models" and len(path) > 2 and path[2] != "y_pred"
    return path[2] if is_own_field else path[0]


def count_outputs(values: Floats) -> int:
    return 1 if values.ndim == 1 else values.shape[1]
