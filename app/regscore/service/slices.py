"""The scores of one slice of the rows: all of them, or the groups of one label list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.intervals import Uncertainty
from regscore.core.inference.schemes import ResamplingScheme
from regscore.core.inference.verdicts import (
    ScoreDifference,
    Verdicts,
    differences,
    judge_differences,
)
from regscore.core.messages import Message, Note
from regscore.core.metrics.causes import UndefinedCauses, explain_undefined
from regscore.core.phrases import counted, listed, quoted
from regscore.core.statistics.base import Reduction, Statistics
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import ABSOLUTE_ERROR, SQUARED_ERROR
from regscore.service.models import Models
from regscore.service.plan import Plan

WHOLE = ""  # the name of the slice that holds all rows; a label list cannot have it
# On the axis of outputs, the place of the only output, or of the average of several.
OVERALL = 0

_LARGEST_MISS = Reduction("max", ABSOLUTE_ERROR)
_SUM_OF_SQUARES = Reduction("sum", SQUARED_ERROR)
_NO_ROWS = Note(
    UndefinedCode.NO_ROWS,
    "There are no rows to score: none came, or each had a missing value or a weight of zero.",
)


@dataclass(kw_only=True)
class ScoredSlice:
    """The scores of each model in each group. The slice of all rows has a single group."""

    plan: Plan
    by: str  # the name of the label list, or WHOLE
    keys: Sequence[str]  # of each group
    sizes: Integers  # the rows of each group
    scores: Floats  # (models, measures, outputs, groups)
    # By (model, measure), for each score that is undefined in some output or group.
    causes: dict[tuple[int, int], UndefinedCauses] = field(default_factory=dict)
    # (models, groups). None if no row was dropped, and NaN where it is not known.
    answer_rates: Floats | None = None
    # An upper bound on the share of any model's squared error that a single row holds. It is
    # known only for the slice of all rows, and for a plan that reads squared errors.
    largest_share: float = 0
    own_sizes: Integers | None = None  # (models, groups), where each model has rows of its own
    # By challenger, where variants are compared within strata: the baseline's scores and the
    # challenger's, both weighted to the same mix of strata. Shaped (2, measures, groups).
    compared_scores: dict[int, Floats] = field(default_factory=dict)
    uncertainty: Uncertainty | None = None
    resampling: ResamplingScheme | None = None
    verdicts: Verdicts | None = None
    notes: list[Note] = field(default_factory=list)

    @property
    def n_models(self) -> int:
        return len(self.scores)

    @property
    def n_rows(self) -> int:
        """The rows of all the groups together."""
        return int(self.sizes.sum())

    def judge(self, models: Models, margin: float) -> None:
        """Fill in `verdicts`, for models that were scored on the same rows."""
        assert self.uncertainty is not None
        intervals = self.uncertainty.of_differences
        assert intervals is not None
        measures = self.plan.measures
        overall = self.scores[:, :, :1]  # The axis of outputs stays, with only the overall score.
        figures = np.array(
            [differences(overall, measures, models.baseline), intervals.low, intervals.high]
        )
        for model, measure in models.shared:  # Shared columns cannot tell two models apart.
            figures[:, model, measure] = np.nan
        difference, low, high = figures
        verdicts = judge_differences(
            difference, low, high, measures, overall[models.baseline], margin
        )
        own = self.uncertainty.of_scores
        self.verdicts = verdicts.with_possible_shares(
            own_low=own.low[:, :, :1], baseline_high=own.high[models.baseline, :, :1]
        )

    def difference(self, model: int, measure: int) -> ScoreDifference:
        """A model's difference from the baseline in the first group, such as that of all rows."""
        assert self.verdicts is not None
        at = (model, measure, OVERALL, 0)
        return self.verdicts.difference_at(self.plan.measures[measure], at)

    def sizes_of(self, model: int) -> Integers:
        return self.sizes if self.own_sizes is None else self.own_sizes[model]

    def answer_rate_of(self, model: int) -> Floats:
        if self.answer_rates is None:
            return np.ones(len(self.keys))
        rates: Floats = self.answer_rates[model]
        return rates

    def why_undefined(self, model: int, measure: int, place: int, group: int) -> Note:
        """Why a score is NaN. `place` is on the axis of outputs, where their average is first."""
        if not self.sizes_of(model)[group]:
            return _NO_ROWS
        output = max(place - 1, 0)
        opening = Message()
        is_average = place == OVERALL and self.plan.n_output_scores > 1
        undefined_outputs = np.flatnonzero(np.isnan(self.scores[model, measure, 1:, group]))
        if is_average and len(undefined_outputs):
            output = int(undefined_outputs[0])
            name = quoted(self.plan.output_names[output])
            opening = Message("Output {} is undefined, so the average is too. ", name)
        causes = self.causes[model, measure]
        return Note(causes.case(output, group).code, opening + causes.message(output, group))

    def name_groups(self, which: Mask) -> Message:
        """The marked groups in words, such as "2 groups of 'region' ('east' and 'west')"."""
        keys = [self.keys[group] for group in np.flatnonzero(which).tolist()]
        return groups_in_words(self.by, keys)

    def where(self, which: Mask) -> Message:
        """The marked groups after " in ", to follow a noun. Empty for the slice of all rows."""
        if self.by == WHOLE:
            return Message()
        return Message(" in {}", self.name_groups(which))


def groups_in_words(by: str, keys: Sequence[str]) -> Message:
    return Message("{} of {} ({})", counted(len(keys), "group"), quoted(by), listed(keys))


def score_rows(plan: Plan, by: str, keys: Sequence[str], dataset: Dataset) -> ScoredSlice:
    """Score each model in each group of the dataset, with no intervals or verdicts yet."""
    expected = plan.metric_set.usual_reductions
    if by == WHOLE and plan.reads_squares and _LARGEST_MISS not in expected:
        expected = [*expected, _LARGEST_MISS]
    models = (statistics_of(dataset, model, expected) for model in range(len(dataset.predictions)))
    return score_statistics(plan, by, keys, dataset.grouping.sizes, models)


def score_statistics(
    plan: Plan, by: str, keys: Sequence[str], sizes: Integers, models: Iterable[Statistics]
) -> ScoredSlice:
    """As `score_rows`, from each model's statistics. These may be those of a summary."""
    scores = []
    causes = {}
    largest_share = 0.0
    for model, statistics in enumerate(models):
        own_scores = plan.metric_set.score(statistics)
        scores.append(own_scores)
        if by == WHOLE and plan.reads_squares:
            largest_share = max([largest_share, *_shares_of_largest_misses(statistics)])
        for measure in _undefined_measures(own_scores):
            shape = (len(plan.output_names), len(keys))
            causes[model, measure] = explain_undefined(plan.measures[measure], statistics, shape)
    return ScoredSlice(
        plan=plan,
        by=by,
        keys=keys,
        sizes=sizes,
        scores=np.array(scores),
        causes=causes,
        largest_share=largest_share,
    )


def without_rows(plan: Plan, by: str, keys: Sequence[str], n_models: int) -> ScoredSlice:
    """A slice whose groups have no rows, so that every score is NaN."""
    shape = (n_models, len(plan.measures), plan.n_output_scores, len(keys))
    return ScoredSlice(
        plan=plan,
        by=by,
        keys=keys,
        sizes=np.zeros(len(keys), np.intp),
        scores=np.full(shape, np.nan),
        uncertainty=Uncertainty.absent(shape),
    )


def _undefined_measures(scores: Floats) -> list[int]:
    """The measures that have a NaN. `scores` is shaped (measures, outputs, groups)."""
    is_undefined = np.isnan(scores)
    if not np.count_nonzero(is_undefined):
        return []
    positions: list[int] = np.flatnonzero(is_undefined.any(axis=(1, 2))).tolist()
    return positions


def _shares_of_largest_misses(statistics: Statistics) -> list[float]:
    """For each output that has any error, the largest miss's share of the squared error."""
    misses = statistics.reduce(*_LARGEST_MISS)[:, 0].tolist()
    totals = statistics.reduce(*_SUM_OF_SQUARES)[:, 0].tolist()
    # Dividing first keeps the square from overflowing.
    return [miss / total * miss for miss, total in zip(misses, totals, strict=True) if total]
