"""The dependence of a dataset's rows, as far as its labels and times do not already say it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import Persistence
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.dependence.losses import centred_within, losses_of, means_by_time, tamed
from regscore.core.dependence.neighbours import (
    FEWEST_VALUES,
    neighbours_are_alike,
    persistence_of,
)
from regscore.core.dependence.sorting import is_merely_sorted
from regscore.core.inference.sampling_units import SamplingUnits

# Rows that are stored group by group, in no more groups than this, are compared within them.
_MOST_SORTED_GROUPS = 30
_FEWEST_IN_A_SORTED_GROUP = 30


@dataclass(frozen=True, kw_only=True)
class DependenceSearch:
    dataset: Dataset
    # Each is shaped (models, rows). The first is for the scores, and a second for the differences.
    series: Sequence[Floats]
    # With their signs, they show a likeness that is too weak to be sure of in the series.
    errors: Floats
    groups: Iterable[Labels] = ()

    def without_repeats(self, cases: Integers) -> "DependenceSearch":
        """On the first row of each case. Repeats would make a chance likeness seem sure."""
        rows = np.sort(np.unique(cases, return_index=True)[1])
        return DependenceSearch(
            dataset=self.dataset.select(rows, Grouping.single(len(rows))),
            series=[each[:, rows] for each in self.series],
            errors=self.errors[:, rows],
            groups=(labels.select(rows) for labels in self.groups),
        )

    def along_rows(self) -> list[Persistence]:
        dataset = self.dataset
        if dataset.n_rows < FEWEST_VALUES or is_merely_sorted(dataset):
            return []
        (errors, *series), n_means = self._within_sorted_groups(self._tamed)
        pairs = _pairs_taken_as_independent(dataset)
        if pairs is None:
            return _persistence_of_each(series, errors, n_means)
        never = np.zeros(len(series[0]), bool)
        return [Persistence(neighbours_are_alike(each, pairs, n_means), never) for each in series]

    def over_time(self) -> list[Persistence]:
        if "time" not in self.dataset.times or self.dataset.n_rows < FEWEST_VALUES:
            return []
        errors, *series = means_by_time(self._tamed, self.dataset.times["time"])
        return _persistence_of_each(series, errors)

    @cached_property
    def _tamed(self) -> list[Floats]:
        return [tamed(each) for each in (self.errors, *self.series)]

    def _within_sorted_groups(self, series: list[Floats]) -> tuple[list[Floats], int]:
        """A file that lists one region after another has alike neighbours for that reason alone."""
        for labels in self.groups:
            n_runs = 1 + int(np.count_nonzero(labels.codes[1:] != labels.codes[:-1]))
            are_large = len(labels) >= n_runs * _FEWEST_IN_A_SORTED_GROUP
            if 1 < n_runs <= min(len(labels.keys), _MOST_SORTED_GROUPS) and are_large:
                return [centred_within(each, labels.codes) for each in series], n_runs
        return series, 1


def series_of_models(dataset: Dataset, baseline: int | None, *, signed: bool) -> list[Floats]:
    """For models that share their rows."""
    losses = losses_of(dataset, signed=signed)
    if baseline is None:
        return [losses]
    with np.errstate(all="ignore"):
        return [losses, losses - losses[baseline]]


def _persistence_of_each(
    series: Sequence[Floats], errors: Floats, n_means_removed: int = 1
) -> list[Persistence]:
    suspect = neighbours_are_alike(errors, n_means_removed=n_means_removed).mean() >= 0.5
    return [persistence_of(each, n_means_removed, suspect=bool(suspect)) for each in series]


def _pairs_taken_as_independent(dataset: Dataset) -> Mask | None:
    """Neighbours that are resampled together may be as alike as they like. None where none are."""
    has_times = "time" in dataset.times
    if dataset.clusters is None and not has_times:
        return None
    pairs = np.ones(dataset.n_rows - 1, bool)
    if dataset.clusters is not None:
        pairs &= np.diff(dataset.clusters.codes) != 0
    if has_times:
        blocks, _ = SamplingUnits.time_blocks(dataset)
        pairs &= np.diff(blocks.row_codes()) != 0
    return pairs
