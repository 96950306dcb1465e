"""A summary in memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.crossings import Crossings
from regscore.core.data.labels import in_reply_order
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.slicing_keys import in_slicing_order
from regscore.core.errors import InputError
from regscore.core.messages import Note
from regscore.core.metrics.inputs import PredictionForm
from regscore.core.metrics.measure import Measure
from regscore.core.statistics.base import Reduction, distinct_reductions
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.terms import PREDICTION
from regscore.core.statistics.timeline import Timeline
from regscore.schemas.options import Options
from regscore.schemas.replies import JoinCounts
from regscore.service.cautions import Caution
from regscore.service.plan import Plan, make_plan
from regscore.service.slices import WHOLE
from regscore.service.summaries.dropped_answers import DroppedAnswers

# What a reference holds beyond its metrics, so that a shift in the predictions can be seen.
PREDICTION_MOMENTS = [
    Reduction("sum", PREDICTION),
    Reduction("residual", PREDICTION),
    Reduction("covariance", PREDICTION, PREDICTION),
]


class SummarySlice(NamedTuple):
    """The moments of one slice, cell by cell.

    A cell holds the rows of one group that fell into one bucket. A summary with no intervals has
    one bucket, so a cell is then a whole group.
    """

    keys: Sequence[str]
    n_buckets: int
    # The code of each cell that has rows, ascending: its group's place × n_buckets + its bucket.
    cells: Integers
    models: Sequence[Moments]  # each with an entry for each cell
    dropped_keys: Sequence[str] = ()  # of groups that had rows, all of them dropped
    timeline: Timeline | None = None  # All slices of a summary have one, or none does.

    @property
    def groups(self) -> Integers:
        """The group of each cell, as its place among the keys."""
        return self.cells // self.n_buckets

    def pooled_by_group(self, reductions: Sequence[Reduction]) -> Sequence[Moments]:
        """Each model's moments, with the buckets of each group pooled."""
        if self.n_buckets == 1:
            return self.models
        return [moments.pooled(self.groups, reductions) for moments in self.models]


@dataclass(frozen=True, kw_only=True)
class Summary:
    options: Options  # its `confidence` says whether it has buckets
    n_outputs: int
    weighted: bool
    n_dropped: int
    slices: dict[str, SummarySlice]  # all rows first, then each label list
    # For each model, how many rows have a truth and a prediction; and last, how many have a truth.
    # NaN if the counts were not stored.
    answers: Floats
    dropped_answers: Mapping[str, DroppedAnswers] = field(default_factory=dict)  # by label list
    levels: Sequence[float] = ()  # of the quantiles that its metrics read
    sampled: bool = False  # whether every model gave samples
    clustered: bool = False  # whether rows that belong together were kept in one bucket
    # For a comparison: each model, with those of its inputs that are the baseline's too.
    models: Mapping[str, Sequence[str]] = field(default_factory=dict)
    join: JoinCounts | None = None  # if all its rows were joined by id
    notes: Sequence[Note] = ()  # on what only the rows showed
    cautions: Sequence[Caution] = ()
    crossings: Sequence[Crossings] = ()  # of the bounds, in rows that were read here

    @property
    def n_rows(self) -> int:
        return int(np.sum(self.slices[WHOLE].models[0].sizes))

    def answer_rates(self, by: str) -> Floats:
        """The share of the rows with a truth that have a prediction, shaped (models, groups)."""
        counts = self.answers[:, np.newaxis] if by == WHOLE else self._answers_in_groups(by)
        with np.errstate(invalid="ignore"):
            rates: Floats = counts[:-1] / counts[-1]
        return rates

    def _answers_in_groups(self, by: str) -> Floats:
        """`answers` for each group. NaN if a summary does not say which groups lost rows."""
        part = self.slices[by]
        dropped = self.dropped_answers.get(by, {})
        n_accounted_for = self.n_rows + sum(counts[-1] for counts in dropped.values())
        if n_accounted_for != self.answers[-1]:
            return np.full((len(self.answers), len(part.keys)), np.nan)

        answers = np.zeros((len(self.answers), len(part.keys)))
        # A row that was scored has a truth, and a prediction of every model.
        answers += np.bincount(part.groups, part.models[0].sizes)
        for group, key in enumerate(part.keys):
            answers[:, group] += dropped.get(key, 0)
        return answers

    @property
    def is_empty(self) -> bool:
        """Whether it was made of no rows at all. It then knows neither outputs nor columns."""
        return not (self.n_rows or self.n_dropped)

    @property
    def has_prediction_moments(self) -> bool:
        held = self.slices[WHOLE].models[0].values
        return all(each.key in held for each in PREDICTION_MOMENTS)

    def holds(self, measure: Measure) -> bool:
        """Whether the summary has all the reductions that the measure reads."""
        held = self.slices[WHOLE].models[0].values
        reductions = measure.reductions
        return reductions is not None and all(each.key in held for each in reductions)

    def in_order(self, by: str, keys: Iterable[str]) -> list[str]:
        """Some keys of the slice `by`, in the order in which a reply lists them."""
        if by in (self.options.by or ()):
            return in_slicing_order(keys, parse_slicing(by))
        return in_reply_order(keys)

    def plan(self, options: Options | None = None) -> Plan:
        """The plan for scoring the summary, with its own options unless others are given."""
        levels = () if self.sampled else tuple(self.levels)
        form = PredictionForm(has_bounds=True, levels=levels, has_samples=self.sampled)
        n_models = len(self.models) or 1
        return make_plan(options or self.options, self.n_outputs, [form] * n_models)


def reductions_of(measures: Sequence[Measure], field: str = "metrics") -> list[Reduction]:
    """What a summary must hold to give the measures. One that needs the rows is refused."""
    reductions: list[Reduction] = []
    for measure in measures:
        if measure.reductions is None:
            message = (
                f"{measure.name} needs the rows themselves, so a summary cannot give it. "
                "Evaluate the rows."
            )
            raise InputError(ErrorCode.NOT_MERGEABLE, message, field)
        reductions += measure.reductions
    return distinct_reductions(reductions)
