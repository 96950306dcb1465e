"""Says why a measure has no value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.data.labels import Labels
from regscore.core.messages import Message
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.undefined import OUT_OF_RANGE, UndefinedCase
from regscore.core.phrases import counted, quoted
from regscore.core.statistics.base import Statistics


@dataclass(frozen=True)
class UndefinedCauses:
    """Why one measure is undefined.

    The arrays are shaped (outputs, groups), and have a meaning only where the score is NaN.
    """

    cases: Sequence[UndefinedCase]
    first_case: Integers  # the place in `cases` of the first that holds
    numbers: Integers  # what that case gave: a count of rows, or a forecast's number from 1
    series: Labels | None = None  # of each forecast

    def case(self, output: int, group: int) -> UndefinedCase:
        return self.cases[int(self.first_case[output, group])]

    def message(self, output: int, group: int) -> Message:
        template = self.case(output, group).message
        number = int(self.numbers[output, group])
        if "{series}" in template:
            return Message(template, series=self._name_of_series(forecast=number - 1))
        return Message(template, rows=counted(number, "row"))

    def of_groups(self, groups: Integers) -> "UndefinedCauses":
        return replace(self, first_case=self.first_case[:, groups], numbers=self.numbers[:, groups])

    def _name_of_series(self, forecast: int) -> Message:
        """The quoted name after a space, or nothing for a lone series that has no name."""
        if self.series is None:
            return Message()
        name = self.series.keys[self.series.codes[forecast]]
        return Message(" {}", quoted(name)) if name else Message()


def explain_undefined(
    measure: Measure, statistics: Statistics, shape: tuple[int, int]
) -> UndefinedCauses:
    """The first of the metric's undefined cases that holds, in each output and group.

    `shape` is (outputs, groups). Where no declared case holds, the cause is float64's range.
    """
    cases = (*measure.metric.undefined_when, OUT_OF_RANGE)
    with np.errstate(all="ignore"):
        held = np.array([np.broadcast_to(measure.meets(case, statistics), shape) for case in cases])
    first_case = np.argmax(held > 0, axis=0)
    (numbers,) = np.take_along_axis(held, first_case[np.newaxis], axis=0).astype(np.int64)
    series = None if statistics.forecasts is None else statistics.forecasts.series
    return UndefinedCauses(cases, first_case, numbers, series)
