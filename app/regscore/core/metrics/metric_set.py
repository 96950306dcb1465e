"""Runs the formulas on any statistics, and says why a value is undefined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, all_true
from regscore.core.metrics.measure import Measure
from regscore.core.statistics.base import Reduction, Statistics, distinct_reductions
from regscore.core.statistics.terms import TRUTH


@dataclass(frozen=True)
class MetricSet:
    """Scores are shaped (..., measures, outputs, groups), with NaN where undefined.

    Several outputs have their average before them, so the first place on that axis always holds the overall score.
    """

    measures: tuple[Measure, ...]
    output_weights: tuple[float, ...] | None = None
    variance_weighted: bool = False

    @cached_property
    def usual_reductions(self) -> Sequence[Reduction]:
        return distinct_reductions(
            reduction for measure in self.measures for reduction in measure.usual_reductions
        )

    @cached_property
    def all_reductions(self) -> Sequence[Reduction]:
        """Of the measures that merge."""
        return distinct_reductions(
            reduction for measure in self.measures for reduction in measure.reductions or ()
        )

    def only(self, positions: Sequence[int]) -> "MetricSet":
        return replace(self, measures=tuple(self.measures[position] for position in positions))

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """The least and the greatest value of each measure, ready to broadcast against scores."""
        ranges = np.array([measure.metric.range for measure in self.measures])
        return ranges[:, 0, np.newaxis, np.newaxis], ranges[:, 1, np.newaxis, np.newaxis]

    def score(self, statistics: Statistics) -> Floats:
        with np.errstate(all="ignore"):
            scores = np.array(
                [self._score_outputs(measure, statistics) for measure in self.measures]
            )
        if scores.ndim > 3:
            scores = np.moveaxis(scores, 0, -3)
        finite = np.isfinite(scores)
        if not all_true(finite):
            scores[~finite] = np.nan
        # Rounding can step just outside a range, as in a correlation of 1.0000000000000002. Adding zero mends -0.
        least, greatest = self.limits
        in_range: Floats = np.minimum(np.maximum(scores, least), greatest) + 0.0
        return in_range

    def _score_outputs(self, measure: Measure, statistics: Statistics) -> Floats:
        values = measure.value(statistics)
        for condition in measure.metric.undefined_when:
            undefined = measure.meets(condition, statistics)
            if np.count_nonzero(undefined):
                values = np.where(undefined, np.nan, values)
        if values.shape[-2] == 1:
            return values

        if self.variance_weighted and measure.metric.follows_variance_weighting:
            weights = statistics.variance(TRUTH)
        else:
            weights = np.array(self.output_weights or (1.0,))[:, np.newaxis]
        weights = np.broadcast_to(
            weights / weights.max(axis=-2, keepdims=True), values.shape
        ).copy()
        average = (weights * values).sum(axis=-2, keepdims=True) / weights.sum(
            axis=-2, keepdims=True
        )
        return np.concatenate([average, values], axis=-2)
