"""A request's history, checked and set beside the rows that are scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.checking import check_lengths, check_outputs, refuse_first
from regscore.core.data.columns import Columns, NumberColumn, by_output
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.errors import InputError
from regscore.core.forecasting.history import History, find_forecasts, without_leading_zeros
from regscore.core.messages import Note, option
from regscore.core.metrics.measure import Measure, listed_metrics
from regscore.core.metrics.scaled import wrmsse

_GAPS = Note(
    NoteCode.GAPS_IN_HISTORY,
    "The times of the history are not evenly spaced. season counts rows, so across a gap it pairs the wrong ones. "
    "Give each absent time a row with a missing value.",
)
_HISTORY_WITHOUT_TIMES = Note(
    NoteCode.HISTORY_NOT_CUT,
    "No times were found in the history, so all of it gives the scales, in the order of its rows. That is right only "
    "if it is in order and ends before the forecasts. Give it times; in a table, name their column as the scored "
    "rows' time column is named.",
)
_ROWS_WITHOUT_TIMES = Note(
    NoteCode.HISTORY_NOT_CUT,
    "The scored rows have no times, so the whole history gives the scales. That is wrong if it holds the scored rows "
    f"too. Unless it ends before the forecasts, give {option('time')} or {option('cutoff')}.",
)
_MOST_SERIES_SEARCHED = 100


def with_forecasts(
    dataset: Dataset, columns: Columns, season: int, measures: Sequence[Measure]
) -> tuple[Dataset, list[Note]]:
    series = dataset.labels.get("series") or Labels(
        np.zeros(dataset.n_rows, np.uint8), [MISSING_LABEL]
    )
    history = history_of(columns, series, dataset.n_outputs)
    time, cutoff = dataset.times.get("time"), dataset.times.get("cutoff")
    forecasts, has_gaps = find_forecasts(series, time, cutoff, history, season)
    notes = [_GAPS] if has_gaps else []
    if Measure(wrmsse) in measures:
        on_sale, _ = find_forecasts(series, time, cutoff, without_leading_zeros(history), season)
        forecasts = replace(forecasts, since_first_sale=on_sale)
    unweighted = [
        each for each in measures if each.metric.needs_history and each.metric is not wrmsse
    ]
    if unweighted and (weights := dataset.scaled_weights) is not None:
        means = np.bincount(forecasts.of_row, weights[0]) / np.bincount(forecasts.of_row)
        if not np.allclose(means, means[0], atol=0):
            cause = f"In {listed_metrics(unweighted)} each forecast counts once, though their weights differ."
            notes.append(
                Note(
                    NoteCode.FORECASTS_NOT_WEIGHTED,
                    f"{cause} wrmsse counts each by its mean weight.",
                )
            )
    if time is not None or cutoff is not None:
        notes += [_HISTORY_WITHOUT_TIMES] if len(history.series) and history.time is None else []
    elif len(history.series) and (
        history.time is not None or _may_hold(history, dataset.y_true[0], series.codes)
    ):
        notes.append(_ROWS_WITHOUT_TIMES)
    return replace(dataset, forecasts=forecasts), notes


@np.errstate(all="ignore")
def _may_hold(history: History, y_true: Floats, series: Integers) -> bool:
    """Whether far more of the truths are in their series' history than its own repeated values would explain."""
    searched = np.unique(series)[:_MOST_SERIES_SEARCHED]
    # A complex number pairs a series with a value. One file may have kept only float32's digits.
    scored, past = (
        (codes + 1j * values).astype(np.complex64)[np.isin(codes, searched)]
        for codes, values in ((series, y_true), (history.series, history.y_true[0]))
    )
    # Good and Turing: a new row has a new value about as often as an old row has a value of its own.
    chance_of_new = np.sum(np.unique(past, return_counts=True)[1] == 1) / len(past)
    return bool(np.isin(scored, past, invert=True).mean() <= chance_of_new / 3)


def history_of(columns: Columns, series: Labels, n_outputs: int) -> History:
    given = columns.history
    if given is None:
        return History(np.empty((n_outputs, 0)), np.empty(0, np.intp), None)
    if given.y_true is None:
        raise InputError(ErrorCode.MISSING_FIELD, "history.y_true is required.", "history.y_true")
    y_true, own_series = given.y_true, given.series
    check_lengths(
        {
            f"history.{name}": len(column)
            for name, column in given._asdict().items()
            if column is not None
        },
        like="history.y_true",
    )
    if len(y_true):
        check_outputs(NumberColumn("history.y_true", y_true), n_outputs)
    if not all_finite(y_true):
        refuse_first(np.isinf(y_true), ErrorCode.INFINITE_VALUE, "is infinite.", "history.y_true")
    time = None if given.time is None else given.time.values
    if time is not None:
        refuse_first(
            np.isnan(time),
            ErrorCode.MISSING_VALUE,
            "is missing. Give each row its time.",
            "history.time",
        )

    if own_series is not None and "series" in columns.labels:
        codes = own_series.places_among(series.keys)
    elif len((own_series or series).keys) > 1:
        absent = "series" if own_series else "history.series"
        raise InputError(
            ErrorCode.MISSING_FIELD,
            f"{absent} is required, since the other side has several series.",
            absent,
        )
    else:
        codes = np.zeros(len(y_true), np.intp)
    return History(by_output(y_true) if len(y_true) else np.empty((n_outputs, 0)), codes, time)
