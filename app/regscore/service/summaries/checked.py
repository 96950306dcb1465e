"""A summary with the request that it is to answer, ready to be scored by the same formulas as rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.grouping import Grouping
from regscore.core.errors import InputError
from regscore.core.inference.bootstrap import build_intervals
from regscore.core.inference.intervals import EffectiveSizes, IntervalOptions, Uncertainty
from regscore.core.inference.populations import MomentPopulation
from regscore.core.inference.resampling import replicate
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.inference.withholding import Withheld
from regscore.core.messages import option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options, VerdictOptions
from regscore.service.models import Models
from regscore.service.plan import Plan, method_of
from regscore.service.slices import WHOLE, ScoredSlice, score_statistics, without_rows
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of


class CheckedSummary:
    def __init__(self, summary: Summary, options: Options, limits: Limits) -> None:
        """`request` holds the gates, and may spell the summary's metrics in its own way."""
        self._summary, self.n_dropped, self.notes = summary, summary.n_dropped, summary.notes
        self.options = summary.options.changed(**options.given()).changed(
            baseline=summary.options.baseline
        )
        self.plan, self.models = summary.plan(self.options), None
        if summary.options.baseline:
            shared = {name: set(inputs) for name, inputs in summary.models.items()}
            self.models = Models.sharing(shared, summary.options.baseline, self.plan)
        elif name := options.first_changed(VerdictOptions):
            detail = f"{option(name)} does not apply here: the summaries are of one model."
            raise InputError(ErrorCode.UNKNOWN_FIELD, detail, name)
        grouped = {by: part for by, part in summary.slices.items() if by != WHOLE}
        self.dropped_keys: dict[str, Sequence[str]] = {
            by: part.dropped_keys for by, part in grouped.items()
        }
        self.plan.enforce_result_size(
            {by: part.keys for by, part in grouped.items()}, summary.models, limits
        )
        self._check_gates_are_held()

    def _check_gates_are_held(self) -> None:
        for index, gate in enumerate(self.plan.gates):
            subject = gate.subject
            if isinstance(subject, Measure) and not self._summary.holds(subject):
                reductions_of([subject], "gates")  # refuses a metric that no summary can hold
                cause = f"The summaries cannot give {subject.name} for {quoted(gate.rule)}."
                way_out = f"List it in {option('metrics')} when you summarize."
                raise InputError(
                    ErrorCode.METRIC_NOT_SUMMARIZED, f"{cause} {way_out}", "gates", index
                )

    def resampling_sizes(self) -> list[tuple[int, int]]:
        return [(len(part.cells), len(part.cells)) for part in self._summary.slices.values()]

    def score(self, by: str, plan: Plan, models: Models | None) -> ScoredSlice:
        summary, part = self._summary, self._summary.slices[by]
        if part.keys:
            groups = part.pooled_by_group(plan.metric_set.all_reductions)
            scored = score_statistics(plan, by, part.keys, groups[0].sizes, groups)
            if method := method_of(self.options):
                scored.uncertainty = self._uncertainty(part, scored, method, models)
        else:
            scored = without_rows(plan, by, [WHOLE] if by == WHOLE else [], len(part.models))
        if summary.weighted:
            scored.largest_share = 0  # a summary does not know the weight of its largest miss
        if models is not None:
            scored.judge(models, self.options.margin or 0)
        if summary.n_dropped or not summary.n_rows:
            with np.errstate(invalid="ignore"):
                overall = summary.answers[:-1, np.newaxis] / summary.answers[-1]
            scored.answer_rates = (
                overall if by == WHOLE else np.full((len(part.models), len(scored.keys)), np.nan)
            )
        return scored

    def _uncertainty(
        self,
        part: SummarySlice,
        scored: ScoredSlice,
        method: IntervalOptions,
        models: Models | None,
    ) -> Uncertainty:
        if part.n_buckets == 1:
            return Uncertainty.absent(scored.scores.shape, Withheld.NO_BUCKETS)
        groups, cells = Grouping(np.bincount(part.groups)), part.models[0]
        # Only rows that are alike and independent are known to be as many units as there are rows.
        units = rows = scored.sizes.astype(np.float64)
        if self._summary.weighted or self._summary.clustered:
            exponents = cells.weight_exponent - groups.broadcast(
                groups.maximum(cells.weight_exponent)
            )
            units = SamplingUnits(groups).effective_count(np.ldexp(cells.total_weight, exponents))
        population = MomentPopulation(part.models, groups)
        draw = partial(
            replicate,
            population,
            scored.plan.metric_set,
            resamples=method.resamples,
            seed=method.seed,
        )
        baseline = None if models is None else models.baseline
        return build_intervals(
            draw, EffectiveSizes(units, rows), scored.scores, scored.plan.measures, method, baseline
        )
