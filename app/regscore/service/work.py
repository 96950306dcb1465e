"""The limit on the work of a bootstrap."""

from collections.abc import Sequence

from regscore.core.errors import TooLargeError
from regscore.core.inference.intervals import Method, fewest_resamples
from regscore.core.inference.resampling import JACKKNIFE_BLOCKS
from regscore.schemas.limits import Limits
from regscore.service.plan import Plan

# A resample of few rows still has its scores to hold, and a rank or a quantile costs more than a mean.
_LEAST_ROWS_OF_WORK = 1_000
_WORK_OF_ORDER_STATISTIC = 10


def enforce_resampling_work(
    method: Method, plan: Plan, slices: Sequence[tuple[int, int]], n_passes: int, limits: Limits
) -> None:
    """For each slice: the buckets that a metric which merges is resampled from, and the rows that another is."""
    n_merging = sum(each.reductions is not None for each in plan.metric_set.measures)
    of_others = (len(plan.metric_set.measures) - n_merging) * _WORK_OF_ORDER_STATISTIC
    work = sum(
        n_merging * max(buckets, _LEAST_ROWS_OF_WORK) + of_others * max(rows, _LEAST_ROWS_OF_WORK)
        for buckets, rows in slices
    )
    fitting = limits.max_resampling_work // (work * len(plan.output_names) * n_passes) - JACKKNIFE_BLOCKS
    if method.resamples > fitting:
        enough = fitting >= fewest_resamples(method.tail())
        way_out = f"{fitting} resamples would fit; or send" if enough else "No useful number would fit; send"
        raise TooLargeError(
            "too_much_resampling_work",
            f"The bootstrap (rows × resamples × metrics) is past the limit set by REGSCORE_MAX_RESAMPLING_WORK. "
            f"{way_out} fewer rows, metrics or models, or use the command line.",
            "resamples",
        )
