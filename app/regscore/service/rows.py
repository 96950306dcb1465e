"""A request's rows, once they are checked, and how a slice of them is scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.columns import Columns, ModelColumns, NumberColumn
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import Dependence
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.inference.intervals import IntervalOptions
from regscore.core.inference.sampling_units import MOST_UNBUCKETED
from regscore.core.inference.schemes import estimate_uncertainty
from regscore.core.messages import Message, Note
from regscore.core.phrases import quoted
from regscore.schemas.options import Options
from regscore.service.models import Models
from regscore.service.plan import Plan, interval_options
from regscore.service.slices import WHOLE, ScoredSlice, score_rows, without_rows
from regscore.service.sums.summation import Summation
from regscore.service.variants import score_variants
from regscore.service.workload import BootstrapSize


class AnswerCounts(NamedTuple):
    """The two sides of an answer rate, each shaped (models, groups)."""

    answered: Floats  # the rows that have a truth and the model's prediction
    with_truth: Floats  # the rows that have a truth, and that the model was asked about


@dataclass(kw_only=True)
class CheckedRows:
    options: Options
    plan: Plan
    models: Models | None
    columns: Columns  # as they were sent
    dataset: Dataset  # without the rows that were dropped
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[NumberColumn, Mask]  # for each column with a gap, the rows that have a value
    notes: Sequence[Note]
    # For a monitor whose truth was joined: the columns of all predictions, even unmatched ones.
    with_unlabelled: Columns | None = None
    summation: Summation | None = None  # With `sum_by`, a row of `columns` or `dataset` is a sum.

    @property
    def n_dropped(self) -> int:
        if self.summation is not None:
            return self.summation.n_dropped
        return self.columns.n_rows - self.dataset.n_rows

    @property
    def label_lists(self) -> list[str]:
        """The names of the lists that cut the rows into groups."""
        return list(self.columns.groups)

    @property
    def dropped_keys(self) -> dict[str, list[str]]:
        """For each label list, the groups whose rows were all dropped."""
        if self.kept is None:
            return {by: [] for by in self.columns.groups}
        return {by: self.labels_of(by).unused_keys() for by in self.columns.groups}

    def is_cut_by_truth(self, by: str) -> bool:
        """Whether a label list is a slicing of `y_true`, alone or crossed with other columns."""
        is_slicing = by in (self.options.by or ())
        return is_slicing and any(cut.name.casefold() == "y_true" for cut in parse_slicing(by))

    def labels_of(self, by: str) -> Labels:
        """A label list, for the rows that are scored."""
        sent = self.columns.groups[by]
        return sent if self.kept is None else sent.select(self.kept)

    def index_as_sent(self, row: int) -> int:
        """The index in the request of a row of the dataset."""
        return row if self.kept is None else int(self.kept[row])

    def whose(self, model: int) -> Message:
        """Words such as " of 'ridge'", to follow a noun. Empty for one model, and for variants."""
        if not self.columns.model_names:
            return Message()
        return Message(" of {}", quoted(self.columns.model_names[model]))

    def bootstrap_sizes(self) -> list[BootstrapSize]:
        """The size of each bootstrap that scoring these rows will run."""
        n_rows = self.dataset.n_rows
        group_counts = [1, *(len(labels.keys) for labels in self.columns.groups.values())]
        of_slices = []
        for n_groups in group_counts:
            n_buckets = min(n_rows, n_groups * MOST_UNBUCKETED)
            of_slices.append(BootstrapSize(n_buckets, n_rows, n_groups))

        is_two_way = "time" in self.dataset.times and bool(self.dataset.labels)
        n_runs = 3 if is_two_way else 1  # by time, by label, and by both
        if self.dataset.dependence.neighbours_are_alike:
            n_runs += 1
        if self.dataset.dependence.cases is not None:
            n_runs += 1
        return of_slices * n_runs

    def score(self, by: str, plan: Plan, models: Models | None) -> ScoredSlice:
        """Score the groups of the label list `by`, or all rows for `WHOLE`."""
        keys: Sequence[str] = [WHOLE]
        dataset = _for_a_monitor(self.dataset) if self.options.reference else self.dataset
        if by != WHOLE:
            keys, dataset = dataset.grouped(self.labels_of(by))

        intervals = interval_options(self.options)
        margin = self.options.margin or 0
        if models and intervals and self.columns.variant is not None:
            scored = score_variants(plan, by, keys, dataset, models, intervals, margin)
        else:
            scored = _score_on_shared_rows(plan, by, keys, dataset, models, intervals)
            if models is not None:
                scored.judge(models, margin)

        if self.n_dropped or not dataset.n_rows:
            scored.answer_rates = self._answer_rates(by)
        return scored

    @np.errstate(invalid="ignore")
    def _answer_rates(self, by: str) -> Floats:
        """Of each model, in each group that is scored."""
        answered, with_truth = self.count_answers(by)
        rates = answered / with_truth
        return rates if by == WHOLE else rates[:, np.unique(self.labels_of(by).codes)]

    def count_answers(self, by: str, *, by_weight: bool = False) -> AnswerCounts:
        """How many rows each model answered, in each group that was sent.

        With `by_weight`, a row counts by its weight. A row of weight zero never counts.
        """
        columns = self.columns
        worth_of_row = _worth_of_rows(columns, by_weight=by_weight)
        group_of_row: Integers = np.zeros(columns.n_rows, np.intp)
        n_groups = 1
        if by != WHOLE:
            group_of_row = columns.groups[by].codes
            n_groups = len(columns.groups[by].keys)

        def count(rows: Mask | Floats) -> Floats:
            counts = np.bincount(group_of_row, rows * worth_of_row, minlength=n_groups)
            return counts.astype(np.float64)

        answered = []
        with_truth = []
        for was_asked, model in self._asked_of_each_model():
            with_truth.append(count(was_asked * self._n_complete([columns.y_true])))
            needed = [columns.y_true, *model.inputs.values()]
            answered.append(count(was_asked * self._n_complete(needed)))
        return AnswerCounts(np.array(answered), np.array(with_truth))

    def _asked_of_each_model(self) -> list[tuple[Mask, ModelColumns]]:
        """For each model, the rows that it was to predict, and its columns.

        A variant was to predict only its own rows.
        """
        columns = self.columns
        if columns.variant is None or self.models is None:
            return [(np.ones(columns.n_rows, bool), model) for model in columns.models]
        model_of_row = columns.variant.places_among(self.models.names)
        return [(model_of_row == at, columns.models[0]) for at in range(len(self.models.names))]

    def _n_complete(self, needed: Iterable[NumberColumn]) -> Mask | Floats:
        """Whether each row has all the needed values. For a sum, how many of its rows do."""
        if self.summation is not None:
            return self.summation.count_complete(needed)
        has_all = np.ones(self.columns.n_rows, bool)
        for column in needed:
            has_all &= self.present.get(column, True)
        return has_all


def _worth_of_rows(columns: Columns, *, by_weight: bool) -> Floats | Mask | bool:
    """What each row adds to a count of answers. True stands for 1 in every row."""
    if columns.weights is None:
        return True
    weights = columns.weights.values.ravel()
    if not by_weight:
        return np.not_equal(weights, 0)
    known = np.nan_to_num(weights)  # A missing weight is zero.
    shares: Floats = known / known.max()  # so that their sum cannot overflow
    return shares


def _for_a_monitor(dataset: Dataset) -> Dataset:
    """The dataset without its times and its alike neighbours.

    `reference/watched.py` allows for dependence over time in its own way. Where there are times,
    series are not resampled either, since the reference has the same ones.
    """
    labels = dict(dataset.labels)
    if "time" in dataset.times:
        labels.pop("series", None)
    dependence = Dependence(cases=dataset.dependence.cases)
    return replace(dataset, labels=labels, times={}, dependence=dependence)


def _score_on_shared_rows(
    plan: Plan,
    by: str,
    keys: Sequence[str],
    dataset: Dataset,
    models: Models | None,
    intervals: IntervalOptions | None,
) -> ScoredSlice:
    if not dataset.n_rows:
        return without_rows(plan, by, keys, len(dataset.predictions))
    scored = score_rows(plan, by, keys, dataset)
    if intervals is not None:
        baseline = None if models is None else models.baseline
        scored.uncertainty, scored.resampling = estimate_uncertainty(
            dataset, plan.metric_set, scored.scores, intervals, baseline
        )
    return scored
