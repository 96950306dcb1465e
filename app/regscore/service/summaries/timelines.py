"""The timelines of summaries. Rows that depend on their neighbours in time or order have them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dependence import Persistence
from regscore.core.dependence.losses import LossSeries, squashed
from regscore.core.dependence.neighbours import autocorrelation_of
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.timeline import ERROR_SUMS, Timeline
from regscore.schemas.options import Options
from regscore.service.cautions import standing_cautions
from regscore.service.slices import OVERALL, WHOLE
from regscore.service.summaries.summary import Summary, SummarySlice

PERIODS_OF_ALL_ROWS = 128
PERIODS_OF_A_GROUP = 64


def count_periods(by: str) -> int:
    return PERIODS_OF_ALL_ROWS if by == WHOLE else PERIODS_OF_A_GROUP


def pooled_timeline(
    parts: Sequence[SummarySlice],
    new_groups: Sequence[Integers],
    by: str,
    reductions: Sequence[Reduction],
) -> Timeline | None:
    """The timelines of the parts as one. None if no part has one.

    `new_groups` has, for each part, the places of its groups in the pool. Unless all parts have
    times of one kind, the parts follow each other in the order given.
    """
    if not any(part.timeline for part in parts):
        return None
    filled = [(part, groups) for part, groups in zip(parts, new_groups, strict=True) if part.keys]
    timelines = [part.timeline or _of_buckets(part, reductions) for part, _ in filled]
    clocks = {each.clock for each in timelines}
    clock = clocks.pop() if len(clocks) == 1 else "rows"
    starts = [each.starts for each in timelines]
    if clock == "rows":
        starts = _one_after_another(timelines)

    groups = [new[each.groups] for (_, new), each in zip(filled, timelines, strict=True)]
    by_model = zip(*(each.models for each in timelines), strict=True)
    joined = Timeline(
        clock=clock,
        groups=np.concatenate(groups),
        starts=np.concatenate(starts),
        models=[Moments.joined(of_model, reductions) for of_model in by_model],
        reductions=reductions,
        errors=Moments.joined([each.errors for each in timelines], ERROR_SUMS),
    )
    return joined.coarsened(count_periods(by))


def _of_buckets(part: SummarySlice, reductions: Sequence[Reduction]) -> Timeline:
    """A timeline for a part that has none. Its rows are independent, so buckets do for periods."""
    first = part.models[0]
    # The part does not hold the sums of its errors. They get NaN, in the shape of any reduction.
    any_reduction = next(iter(first.values.values()))
    unknown = np.full_like(any_reduction, np.nan)
    bucket_of_cell = part.cells % part.n_buckets  # A cell's code is group × n_buckets + bucket.
    no_sums = {reduction.key: unknown for reduction in ERROR_SUMS}
    return Timeline(
        clock="rows",
        groups=part.groups,
        starts=bucket_of_cell.astype(np.float64),
        models=part.models,
        reductions=reductions,
        errors=Moments.unweighted(no_sums, first.sizes),
    )


def _one_after_another(timelines: Sequence[Timeline]) -> list[Floats]:
    """New starts for each timeline's cells: how many rows of the pool come before the period."""
    starts = []
    n_before = 0
    for timeline in timelines:
        _, period_of_cell = np.unique(timeline.starts, return_inverse=True)
        sizes = np.bincount(period_of_cell, timeline.sizes)
        starts.append(n_before + (np.cumsum(sizes) - sizes)[period_of_cell])
        n_before += int(timeline.sizes.sum())
    return starts


def persistence_in(summary: Summary, timeline: Timeline) -> Persistence:
    """How much the first metric's score in one period resembles that in the next."""
    first_metric = summary.plan().metric_set.only([0])
    scores = np.array([first_metric.score(moments)[0, OVERALL] for moments in timeline.models])
    baseline = None
    if summary.options.baseline:
        baseline = list(summary.models).index(summary.options.baseline)
    return LossSeries.against(scores, baseline).map(squashed).persistence(autocorrelation_of)


def without_needless_timelines(summary: Summary, options: Options) -> Summary:
    """The summary without timelines that only record the order of independent rows.

    Timelines by real times always stay.
    """
    timeline = summary.slices[WHOLE].timeline
    if timeline is None or timeline.clock != "rows":
        return summary
    code = NoteCode.AUTOCORRELATED_ERRORS
    cautions = standing_cautions(summary.cautions, summary.n_rows, options)
    is_seen_in_parts = any(caution.code == code for caution in cautions)
    is_seen_in_pool = persistence_in(summary, timeline).is_seen
    if is_seen_in_parts or (is_seen_in_pool and not options.allows(code)):
        return summary
    slices = {by: part._replace(timeline=None) for by, part in summary.slices.items()}
    return replace(summary, slices=slices)
