"""A metric with its parameter: what is scored, and what a summary must hold to score it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.messages import Message
from regscore.core.metrics.definition import Levels, Metric
from regscore.core.metrics.undefined import UndefinedCase
from regscore.core.phrases import listed
from regscore.core.statistics.base import NeedsRowsError, Reduction, Statistics
from regscore.core.statistics.recorder import Recorder


@dataclass(frozen=True)
class Measure:
    metric: Metric
    parameter: tuple[float, ...] = ()  # one value, or none
    levels: Levels = ()  # of the quantiles that it reads

    @property
    def name(self) -> str:
        return "@".join([self.metric.name, *map(str, self.parameter)])

    @property
    def short_title(self) -> str:
        """The measure's name in a sentence or a table, such as "MAE" or "huber@2"."""
        title = self.metric.abbreviation or self.metric.name
        parameter = [str(value).removesuffix(".0") for value in self.parameter]
        return "@".join([title, *parameter])

    def value(self, statistics: Statistics) -> Floats:
        return self.metric(statistics, *self.parameter, levels=self.levels)

    def meets(self, case: UndefinedCase, statistics: Statistics) -> Floats | Mask:
        """Nonzero in each output and group where the undefined case holds."""
        arguments = self.levels if case.reads_levels else self.parameter
        return case.holds(statistics, *arguments)

    @property
    def is_mergeable(self) -> bool:
        return self.reductions is not None

    @cached_property
    def reductions(self) -> Sequence[Reduction] | None:
        """Everything that a summary must hold to give this measure; None if it needs the rows."""
        return self._asked_of(Recorder(answer=math.nan))

    @cached_property
    def usual_reductions(self) -> Sequence[Reduction]:
        """The reductions that it reads on ordinary data; empty if it needs the rows."""
        return self._asked_of(Recorder(answer=1.0)) or ()

    def _asked_of(self, recorder: Recorder) -> Sequence[Reduction] | None:
        """What the formula and its undefined cases ask for; None if they need rows."""
        try:
            with np.errstate(all="ignore"):
                self.value(recorder)
                for case in self.metric.undefined_when:
                    self.meets(case, recorder)
        except NeedsRowsError:
            return None
        return recorder.reductions


def listed_metrics(measures: Sequence[Measure]) -> Message:
    """The measures in a phrase, such as "MAE, RMSE and R²"."""
    return listed([measure.short_title for measure in measures], str)
