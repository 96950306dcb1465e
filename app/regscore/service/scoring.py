"""Scores the rows of a request: one model, or several against a baseline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.bounds import check_crossings
from regscore.core.data.dataset import Dataset
from regscore.core.data.units import MOST_UNBUCKETED
from regscore.core.inference.intervals import Method
from regscore.core.inference.uncertainty import estimate_uncertainty
from regscore.schemas.fields import Request
from regscore.schemas.limits import Limits
from regscore.service.best import find_best
from regscore.service.data_notes import notes_on_rows
from regscore.service.dominant_rows import notes_on_dominant_rows
from regscore.service.gating import check_gate_options
from regscore.service.lineup import Lineup
from regscore.service.notes import notes_on_dropped_groups
from regscore.service.plan import Plan
from regscore.service.prepare import Prepared, no_rows_left, prepare
from regscore.service.result import Result, conclude
from regscore.service.segments import find_segments
from regscore.service.slices import WHOLE, ScoredSlice, method_of, score_rows, without_rows
from regscore.service.variants import score_variants
from regscore.service.work import enforce_resampling_work


class Origin(NamedTuple):
    """What the service cannot tell from the request: how its rows were joined, and what their sender calls each."""

    match_rate: float | None
    name_row: Callable[[int], str]


def score(request: Request, origin: Origin, limits: Limits, *, for_report: bool = False) -> Result:
    check_gate_options(request, has_groups=bool(request.groups or request.by))
    prepared = prepare(request, limits, for_report=for_report, may_be_empty=request.sequential)
    if for_report and not prepared.dataset.n_rows:
        raise no_rows_left(prepared.n_dropped)
    on_bounds = check_crossings(prepared.crossings())
    method = method_of(request)
    if method is not None:
        _enforce_work(request, prepared, method, limits)

    def score_all_rows(plan: Plan, lineup: Lineup | None) -> ScoredSlice:
        return _score_slice(request, prepared, plan, lineup, WHOLE, [WHOLE], prepared.dataset)

    plan, lineup = prepared.plan, prepared.lineup
    slices = [whole := score_all_rows(plan, lineup)]
    for by, labels in prepared.slicings.items():
        slices.append(_score_slice(request, prepared, plan, lineup, by, *prepared.dataset.grouped(labels)))
    whole.match_rate = origin.match_rate
    segments, notes = find_segments(request, prepared) if request.segments else (None, [])
    notes += [*notes_on_dropped_groups(prepared.dropped_keys()), *prepared.notes]
    notes += notes_on_dominant_rows(whole, prepared, origin.name_row)
    notes += on_bounds
    notes += notes_on_rows(prepared, has_intervals=method is not None, has_segments=bool(segments))
    best = None if lineup is None else find_best(whole, lineup, score_all_rows)
    return conclude(request, slices, prepared.n_dropped, notes, lineup, prepared, segments, best)


def _enforce_work(request: Request, prepared: Prepared, method: Method, limits: Limits) -> None:
    n_rows, n_models = prepared.dataset.n_rows, len(prepared.lineup.names) if prepared.lineup else 1
    n_groups = [1, *(len(labels.keys) for labels in prepared.columns.slicings.values())]
    n_ways = 3 if request.time is not None and prepared.dataset.labels else 1
    sizes = [(min(n_rows, each * MOST_UNBUCKETED), n_rows) for each in n_groups]
    enforce_resampling_work(method, prepared.plan, sizes, n_models * n_ways, limits)


def _score_slice(
    request: Request,
    prepared: Prepared,
    plan: Plan,
    lineup: Lineup | None,
    by: str,
    keys: Sequence[str],
    dataset: Dataset,
) -> ScoredSlice:
    method = method_of(request)
    if request.variant is not None and lineup and method:
        scored = score_variants(plan, by, keys, dataset, lineup, method, request.margin or 0)
    else:
        n_models = len(dataset.predictions)
        scored = score_rows(plan, by, keys, dataset) if dataset.n_rows else without_rows(plan, by, keys, n_models)
        if method is not None and dataset.n_rows:
            baseline = None if lineup is None else lineup.baseline
            scored.uncertainty, scored.drawn = estimate_uncertainty(
                dataset, plan.metric_set, scored.scores, method, baseline
            )
        if lineup is not None:
            scored.judge(lineup, request.margin or 0)
    if prepared.n_dropped or not dataset.n_rows:
        with np.errstate(invalid="ignore"):
            scored.answer_rates = np.divide(*prepared.answers(by or None))
    return scored
