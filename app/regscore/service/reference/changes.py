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
from regscore.service.slices import OVERALL, WHOLE, ScoredSlice

OUTPUT = "output"  # what stands for the name of a label list, in the changes of outputs

# On the axis of models, where the two sides are compared as if they were two models.
_REFERENCE = 0
_WINDOW = 1
# Picks the overall score, and keeps the axis of outputs.
_OVERALL_ALONE = slice(OVERALL, OVERALL + 1)


class Alarm(NamedTuple):
    """A group that is shown to be worse by more than the margin."""

    measure_index: int  # of the first measure that shows it, among those of the `Changes`
    group: int
    rise: float  # as a share of the reference's score, in one measure for all alarms of a slice


@dataclass(frozen=True, kw_only=True)
class Changes:
    """One slice of the window against the reference.

    `reference`, `decides` and the arrays of `verdicts` end in the axes (measures, 1, groups). The
    axis of outputs has only the overall score.
    """

    scored: ScoredSlice
    positions: Sequence[int]  # of the compared measures, in the slice's plan
    reference: Floats  # the reference's scores
    verdicts: Verdicts
    has_counterpart: Mask  # whether the reference has each group
    has_list: bool  # whether the reference has such groups at all
    is_by_period: bool  # whether the slice is cut into periods, such as days
    decides: Mask  # where a rise may raise an alarm

    @property
    def is_judged(self) -> Mask:
        judged: Mask = self.decides & (self.verdicts.verdict != "undefined")
        return judged

    @cached_property
    def alarms(self) -> list[Alarm]:
        """One for each group that is surely worse by more than the margin, the worst first."""
        is_beyond = (self.verdicts.beyond_margin & self.decides)[:, OVERALL]
        with np.errstate(all="ignore"):
            rises = np.abs(self.verdicts.difference / self.reference)[:, OVERALL]
        # The first metric with any alarm ranks them all, since 10% of MSE is not 10% of MAE.
        ranking_measure = is_beyond.any(axis=1).argmax()
        alarms = []
        for group in np.flatnonzero(is_beyond.any(axis=0)).tolist():
            first_measure = int(is_beyond[:, group].argmax())
            alarms.append(Alarm(first_measure, group, rise=float(rises[ranking_measure, group])))
        return sorted(alarms, key=lambda alarm: -alarm.rise)

    def measure(self, measure_index: int) -> Measure:
        return self.scored.plan.measures[self.positions[measure_index]]

    def difference(self, measure_index: int, group: int) -> ScoreDifference:
        at = (measure_index, OVERALL, group)
        return self.verdicts.difference_at(self.measure(measure_index), at)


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
    has_a_say = scored.sizes >= fewest_rows
    return _judged(scored, pair, reference, counterparts, has_a_say=has_a_say, n_tests=n_tests)


def changes_in_outputs(whole: WatchedSlice, reference: PooledReference, n_tests: int) -> Changes:
    """Each output stands as a group, since the average hides an output with small numbers."""
    names = whole.scored.plan.output_names

    def as_groups(values: np.ndarray) -> np.ndarray:
        of_each_output = values[:, :, OVERALL + 1 :]
        return of_each_output.swapaxes(2, 3)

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
    has_a_say = np.array(reference.options.output_weights or [1] * len(names)) > 0
    return _judged(scored, pair, reference, counterparts, has_a_say=has_a_say, n_tests=n_tests)


def _beside_the_reference(
    window: WatchedSlice, reference: PooledReference, counterparts: Counterparts
) -> UnpairedScores:
    past = reference.scored(counterparts.by)
    # NO_COUNTERPART is -1, so such a group is paired with the last. It decides nothing.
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
    has_a_say: Mask,
    n_tests: int,
) -> Changes:
    """The verdicts on the pair. `has_a_say` marks the groups that may raise an alarm."""
    options = reference.options
    measures = reference.plan.measures
    raises_alarms = _which_raise_alarms(measures)
    intervals = reference.interval_options
    tail = intervals.tail(n_tests * max(int(raises_alarms.sum()), 1))
    difference, ends = unpaired_difference(pair, measures, intervals, tail)
    of_reference = pair.scores[_REFERENCE, :, _OVERALL_ALONE]
    margin = options.margin or 0
    verdicts = judge_differences(difference, ends.low, ends.high, measures, of_reference, margin)
    return Changes(
        scored=scored,
        positions=reference.positions,
        reference=of_reference,
        verdicts=verdicts.with_possible_shares(
            own_low=pair.intervals.low[_WINDOW, :, _OVERALL_ALONE],
            baseline_high=pair.intervals.high[_REFERENCE, :, _OVERALL_ALONE],
        ),
        has_counterpart=counterparts.exist,
        has_list=counterparts.has_list,
        is_by_period=is_by_period(scored.by, options),
        decides=raises_alarms[:, np.newaxis, np.newaxis] & counterparts.exist & has_a_say,
    )


def is_by_period(by: str, options: Options) -> bool:
    return by in (options.by or ()) and any(cut.period for cut in parse_slicing(by))


def _which_raise_alarms(measures: Sequence[Measure]) -> Mask:
    """For each measure, whether it may raise an alarm.

    R² and its like move with the spread of the truth, so they may only if no measure is an error.
    """
    metrics = [measure.metric for measure in measures]
    is_error = np.array([metric.has_true_zero or metric.best == "zero" for metric in metrics])
    if is_error.any():
        return is_error
    return np.array([metric.best != "none" for metric in metrics])


@np.errstate(all="ignore")
def _with_design_effects(
    pair: UnpairedScores, of_reference: DesignEffects, of_window: DesignEffects
) -> UnpairedScores:
    """Widens the standard errors of the reference and of the window for passing shocks.

    Both get the larger of their design effects, since a short span shows less of it. The variance
    that is added is scaled by the reference's standard error. The window's standard error
    grows when the model breaks, and would widen the interval by the very change to be shown.
    """
    factor, freedom = of_window.replaced(of_reference.factor > of_window.factor, of_reference)
    n_rows = pair.sizes.rows[:, np.newaxis, np.newaxis]
    errors = pair.intervals.standard_error
    added = errors[_REFERENCE] * np.sqrt((factor - 1) * n_rows[_REFERENCE] / n_rows)
    return pair._replace(
        intervals=pair.intervals._replace(standard_error=np.hypot(errors, added)),
        sizes=pair.sizes._replace(units=np.minimum(pair.sizes.units, freedom + 1)),
    )


def _picked(scored: ScoredSlice, measures: Sequence[int], groups: Integers) -> UnpairedScores:
    """The scores and intervals of some measures and groups, from a slice with one model."""
    assert scored.uncertainty is not None

    def pick(values: np.ndarray) -> np.ndarray:
        return values[:, list(measures)][..., groups]

    return UnpairedScores(
        scores=pick(scored.scores),
        intervals=Intervals._make(map(pick, scored.uncertainty.of_scores)),
        sizes=EffectiveSizes._make(each[np.newaxis, groups] for each in scored.uncertainty.sizes),
    )


def _side_by_side(first: UnpairedScores, second: UnpairedScores) -> UnpairedScores:
    """The two as one pair of models, to be compared."""
    intervals = zip(first.intervals, second.intervals, strict=True)
    sizes = zip(first.sizes, second.sizes, strict=True)
    return UnpairedScores(
        scores=np.concatenate([first.scores, second.scores]),
        intervals=Intervals._make(np.concatenate(both) for both in intervals),
        sizes=EffectiveSizes._make(np.concatenate(both) for both in sizes),
    )
