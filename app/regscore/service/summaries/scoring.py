"""Scores summaries, by the same formulas as rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regscore.core.data.grouping import Grouping
from regscore.core.data.units import Units
from regscore.core.errors import InputError
from regscore.core.inference.intervals import Method, Sizes, Uncertainty, Withheld, build_intervals
from regscore.core.inference.resampling import MomentPopulation, replicate
from regscore.core.messages import Note, counted, quoted
from regscore.core.metrics.catalog import Measure
from regscore.core.metrics.inputs import inputs_of
from regscore.schemas.fields import INTERVALS_OF_SUMMARIES, Request
from regscore.schemas.limits import Limits
from regscore.service.best import find_best
from regscore.service.dominant_rows import note_on_a_dominant_row
from regscore.service.gating import check_gate_options
from regscore.service.lineup import Lineup
from regscore.service.notes import notes_on_dropped_groups
from regscore.service.plan import Plan
from regscore.service.result import Result, conclude
from regscore.service.slices import WHOLE, ScoredSlice, method_of, score_statistics, without_rows
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.stored import has_note, read_summary
from regscore.service.summaries.summary import Summary, reductions_of
from regscore.service.work import enforce_resampling_work

_MOST_WARNED_OF_BY_CHANCE = 0.1  # of the rows: among many windows, a few always are
_AUTOCORRELATED = Note(
    "autocorrelated_errors",
    "In the rows behind these summaries, each error resembled the one before. If the rows follow each other in time, "
    "the intervals are too narrow and verdicts too bold. Summarize with long periods as clusters.",
)


class _Part(NamedTuple):
    """What is kept of a summary once it is pooled."""

    checksum: str
    n_rows: int
    weighted: bool
    confidence: float
    is_autocorrelated: bool


def merge(request: Request, limits: Limits) -> tuple[Summary, Request, list[Note]]:
    """The pooled summary, and the request with the confidence that any of the summaries was made for."""
    parts: list[_Part] = []

    def read() -> Iterator[Summary]:
        for index, document in enumerate(request.summaries):
            summary = read_summary(document, index, limits)
            level, is_autocorrelated = summary.options.confidence or 0, has_note(document, _AUTOCORRELATED.code)
            parts.append(_Part(document["checksum"], summary.n_rows, summary.weighted, level, is_autocorrelated))
            yield summary

    pooled = pool(read())
    confidence = max(part.confidence for part in parts)
    for name, value in vars(request).items():
        if not confidence and name in INTERVALS_OF_SUMMARIES and value != Request.declared[name].default:
            detail = f"{name} does not apply here. An interval needs the rows, or summaries made with confidence."
            raise InputError("unknown_field", detail, name)
    if confidence and not request.confidence:
        request = request.changed(confidence=confidence)
    if sum(part.n_rows for part in parts if part.is_autocorrelated) > _MOST_WARNED_OF_BY_CHANCE * pooled.n_rows:
        pooled = replace(pooled, notes=[_AUTOCORRELATED])
    return pooled, request, list(_notes_on_parts(parts))


def _notes_on_parts(parts: Sequence[_Part]) -> Iterator[Note]:
    if len({part.weighted for part in parts if part.n_rows}) > 1:
        message = "Some summaries were made with sample_weight and some without. Rows without one weigh 1."
        yield Note("mixed_weights", message)
    copies = Counter(part.checksum for part in parts if part.n_rows)
    if n_repeats := copies.total() - len(copies):
        ((checksum, count),) = copies.most_common(1)
        first = [part.checksum for part in parts].index(checksum)
        message = (
            f"summaries[{first}] is given {count:,} times, and its rows count each time "
            f"({counted(n_repeats, 'repeat')} in all). Send each window once."
        )
        yield Note("repeated_summary", message)


def score_summary(summary: Summary, request: Request, limits: Limits) -> Result:
    """`request` holds the gates, and may spell the summary's metrics in its own way."""
    request = summary.options.changed(**vars(request)).changed(baseline=summary.options.baseline)
    check_gate_options(request, has_groups=len(summary.slices) > 1)
    if not summary.models and (request.margin is not None or not request.gate_baseline):
        field = "gate_baseline" if request.margin is None else "margin"
        raise InputError("unknown_field", f"{field} does not apply here: the summaries are of one model.", field)
    plan, method, n_models = summary.plan(request), method_of(request), len(summary.models) or 1
    plan.enforce_result_size([part.keys for by, part in summary.slices.items() if by != WHOLE], n_models, limits)
    _check_gates_are_held(summary, plan)
    if method is not None:
        cells = [len(part.cells) for part in summary.slices.values()]
        enforce_resampling_work(method, plan, [(each, each) for each in cells], n_models, limits)

    lineup = _lineup(summary, plan)

    def score_slice(by: str, plan: Plan, lineup: Lineup | None) -> ScoredSlice:
        scored = _score_slice(summary, by, plan, method, lineup)
        if lineup is not None:
            scored.judge(lineup, request.margin or 0)
        if summary.n_dropped or not summary.n_rows:
            with np.errstate(invalid="ignore"):
                overall = summary.answers[:-1, np.newaxis] / summary.answers[-1]
            scored.answer_rates = overall if by == WHOLE else np.full((n_models, len(scored.keys)), np.nan)
        return scored

    slices = [score_slice(by, plan, lineup) for by in summary.slices]
    notes = [*notes_on_dropped_groups({by: part.dropped_keys for by, part in summary.slices.items()}), *summary.notes]
    notes += [] if summary.weighted else note_on_a_dominant_row(slices[0])
    best = None if lineup is None else find_best(slices[0], lineup, partial(score_slice, WHOLE))
    return conclude(request, slices, summary.n_dropped, notes, lineup, best=best)


def _check_gates_are_held(summary: Summary, plan: Plan) -> None:
    held = summary.slices[WHOLE].models[0].values
    for index, gate in enumerate(plan.gates):
        subject = gate.subject
        if isinstance(subject, Measure) and any(each.key not in held for each in reductions_of([subject], "gates")):
            detail = f"The summaries cannot give {subject.name} for {quoted(gate.rule)}."
            raise InputError(
                "metric_not_summarized", f"{detail} List it in metrics when you summarize.", "gates", index
            )


def _lineup(summary: Summary, plan: Plan) -> Lineup | None:
    if not summary.models:
        return None
    inputs = [{str(each) for each in inputs_of(measure, summary.offer)} for measure in plan.metric_set.measures]
    tied = [[each.issubset(shared) for each in inputs] for shared in summary.models.values()]
    return Lineup(list(summary.models), list(summary.models).index(summary.options.baseline or ""), np.array(tied))


def _score_slice(summary: Summary, by: str, plan: Plan, method: Method | None, lineup: Lineup | None) -> ScoredSlice:
    part = summary.slices[by]
    if not part.keys:
        return without_rows(plan, by, [WHOLE] if by == WHOLE else [], len(part.models))
    groups = part.models
    if part.n_buckets > 1:
        groups = [moments.pooled(part.groups, plan.metric_set.all_reductions) for moments in part.models]
    scored = score_statistics(plan, by, part.keys, groups[0].sizes, groups)
    if method is None:
        return scored
    if part.n_buckets == 1:
        return replace(scored, uncertainty=Uncertainty.absent(scored.scores.shape, Withheld.NO_BUCKETS))

    population, cells = MomentPopulation(part.models, Grouping(np.bincount(part.groups))), part.models[0]
    rows = groups[0].row_count()
    weights = np.ldexp(cells.total_weight, cells.weight_exponent - population.units.spread(groups[0].weight_exponent))
    # Only rows that are alike and independent are known to be as many units as there are rows.
    units = Units(population.units).effective_count(weights) if summary.weighted or summary.clustered else rows
    draw = partial(replicate, population, plan.metric_set, resamples=method.resamples, seed=method.seed)
    baseline = None if lineup is None else lineup.baseline
    found = build_intervals(draw, Sizes(units, rows), scored.scores, plan.metric_set.measures, method, baseline)
    return replace(scored, uncertainty=found)
