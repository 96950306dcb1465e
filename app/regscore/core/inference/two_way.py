"""Intervals for rows that depend on each other in two ways: by their time and by their subject.

A cell is one subject in one block of time. The variances over times and over subjects each include
that over cells, so the total is their sum less that one (Cameron, Gelbach and Miller, 2011).
"""

from dataclasses import replace

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.inference.intervals import (
    Intervals,
    Uncertainty,
    ranges_of_differences,
    ranges_of_scores,
)
from regscore.core.inference.row_bootstrap import RowBootstrap
from regscore.core.inference.verdicts import overall_differences


def two_way_uncertainty(
    bootstrap: RowBootstrap,
    *,
    over_times: Uncertainty,
    over_subjects: Uncertainty,
    over_cells: Uncertainty,
    groups: Mask,
) -> Uncertainty:
    """Combines three results of `bootstrap` in the chosen `groups`.

    The groups that are not chosen keep their intervals over times.
    """
    measures = bootstrap.metric_set.measures
    of_scores = _combined(
        bootstrap.scores,
        times=over_times.of_scores,
        subjects=over_subjects.of_scores,
        cells=over_cells.of_scores,
        groups=groups,
    )
    combined = replace(over_times, of_scores=of_scores.clipped(ranges_of_scores(measures)))
    if bootstrap.baseline is None:
        return combined

    assert over_times.of_differences is not None
    assert over_subjects.of_differences is not None
    assert over_cells.of_differences is not None
    of_differences = _combined(
        overall_differences(bootstrap.scores, measures, bootstrap.baseline),
        times=over_times.of_differences,
        subjects=over_subjects.of_differences,
        cells=over_cells.of_differences,
        groups=groups,
    )
    return replace(combined, of_differences=of_differences.clipped(ranges_of_differences(measures)))


@np.errstate(all="ignore")
def _combined(
    estimates: Floats, *, times: Intervals, subjects: Intervals, cells: Intervals, groups: Mask
) -> Intervals:
    """The interval with the larger variance is stretched to the total, and so keeps its shape."""
    # True also for NaN, so that what is withheld over subjects stays withheld.
    subjects_vary_more = ~(subjects.standard_error <= times.standard_error)
    larger = times.replaced(groups & subjects_vary_more & times.is_given, subjects)

    def relative_variance(intervals: Intervals) -> Floats:
        return np.square(intervals.standard_error / larger.standard_error)

    total = relative_variance(times) + relative_variance(subjects) - relative_variance(cells)
    stretch = np.where(groups, np.sqrt(np.fmax(total, 1)), 1)
    low = estimates + stretch * (larger.low - estimates)
    high = estimates + stretch * (larger.high - estimates)
    # A few blocks call for a wider margin than many subjects do, so the result is never narrower
    # than the interval over times.
    return Intervals(
        low=np.minimum(low, times.low),
        high=np.maximum(high, times.high),
        standard_error=stretch * larger.standard_error,
        withheld=larger.withheld,
    )
