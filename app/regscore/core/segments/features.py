"""Features cut into a few levels each, and the conditions that select some of those levels."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.data.slicing import Range, quantile_edges, written_number

_BINS = 64
_MOST_CATEGORIES = 255
_MOST_ROWS_FOR_EDGES = 50_000
_NAMES_AN_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index))$|[a-z](Id|ID)$|^Unnamed: \d+$")


@dataclass(frozen=True)
class Feature:
    """A row's level is a bin or a category. The last level holds a number's missing values, or the rare categories."""

    name: str
    levels: NDArray[np.uint8]
    edges: Sequence[float] = ()  # of a number's bins, from −∞ to ∞
    categories: Sequence[str] = ()  # the most frequent first
    is_whole: bool = False

    @property
    def n_levels(self) -> int:
        return len(self.edges) or len(self.categories) + 1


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
        return sorted(self.feature.categories[level] for level in np.flatnonzero(self.chosen).tolist())

    @property
    def range(self) -> Range:
        first, last = np.flatnonzero(self.chosen)[[0, -1]].tolist()
        ends = self.feature.edges[first], self.feature.edges[last + 1]
        low, high = (None if math.isinf(end) else end for end in ends)
        return low, high

    def in_words(self) -> str:
        if self.values:
            return f"{self.feature.name} is {' or '.join(value or 'missing' for value in self.values)}"
        low, high = self.range
        if low is None:
            return f"{self.feature.name} is {'not missing' if high is None else f'below {written_number(high)}'}"
        if high is None:
            return f"{self.feature.name} is {written_number(low)} or more"
        if not self.feature.is_whole:
            return f"{self.feature.name} is from {written_number(low)} to below {written_number(high)}"
        span = written_number(low) if high == low + 1 else f"from {written_number(low)} to {written_number(high - 1)}"
        return f"{self.feature.name} is {span}"


def cut_features(columns: Mapping[str, Floats | Labels]) -> tuple[list[Feature], list[str]]:
    """The features to search, and the names of those that only identify rows."""
    features, identifiers = [], []
    for name, column in columns.items():
        if not isinstance(column, Labels) and _NAMES_AN_ID.search(name):
            # Such numbers are names, and a range of them means nothing.
            distinct, codes = np.unique(column, return_inverse=True)
            is_many = len(distinct) > len(column) / 2
            keys = (MISSING_LABEL if math.isnan(each) else written_number(each) for each in distinct.tolist())
            column = Labels(codes, [""] * len(distinct) if is_many else list(keys))
        if _identifies_rows(column):
            identifiers.append(name)
        else:
            features.append(_of_labels(name, column) if isinstance(column, Labels) else _of_numbers(name, column))
    return features, identifiers


def _identifies_rows(column: Floats | Labels) -> bool:
    """Labels that hardly repeat, or whole numbers that count the rows."""
    if isinstance(column, Labels):
        return bool(np.count_nonzero(np.bincount(column.codes)) > len(column) / 2)
    if not _is_whole(column[:100]) or not _is_whole(column):
        return False
    with np.errstate(invalid="ignore"):
        steps = np.diff(np.sort(column))
    return bool(len(steps) and steps.min() > 0 and (np.median(steps) == 1 or (np.diff(column) > 0).all()))


def _is_whole(values: Floats) -> bool:
    return not (values > np.floor(values)).any()


def _of_labels(name: str, labels: Labels) -> Feature:
    counts = np.bincount(labels.codes, minlength=len(labels.keys))
    frequent = np.argsort(-counts, kind="stable")[: min(_MOST_CATEGORIES, np.count_nonzero(counts))]
    level_of = np.full(len(counts), len(frequent), np.uint8)
    level_of[frequent] = np.arange(len(frequent))
    return Feature(name, level_of.take(labels.codes), categories=[labels.keys[code] for code in frequent.tolist()])


def _of_numbers(name: str, values: Floats) -> Feature:
    some = values[:: max(len(values) // _MOST_ROWS_FOR_EDGES, 1) | 1]
    distinct = np.unique(some[np.isfinite(some)]) + 0.0
    edges = distinct[1:].tolist() if len(distinct) <= 2 * _BINS else _short(quantile_edges(some, _BINS))
    levels = np.zeros(len(values), np.uint8)
    for edge in edges:  # several times quicker than a binary search for each row
        levels += values >= edge
    levels[np.isnan(values)] = len(edges) + 1
    return Feature(name, levels, [-math.inf, *edges, math.inf], is_whole=_is_whole(some) and _is_whole(values))


def _short(edges: Floats) -> list[float]:
    """Each with no more digits than set it well apart from its neighbours."""
    if len(edges) < 2:
        return [float(edge) for edge in edges]
    with np.errstate(all="ignore"):
        gaps = np.diff(edges)
        powers = np.floor(np.log10(np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))))
    digits = (-np.nan_to_num(powers).clip(-300, 300)).astype(int).tolist()
    rounded = [round(edge, n) for edge, n in zip(edges.tolist(), digits, strict=True)]
    return sorted({edge + 0.0 for edge in rounded if math.isfinite(edge)})
