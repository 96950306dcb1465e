"""The timeline of a request's rows: by their times, or else by their order."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.times import Times
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.timeline import Clock, Timeline, timeline_of
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE


def timeline_of_rows(
    rows: CheckedRows,
    by: str,
    times: Times | None,
    most_periods: int,
    reductions: Sequence[Reduction],
) -> Timeline:
    """The timeline of the groups that are scored in the slice `by`.

    `times` has a time for each row that was sent. Without it, the rows' order stands in for time.
    """
    dataset = rows.dataset
    groups: Integers = np.zeros(dataset.n_rows, np.intp)
    if by != WHOLE:
        groups = rows.labels_of(by).compacted().codes

    clock: Clock = "rows"
    values = np.arange(dataset.n_rows, dtype=np.float64)
    if times is not None:
        clock = "dates" if times.dated else "numbers"
        values = _of_scored_rows(times, rows)
    return timeline_of(
        dataset,
        groups=groups,
        times=values,
        clock=clock,
        most_periods=most_periods,
        reductions=reductions,
    )


def known_times(rows: CheckedRows) -> Times | None:
    """The first times that every scored row has: `time`, or else a column cut into periods."""
    columns = rows.columns
    for times in (columns.times.get("time"), *columns.for_slicing.values()):
        if isinstance(times, Times) and not np.isnan(_of_scored_rows(times, rows)).any():
            return times
    return None


def _of_scored_rows(times: Times, rows: CheckedRows) -> Floats:
    return times.values if rows.kept is None else times.values[rows.kept]
