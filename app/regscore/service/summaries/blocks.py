"""Pooled summaries of rows whose neighbours are alike.

Each part has its rows in a few blocks. But errors that last may span many parts, so the pool is cut
into long blocks anew, in the order in which its parts came.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.grouping import Grouping
from regscore.core.dependence.losses import tamed
from regscore.core.dependence.neighbours import FEWEST_VALUES, persistence_of
from regscore.core.inference.sampling_units import BLOCKS, equal_blocks
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.schemas.options import Options
from regscore.service.cautions import standing_cautions
from regscore.service.slices import WHOLE
from regscore.service.summaries.summary import Summary, reductions_of

_MOST_RUNS = 8 * BLOCKS


def runs_of(parts: Sequence[Summary], reductions: Sequence[Reduction]) -> list[Moments]:
    """Each model's moments in consecutive runs of the parts' rows."""
    in_order = [part.runs or part.slices[WHOLE].models for part in parts]
    models = [Moments.joined(each, reductions) for each in zip(*in_order, strict=True)]
    return _in_equal_runs(models, _MOST_RUNS, reductions)


def in_long_blocks(summary: Summary, options: Options) -> Summary:
    """As it is, unless enough of its parts showed alike neighbours."""
    codes = [each.code for each in standing_cautions(summary.cautions, summary.n_rows, options)]
    if not (summary.runs and summary.clustered and NoteCode.AUTOCORRELATED_ERRORS in codes):
        return summary
    whole = summary.slices[WHOLE]
    blocks = _in_equal_runs(summary.runs, BLOCKS, reductions_of(summary.plan().measures))
    whole = whole._replace(cells=np.arange(len(blocks[0].sizes)), models=blocks)
    cautions = summary.cautions
    if not _errors_outlast_the_pool(summary):
        cautions = [each for each in cautions if each.code != NoteCode.PERSISTENT_ERRORS]
    return replace(summary, slices=summary.slices | {WHOLE: whole}, cautions=cautions)


def _in_equal_runs(
    models: Sequence[Moments], count: int, reductions: Sequence[Reduction]
) -> list[Moments]:
    sizes = models[0].sizes.astype(np.float64)
    codes = equal_blocks(sizes, Grouping.single(len(sizes)), count)
    return [moments.pooled(codes, reductions) for moments in models]


def _errors_outlast_the_pool(summary: Summary) -> bool:
    """Errors that last for a day's summary need not last for a year of them."""
    if len(summary.runs[0].sizes) < 2 * FEWEST_VALUES:
        return True
    first_metric = summary.plan().metric_set.only([0])
    scores = np.array([first_metric.score(runs)[0, 0] for runs in summary.runs])
    series = np.concatenate([scores, scores - scores[0]])
    return bool(persistence_of(tamed(series)).outlasts_span.any())
