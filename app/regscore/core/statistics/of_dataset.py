"""One model's statistics on a dataset.

Large data is reduced block by block, which is quicker and needs less memory.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.of_rows import RowStatistics
from regscore.core.statistics.terms import MEMO_BYTES, Rows

# With this many values in a block, its few temporary arrays stay in the processor's cache.
_BLOCK_VALUES = 200_000
_FEWEST_BLOCK_ROWS = 1_000
_SPARE_ARRAYS = 3  # Every block reuses these for its terms. The basic metrics need no more.


def statistics_of(
    dataset: Dataset, model: int, expected: Sequence[Reduction] = ()
) -> RowStatistics:
    """The model's statistics. On large data the `expected` reductions are made now, in one pass."""
    memo_bytes = MEMO_BYTES // len(dataset.predictions)
    rows = Rows(dataset.y_true, dataset.predictions[model], memo_bytes, dataset.forecasts)
    statistics = RowStatistics(rows, dataset.grouping, dataset.scaled_weights)
    if expected and dataset.y_true.size > _BLOCK_VALUES:
        moments = moments_of(dataset, model, expected)
        for reduction in expected:
            statistics.known[reduction] = moments.values[reduction.key]
        # The residuals correct means that were rounded with this very total, so it is kept too.
        statistics.total_weight = moments.total_weight
    return statistics


def moments_of(dataset: Dataset, model: int, reductions: Sequence[Reduction]) -> Moments:
    """The reductions of each group of the dataset."""
    if dataset.n_rows == 0:
        no_values = {reduction.key: np.empty((dataset.n_outputs, 0)) for reduction in reductions}
        return Moments(no_values, dataset.grouping.sizes, np.empty(0), dataset.weight_exponent)

    # A piece is the rows that one block has of one group.
    block_rows = max(_BLOCK_VALUES // dataset.n_outputs, _FEWEST_BLOCK_ROWS)
    block_starts = np.arange(0, dataset.n_rows, block_rows)
    piece_starts = np.union1d(dataset.grouping.starts, block_starts)
    piece_sizes = np.diff(piece_starts, append=dataset.n_rows)
    first_piece_of_block = np.searchsorted(piece_starts, block_starts).tolist()

    spares = np.empty((_SPARE_ARRAYS, dataset.n_outputs, min(block_rows, dataset.n_rows)))
    of_blocks = []
    for first, end in pairwise([*first_piece_of_block, len(piece_starts)]):
        start = int(piece_starts[first])
        pieces = Grouping(piece_sizes[first:end])
        block = dataset.select(slice(start, start + block_rows), pieces)
        of_blocks.append(_moments_of_block(block, model, reductions, spares))

    group_of_piece = np.searchsorted(dataset.grouping.starts, piece_starts, side="right") - 1
    return Moments.joined(of_blocks, reductions).pooled(group_of_piece, reductions)


@np.errstate(all="ignore")
def _moments_of_block(
    block: Dataset, model: int, reductions: Sequence[Reduction], spares: Floats
) -> Moments:
    statistics = statistics_of(block, model)
    statistics.rows.spares = list(spares[..., : block.n_rows])
    values = {reduction.key: statistics.reduce(*reduction) for reduction in reductions}
    weight = statistics.total_weight[0]
    return Moments(values, block.grouping.sizes, weight, block.weight_exponent)
