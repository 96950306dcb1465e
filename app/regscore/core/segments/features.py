"""Features cut into a few levels each, and the conditions that select some of those levels."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.bins import Range, quantile_edges, written_number
from regscore.core.data.labels import MISSING_LABEL, Labels

_BINS = 64
_MOST_CATEGORIES = 255
_MOST_ROWS_FOR_EDGES = 50_000
# Such as user_id, userId and the index that pandas writes.
_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index))$|[a-z](Id|ID)$|^Unnamed: \d+$")


@dataclass(frozen=True)
class Feature:
    """A row's level is a bin or a category.

    The last level holds a number's missing values, or the rare categories.
    """

    name: str
    levels: NDArray[np.uint8]  # of each row
    edges: Sequence[float] = ()  # of a number's bins, from −∞ to ∞; empty if it has categories
    categories: Sequence[str] = ()  # the most frequent first
    is_whole: bool = False  # whether it holds whole numbers alone

    @property
    def n_levels(self) -> int:
        if self.edges:
            return len(self.edges)  # a bin between each two edges, and the missing values
        return len(self.categories) + 1


class Condition(NamedTuple):
    feature: Feature
    chosen: Mask  # by level

    def holds(self, rows: Integers | slice = slice(None)) -> Mask:
        return self.chosen.take(self.feature.levels[rows])

    @property
    def values(self) -> list[str]:
        """The labels that it selects; none if it selects a range."""
        if self.feature.edges:
            return [MISSING_LABEL] if self.chosen[-1] else []
        levels = np.flatnonzero(self.chosen).tolist()
        return sorted(self.feature.categories[level] for level in levels)

    @property
    def range(self) -> Range:
        """The outer edges of the chosen bins, with None for an open end."""
        first, last = np.flatnonzero(self.chosen)[[0, -1]].tolist()
        return _unless_open(self.feature.edges[first]), _unless_open(self.feature.edges[last + 1])

    def in_words(self) -> str:
        """Such as "price is below 10"."""
        if self.values:
            selected = " or ".join(value or "missing" for value in self.values)
        else:
            selected = self._range_in_words()
        return f"{self.feature.name} is {selected}"

    def _range_in_words(self) -> str:
        low, high = self.range
        if high is None:
            return "not missing" if low is None else f"{written_number(low)} or more"
        if low is None:
            return f"below {written_number(high)}"
        if not self.feature.is_whole:
            return f"from {written_number(low)} to below {written_number(high)}"
        if high == low + 1:
            return written_number(low)
        return f"from {written_number(low)} to {written_number(high - 1)}"


def _unless_open(edge: float) -> float | None:
    return None if math.isinf(edge) else edge


def cut_features(columns: Mapping[str, Floats | Labels]) -> tuple[list[Feature], list[str]]:
    """The features to search, and the names of those that only identify rows."""
    features = []
    identifiers = []
    for name, column in columns.items():
        feature = _feature_of(name, column)
        if feature is None:
            identifiers.append(name)
        else:
            features.append(feature)
    return features, identifiers


def _feature_of(name: str, column: Floats | Labels) -> Feature | None:
    """None if the column only identifies rows."""
    if isinstance(column, Labels):
        n_distinct = int(np.count_nonzero(np.bincount(column.codes)))
        return None if _hardly_repeat(n_distinct, len(column)) else _categorical(name, column)

    if _NAME_OF_AN_ID.search(name):  # such numbers are names, and a range of them means nothing
        distinct, codes = np.unique(column, return_inverse=True)
        if _hardly_repeat(len(distinct), len(column)):
            return None
        keys = [_key_of(number) for number in distinct.tolist()]
        return _categorical(name, Labels(codes, keys))

    return None if _are_row_numbers(column) else _binned(name, column)


def _hardly_repeat(n_distinct: int, n_rows: int) -> bool:
    return n_distinct > n_rows / 2


def _key_of(number: float) -> str:
    return MISSING_LABEL if math.isnan(number) else written_number(number)


def _are_row_numbers(values: Floats) -> bool:
    """Whether they are distinct whole numbers that are mostly consecutive, or always rise."""
    # The first values spare most columns a full reading.
    if not _is_whole(values[:100]) or not _is_whole(values):
        return False
    with np.errstate(invalid="ignore"):
        steps = np.diff(np.sort(values))
    are_distinct = len(steps) > 0 and steps.min() > 0
    if not are_distinct:
        return False
    return bool(np.median(steps) == 1 or (np.diff(values) > 0).all())


def _is_whole(values: Floats) -> bool:
    """Whether all the values that are not missing are whole numbers."""
    return not (values > np.floor(values)).any()


def _categorical(name: str, labels: Labels) -> Feature:
    counts = np.bincount(labels.codes, minlength=len(labels.keys))
    n_categories = min(_MOST_CATEGORIES, int(np.count_nonzero(counts)))
    most_frequent = np.argsort(-counts, kind="stable")[:n_categories]
    level_of_code = np.full(len(counts), n_categories, np.uint8)
    level_of_code[most_frequent] = np.arange(n_categories)
    categories = [labels.keys[code] for code in most_frequent.tolist()]
    return Feature(name, level_of_code.take(labels.codes), categories=categories)


def _binned(name: str, values: Floats) -> Feature:
    # The stride is odd, so that it sees both kinds of rows that alternate.
    stride = len(values) // _MOST_ROWS_FOR_EDGES
    if stride % 2 == 0:
        stride += 1
    sample = values[::stride]
    distinct = np.unique(sample[np.isfinite(sample)]) + 0.0  # adding zero turns -0 into 0
    if len(distinct) <= 2 * _BINS:  # few enough for each value to have a bin of its own
        edges = distinct[1:].tolist()
    else:
        edges = _rounded_edges(quantile_edges(sample, _BINS))

    levels = np.zeros(len(values), np.uint8)
    for edge in edges:  # several times quicker than a binary search for each row
        levels += values >= edge
    levels[np.isnan(values)] = len(edges) + 1
    is_whole = _is_whole(sample) and _is_whole(values)
    return Feature(name, levels, edges=[-math.inf, *edges, math.inf], is_whole=is_whole)


def _rounded_edges(edges: Floats) -> list[float]:
    """The edges, each with just the digits that set it well apart from its neighbours."""
    if len(edges) < 2:
        return [float(edge) for edge in edges]
    with np.errstate(all="ignore"):
        gaps = np.diff(edges)
        gap_below = np.append(gaps[0], gaps)
        gap_above = np.append(gaps, gaps[-1])
        exponents = np.floor(np.log10(np.minimum(gap_below, gap_above)))
    decimals = (-np.nan_to_num(exponents).clip(-300, 300)).astype(int).tolist()
    rounded = map(round, edges.tolist(), decimals)
    return sorted({edge + 0.0 for edge in rounded if math.isfinite(edge)})
