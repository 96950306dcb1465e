"""Runs the formulas of several measures on any statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from regscore.core.data.arrays import Floats, all_true
from regscore.core.metrics.measure import Measure
from regscore.core.statistics.base import Reduction, Statistics, distinct_reductions
from regscore.core.statistics.terms import TRUTH

_OUTPUT_AXIS = -2  # The axis of groups is last.


@dataclass(frozen=True)
class MetricSet:
    """The measures of a request, and how each is averaged over several outputs."""

    measures: tuple[Measure, ...]
    output_weights: tuple[float, ...] | None = None
    variance_weighted: bool = False

    @cached_property
    def usual_reductions(self) -> Sequence[Reduction]:
        """What the measures that merge read on ordinary data."""
        of_each = [measure.usual_reductions for measure in self.measures]
        return distinct_reductions(chain.from_iterable(of_each))

    @cached_property
    def all_reductions(self) -> Sequence[Reduction]:
        """All that the measures that merge could read, which is what a summary must hold."""
        of_each = [measure.reductions or () for measure in self.measures]
        return distinct_reductions(chain.from_iterable(of_each))

    def only(self, positions: Sequence[int]) -> "MetricSet":
        return replace(self, measures=tuple(self.measures[position] for position in positions))

    def score(self, statistics: Statistics) -> Floats:
        """The scores, shaped (..., measures, outputs, groups), with NaN where undefined.

        Several outputs have their average before them, so the first place on that axis always
        holds the overall score.
        """
        with np.errstate(all="ignore"):
            scores = np.array([self._score_one(measure, statistics) for measure in self.measures])
        if scores.ndim > 3:  # the axis of resamples goes before that of measures
            scores = np.moveaxis(scores, 0, -3)
        is_finite = np.isfinite(scores)
        if not all_true(is_finite):
            scores[~is_finite] = np.nan
        # Rounding can step just outside a range, as in a correlation of 1.0000000000000002.
        least, greatest = self._ranges
        in_range: Floats = np.minimum(np.maximum(scores, least), greatest)
        in_range += 0.0  # turns -0 into 0
        return in_range

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats]:
        """The least and the greatest value of each measure, ready to broadcast against scores."""
        ranges = np.array([measure.metric.range for measure in self.measures])
        least, greatest = ranges.T[..., np.newaxis, np.newaxis]
        return least, greatest

    def _score_one(self, measure: Measure, statistics: Statistics) -> Floats:
        """One measure's scores, shaped (..., outputs, groups), the outputs' average first."""
        values = measure.value(statistics)
        for case in measure.metric.undefined_when:
            is_undefined = measure.meets(case, statistics)
            if np.count_nonzero(is_undefined):
                values = np.where(is_undefined, np.nan, values)
        if values.shape[_OUTPUT_AXIS] == 1:
            return values
        average = _average_over_outputs(values, self._weights_of_outputs(measure, statistics))
        return np.concatenate([average, values], axis=_OUTPUT_AXIS)

    def _weights_of_outputs(self, measure: Measure, statistics: Statistics) -> Floats:
        if self.variance_weighted and measure.metric.follows_variance_weighting:
            return statistics.variance(TRUTH)
        return np.array(self.output_weights or (1.0,))[:, np.newaxis]


def _average_over_outputs(values: Floats, weights: Floats) -> Floats:
    # The weights are scaled, so that their sum cannot overflow.
    weights = weights / weights.max(axis=_OUTPUT_AXIS, keepdims=True)
    weights = np.broadcast_to(weights, values.shape).copy()
    total = (weights * values).sum(axis=_OUTPUT_AXIS, keepdims=True)
    average: Floats = total / weights.sum(axis=_OUTPUT_AXIS, keepdims=True)
    return average
