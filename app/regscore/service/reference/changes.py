"""How the scores of one slice have changed since the reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.slicing import parse_slicing
from regscore.core.inference.design_effects import DesignEffects
from regscore.core.inference.intervals import EffectiveSizes, Intervals
from regscore.core.inference.unpaired import UnpairedScores, unpaired_difference
from regscore.core.inference.verdicts import ScoreDifference, Verdicts, judge_differences
from regscore.core.metrics.measure import Measure
from regscore.schemas.options import Options
from regscore.service.reference.pooled_reference import Counterparts, PooledReference
from regscore.service.reference.watched import WatchedSlice
from regscore.service.slices import WHOLE, ScoredSlice

OUTPUT = "output"  # what stands for the name of a label list, in the changes of outputs


class Alarm(NamedTuple):
    """A group that is shown to be worse by more than the margin."""

    measure_index: int  # on the axis of its `Changes`: the first measure that shows it
    group: int
    rise: float  # as a share of the reference's score


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Its arrays end in the axes (measures, 1, groups)."""

    scored: ScoredSlice
    positions: Sequence[int]  # of its measures in the slice's plan
    reference: Floats  # the reference's scores
    verdicts: Verdicts
    has_counterpart: Mask  # for each group, in the reference
    has_list: bool  # whether the reference has such groups at all
    is_by_period: bool
    decides: Mask  # where a rise may raise an alarm

    @property
    def is_judged(self) -> Mask:
        judged: Mask = self.decides & (self.verdicts.verdict != "undefined")
        return judged

    @cached_property
    def alarms(self) -> list[Alarm]:
        """The worst first."""
        is_beyond = (self.verdicts.beyond_margin & self.decides)[:, 0]
        with np.errstate(all="ignore"):
            rises = np.abs(self.verdicts.difference / self.reference)[:, 0]
        # One metric ranks them all, since a share of MSE is not one of MAE.
        ranking_measure = is_beyond.any(axis=1).argmax()
        alarms = []
        for group in np.flatnonzero(is_beyond.any(axis=0)).tolist():
            first_measure = int(is_beyond[:, group].argmax())
            alarms.append(Alarm(first_measure, group, rise=float(rises[ranking_measure, group])))
        return sorted(alarms, key=lambda alarm: -alarm.rise)

    def measure(self, measure_index: int) -> Measure:
        return self.scored.plan.measures[self.positions[measure_index]]

    def difference(self, measure_index: int, group: int) -> ScoreDifference:
        return self.verdicts.difference_at(self.measure(measure_index), (measure_index, 0, group))


def changes_in(
    window: WatchedSlice,
    reference: PooledReference,
    counterparts: Counterparts,
    n_tests: int,
) -> Changes:
    """The risk of a false alarm is shared among `n_tests` groups, and among the metrics."""
    scored = window.scored
    fewest_rows = 0 if scored.by == WHOLE else reference.options.min_group_size
    pair = _beside_the_reference(window, reference, counterparts)
    counts = scored.sizes >= fewest_rows
    return _judged(scored, pair, reference, counterparts, counts=counts, n_tests=n_tests)


def changes_in_outputs(whole: WatchedSlice, reference: PooledReference, n_tests: int) -> Changes:
    """Each output stands as a group, since their average hides one with small numbers."""
    names = whole.scored.plan.output_names

    def as_groups(values: np.ndarray) -> np.ndarray:
        return values[:, :, 1:].swapaxes(2, 3)

    of_all_rows = _beside_the_reference(whole, reference, reference.counterparts(WHOLE, [WHOLE]))
    pair = UnpairedScores(
        scores=as_groups(of_all_rows.scores),
        intervals=Intervals._make(map(as_groups, of_all_rows.intervals)),
        sizes=EffectiveSizes._make(each.repeat(len(names), axis=1) for each in of_all_rows.sizes),
    )
    scored = ScoredSlice(
        plan=whole.scored.plan,
        by=OUTPUT,
        keys=names,
        sizes=whole.scored.sizes.repeat(len(names)),
        scores=as_groups(whole.scored.scores),
    )
    counterparts = Counterparts(OUTPUT, np.arange(len(names)))
    counts = np.array(reference.options.output_weights or [1] * len(names)) > 0
    return _judged(scored, pair, reference, counterparts, counts=counts, n_tests=n_tests)


def _beside_the_reference(
    window: WatchedSlice, reference: PooledReference, counterparts: Counterparts
) -> UnpairedScores:
    past = reference.scored(counterparts.by)
    before = _picked(past.scored, range(len(reference.plan.measures)), counterparts.places)
    now = _picked(window.scored, reference.positions, np.arange(len(window.scored.keys)))
    of_past = past.effects.select(counterparts.places)
    return _with_design_effects(_side_by_side(before, now), of_past, window.effects)


def _judged(
    scored: ScoredSlice,
    pair: UnpairedScores,
    reference: PooledReference,
    counterparts: Counterparts,
    *,
    counts: Mask,
    n_tests: int,
) -> Changes:
    """`counts` says which groups have a say in the decision."""
    options = reference.options
    measures = reference.plan.measures
    raises_alarms = _which_raise_alarms(measures)
    intervals = reference.interval_options
    tail = intervals.tail(n_tests * max(int(raises_alarms.sum()), 1))
    difference, ends = unpaired_difference(pair, measures, intervals, tail)
    of_reference = pair.scores[0, :, :1]
    margin = options.margin or 0
    verdicts = judge_differences(difference, ends.low, ends.high, measures, of_reference, margin)
    return Changes(
        scored=scored,
        positions=reference.positions,
        reference=of_reference,
        verdicts=verdicts.with_possible_shares(
            own_low=pair.intervals.low[1, :, :1], baseline_high=pair.intervals.high[0, :, :1]
        ),
        has_counterpart=counterparts.exist,
        has_list=counterparts.has_list,
        is_by_period=is_by_period(scored.by, options),
        decides=raises_alarms[:, np.newaxis, np.newaxis] & counterparts.exist & counts,
    )


def is_by_period(by: str, options: Options) -> bool:
    return by in (options.by or ()) and any(cut.period for cut in parse_slicing(by))


def _which_raise_alarms(measures: Sequence[Measure]) -> Mask:
    """R² and its like move with the spread of the truth, so they count only if no error does."""
    metrics = [measure.metric for measure in measures]
    is_error = np.array([metric.has_true_zero or metric.best == "zero" for metric in metrics])
    if is_error.any():
        return is_error
    return np.array([metric.best != "none" for metric in metrics])


@np.errstate(all="ignore")
def _with_design_effects(
    pair: UnpairedScores, first: DesignEffects, second: DesignEffects
) -> UnpairedScores:
    """Widens the standard errors of the reference and of the window for passing shocks.

    Both get the larger of their design effects, since a short span shows less of it. The variance
    that is added is scaled by the reference's standard error. A broken model's own would widen
    the interval by the very change that it is to show.
    """
    factor, freedom = second.replaced(first.factor > second.factor, first)
    n_rows = pair.sizes.rows[:, np.newaxis, np.newaxis]
    errors = pair.intervals.standard_error
    added = errors[0] * np.sqrt((factor - 1) * n_rows[0] / n_rows)
    return pair._replace(
        intervals=pair.intervals._replace(standard_error=np.hypot(errors, added)),
        sizes=pair.sizes._replace(units=np.minimum(pair.sizes.units, freedom + 1)),
    )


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
    """As two models, to be compared."""
    intervals = zip(first.intervals, second.intervals, strict=True)
    sizes = zip(first.sizes, second.sizes, strict=True)
    return UnpairedScores(
        scores=np.concatenate([first.scores, second.scores]),
        intervals=Intervals._make(np.concatenate(both) for both in intervals),
        sizes=EffectiveSizes._make(np.concatenate(both) for both in sizes),
    )
