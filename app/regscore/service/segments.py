"""Finds a request's weak segments, and scores each beside the other rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Mask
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
from regscore.service.slices import OVERALL, ScoredSlice, score_rows

# Each half of the rows must have room for a segment and for the rest.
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
    share_of_error: float  # of the model's error on all rows
    excess_error: float  # how much error it adds, beside the other rows or the baseline


class _RowLosses(NamedTuple):
    """How badly each model does on each row, scaled to at most 1. Shaped (models, rows)."""

    losses: Floats
    errors: Floats  # the sizes of the losses; their squares for a metric of squared errors
    are_signed: bool  # whether a loss is bad on either side of zero, as for the bias


class _Search(NamedTuple):
    """One search, for rows with a high `loss`. Each array has a number for each row."""

    model: int
    loss: Floats  # in a comparison, less the baseline's
    error: Floats  # in a comparison, less the baseline's
    own_error: Floats


def find_segments(rows: CheckedRows) -> tuple[list[WeakSegment], list[Note]]:
    """The weak segments, the weakest first, and the notes on the search."""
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
    row_losses, on_losses = _row_losses(rows, measure)
    notes += on_losses
    searches = _searches(row_losses, rows.models)
    found = _confirmed(rows, features, halves, searches, position, measure)
    segments = sorted(found, key=lambda segment: -segment.excess_error)
    if segments and not (dataset.labels or dataset.times):
        notes += notes_on_alike_neighbours(dataset)
    return segments[: rows.options.segments], notes


def _features_of_kept_rows(rows: CheckedRows) -> Mapping[str, Floats | Labels]:
    """The columns to search: the features, and the label lists of `groups`.

    Without those lists, a reply could show a weak group and yet say that it found no segment.
    """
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
    """The position and the measure to search by: the first asked for that has a direction.

    If none has, the first is coverage, which is then taken to be weak where it is low.
    """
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
    """The segments that the searches find, and on which the measure itself is worse too."""
    dataset = rows.dataset
    weights = np.ones(dataset.n_rows)
    if dataset.scaled_weights is not None:
        weights = dataset.scaled_weights[0]
    most = rows.options.segments or 0
    # In its segment a challenger must lose to the baseline, and not just gain less.
    floor = -np.inf if rows.models is None else 0
    for search in searches:
        found = weak_segments(features, search.loss, weights, halves, most, len(searches), floor)
        for conditions, inside in found:
            in_or_out = Labels((~inside).view(np.uint8), ["in", "out"])
            scored = score_rows(rows.plan, "segment", *dataset.grouped(in_or_out))
            scores = scored.scores[:, position, OVERALL]
            if not _is_worse(scores, measure, search.model, rows.models):
                continue
            yield WeakSegment(
                conditions=conditions,
                model=search.model,
                scored=scored,
                share_of_error=_share_of_error(search, inside, weights),
                excess_error=_excess_error(search, inside, weights, rows.models),
            )


def _share_of_error(search: _Search, inside: Mask, weights: Floats) -> float:
    weighted = weights * search.own_error
    return float(weighted[inside].sum() / weighted.sum())


def _excess_error(search: _Search, inside: Mask, weights: Floats, models: Models | None) -> float:
    usual = 0.0  # In a comparison, the baseline's error is already taken off.
    if models is None:
        usual = np.average(search.error[~inside], weights=weights[~inside])
    excess = weights * (search.error - usual)
    return float(excess[inside].sum())


def _is_worse(scores: Floats, measure: Measure, model: int, models: Models | None) -> bool:
    """Whether the model does worse in the segment than on the rest, or than the baseline does.

    `scores` is shaped (models, 2): in the segment, and on the rest.
    """
    inside, on_rest = scores.T
    to_beat = on_rest[model] if models is None else inside[models.baseline]
    # Negated, so that an undefined score does not rule the segment out.
    return not measure.metric.as_loss(inside[model]) <= measure.metric.as_loss(to_beat)


def _row_losses(rows: CheckedRows, measure: Measure) -> tuple[_RowLosses, list[Note]]:
    """The measure's loss on each row.

    The absolute error stands in where single rows have no score, and for squared errors, in which
    a few rows would outweigh all others.
    """
    is_squared = any(each.term == SQUARED_ERROR for each in measure.usual_reductions)
    losses = None if is_squared else _row_scores_if_all_defined(rows, measure)
    notes = []
    if losses is None:
        if measure.metric.reads != "point":
            notes.append(_by_point_error(measure))
        measure = Measure(mae)
        losses = np.nan_to_num(_row_scores(rows, measure))
    if measure.metric.best == "highest":
        losses = 1 - losses
    losses /= np.abs(losses).max() or 1
    errors = np.square(losses) if is_squared else np.abs(losses)
    return _RowLosses(losses, errors, are_signed=measure.metric.best == "zero"), notes


def _searches(row_losses: _RowLosses, models: Models | None) -> list[_Search]:
    """A search for each challenger. One model has one search, or one for each sign of its loss."""
    losses, errors, are_signed = row_losses
    if models is None:
        signs = (1, -1) if are_signed else (1,)
        return [
            _Search(model=0, loss=sign * losses[0], error=errors[0], own_error=errors[0])
            for sign in signs
        ]
    searches = []
    for model in models.challengers:
        loss = np.abs(losses[model]) - np.abs(losses[models.baseline])
        error = errors[model] - errors[models.baseline]
        searches.append(_Search(model, loss, error, own_error=errors[model]))
    return searches


def _by_point_error(measure: Measure) -> Note:
    message = Message(
        "Not every row has a {} of its own, so segments were sought by the point error.",
        measure.short_title,
    )
    return Note(NoteCode.SEGMENTS_BY_POINT_ERROR, message)


def _row_scores_if_all_defined(rows: CheckedRows, measure: Measure) -> Floats | None:
    """As `_row_scores`, or None if the measure needs several rows or is undefined on some row."""
    has_covariance = any(each.other for each in measure.usual_reductions)
    needs_order = not (measure.is_mergeable or measure.metric.needs_history)
    if has_covariance or needs_order:
        return None
    scores = _row_scores(rows, measure)
    return scores if all_finite(scores) else None


def _row_scores(rows: CheckedRows, measure: Measure) -> Floats:
    """The metric on each row alone, shaped (models, rows)."""
    each_row = Grouping(np.ones(rows.dataset.n_rows, np.intp))
    alone = replace(rows.dataset, weights=None, grouping=each_row)
    metric_set = replace(rows.plan.metric_set, measures=(measure,))
    scores = []
    for model in range(len(alone.predictions)):
        (of_measure,) = metric_set.score(statistics_of(alone, model))
        scores.append(of_measure[OVERALL])
    return np.array(scores)
