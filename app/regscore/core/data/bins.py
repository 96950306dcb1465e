"""Numbers cut into bins. A summary stores only keys, so a key holds its bin's range: [0, 100)."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import MISSING_LABEL, Labels

Range = tuple[float | None, float | None]  # holds the low end, not the high; None if unbounded

_SMALLEST_WITH_EXPONENT = 1e16  # as `repr` writes floats
_DIGITS_OF_AN_EDGE = range(6, 18)  # The last is enough for any float.


def written_number(value: float) -> str:
    """The number as a group's key has it: in full, and a whole number without its ".0"."""
    if value.is_integer() and abs(value) < _SMALLEST_WITH_EXPONENT:
        return str(int(value))
    return repr(value)


def quantile_edges(values: Floats, n_bins: int) -> Floats:
    """The inner edges of bins of about equal count. No edge splits equal values."""
    n_known = np.count_nonzero(~np.isnan(values))
    ascending = np.sort(values)[:n_known]  # NaN sorts last.
    # A bin may start only at a place where a new, finite value does.
    is_new_value = (ascending[1:] != ascending[:-1]) & np.isfinite(ascending[1:])
    starts = np.flatnonzero(is_new_value) + 1
    if not len(starts):
        return np.empty(0)

    # Each bin takes the start that is nearest to where exactly equal counts would put it.
    targets = np.arange(1, n_bins) * len(ascending) / n_bins
    after = np.searchsorted(starts, targets).clip(max=len(starts) - 1)
    before = (after - 1).clip(0)
    nearest = np.where(targets - starts[before] < starts[after] - targets, before, after)
    openings = starts[np.unique(nearest)]
    return np.array([_edge_between(ascending[at - 1], ascending[at]) for at in openings])


def _edge_between(below: float, opening: float) -> float:
    """The value that opens a bin, rounded as far as leaves every row in its bin."""
    rounded = (float(f"{opening:.{digits}g}") for digits in _DIGITS_OF_AN_EDGE)
    edge = next(edge for edge in rounded if below < edge <= opening)
    return edge + 0.0  # Adding zero turns -0 into 0.


def cut_into_bins(values: Floats, edges: Sequence[float]) -> Labels:
    ends = map(written_number, [-math.inf, *edges, math.inf])
    keys = [f"[{low}, {high})" for low, high in pairwise(ends)]
    codes = np.where(np.isnan(values), len(keys), np.searchsorted(edges, values, side="right"))
    return Labels(codes, [*keys, MISSING_LABEL])


def range_of(key: str) -> Range:
    low, high = map(float, key[1:-1].split(", "))
    return (None if math.isinf(low) else low, None if math.isinf(high) else high)


def lower_edge(key: str) -> float:
    """The low end of a bin's key, to sort by. The group of rows with no value comes last."""
    if key == MISSING_LABEL:
        return math.inf
    return float(key[1:].partition(",")[0])
