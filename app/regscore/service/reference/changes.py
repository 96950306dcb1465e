"""How the scores of one slice have changed since the reference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.intervals import EffectiveSizes, Intervals
from regscore.core.inference.unpaired import UnpairedScores, unpaired_difference
from regscore.core.inference.verdicts import ScoreDifference, Verdicts, judge_differences
from regscore.core.metrics.measure import Measure
from regscore.schemas.options import Options
from regscore.service.reference.pooled_reference import Counterparts, PooledReference
from regscore.service.slices import WHOLE, ScoredSlice


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Its arrays end in the axes (measures, 1, groups)."""

    scored: ScoredSlice
    positions: Sequence[int]  # of its measures in the slice's plan
    reference: Floats
    verdicts: Verdicts
    is_met: Mask  # for each group, whether the reference has its counterpart
    decides: Mask

    def difference(self, measure: int, group: int) -> ScoreDifference:
        own = self.scored.plan.measures[self.positions[measure]]
        return self.verdicts.difference_at(own, (measure, 0, group))


def changes_in(
    scored: ScoredSlice,
    reference: PooledReference,
    counterparts: Counterparts,
    n_tests: int,
    options: Options,
) -> Changes:
    """The risk of a false alarm is shared among `n_tests` groups, and among the metrics."""
    measures = reference.plan.measures
    before = _picked(reference.scored(counterparts.by), range(len(measures)), counterparts.places)
    now = _picked(scored, reference.positions, np.arange(len(scored.keys)))
    pair = _side_by_side(before, now)

    raises_alarms = _raise_alarms(measures)
    intervals = reference.interval_options
    tail = intervals.tail(n_tests * max(int(raises_alarms.sum()), 1))
    difference, ends = unpaired_difference(pair, measures, intervals, tail)
    of_reference = pair.scores[0, :, :1]
    margin = options.margin or 0

    is_gated = np.full(len(scored.keys), True)
    if scored.by != WHOLE:
        is_gated = options.gate_groups & (scored.sizes >= options.min_group_size)
    return Changes(
        scored=scored,
        positions=reference.positions,
        reference=of_reference,
        verdicts=judge_differences(difference, ends.low, ends.high, measures, of_reference, margin),
        is_met=counterparts.exist,
        decides=raises_alarms[:, np.newaxis, np.newaxis] & is_gated & counterparts.exist,
    )


def _raise_alarms(measures: Sequence[Measure]) -> Mask:
    """R² and its like move with the spread of the truth, so they count only if no error does."""
    metrics = [measure.metric for measure in measures]
    is_error = np.array([metric.has_true_zero or metric.best == "zero" for metric in metrics])
    if is_error.any():
        return is_error
    return np.array([metric.best != "none" for metric in metrics])


def _picked(scored: ScoredSlice, measures: Sequence[int], groups: Integers) -> UnpairedScores:
    """Some measures and groups of its one model."""
    assert scored.uncertainty is not None

    def pick(values: np.ndarray) -> np.ndarray:
        return values[:, list(measures)][..., groups]

    return UnpairedScores(
        scores=pick(scored.scores),
        intervals=Intervals._make(map(pick, scored.uncertainty.of_scores)),
        sizes=EffectiveSizes._make(each[np.newaxis, groups] for each in scored.uncertainty.sizes),
    )


def _side_by_side(first: UnpairedScores, second: UnpairedScores) -> UnpairedScores:
    return UnpairedScores(
        scores=np.concatenate([first.scores, second.scores]),
        intervals=Intervals._make(
            map(np.concatenate, zip(first.intervals, second.intervals, strict=True))
        ),
        sizes=EffectiveSizes._make(
            map(np.concatenate, zip(first.sizes, second.sizes, strict=True))
        ),
    )
