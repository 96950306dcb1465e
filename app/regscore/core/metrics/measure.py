"""Every metric by name, and what a caller's spelling of one stands for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.definition import Metric, UndefinedCase
from regscore.core.phrases import listed
from regscore.core.statistics.base import NeedsRowsError, Recorder, Reduction, Statistics

_ACRONYMS = {
    "ccc",
    "crps",
    "kge",
    "mae",
    "mape",
    "mase",
    "mpe",
    "mse",
    "msis",
    "msle",
    "rmse",
    "rmsle",
    "rmsse",
}
_ACRONYMS |= {"smape", "wape", "wis", "wql", "wrmsse"}


@dataclass(frozen=True)
class Measure:
    """A metric with its parameter, if it takes one."""

    metric: Metric
    parameter: tuple[float, ...] = ()
    levels: tuple[float, ...] = ()  # of the quantiles that it reads

    @property
    def name(self) -> str:
        return "@".join([self.metric.name, *map(str, self.parameter)])

    @property
    def short_title(self) -> str:
        """Its name in a sentence or a table."""
        name = self.metric.name
        name = "R²" if name == "r2" else name.upper() if name in _ACRONYMS else name
        return "@".join([name, *(str(each).removesuffix(".0") for each in self.parameter)])

    def value(self, statistics: Statistics) -> Floats:
        return self.metric(statistics, *self.parameter, levels=self.levels)

    def meets(self, condition: UndefinedCase, statistics: Statistics) -> Floats | Mask:
        return condition.holds(
            statistics, *(self.levels if condition.reads_levels else self.parameter)
        )

    @cached_property
    def reductions(self) -> Sequence[Reduction] | None:
        """Everything that a summary must hold to give this measure; None if it needs the rows."""
        return self._trace(math.nan)

    @cached_property
    def usual_reductions(self) -> Sequence[Reduction]:
        return self._trace(1.0) or ()

    def _trace(self, answer: float) -> Sequence[Reduction] | None:
        recorder = Recorder(answer)
        try:
            with np.errstate(all="ignore"):
                self.value(recorder)
                for condition in self.metric.undefined_when:
                    self.meets(condition, recorder)
        except NeedsRowsError:
            return None
        return recorder.reductions


def listed_metrics(measures: Sequence[Measure]) -> str:
    return listed([measure.short_title for measure in measures], str)
