"""How often a model's bounds and quantiles claim to hold the truth, and how often they do."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.dataset import Prediction, as_level
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import written_in_full
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows


class CoverageClaim(NamedTuple):
    """That the truth lies from `lower` to `upper` in a share `level` of the rows."""

    name: str
    level: float | None  # None for bounds, unless a metric such as coverage@0.9 gives them one
    lower: Floats
    upper: Floats
    is_interval: bool = True  # or else a single quantile, with no lower end

    def holds(self, y_true: Floats) -> Mask:
        return (self.lower <= y_true) & (y_true <= self.upper)


def share_held(rows: DiagnosedRows, claim: CoverageClaim) -> float:
    return rows.mean(claim.holds(rows.y_true))


def interval_claims(prediction: Prediction, measures: Iterable[Measure]) -> list[CoverageClaim]:
    """The claims of the bounds, and of each central pair of quantiles, such as 0.1 and 0.9."""
    claims = []
    quantiles = prediction.quantiles
    if prediction.bounds:
        lower, upper = prediction.bounds
        levels: Sequence[float | None] = _levels_of_bounds(measures, quantiles)
        for level in levels or [None]:
            claims.append(CoverageClaim("bounds", level, lower.ravel(), upper.ravel()))
    for low in quantiles:
        high = as_level(1 - low)
        if low < 0.5 and high in quantiles:
            claim = CoverageClaim(
                name=f"quantiles {written_in_full(low)} to {written_in_full(high)}",
                level=as_level(high - low),
                lower=quantiles[low].ravel(),
                upper=quantiles[high].ravel(),
            )
            claims.append(claim)
    return claims


def _levels_of_bounds(measures: Iterable[Measure], quantiles: Container[float]) -> list[float]:
    """Each level that a metric such as coverage@0.9 takes the bounds to have."""
    levels = set()
    for measure in measures:
        # Where the model has the quantiles for that level, the metric reads no bounds.
        reads_quantiles = measure.levels and all(level in quantiles for level in measure.levels)
        if measure.metric.needs_bounds and measure.parameter and not reads_quantiles:
            levels.add(measure.parameter[0])
    return sorted(levels)


def quantile_claims(rows: DiagnosedRows) -> list[CoverageClaim]:
    """For each quantile, that the truth is at or below it."""
    no_floor = np.broadcast_to(-np.inf, rows.n_rows)
    return [
        CoverageClaim(
            name=f"quantile {written_in_full(level)}",
            level=level,
            lower=no_floor,
            upper=values.ravel(),
            is_interval=False,
        )
        for level, values in rows.prediction.quantiles.items()
    ]
