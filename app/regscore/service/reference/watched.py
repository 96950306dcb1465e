"""Scores a window, or its reference, as a monitor needs it.

Passing shocks and alike neighbours widen the intervals. A lasting change does not, since that is
what a monitor looks for.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.inference.design_effects import DesignEffects, design_effects
from regscore.core.inference.schemes import ResamplingScheme
from regscore.core.inference.widening import stretched
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.timeline import Timeline
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE, ScoredSlice
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.timelines import known_times, timeline_of_rows

_MOST_PERIODS = 512


class WatchedSlice(NamedTuple):
    scored: ScoredSlice  # with the intervals of independent rows or clusters
    effects: DesignEffects  # With no dependence shown, the factor is 1 and the freedom infinite.
    unit: str = "row"  # what the effects were estimated from, as a reply names it

    def widened(self, tail: float) -> ScoredSlice:
        """The slice with its intervals widened by the design effects, as a reply gives them.

        `tail` is the chance that an interval misses to one side.
        """
        scored = self.scored
        n_units = self.effects.freedom + 1
        shows_no_dependence = np.isinf(n_units).all()
        if scored.uncertainty is None or shows_no_dependence:
            return scored
        uncertainty = stretched(
            scored.uncertainty,
            scored.scores,
            scored.plan.measures,
            variance_factor=self.effects.factor,
            n_units=n_units,
            tail=tail,
        )
        scheme = ResamplingScheme(self.unit, round(n_units.min()))
        return replace(scored, uncertainty=uncertainty, resampling=scheme)


class Watched:
    """The rows or the summary of a window, or of its reference."""

    def __init__(self, data: CheckedRows | CheckedSummary) -> None:
        self._data = data
        # The design effect of all rows together, once one is surely found.
        self._of_all_rows: DesignEffects | None = None
        self._n_rows = 0  # set together with that effect

    def timeline(self, by: str, reductions: Sequence[Reduction] = ()) -> Timeline | None:
        """The timeline of the slice `by`. None if the rows have no times and are independent.

        From rows it is made with `reductions`. A summary gives the one that it holds.
        """
        data = self._data
        if isinstance(data, CheckedSummary):
            return data.timeline(by)
        times = known_times(data)
        if not data.dataset.n_rows or not (times or data.dataset.dependence.neighbours_are_alike):
            return None
        return timeline_of_rows(data, by, times, _MOST_PERIODS, reductions)

    def with_design_effects(self, scored: ScoredSlice) -> WatchedSlice:
        """The slice with the design effect of each group.

        Ask for the slice of all rows first: a sure effect there carries over to the groups.
        """
        n_groups = len(scored.keys)
        independent = DesignEffects(np.ones(n_groups), np.full(n_groups, np.inf))
        timeline = self.timeline(scored.by)
        if timeline is None or self._data.options.allows(NoteCode.AUTOCORRELATED_ERRORS):
            return WatchedSlice(scored, independent)

        is_signed = any(measure.metric.best == "zero" for measure in scored.plan.measures)
        effects, is_sure = design_effects(timeline, signed=is_signed)
        if scored.by == WHOLE and is_sure[0]:
            self._of_all_rows = effects
            self._n_rows = int(scored.sizes[0])
        elif self._of_all_rows is not None:
            effects = _in_groups(effects, self._of_all_rows, scored.sizes / self._n_rows)
        else:
            effects = independent.replaced(is_sure, effects)
        return WatchedSlice(scored, effects, timeline.resampling_unit)


def _in_groups(own: DesignEffects, of_all_rows: DesignEffects, shares: Floats) -> DesignEffects:
    """Each group's design effect, given a sure one in all rows and the group's share of those.

    A group has at least its share of that effect. A group too small to show its own gets it all.
    """
    least = 1 + (of_all_rows.factor - 1) * shares
    factor = np.where(np.isnan(own.factor), of_all_rows.factor, np.maximum(own.factor, least))
    return DesignEffects(factor, np.fmax(own.freedom, of_all_rows.freedom))
