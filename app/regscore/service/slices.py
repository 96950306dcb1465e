"""The scores of one slicing of the rows: all of them, or the groups of one label list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.dependence import ResamplingScheme
from regscore.core.inference.intervals import Uncertainty
from regscore.core.inference.verdicts import (
    ScoreDifference,
    Verdicts,
    differences,
    judge_differences,
)
from regscore.core.messages import Note
from regscore.core.metrics.causes import UndefinedCauses, explain_undefined
from regscore.core.phrases import counted, listed, quoted
from regscore.core.statistics.base import Reduction, Statistics
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import ABSOLUTE_ERROR, SQUARED_ERROR
from regscore.service.models import Models
from regscore.service.plan import Plan

WHOLE = ""  # the name of the slice that holds all rows; a label list cannot have it

_LARGEST_MISS, _SQUARES = Reduction("max", ABSOLUTE_ERROR), Reduction("sum", SQUARED_ERROR)
_NO_ROWS = Note(
    UndefinedCode.NO_ROWS, "There are no rows to score: none came, or each had a missing value or a weight of zero."
)


@dataclass
class ScoredSlice:
    plan: Plan
    by: str
    keys: Sequence[str]
    sizes: Integers
    scores: Floats  # (models, measures, outputs, groups)
    causes: dict[tuple[int, int], UndefinedCauses]  # by model and measure, for those that are undefined somewhere
    answer_rates: Floats | None = None  # (models, groups); None if no row was dropped, and NaN where unknown
    largest_share: float = 0  # of any model's squared error that one row may hold; weights can only lessen it
    own_sizes: Integers | None = None  # (models, groups), where each model has rows of its own
    uncertainty: Uncertainty | None = None
    resampling: ResamplingScheme | None = None
    verdicts: Verdicts | None = None
    notes: list[Note] = field(default_factory=list)

    def judge(self, models: Models, margin: float) -> None:
        """Give the verdicts on models that were scored on the same rows."""
        assert self.uncertainty is not None
        intervals, overall = self.uncertainty.of_differences, self.scores[:, :, :1]
        assert intervals is not None
        found = np.array([differences(overall, self.plan.measures, models.baseline), intervals.low, intervals.high])
        for model, measure in models.shared:
            found[:, model, measure] = np.nan
        difference, low, high = found
        self.verdicts = judge_differences(difference, low, high, self.plan.measures, overall[models.baseline], margin)

    def change(self, model: int, measure: int) -> ScoreDifference:
        """In the first group."""
        assert self.verdicts is not None
        return self.verdicts.difference_at(self.plan.measures[measure], (model, measure, 0, 0))

    def sizes_of(self, model: int) -> Integers:
        return self.sizes if self.own_sizes is None else self.own_sizes[model]

    def why_undefined(self, model: int, measure: int, place: int, group: int) -> Note:
        """`place` is on the axis of the outputs, where their average comes first."""
        if not self.sizes_of(model)[group]:
            return _NO_ROWS
        output, opening = max(place - 1, 0), ""
        if place == 0 and self.plan.n_output_scores > 1:
            undefined = np.flatnonzero(np.isnan(self.scores[model, measure, 1:, group]))
            if len(undefined):
                output = int(undefined[0])
                opening = f"Output {quoted(self.plan.output_names[output])} is undefined, so the average is too. "
        causes = self.causes[model, measure]
        return Note(causes.cases[causes.first[output, group]].code, opening + causes.message(output, group))

    def name_groups(self, which: Mask) -> str:
        """Some of its groups, for a message."""
        return groups_in_words(self.by, [self.keys[group] for group in np.flatnonzero(which).tolist()])

    def where(self, which: Mask) -> str:
        return "" if self.by == WHOLE else f" in {self.name_groups(which)}"


def groups_in_words(by: str, keys: Sequence[str]) -> str:
    return f"{counted(len(keys), 'group')} of {quoted(by)} ({listed(keys)})"


def score_rows(plan: Plan, by: str, keys: Sequence[str], dataset: Dataset) -> ScoredSlice:
    expected = plan.metric_set.usual_reductions
    if by == WHOLE and plan.reads_squares:
        expected = expected if _LARGEST_MISS in expected else [*expected, _LARGEST_MISS]
    models = (statistics_of(dataset, model, expected) for model in range(len(dataset.predictions)))
    return score_statistics(plan, by, keys, dataset.grouping.sizes, models)


def score_statistics(
    plan: Plan, by: str, keys: Sequence[str], sizes: Integers, models: Iterable[Statistics]
) -> ScoredSlice:
    scores, causes, largest_share = [], {}, 0.0
    for model, statistics in enumerate(models):
        scores.append(plan.metric_set.score(statistics))
        if by == WHOLE and plan.reads_squares:
            misses, totals = (statistics.reduce(*each)[:, 0].tolist() for each in (_LARGEST_MISS, _SQUARES))
            shares = [miss / total * miss for miss, total in zip(misses, totals, strict=True) if total]
            largest_share = max([largest_share, *shares])
        undefined = np.isnan(scores[-1])
        if np.count_nonzero(undefined):
            shape = (len(plan.output_names), len(keys))
            for measure in np.flatnonzero(undefined.any(axis=(1, 2))).tolist():
                causes[model, measure] = explain_undefined(plan.measures[measure], statistics, shape)
    return ScoredSlice(plan, by, keys, sizes, np.array(scores), causes, largest_share=largest_share)


def without_rows(plan: Plan, by: str, keys: Sequence[str], n_models: int) -> ScoredSlice:
    scores = np.full((n_models, len(plan.measures), plan.n_output_scores, len(keys)), np.nan)
    sizes, uncertainty = np.zeros(len(keys), np.intp), Uncertainty.absent(scores.shape)
    return ScoredSlice(plan, by, keys, sizes, scores, {}, uncertainty=uncertainty)
