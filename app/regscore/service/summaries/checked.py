"""A summary with the options that it is to answer. It is scored by the same formulas as rows."""

from collections.abc import Iterator

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.errors import InputError
from regscore.core.inference.intervals import Uncertainty
from regscore.core.inference.sampling_units import BLOCKS
from regscore.core.inference.schemes import ResamplingScheme
from regscore.core.inference.withholding import Withheld
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.core.statistics.timeline import Timeline
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.cautions import standing_cautions
from regscore.service.models import Models
from regscore.service.notes.on_dependence import REPEATS
from regscore.service.plan import Plan, interval_options
from regscore.service.slices import WHOLE, ScoredSlice, score_statistics, without_rows
from regscore.service.summaries.intervals import SummaryBootstrap
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of
from regscore.service.summaries.timelines import persistence_in, without_needless_timelines
from regscore.service.workload import BootstrapSize, enforce_result_size

_DEALT_AT_RANDOM = (
    "The rows behind these summaries depend on each other, but were dealt into buckets at random, "
    "so the intervals are too narrow. Summarize the rows again."
)


class CheckedSummary:
    def __init__(self, summary: Summary, options: Options, limits: Limits) -> None:
        """`options` holds the gates, and may spell the summary's metrics in its own way."""
        self.n_dropped = summary.n_dropped
        given = options.given() | {"baseline": summary.options.baseline}
        self.options = summary.options.changed(**given)
        self.summary = without_needless_timelines(summary, options)
        self.cautions = standing_cautions(summary.cautions, summary.n_rows, options)
        self.notes = [*summary.notes, *self._notes_on_dependence()]
        self.plan = summary.plan(self.options)
        self.models = self._models()
        grouped = {by: part for by, part in summary.slices.items() if by != WHOLE}
        self.label_lists = list(grouped)
        self.dropped_keys = {by: part.dropped_keys for by, part in grouped.items()}
        keys_by_list = {by: part.keys for by, part in grouped.items()}
        enforce_result_size(self.plan, keys_by_list, summary.models, limits)
        self._check_has_gated_metrics()

    def bootstrap_sizes(self) -> list[BootstrapSize]:
        parts = self.summary.slices.values()
        cell_counts = [len(part.cells) for part in parts]
        # A timeline is cut into blocks in two ways, and both are resampled.
        cell_counts += [2 * BLOCKS * len(part.keys) for part in parts if part.timeline]
        return [BootstrapSize(n_buckets=count, n_rows=count) for count in cell_counts]

    def timeline(self, by: str) -> Timeline | None:
        return self.summary.slices[by].timeline

    def score(
        self, by: str, plan: Plan, models: Models | None, wanted: Mask | bool = True
    ) -> ScoredSlice:
        """The scores of the slice `by`, with intervals if the options ask for them.

        With `models`, it has verdicts too. `wanted` marks the groups that need intervals.
        """
        summary = self.summary
        part = summary.slices[by]
        if part.keys:
            of_models = part.pooled_by_group(plan.metric_set.all_reductions)
            scored = score_statistics(plan, by, part.keys, of_models[0].sizes, of_models)
            if intervals := interval_options(self.options):
                bootstrap = SummaryBootstrap(
                    summary=summary,
                    scored=scored,
                    options=intervals,
                    baseline=None if models is None else models.baseline,
                    wanted=wanted,
                )
                scored.uncertainty, scored.resampling = self._intervals(bootstrap, part)
        else:
            scored = without_rows(plan, by, [WHOLE] if by == WHOLE else [], len(part.models))
        if summary.weighted:
            scored.largest_share = 0  # A summary does not know the weight of its largest miss.
        if models is not None:
            scored.judge(models, self.options.margin or 0)
        if summary.n_dropped or not summary.n_rows:
            scored.answer_rates = summary.answer_rates(by)
        return scored

    def _models(self) -> Models | None:
        summary = self.summary
        if summary.options.baseline:
            shared = {name: set(inputs) for name, inputs in summary.models.items()}
            return Models.sharing(shared, summary.options.baseline, self.plan)
        return None

    def _check_has_gated_metrics(self) -> None:
        """Refuses a gate on a metric that the summary cannot give."""
        for index, gate in enumerate(self.plan.gates):
            subject = gate.subject
            if isinstance(subject, Measure) and not self.summary.holds(subject):
                reductions_of([subject], "gates")  # It refuses a metric that no summary can hold.
                message = Message(
                    "The summaries cannot give {} for {}. List it in {} when you summarize.",
                    subject.name,
                    quoted(gate.rule),
                    option("metrics"),
                )
                raise InputError(ErrorCode.METRIC_NOT_SUMMARIZED, message, "gates", index)

    def _intervals(
        self, bootstrap: SummaryBootstrap, part: SummarySlice
    ) -> tuple[Uncertainty, ResamplingScheme | None]:
        """From the buckets, widened by the timeline if there is one. With no buckets, none."""
        if part.n_buckets == 1:
            return Uncertainty.absent(bootstrap.scored.scores.shape, Withheld.NO_BUCKETS), None
        uncertainty, scheme = bootstrap.over_buckets(part)
        of_all_rows = self.timeline(WHOLE)
        # Against a reference, `reference/watched.py` widens the intervals by the timeline instead.
        if part.timeline is None or of_all_rows is None or self.options.reference:
            return uncertainty, scheme
        persistence = None
        if not self.options.allows(NoteCode.AUTOCORRELATED_ERRORS):
            persistence = persistence_in(self.summary, of_all_rows)
        return bootstrap.with_blocks(uncertainty, part.timeline, persistence)

    def _notes_on_dependence(self) -> Iterator[Note]:
        """A summary from an older release may note a dependence that its buckets ignore."""
        shown = {caution.code for caution in self.cautions}
        if NoteCode.AUTOCORRELATED_ERRORS in shown and self.timeline(WHOLE) is None:
            yield Note(NoteCode.AUTOCORRELATED_ERRORS, _DEALT_AT_RANDOM)
        if NoteCode.REPEATED_ROWS in shown:
            yield REPEATS if self.summary.clustered else REPEATS._replace(message=_DEALT_AT_RANDOM)
