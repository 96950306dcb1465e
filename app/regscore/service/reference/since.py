"""When the rise in a window's error began."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.times import DAY, time_in_words
from regscore.core.inference.change_point import start_of_lasting_rise
from regscore.core.metrics.measure import Measure
from regscore.core.statistics.timeline import Timeline
from regscore.service.reference.changes import Changes
from regscore.service.reference.watched import Watched
from regscore.service.slices import OVERALL

_MOST_PERIODS = 128
_FEWEST_DAYS_TO_GO_BY_DAY = 4


@dataclass(frozen=True, kw_only=True)
class Course:
    """One metric from period to period, in all the rows or in one group."""

    measure: Measure
    key: str  # of the group; empty for all the rows
    periods: Sequence[str | float]  # when each begins, in ISO 8601 or as a number
    scores: Floats
    reference: float  # the reference's score
    start: int | None  # the place in `periods` where a rise began that still lasts

    @property
    def since(self) -> str | float | None:
        return None if self.start is None else self.periods[self.start]


def find_course(window: Watched, all_changes: Sequence[Changes], margin: float) -> Course | None:
    """The course of the worst group with a lasting rise, or else of all rows.

    None if the rows have no times, or if no metric may raise an alarm.
    """
    whole, *of_lists = all_changes
    if not whole.decides.any():
        return None
    worst_of_lists = [each for each in of_lists if each.alarms and not each.is_by_period]
    worst_of_lists.sort(key=lambda changes: -changes.alarms[0].rise)
    for changes in worst_of_lists:
        if whole.alarms and len(changes.alarms) == len(changes.scored.keys):
            continue  # Every group is worse, so none of them is the place.
        worst = changes.alarms[0]
        course = _from_timeline(window, changes, worst.measure_index, worst.group, margin)
        if course is not None and course.start is not None:
            return course

    measure_index = int(whole.decides.argmax())  # the first that may raise an alarm
    if whole.alarms:
        measure_index = whole.alarms[0].measure_index
    course = _from_timeline(window, whole, measure_index, group=0, margin=margin)
    return course or _from_periods(whole, of_lists, measure_index, margin)


def _from_timeline(
    window: Watched, changes: Changes, measure_index: int, group: int, margin: float
) -> Course | None:
    metric_set = changes.scored.plan.metric_set.only([changes.positions[measure_index]])
    timeline = window.timeline(changes.scored.by, metric_set.all_reductions)
    if timeline is None or timeline.clock == "rows":
        return None
    timeline, periods = _in_periods_for_people(timeline.of_group(group))
    scores = metric_set.score(timeline.models[0])[0, OVERALL]
    return _course(changes, measure_index, group, periods, scores, timeline.sizes, margin)


def _in_periods_for_people(timeline: Timeline) -> tuple[Timeline, list[str | float]]:
    """A coarser timeline, by days if it spans several, and the start of each period as shown."""
    timeline = timeline.coarsened(_MOST_PERIODS)
    if timeline.clock == "numbers":
        numbers = timeline.starts.tolist()
        return timeline, [int(each) if each.is_integer() else each for each in numbers]
    starts = np.floor(timeline.starts)
    if np.ptp(starts) >= _FEWEST_DAYS_TO_GO_BY_DAY * DAY:
        timeline = timeline.pooled(starts // DAY)
        starts = timeline.starts // DAY * DAY
    return timeline, [time_in_words(start, is_dated=True) for start in starts.tolist()]


def _from_periods(
    whole: Changes, of_lists: Sequence[Changes], measure_index: int, margin: float
) -> Course | None:
    """The course of all rows, from a slice that is cut into periods and nothing else.

    Summaries that were sliced by day have no timeline, but the keys of their days.
    """
    for changes in of_lists:
        scored = changes.scored
        if changes.is_by_period and len(parse_slicing(scored.by)) == 1:
            dated = [group for group, key in enumerate(scored.keys) if key]  # not the missing time
            periods = [scored.keys[group] for group in dated]
            scores = scored.scores[0, changes.positions[measure_index], OVERALL, dated]
            return _course(whole, measure_index, 0, periods, scores, scored.sizes[dated], margin)
    return None


def _course(
    changes: Changes,
    measure_index: int,
    group: int,
    periods: Sequence[str | float],
    scores: Floats,
    sizes: Integers,
    margin: float,
) -> Course:
    measure = changes.measure(measure_index)
    reference = float(changes.reference[measure_index, OVERALL, group])
    known = np.flatnonzero(~np.isnan(scores))
    losses = np.array([measure.metric.as_loss(score) for score in scores[known].tolist()])
    rises = losses - measure.metric.as_loss(reference)
    return Course(
        measure=measure,
        key=changes.scored.keys[group],
        periods=[periods[period] for period in known.tolist()],
        scores=scores[known],
        reference=reference,
        start=start_of_lasting_rise(rises, sizes[known], tolerated=margin * abs(reference)),
    )
