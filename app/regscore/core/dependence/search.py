"""The dependence of a dataset's rows, as far as its labels and times do not already say it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import Autocorrelation, Persistence
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.dependence.losses import (
    LossSeries,
    centred_within,
    means_by_time,
    squashed,
)
from regscore.core.dependence.neighbours import (
    FEWEST_VALUES,
    autocorrelation_of,
    most_models_have_alike_neighbours,
    neighbours_are_alike,
)
from regscore.core.dependence.repeats import first_row_of_each
from regscore.core.dependence.sorting import is_merely_sorted
from regscore.core.inference.sampling_units import SamplingUnits

# Rows that are stored group by group are compared within each group, if the groups are few and,
# on average, large.
_MOST_SORTED_GROUPS = 30
_FEWEST_ROWS_IN_A_SORTED_GROUP = 30


@dataclass(frozen=True, kw_only=True)
class DependenceSearch:
    dataset: Dataset
    series: LossSeries
    # The signed errors. If their neighbours are alike, less evidence is asked of `series`.
    errors: Floats
    groups: Iterable[Labels] = ()  # the label lists by which the rows may be sorted

    def without_repeats(self, cases: Integers) -> "DependenceSearch":
        """Keeps the first row of each case. Repeats would make a chance likeness seem sure."""
        rows = np.sort(first_row_of_each(cases))
        return DependenceSearch(
            dataset=self.dataset.select(rows, Grouping.single(len(rows))),
            series=self.series.map(lambda values: values[:, rows]),
            errors=self.errors[:, rows],
            groups=(labels.select(rows) for labels in self.groups),
        )

    def along_rows(self) -> Persistence | None:
        """Whether each row's loss resembles that of the row stored before it.

        None if the rows are too few, or if their order means nothing.
        """
        dataset = self.dataset
        if dataset.n_rows < FEWEST_VALUES or is_merely_sorted(dataset):
            return None
        series = self._squashed_series
        errors = self._squashed_errors
        n_means_removed = 1
        if (sorted_groups := self._sorted_groups()) is not None:
            centred = partial(centred_within, codes=sorted_groups.codes)
            series = series.map(centred)
            errors = centred(errors)
            n_means_removed = _count_runs(sorted_groups)

        pairs = _pairs_taken_as_independent(dataset)
        if pairs is None:
            return _persistence_of(series, errors, n_means_removed)

        def between_units(values: Floats) -> Autocorrelation:
            is_seen = neighbours_are_alike(values, pairs, n_means_removed)
            return Autocorrelation(is_seen, outlasts_span=np.zeros_like(is_seen))

        return series.persistence(between_units)

    def over_time(self) -> Persistence | None:
        """Whether the mean loss at each time resembles that at the time before.

        None if the rows are too few, or have no times.
        """
        if "time" not in self.dataset.times or self.dataset.n_rows < FEWEST_VALUES:
            return None
        _, time_of_row = np.unique(self.dataset.times["time"], return_inverse=True)
        by_time = partial(means_by_time, time_of_row=time_of_row)
        return _persistence_of(self._squashed_series.map(by_time), by_time(self._squashed_errors))

    @cached_property
    def _squashed_series(self) -> LossSeries:
        return self.series.map(squashed)

    @cached_property
    def _squashed_errors(self) -> Floats:
        return squashed(self.errors)

    def _sorted_groups(self) -> Labels | None:
        """The labels by which the rows are stored group after group, if there are such.

        A file that lists one region after another has alike neighbours for that reason alone.
        """
        for labels in self.groups:
            n_runs = _count_runs(labels)
            has_one_run_each = n_runs <= len(labels.keys)
            are_few = 1 < n_runs <= _MOST_SORTED_GROUPS
            are_large = len(labels) >= n_runs * _FEWEST_ROWS_IN_A_SORTED_GROUP
            if has_one_run_each and are_few and are_large:
                return labels
        return None


def _count_runs(labels: Labels) -> int:
    """A run is a stretch of consecutive rows with one label."""
    return 1 + int(np.count_nonzero(labels.codes[1:] != labels.codes[:-1]))


def _persistence_of(series: LossSeries, errors: Floats, n_means_removed: int = 1) -> Persistence:
    is_suspected = most_models_have_alike_neighbours(errors, n_means_removed)
    test = partial(autocorrelation_of, n_means_removed=n_means_removed, is_suspected=is_suspected)
    return series.persistence(test)


def _pairs_taken_as_independent(dataset: Dataset) -> Mask | None:
    """For each row but the last, whether it is resampled apart from the next.

    Rows of one cluster or one block of time may be as alike as they like. None if there are no
    clusters and no times, so that every pair counts.
    """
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
