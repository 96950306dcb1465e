"""What can be predicted with no model at all, and how well."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Prediction
from regscore.core.messages import Message, Wording, option
from regscore.core.metrics.measure import Measure
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

# Up to when the naive forecasts know the truth.
KnownUntil = Literal["previous_step", "end_of_history", "cutoff"]

CONSTANT_BASELINES = ("mean", "median")
# How a naive forecast gets its value, to follow its name.
NAIVE_MANNERS: Mapping[KnownUntil, str] = {
    "previous_step": "one step back",
    "end_of_history": "frozen at the end of the history",
    "cutoff": "frozen at each cutoff",
}


class ScoredBaseline(NamedTuple):
    name: str
    y_pred: Floats  # NaN for a row that it cannot predict
    n_rows: int  # how many rows it can predict
    scores: Mapping[Measure, float]  # on those rows; an undefined score is left out


def score_baselines(
    rows: DiagnosedRows, naive: Mapping[str, Floats], measures: Sequence[Measure]
) -> list[ScoredBaseline]:
    """The mean, the median, and each of the naive forecasts that can predict some row."""
    predictions = {
        "mean": np.broadcast_to(rows.mean(rows.y_true), rows.n_rows),
        "median": np.broadcast_to(rows.median(rows.y_true), rows.n_rows),
        **naive,
    }
    without_bounds = tuple(measure for measure in measures if not measure.metric.needs_bounds)
    return [
        _scored(name, y_pred, rows, without_bounds)
        for name, y_pred in predictions.items()
        if not np.isnan(y_pred).all()
    ]


def _scored(
    name: str, y_pred: Floats, rows: DiagnosedRows, measures: tuple[Measure, ...]
) -> ScoredBaseline:
    known_rows, known = where_known(rows, y_pred)
    scores = _defined_scores(known_rows, measures, known_rows.as_prediction(known))
    return ScoredBaseline(name, y_pred, len(known), scores)


def where_known(rows: DiagnosedRows, y_pred: Floats) -> tuple[DiagnosedRows, Floats]:
    """The rows that a baseline can predict, and its predictions for them."""
    is_known = ~np.isnan(y_pred)
    if is_known.all():
        return rows, y_pred
    return rows.select(np.flatnonzero(is_known)), y_pred[is_known]


def scores_on_rows_of(baseline: ScoredBaseline, rows: DiagnosedRows) -> dict[Measure, float]:
    """The model's own scores, on the rows that a baseline can predict and by its metrics."""
    known_rows, _ = where_known(rows, baseline.y_pred)
    return _defined_scores(known_rows, tuple(baseline.scores), known_rows.prediction)


def _defined_scores(
    rows: DiagnosedRows, measures: tuple[Measure, ...], prediction: Prediction
) -> dict[Measure, float]:
    if not measures:
        return {}
    pairs = zip(measures, rows.scores(measures, prediction).tolist(), strict=True)
    return {measure: value for measure, value in pairs if np.isfinite(value)}


def naive_in_words(name: str, known_until: KnownUntil) -> str:
    """Such as "the last value, one step back,", to stand inside a sentence."""
    if name == "last_value":
        return f"the last value, {NAIVE_MANNERS[known_until]},"
    if known_until == "previous_step":
        return "the value of a season before"
    return f"the last season, {NAIVE_MANNERS[known_until]},"


def advice_on_naive(known_until: KnownUntil) -> Wording:
    """For a model that a naive forecast beats."""
    if known_until != "previous_step":
        return "Give the model that value as a feature."
    return Message(
        "That assumes forecasts of one step ahead. If they look further, give {}.", option("cutoff")
    )
