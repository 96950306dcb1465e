"""A request's arrays, sorted by what they are for. Nothing is checked yet."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import outermost
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import Labels
from regscore.core.data.paths import FieldPath
from regscore.core.data.times import Times

NO_DRAW = np.finfo(np.float64).max  # It sorts last, and NaN would say that a draw is missing.


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Shaped (rows,) or (rows, outputs), with NaN for a missing value.

    Models that share a column hold the same object.
    """

    field: str  # as a refusal names it
    values: Floats

    @cached_property
    def outermost(self) -> tuple[float, ...]:
        return outermost(self.values)

    @property
    def is_finite(self) -> bool:
        return all(map(math.isfinite, self.outermost))


class SampleColumn(NumberColumn):
    """Shaped (rows, draws). A row with fewer draws than the others is filled up with NO_DRAW."""

    @cached_property
    def _ascending(self) -> Floats:
        shape = (len(self.values), count_outputs(self.values))
        return np.sort(self.values.reshape(shape), axis=1)

    @cached_property
    def _n_draws(self) -> Integers:
        counts: Integers = np.count_nonzero(self._ascending != NO_DRAW, axis=1, keepdims=True)
        return counts.clip(1)

    @cached_property
    def median(self) -> NumberColumn:
        return NumberColumn(self.field, self.quantile(0.5))

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Floats:
        """Between the two nearest draws, as numpy and R do by default."""
        place = level * (self._n_draws - 1)
        below = np.take_along_axis(self._ascending, np.floor(place).astype(np.intp), axis=1)
        above = np.take_along_axis(self._ascending, np.ceil(place).astype(np.intp), axis=1)
        return (below + place % 1 * (above - below)).ravel()

    @np.errstate(all="ignore")
    def crps(self, y_true: Floats) -> Floats:
        """Twice the mean pinball loss of the sorted draws, at the levels (i − ½) / n.

        That equals the usual sum over all pairs of draws, and takes one pass.
        """
        levels = (np.arange(self._ascending.shape[1]) + 0.5) / self._n_draws
        errors = np.where(levels < 1, self._ascending - y_true.reshape(-1, 1), 0)
        scores: Floats = 2 * np.vecdot(errors, (errors > 0) - levels) / self._n_draws.ravel()
        return scores


class ModelColumns(NamedTuple):
    point: NumberColumn | None  # None where bounds or quantiles are all that a model gives
    bounds: tuple[NumberColumn, NumberColumn] | None
    quantiles: Mapping[float, NumberColumn]  # by level, ascending
    samples: SampleColumn | None
    absent_point: str | None  # the field that would have held the point

    @property
    def inputs(self) -> dict[str, NumberColumn]:
        """All of them, under the names that `inputs_of` gives."""
        named = {}
        if self.point is not None:
            named["y_pred"] = self.point
        if self.bounds is not None:
            named["y_lower"], named["y_upper"] = self.bounds
        if self.samples is not None:
            named["samples"] = self.samples
        return named | {str(level): column for level, column in self.quantiles.items()}


class HistoryColumns(NamedTuple):
    """The past truth, which has rows of its own."""

    y_true: Floats | None
    series: Labels | None
    time: Times | None


@dataclass(kw_only=True)
class Columns:
    y_true: NumberColumn
    models: Sequence[ModelColumns]
    model_names: Sequence[str]  # empty for one model, and for variants
    weights: NumberColumn | None
    numbers: Sequence[NumberColumn]  # all of the above
    labels: Mapping[str, Labels]  # by field, such as `clusters`
    times: Mapping[str, Times]  # by field
    groups: Mapping[str, Labels]  # by the name of the list
    features: Mapping[str, Floats | Labels]
    for_slicing: Mapping[FieldPath, Floats | Labels | Times]  # those that only a slicing names
    history: HistoryColumns | None
    lengths: Mapping[str, int]  # of every column but the history's, by field
    n_values: int

    @property
    def n_rows(self) -> int:
        return len(self.y_true.values)

    @property
    def n_outputs(self) -> int:
        return count_outputs(self.y_true.values)

    @property
    def variant(self) -> Labels | None:
        return self.labels.get("variant")


def count_outputs(values: Floats) -> int:
    return 1 if values.ndim == 1 else values.shape[1]


def by_output(values: Floats) -> Floats:
    """Shaped (outputs, rows), as the formulas take it."""
    if values.ndim == 1:
        return np.ascontiguousarray(values[np.newaxis])
    return np.ascontiguousarray(values.T)
