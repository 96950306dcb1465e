"""A request's arrays, sorted by what they are for. Nothing is checked yet."""

import math
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import outermost
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.data.paths import FieldPath
from regscore.core.data.times import Times
from regscore.core.data.uneven_samples import UnevenSamples

_QUANTILES_AT_A_TIME = 2**16  # It bounds the temporary arrays.


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """One field's numbers, shaped (rows,) or (rows, outputs), with NaN for a missing value.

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

    # In the methods below, `cells` is a mask in the shape of `values`.

    def place_of_first(self, cells: Mask) -> tuple[int, ...]:
        """The row of the first marked cell, and its place in the row if rows have several."""
        return tuple(map(int, np.unravel_index(cells.argmax(), cells.shape)))

    def rows_with(self, cells: Mask) -> Mask:
        """For each row, whether it has a marked cell."""
        has_any: Mask = np.count_nonzero(cells.reshape(len(cells), -1), axis=1) > 0
        return has_any

    def cells_of(self, rows: Mask) -> Mask | None:
        """A mask that picks the marked rows from `values`. None if `rows` has the wrong length.

        Here that is `rows` itself. Uneven samples repeat each mark for the draws of its row.
        """
        return rows if len(rows) == len(self.values) else None

    def with_gaps_at(self, cells: Mask) -> Floats | UnevenSamples:
        """The array as a request holds it, with NaN in the marked cells."""
        return np.where(cells, np.nan, self.values)


class SampleColumn(NumberColumn):
    """Draws from each row's predictive distribution, shaped (rows, draws)."""

    @cached_property
    def rows(self) -> Grouping:
        """Groups the flattened draws by the row that they belong to."""
        return Grouping(np.full(len(self.values), count_outputs(self.values)))

    @cached_property
    def _ascending(self) -> Floats:
        """The draws, flattened row after row, and sorted within each row."""
        shape = (len(self.values), count_outputs(self.values))
        return np.sort(self.values.reshape(shape), axis=1).ravel()

    @cached_property
    def median(self) -> NumberColumn:
        (median,) = self.quantiles([0.5])
        return NumberColumn(self.field, median)

    @np.errstate(all="ignore")
    def quantiles(self, levels: Sequence[float]) -> Floats:
        """Each row's quantiles, shaped (levels, rows), and interpolated as in numpy and R."""
        rows = self.rows
        quantiles = np.empty((len(levels), rows.count))
        levels_at_a_time = _QUANTILES_AT_A_TIME // (rows.count + 1) + 1
        for first in range(0, len(levels), levels_at_a_time):
            batch = slice(first, first + levels_at_a_time)
            places = np.multiply.outer(levels[batch], rows.sizes - 1)  # among a row's sorted draws
            below = self._ascending[rows.starts + np.floor(places).astype(np.intp)]
            above = self._ascending[rows.starts + np.ceil(places).astype(np.intp)]
            fractions = places % 1
            quantiles[batch] = below + fractions * (above - below)
        return quantiles

    @np.errstate(all="ignore")
    def crps(self, y_true: Floats) -> Floats:
        """Twice the mean pinball loss of the sorted draws, at the levels (i − ½) / n.

        That equals the usual sum over all pairs of draws, and takes one pass.
        """
        rows = self.rows
        # Each draw's level, worked out in place, since the draws may be very many.
        levels = np.arange(0.5, len(self._ascending))
        levels -= rows.broadcast(rows.starts)
        levels /= rows.broadcast(rows.sizes)
        errors = self._ascending - rows.broadcast(y_true.ravel())
        return 2 * rows.dot(errors, (errors > 0) - levels) / rows.sizes


class UnevenSampleColumn(SampleColumn):
    """Samples whose rows differ in their number of draws. The values are flat, row after row."""

    def __init__(self, field: str, samples: UnevenSamples) -> None:
        super().__init__(field, samples.values)
        self.rows = samples.rows

    @cached_property
    def _ascending(self) -> Floats:
        return self.values[self.rows.argsort(self.values)]

    def place_of_first(self, cells: Mask) -> tuple[int, ...]:
        first = int(cells.argmax())
        row = int(np.searchsorted(self.rows.lasts, first))
        return row, first - int(self.rows.starts[row])

    def rows_with(self, cells: Mask) -> Mask:
        return self.rows.maximum(cells)

    def cells_of(self, rows: Mask) -> Mask | None:
        return np.repeat(rows, self.rows.sizes) if len(rows) == self.rows.count else None

    def with_gaps_at(self, cells: Mask) -> UnevenSamples:
        return UnevenSamples(np.where(cells, np.nan, self.values), self.rows)


class ModelColumns(NamedTuple):
    point: NumberColumn | None  # None where bounds or quantiles are all that a model gives
    bounds: tuple[NumberColumn, NumberColumn] | None
    quantiles: Mapping[float, NumberColumn]  # by level, ascending
    samples: SampleColumn | None
    absent_point: str | None  # if there is no point, the field that would have held it

    @property
    def inputs(self) -> dict[str, NumberColumn]:
        """The model's columns, under the names that `inputs_of` gives."""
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
    numbers: Sequence[NumberColumn]  # the truth, the weights and all models' columns, each once
    labels: Mapping[str, Labels]  # by field, such as `clusters`
    times: Mapping[str, Times]  # by field
    groups: Mapping[str, Labels]  # by the name of the list
    features: Mapping[str, Floats | Labels]
    for_slicing: Mapping[FieldPath, Floats | Labels | Times]  # read only for `by` or `sum_by`
    history: HistoryColumns | None
    lengths: Mapping[str, int]  # of every column but the history's, by field
    n_values: int  # in all arrays together, the history's too

    @property
    def n_rows(self) -> int:
        return len(self.y_true.values)

    @property
    def n_outputs(self) -> int:
        return count_outputs(self.y_true.values)

    @property
    def variant(self) -> Labels | None:
        return self.labels.get("variant")


def count_values(array: Sized) -> int:
    """How many values one of a request's arrays holds."""
    if isinstance(array, UnevenSamples):
        return array.values.size
    return array.size if isinstance(array, np.ndarray) else len(array)


def count_outputs(values: Floats) -> int:
    return 1 if values.ndim == 1 else values.shape[1]


def by_output(values: Floats) -> Floats:
    """A column's values in the shape (outputs, rows), as the formulas take them."""
    if values.ndim == 1:
        return np.ascontiguousarray(values[np.newaxis])
    return np.ascontiguousarray(values.T)
