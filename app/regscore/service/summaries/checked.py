"""A summary with the options that it is to answer. It is scored by the same formulas as rows."""

from functools import partial

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.data.grouping import Grouping
from regscore.core.errors import InputError
from regscore.core.inference.bootstrap import build_intervals
from regscore.core.inference.intervals import EffectiveSizes, IntervalOptions, Uncertainty
from regscore.core.inference.populations import MomentPopulation
from regscore.core.inference.resampling import replicate
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.inference.schemes import ResamplingScheme
from regscore.core.inference.withholding import Withheld
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.core.statistics.moments import Moments
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.cautions import standing_cautions
from regscore.service.models import Models
from regscore.service.notes.on_dependence import ALIKE_NEIGHBOURS, REPEATS
from regscore.service.plan import Plan, interval_options
from regscore.service.slices import WHOLE, ScoredSlice, score_statistics, without_rows
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of
from regscore.service.workload import BootstrapSize, enforce_result_size

_DEALT_AT_RANDOM = (
    "The rows behind these summaries depend on each other, but were dealt into buckets at random, "
    "so the intervals are too narrow. Summarize the rows again."
)


class CheckedSummary:
    def __init__(self, summary: Summary, options: Options, limits: Limits) -> None:
        """`options` holds the gates, and may spell the summary's metrics in its own way."""
        self._summary = summary
        self.n_dropped = summary.n_dropped
        given = options.given() | {"baseline": summary.options.baseline}
        self.options = summary.options.changed(**given)
        self.cautions = standing_cautions(summary.cautions, summary.n_rows, options)
        self._shown = {caution.code for caution in self.cautions}
        self.notes = [*summary.notes, *self._notes_on_dependence()]
        self.plan = summary.plan(self.options)
        self.models = self._models()
        grouped = {by: part for by, part in summary.slices.items() if by != WHOLE}
        self.dropped_keys = {by: part.dropped_keys for by, part in grouped.items()}
        keys_by_list = {by: part.keys for by, part in grouped.items()}
        enforce_result_size(self.plan, keys_by_list, summary.models, limits)
        self._check_gates_are_held()

    def bootstrap_sizes(self) -> list[BootstrapSize]:
        cell_counts = [len(part.cells) for part in self._summary.slices.values()]
        return [BootstrapSize(n_buckets=count, n_rows=count) for count in cell_counts]

    def score(self, by: str, plan: Plan, models: Models | None) -> ScoredSlice:
        summary = self._summary
        part = summary.slices[by]
        if part.keys:
            groups = part.pooled_by_group(plan.metric_set.all_reductions)
            scored = score_statistics(plan, by, part.keys, groups[0].sizes, groups)
            if intervals := interval_options(self.options):
                scored.uncertainty = self._uncertainty(part, scored, intervals, models)
                scored.resampling = self._scheme(part, int(scored.sizes[0]))
        else:
            scored = without_rows(plan, by, [WHOLE] if by == WHOLE else [], len(part.models))
        if summary.weighted:
            scored.largest_share = 0  # A summary does not know the weight of its largest miss.
        if models is not None:
            scored.judge(models, self.options.margin or 0)
        if summary.n_dropped or not summary.n_rows:
            scored.answer_rates = self._answer_rates(by, len(scored.keys))
        return scored

    def _models(self) -> Models | None:
        summary = self._summary
        if summary.options.baseline:
            shared = {name: set(inputs) for name, inputs in summary.models.items()}
            return Models.sharing(shared, summary.options.baseline, self.plan)
        return None

    def _check_gates_are_held(self) -> None:
        for index, gate in enumerate(self.plan.gates):
            subject = gate.subject
            if isinstance(subject, Measure) and not self._summary.holds(subject):
                reductions_of([subject], "gates")  # It refuses a metric that no summary can hold.
                message = Message(
                    "The summaries cannot give {} for {}. List it in {} when you summarize.",
                    subject.name,
                    quoted(gate.rule),
                    option("metrics"),
                )
                raise InputError(ErrorCode.METRIC_NOT_SUMMARIZED, message, "gates", index)

    def _answer_rates(self, by: str, n_groups: int) -> Floats:
        """A summary knows them for all the rows, and not for groups."""
        answered = self._summary.answers[:-1, np.newaxis]
        if by != WHOLE:
            return np.full((len(answered), n_groups), np.nan)
        with np.errstate(invalid="ignore"):
            rates: Floats = answered / self._summary.answers[-1]
        return rates

    def _uncertainty(
        self,
        part: SummarySlice,
        scored: ScoredSlice,
        options: IntervalOptions,
        models: Models | None,
    ) -> Uncertainty:
        if part.n_buckets == 1:
            return Uncertainty.absent(scored.scores.shape, Withheld.NO_BUCKETS)
        cells_by_group = Grouping(np.bincount(part.groups))
        n_rows = scored.sizes.astype(np.float64)
        n_units = n_rows  # Only rows that are alike and independent are known to be as many units.
        if self._summary.weighted or self._summary.clustered:
            n_units = _effective_buckets(part.models[0], cells_by_group)
        replicates_of = partial(
            replicate,
            MomentPopulation(part.models, cells_by_group),
            scored.plan.metric_set,
            resamples=options.resamples,
            seed=options.seed,
        )
        sizes = EffectiveSizes(units=n_units, rows=n_rows)
        baseline = None if models is None else models.baseline
        measures = scored.plan.measures
        found = build_intervals(replicates_of, sizes, scored.scores, measures, options, baseline)
        if NoteCode.PERSISTENT_ERRORS in self._shown and not options.is_about_these_times:
            for intervals in found.all_intervals:
                intervals.withhold(intervals.is_given, Withheld.PERSISTENT)
        return found

    def _scheme(self, part: SummarySlice, n_rows: int) -> ResamplingScheme | None:
        if part.n_buckets == 1:
            return None
        if not self._summary.clustered:
            return ResamplingScheme("row", n_rows)
        unit = "row_block" if NoteCode.AUTOCORRELATED_ERRORS in self._shown else "bucket"
        return ResamplingScheme(unit, int(np.count_nonzero(part.groups == 0)))

    def _notes_on_dependence(self) -> list[Note]:
        notes = [note for note in (ALIKE_NEIGHBOURS, REPEATS) if note.code in self._shown]
        if self._summary.clustered:
            return notes
        return [Note(note.code, _DEALT_AT_RANDOM) for note in notes]


def _effective_buckets(cells: Moments, by_group: Grouping) -> Floats:
    largest_exponent = by_group.broadcast(by_group.maximum(cells.weight_exponent))
    weights = np.ldexp(cells.total_weight, cells.weight_exponent - largest_exponent)
    return SamplingUnits(by_group).effective_count(weights)
