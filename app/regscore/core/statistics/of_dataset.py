"""One model's statistics on a dataset. Large data is reduced block by block, which is quicker and needs less memory."""

from collections.abc import Sequence

import numpy as np

from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.of_rows import RowStatistics
from regscore.core.statistics.terms import MEMO_BYTES, Rows

# Values in a block. Its handful of temporary arrays then stay in the processor's cache.
_BLOCK_VALUES = 200_000
_SPARES = 3  # of those arrays, which all blocks share: enough for the basic metrics


def statistics_of(dataset: Dataset, model: int, expected: Sequence[Reduction] = ()) -> RowStatistics:
    """On large data the `expected` reductions are made at once, in one pass."""
    rows = Rows(dataset.y_true, dataset.predictions[model], MEMO_BYTES // len(dataset.predictions), dataset.forecasts)
    statistics = RowStatistics(rows, dataset.grouping, dataset.scaled_weights)
    if expected and dataset.y_true.size > _BLOCK_VALUES:
        moments = moments_of(dataset, model, expected)
        statistics.known.update({reduction: moments.values[reduction.key] for reduction in expected})
        # A residual corrects a mean that was rounded with this total weight, so the two must stay together.
        statistics.total_weight = moments.total_weight
    return statistics


def moments_of(dataset: Dataset, model: int, reductions: Sequence[Reduction]) -> Moments:
    """Summarise block after block, and merge the pieces of each group."""
    keys = [reduction.key for reduction in reductions]
    if dataset.n_rows == 0:
        nothing = dict.fromkeys(keys, np.empty((dataset.n_outputs, 0)))
        return Moments(nothing, dataset.grouping.sizes, np.empty(0), dataset.weight_exponent)
    block_rows = max(_BLOCK_VALUES // dataset.n_outputs, 1_000)
    block_starts = np.arange(0, dataset.n_rows, block_rows)
    cuts = np.union1d(dataset.grouping.starts, block_starts)
    sizes = np.diff(cuts, append=dataset.n_rows)
    edges = [*np.searchsorted(cuts, block_starts).tolist(), len(cuts)]

    parts, spares = [], np.empty((_SPARES, dataset.n_outputs, min(block_rows, dataset.n_rows)))
    with np.errstate(all="ignore"):
        for number, start in enumerate(block_starts.tolist()):
            pieces = Grouping(sizes[edges[number] : edges[number + 1]])
            block = dataset.select(slice(start, start + block_rows), pieces)
            statistics = statistics_of(block, model)
            statistics.rows.spares = list(spares[..., : block.n_rows])
            values = {key: statistics.reduce(*reduction) for key, reduction in zip(keys, reductions, strict=True)}
            parts.append(Moments(values, pieces.sizes, statistics.total_weight[0], block.weight_exponent))
    group_of_piece = np.searchsorted(dataset.grouping.starts, cuts, side="right") - 1
    return Moments.joined(parts, reductions).pooled(group_of_piece, reductions)
