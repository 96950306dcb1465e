"""Gives each scored row its forecast, whose scale comes from the history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import Columns
from regscore.core.data.dataset import Dataset
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.forecasting.history import History, find_forecasts, without_leading_zeros
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import Measure, listed_metrics
from regscore.core.metrics.scaled import wrmsse
from regscore.service.history import history_of

_GAPS = Note(
    NoteCode.GAPS_IN_HISTORY,
    "The times of the history are not evenly spaced. season counts rows, so across a gap it pairs "
    "the wrong ones. Give each absent time a row with a missing value.",
)
_HISTORY_WITHOUT_TIMES = Note(
    NoteCode.HISTORY_NOT_CUT,
    "No times were found in the history, so all of it gives the scales, in the order of its rows. "
    "That is right only if it is in order and ends before the forecasts. Give it times; in a "
    "table, name their column as the scored rows' time column is named.",
)
_ROWS_WITHOUT_TIMES = Note(
    NoteCode.HISTORY_NOT_CUT,
    Message(
        "The scored rows have no times, so the whole history gives the scales. That is wrong if it "
        "holds the scored rows too. Unless it ends before the forecasts, give {} or {}.",
        option("time"),
        option("cutoff"),
    ),
)
_MOST_SERIES_SEARCHED = 100


def with_forecasts(
    dataset: Dataset, columns: Columns, season: int, measures: Sequence[Measure]
) -> tuple[Dataset, list[Note]]:
    one_series = Labels(np.zeros(dataset.n_rows, np.uint8), [MISSING_LABEL])
    series = dataset.labels.get("series") or one_series
    history = history_of(columns, series, dataset.n_outputs)
    time = dataset.times.get("time")
    cutoff = dataset.times.get("cutoff")
    forecasts, has_gaps = find_forecasts(series, time, cutoff, history, season)
    if Measure(wrmsse) in measures:
        on_sale, _ = find_forecasts(series, time, cutoff, without_leading_zeros(history), season)
        forecasts = replace(forecasts, since_first_sale=on_sale)

    notes = [_GAPS] if has_gaps else []
    notes += _on_weights(dataset, forecasts, measures)
    notes += _on_uncut_history(dataset, history, series)
    return replace(dataset, forecasts=forecasts), notes


def _on_weights(dataset: Dataset, forecasts: Forecasts, measures: Sequence[Measure]) -> list[Note]:
    scaled = [measure for measure in measures if measure.metric.needs_history]
    unweighted = [measure for measure in scaled if measure.metric is not wrmsse]
    if not unweighted or dataset.scaled_weights is None:
        return []
    means = np.bincount(forecasts.of_row, dataset.scaled_weights[0]) / np.bincount(forecasts.of_row)
    if np.allclose(means, means[0], atol=0):
        return []
    message = Message(
        "In {} each forecast counts once, though their weights differ. "
        "wrmsse counts each by its mean weight.",
        listed_metrics(unweighted),
    )
    return [Note(NoteCode.FORECASTS_NOT_WEIGHTED, message)]


def _on_uncut_history(dataset: Dataset, history: History, series: Labels) -> list[Note]:
    """It is cut where the forecasts start only if both sides have times."""
    if not len(history.series):
        return []
    if dataset.times:
        return [_HISTORY_WITHOUT_TIMES] if history.time is None else []
    if history.time is not None or _may_hold(history, dataset.y_true[0], series.codes):
        return [_ROWS_WITHOUT_TIMES]
    return []


@np.errstate(all="ignore")
def _may_hold(history: History, y_true: Floats, series: Integers) -> bool:
    """Whether far more of the truths are in their series' history than chance would explain."""
    searched = np.unique(series)[:_MOST_SERIES_SEARCHED]

    def pairs(codes: Integers, values: Floats) -> NDArray[np.complex64]:
        # A complex number pairs a series with a value. One file may have only float32's digits.
        return (codes + 1j * values).astype(np.complex64)[np.isin(codes, searched)]

    past = pairs(history.series, history.y_true[0])
    _, counts = np.unique(past, return_counts=True)
    # Good and Turing: a new row has a new value about as often as an old row has a unique one.
    chance_of_new = np.sum(counts == 1) / len(past)
    share_of_new = np.isin(pairs(series, y_true), past, invert=True).mean()
    return bool(share_of_new <= chance_of_new / 3)
