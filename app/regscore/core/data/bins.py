"""Numbers cut into bins. A summary stores only keys, so a key such as [0, 100) says it all."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import MISSING_LABEL, Labels

Range = tuple[float | None, float | None]  # closed on the left; None where it is open


def written_number(value: float) -> str:
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return repr(value)


def quantile_edges(values: Floats, n_bins: int) -> Floats:
    """The inner edges of bins of about equal count. No edge splits equal values."""
    ascending = np.sort(values)[: np.count_nonzero(~np.isnan(values))]
    is_new_value = (ascending[1:] != ascending[:-1]) & np.isfinite(ascending[1:])
    starts = np.flatnonzero(is_new_value) + 1
    if not len(starts):
        return np.empty(0)
    targets = np.arange(1, n_bins) * len(ascending) / n_bins
    after = np.searchsorted(starts, targets).clip(max=len(starts) - 1)
    before = (after - 1).clip(0)
    nearest = np.where(targets - starts[before] < starts[after] - targets, before, after)
    openings = starts[np.unique(nearest)]
    return np.array([_edge_between(ascending[at - 1], ascending[at]) for at in openings])


def _edge_between(below: float, opening: float) -> float:
    """The value that opens a bin, rounded as far as leaves every row in its bin."""
    rounded = (float(f"{opening:.{digits}g}") for digits in range(6, 18))
    return next(edge + 0.0 for edge in rounded if below < edge <= opening)


def cut_into_bins(values: Floats, edges: Sequence[float]) -> Labels:
    ends = map(written_number, [-math.inf, *edges, math.inf])
    keys = [f"[{low}, {high})" for low, high in pairwise(ends)]
    codes = np.where(np.isnan(values), len(keys), np.searchsorted(edges, values, side="right"))
    return Labels(codes, [*keys, MISSING_LABEL])


def range_of(key: str) -> Range:
    low, high = map(float, key[1:-1].split(", "))
    return (None if math.isinf(low) else low, None if math.isinf(high) else high)


def lower_edge(key: str) -> float:
    """To sort by. The rows with no value come last."""
    if key == MISSING_LABEL:
        return math.inf
    return float(key[1:].partition(",")[0])
