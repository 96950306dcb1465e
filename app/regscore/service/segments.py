"""Finds a request's weak segments, and scores each beside the other rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.messages import Message, Note
from regscore.core.metrics.absolute import mae
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import listed
from regscore.core.segments.candidates import FEWEST_ROWS_IN_SEGMENT
from regscore.core.segments.features import Condition, Feature, cut_features
from regscore.core.segments.halves import FEWEST_UNITS_TO_SEARCH, Halves, halves_of
from regscore.core.segments.search import weak_segments
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import SQUARED_ERROR
from regscore.service.models import Models
from regscore.service.notes.on_dependence import notes_on_alike_neighbours
from regscore.service.plan import Plan
from regscore.service.rows import CheckedRows
from regscore.service.slices import ScoredSlice, score_rows

_FEWEST_ROWS_TO_SEARCH = 4 * FEWEST_ROWS_IN_SEGMENT
_TOO_FEW_ROWS = Note(
    NoteCode.TOO_FEW_ROWS_FOR_SEGMENTS,
    f"No segments were sought. That takes {_FEWEST_ROWS_TO_SEARCH} rows, and "
    f"{FEWEST_UNITS_TO_SEARCH} clusters, series or times if those are given.",
)


class WeakSegment(NamedTuple):
    conditions: tuple[Condition, ...]
    model: int
    scored: ScoredSlice  # its two groups are the segment and the rest
    share_of_error: float
    excess_error: float


class _Search(NamedTuple):
    """One search, for rows with a high `loss`. Each array has a number for each row."""

    model: int
    loss: Floats
    error: Floats  # in a comparison, less the baseline's
    own_error: Floats


def find_segments(rows: CheckedRows) -> tuple[list[WeakSegment], list[Note]]:
    """The weakest first."""
    dataset = rows.dataset
    if dataset.n_rows < _FEWEST_ROWS_TO_SEARCH:
        return [], [_TOO_FEW_ROWS]
    halves = halves_of(dataset, rows.options.seed)
    if halves.n_units < FEWEST_UNITS_TO_SEARCH:
        return [], [_TOO_FEW_ROWS]

    notes = []
    features, identifiers = cut_features(_features_of_kept_rows(rows))
    if identifiers:
        message = Message(
            "These only tell rows apart, and were not searched: {}.", listed(identifiers)
        )
        notes.append(Note(NoteCode.IDENTIFIERS_PASSED_OVER, message))
    position, measure = _guiding_measure(rows.plan)
    searches, on_searches = _searches(rows, measure)
    found = _confirmed(rows, features, halves, searches, position, measure)
    segments = sorted(found, key=lambda segment: -segment.excess_error)
    notes += on_searches
    if segments and not (dataset.labels or dataset.times):
        notes += notes_on_alike_neighbours(dataset)
    return segments[: rows.options.segments], notes


def _features_of_kept_rows(rows: CheckedRows) -> Mapping[str, Floats | Labels]:
    """The lists of `groups` are searched too, or a weak group would stand beside "none found"."""
    features = dict(rows.columns.features)
    for name, labels in rows.columns.groups.items():
        if name not in (rows.options.by or ()):
            features.setdefault(name, labels)
    if rows.kept is None:
        return features
    return {
        name: values.select(rows.kept) if isinstance(values, Labels) else values[rows.kept]
        for name, values in features.items()
    }


def _guiding_measure(plan: Plan) -> tuple[int, Measure]:
    """The first that has a direction. Coverage has no best value, but is weak where it is low."""
    for position in plan.asked:
        if plan.measures[position].metric.best != "none":
            return position, plan.measures[position]
    position = plan.asked[0]
    measure = plan.measures[position]
    return position, replace(measure, metric=replace(measure.metric, best="highest"))


def _confirmed(
    rows: CheckedRows,
    features: Sequence[Feature],
    halves: Halves,
    searches: Sequence[_Search],
    position: int,
    measure: Measure,
) -> Iterator[WeakSegment]:
    """What the searches find, where the metric itself agrees that it is worse."""
    dataset = rows.dataset
    weights = (
        np.ones(dataset.n_rows) if dataset.scaled_weights is None else dataset.scaled_weights[0]
    )
    most = rows.options.segments or 0
    floor = (
        -np.inf if rows.models is None else 0
    )  # A challenger must lose there, not just gain less.
    for model, loss, error, own_error in searches:
        found = weak_segments(features, loss, weights, halves, most, len(searches), floor)
        for conditions, inside in found:
            in_or_out = Labels((~inside).view(np.uint8), ["in", "out"])
            scored = score_rows(rows.plan, "segment", *dataset.grouped(in_or_out))
            if not _is_worse(scored.scores[:, position, 0], measure, model, rows.models):
                continue
            usual = 0 if rows.models else np.average(error[~inside], weights=weights[~inside])
            share = (weights * own_error)[inside].sum() / (weights * own_error).sum()
            excess = (weights * (error - usual))[inside].sum()
            yield WeakSegment(conditions, model, scored, float(share), float(excess))


def _is_worse(values: Floats, measure: Measure, model: int, models: Models | None) -> bool:
    """Than on the rest, or than the baseline. `values` are shaped (models, inside and outside)."""
    against = values[model, 1] if models is None else values[models.baseline, 0]
    return not measure.metric.as_loss(values[model, 0]) <= measure.metric.as_loss(against)


def _searches(rows: CheckedRows, measure: Measure) -> tuple[list[_Search], list[Note]]:
    is_squared = any(each.term == SQUARED_ERROR for each in measure.usual_reductions)
    losses = None if is_squared else _of_each_row_if_it_has_one(rows, measure)
    notes = []
    if losses is None:
        # The size of the miss stands in for it, and for its square, which is wilder.
        if measure.metric.reads != "point":
            notes.append(_by_point_error(measure))
        measure = Measure(mae)
        losses = np.nan_to_num(_of_each_row(rows, measure))
    if measure.metric.best == "highest":
        losses = 1 - losses
    losses /= np.abs(losses).max() or 1
    errors = np.abs(losses) ** (2 if is_squared else 1)

    if rows.models is None:
        signs = (1, -1) if measure.metric.best == "zero" else (1,)
        return [_Search(0, sign * losses[0], errors[0], errors[0]) for sign in signs], notes
    baseline = rows.models.baseline
    searches = []
    for model in rows.models.challengers:
        loss = np.abs(losses[model]) - np.abs(losses[baseline])
        searches.append(_Search(model, loss, errors[model] - errors[baseline], errors[model]))
    return searches, notes


def _by_point_error(measure: Measure) -> Note:
    message = Message(
        "Not every row has a {} of its own, so segments were sought by the point error.",
        measure.short_title,
    )
    return Note(NoteCode.SEGMENTS_BY_POINT_ERROR, message)


def _of_each_row_if_it_has_one(rows: CheckedRows, measure: Measure) -> Floats | None:
    has_covariance = any(each.other for each in measure.usual_reductions)
    needs_order = not (measure.is_mergeable or measure.metric.needs_history)
    if has_covariance or needs_order:
        return None
    losses = _of_each_row(rows, measure)
    return losses if all_finite(losses) else None


def _of_each_row(rows: CheckedRows, measure: Measure) -> Floats:
    """The metric on each row alone, shaped (models, rows)."""
    each_row = Grouping(np.ones(rows.dataset.n_rows, np.intp))
    alone = replace(rows.dataset, weights=None, grouping=each_row)
    metric_set = replace(rows.plan.metric_set, measures=(measure,))
    models = range(len(alone.predictions))
    return np.array([metric_set.score(statistics_of(alone, model))[0, 0] for model in models])
