"""Finds a request's weak segments, and scores each beside the other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.messages import Note
from regscore.core.metrics.absolute import mae
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import listed
from regscore.core.segments.candidates import FEWEST_ROWS_IN_SEGMENT
from regscore.core.segments.features import Condition, Feature, cut_features
from regscore.core.segments.halves import FEWEST_UNITS_TO_SEARCH, Halves, halves_of
from regscore.core.segments.search import weak_segments
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import SQUARED_ERROR
from regscore.service.row_notes import notes_on_alike_neighbours
from regscore.service.rows import CheckedRows
from regscore.service.slices import ScoredSlice, score_rows

_FEWEST_ROWS_TO_SEARCH = 4 * FEWEST_ROWS_IN_SEGMENT


class WeakSegment(NamedTuple):
    conditions: tuple[Condition, ...]
    model: int
    scored: ScoredSlice  # its two groups are the segment and the rest
    share_of_error: float
    excess_error: float


def find_segments(rows: CheckedRows, notes: list[Note]) -> list[WeakSegment]:
    """What the reader should know about the search is added to `notes`."""
    options, dataset, kept = rows.options, rows.dataset, rows.kept
    halves = halves_of(dataset, options.seed) if dataset.n_rows >= _FEWEST_ROWS_TO_SEARCH else None
    if halves is None or halves.n_units < FEWEST_UNITS_TO_SEARCH:
        need = f"{_FEWEST_ROWS_TO_SEARCH} rows, and {FEWEST_UNITS_TO_SEARCH} clusters, series or times if those are given"
        notes.append(
            Note(NoteCode.TOO_FEW_ROWS_FOR_SEGMENTS, f"No segments were sought. That takes {need}.")
        )
        return []
    columns = rows.columns.features
    if kept is not None:
        columns = {
            name: each.select(kept) if isinstance(each, Labels) else each[kept]
            for name, each in columns.items()
        }
    features, identifiers = cut_features(columns)
    if identifiers:
        message = f"These only tell rows apart, and were not searched: {listed(identifiers)}."
        notes.append(Note(NoteCode.IDENTIFIERS_PASSED_OVER, message))
    found = sorted(
        _search(rows, features, halves, notes), key=lambda segment: -segment.excess_error
    )
    if found and not (dataset.labels or dataset.times):
        notes += notes_on_alike_neighbours(dataset)
    return found[: options.segments]


def _search(
    rows: CheckedRows, features: Sequence[Feature], halves: Halves, notes: list[Note]
) -> Iterator[WeakSegment]:
    plan, dataset, most = rows.plan, rows.dataset, rows.options.segments or 0
    weights = (
        np.ones(dataset.n_rows) if dataset.scaled_weights is None else dataset.scaled_weights[0]
    )
    position = min(plan.labels.values(), key=lambda at: plan.measures[at].metric.best == "none")
    measure = plan.measures[position]
    if measure.metric.best == "none":  # Coverage has no best value, but it is weak where it is low.
        measure = replace(measure, metric=replace(measure.metric, best="highest"))
    searches, floor = list(_losses(rows, measure, notes)), -np.inf if rows.models is None else 0
    for model, loss, error, own_error in searches:
        for conditions, inside in weak_segments(
            features, loss, weights, halves, most, len(searches), floor
        ):
            scored = score_rows(
                plan, "segment", *dataset.grouped(Labels((~inside).view(np.uint8), ["in", "out"]))
            )
            if _is_worse(scored.scores[:, position, 0], measure, model, rows):
                usual = 0 if rows.models else np.average(error[~inside], weights=weights[~inside])
                share = (weights * own_error)[inside].sum() / (weights * own_error).sum()
                excess = (weights * (error - usual))[inside].sum()
                yield WeakSegment(conditions, model, scored, float(share), float(excess))


def _is_worse(values: Floats, measure: Measure, model: int, rows: CheckedRows) -> bool:
    """By the metric itself, shaped (models, 2): than the rest, or than the baseline."""
    against = values[model, 1] if rows.models is None else values[rows.models.baseline, 0]
    return not measure.metric.as_loss(values[model, 0]) <= measure.metric.as_loss(against)


def _losses(
    rows: CheckedRows, measure: Measure, notes: list[Note]
) -> Iterator[tuple[int, Floats, Floats, Floats]]:
    """For each search: the model, each row's loss, its error (less the baseline's), and its own error."""
    is_squared = any(each.term == SQUARED_ERROR for each in measure.usual_reductions)
    needs_many_rows = any(each.other for each in measure.usual_reductions) or not (
        measure.reductions or measure.metric.needs_history
    )
    # The size of the miss stands in for a metric that one row cannot give, and for its square, which is wilder.
    if is_squared or needs_many_rows or not all_finite(losses := _of_each_row(rows, measure)):
        if measure.metric.reads != "point":
            cause = f"Not every row has a {measure.short_title} of its own, so segments were sought by the point error."
            notes.append(Note(NoteCode.SEGMENTS_BY_POINT_ERROR, cause))
        measure = Measure(mae)
        losses = np.nan_to_num(_of_each_row(rows, measure))
    losses = 1 - losses if measure.metric.best == "highest" else losses
    losses /= np.abs(losses).max() or 1
    errors, models = np.abs(losses) ** (2 if is_squared else 1), rows.models
    if models is None:
        for sign in (1, -1) if measure.metric.best == "zero" else (1,):
            yield 0, sign * losses[0], errors[0], errors[0]
        return
    for model in models.challengers:
        loss = np.abs(losses[model]) - np.abs(losses[models.baseline])
        yield model, loss, errors[model] - errors[models.baseline], errors[model]


def _of_each_row(rows: CheckedRows, measure: Measure) -> Floats:
    """The metric on each row alone, shaped (models, rows)."""
    alone = replace(
        rows.dataset, weights=None, grouping=Grouping(np.ones(rows.dataset.n_rows, np.intp))
    )
    metric_set = replace(rows.plan.metric_set, measures=(measure,))
    return np.array(
        [
            metric_set.score(statistics_of(alone, model))[0, 0]
            for model in range(len(alone.predictions))
        ]
    )
