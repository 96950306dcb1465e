"""What can be predicted with no model at all, and how well."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.metrics.measure import Measure
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

CONSTANT_BASELINES = ("mean", "median")


class ScoredBaseline(NamedTuple):
    name: str
    y_pred: Floats  # NaN for a row that it cannot predict
    n_rows: int  # that it can predict
    scores: Mapping[Measure, float]  # on those rows, where they are defined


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
    scores = {}
    if measures:
        values = known_rows.scores(measures, known_rows.as_prediction(known)).tolist()
        pairs = zip(measures, values, strict=True)
        scores = {measure: value for measure, value in pairs if np.isfinite(value)}
    return ScoredBaseline(name, y_pred, len(known), scores)


def where_known(rows: DiagnosedRows, y_pred: Floats) -> tuple[DiagnosedRows, Floats]:
    """The rows that a baseline can predict, and its predictions for them."""
    is_known = ~np.isnan(y_pred)
    if is_known.all():
        return rows, y_pred
    return rows.select(np.flatnonzero(is_known)), y_pred[is_known]
