"""Runs the formulas on any statistics, and says why a value is undefined."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.data.labels import Labels
from regscore.core.metrics.definition import OUT_OF_RANGE, UndefinedCase
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import counted, quoted
from regscore.core.statistics.base import Statistics


@dataclass(frozen=True)
class UndefinedCauses:
    """Why a measure is undefined, shaped (outputs, groups): the first condition that holds, and for how many rows."""

    cases: Sequence[UndefinedCase]
    first: Integers
    rows: Integers
    series: Labels | None = None  # of each forecast

    def message(self, output: int, group: int) -> str:
        found, name = int(self.rows[output, group]), ""
        template = self.cases[int(self.first[output, group])].message
        if self.series is not None and "{series}" in template:
            name = self.series.keys[self.series.codes[found - 1]]
        return template.format(
            rows=counted(found, "row"), series=f" {quoted(name)}" if name else ""
        )


def explain_undefined(
    measure: Measure, statistics: Statistics, shape: tuple[int, int]
) -> UndefinedCauses:
    cases = (*measure.metric.undefined_when, OUT_OF_RANGE)
    with np.errstate(all="ignore"):
        held = np.array(
            [np.broadcast_to(measure.meets(each, statistics), shape) for each in cases]
        )
    first = np.argmax(held > 0, axis=0)
    rows = np.take_along_axis(held, first[np.newaxis], axis=0)[0].astype(np.int64)
    return UndefinedCauses(
        cases,
        first,
        rows,
        None if statistics.forecasts is None else statistics.forecasts.series,
    )
