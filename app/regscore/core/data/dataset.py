"""Checked rows, arranged in groups."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dependence import INDEPENDENT, Dependence
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.grouping import Grouping, gather_by_code
from regscore.core.data.labels import Labels


class Prediction(NamedTuple):
    """What one model says of each row. Each array is shaped like the truth."""

    point: Floats
    bounds: tuple[Floats, Floats] | None = None
    quantiles: Mapping[float, Floats] = MappingProxyType({})  # by level, ascending
    crps: Floats | None = None  # of its samples, which are not kept

    def map(self, transform: Callable[[Floats], Floats]) -> "Prediction":
        """The prediction with each of its arrays transformed."""
        bounds = None
        if self.bounds is not None:
            lower, upper = self.bounds
            bounds = (transform(lower), transform(upper))
        quantiles = {level: transform(values) for level, values in self.quantiles.items()}
        crps = None if self.crps is None else transform(self.crps)
        return Prediction(transform(self.point), bounds, quantiles, crps)

    def interval(self, *levels: float) -> tuple[Floats, Floats]:
        """The quantiles at two levels, where it has both, or else its bounds."""
        if levels and all(level in self.quantiles for level in levels):
            return self.quantiles[levels[0]], self.quantiles[levels[1]]
        if self.bounds is None:
            raise LookupError("a metric must declare what it reads")
        return self.bounds


def as_level(value: float) -> float:
    """A quantile's level, rounded so that (1 − 0.8) / 2 is exactly the level 0.1."""
    return round(value, 10)


@dataclass(frozen=True)
class Dataset:
    """The rows that are scored. Numbers are finite, and shaped (outputs, rows)."""

    y_true: Floats
    predictions: Sequence[Prediction]  # one for each model
    weights: Floats | None  # positive, and shaped (rows,)
    labels: Mapping[str, Labels]  # by field, such as `clusters`
    grouping: Grouping
    times: Mapping[str, Floats] = field(default_factory=dict)  # by field
    forecasts: Forecasts | None = None
    dependence: Dependence = INDEPENDENT  # It is looked for only where intervals are wanted.

    @property
    def n_outputs(self) -> int:
        return len(self.y_true)

    @property
    def n_rows(self) -> int:
        return int(self.y_true.shape[1])

    @property
    def clusters(self) -> Labels | None:
        """The labels of rows that depend on each other: `clusters`, or else `series`."""
        return self.labels.get("clusters") or self.labels.get("series")

    def select(self, rows: Integers | slice, grouping: Grouping) -> "Dataset":
        """Some rows, in the given order and in new groups."""

        def selected(values: Floats) -> Floats:
            if isinstance(rows, slice):
                return values[..., rows]
            return values.take(rows, axis=-1)

        return Dataset(
            y_true=selected(self.y_true),
            predictions=[prediction.map(selected) for prediction in self.predictions],
            weights=None if self.weights is None else selected(self.weights),
            labels={name: labels.select(rows) for name, labels in self.labels.items()},
            grouping=grouping,
            times={name: selected(values) for name, values in self.times.items()},
            forecasts=None if self.forecasts is None else self.forecasts.select(rows),
            dependence=self.dependence.select(rows),
        )

    def grouped(self, labels: Labels) -> tuple[Sequence[str], "Dataset"]:
        """The keys that have rows, and the rows with a group for each."""
        order, present, grouping = gather_by_code(labels.codes)
        keys = labels.keys
        if len(present) < len(keys):
            keys = [labels.keys[code] for code in present.tolist()]
        return keys, self.select(order, grouping)

    @cached_property
    def weight_exponent(self) -> Integers:
        """For each group, the power of two that is nearest above its largest weight."""
        if self.weights is None:
            return np.zeros(self.grouping.count, dtype=np.int32)
        _, exponent = np.frexp(self.grouping.maximum(self.weights))
        return exponent

    @cached_property
    def scaled_weights(self) -> Floats | None:
        """The weights, shaped (1, rows) and brought near 1 in each group.

        They are divided by a power of two, which changes none of their digits.
        """
        if self.weights is None:
            return None
        return np.ldexp(self.weights, -self.grouping.broadcast(self.weight_exponent))[np.newaxis]
