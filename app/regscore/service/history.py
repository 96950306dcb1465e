"""A request's history, checked and matched to the series of the scored rows."""

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.checking import check_lengths, check_outputs, refuse_first
from regscore.core.data.columns import Columns, HistoryColumns, NumberColumn, by_output
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.forecasting.history import History


def history_of(columns: Columns, series: Labels, n_outputs: int) -> History:
    """The request's history, coded by the scored rows' `series`. It is empty if none was sent."""
    sent = columns.history
    if sent is None:
        return History(np.empty((n_outputs, 0)), series=np.empty(0, np.intp), time=None)
    y_true = _checked_truth(sent, n_outputs)
    time = None
    is_dated = sent.time is not None and sent.time.dated
    if sent.time is not None:
        time = sent.time.values
        problem = "is missing. Give each row its time."
        refuse_first(np.isnan(time), ErrorCode.MISSING_VALUE, problem, "history.time")

    if sent.series is not None and "series" in columns.labels:
        return History(y_true, sent.series.places_among(series.keys), time, is_dated)
    # At most one side names its series, so there must be only one series.
    named_series = sent.series or series
    if len(named_series.keys) > 1:
        absent = "series" if sent.series else "history.series"
        message = f"{absent} is required, since the other side has several series."
        raise InputError(ErrorCode.MISSING_FIELD, message, absent)
    return History(y_true, np.zeros(y_true.shape[1], np.intp), time, is_dated)


def _checked_truth(sent: HistoryColumns, n_outputs: int) -> Floats:
    """The history's truth, shaped (outputs, rows). It may have missing values."""
    field = "history.y_true"
    if sent.y_true is None:
        raise InputError(ErrorCode.MISSING_FIELD, f"{field} is required.", field)
    given = {name: column for name, column in sent._asdict().items() if column is not None}
    check_lengths({f"history.{name}": len(column) for name, column in given.items()}, like=field)
    if not len(sent.y_true):
        return np.empty((n_outputs, 0))
    check_outputs(NumberColumn(field, sent.y_true), n_outputs)
    if not all_finite(sent.y_true):
        refuse_first(np.isinf(sent.y_true), ErrorCode.INFINITE_VALUE, "is infinite.", field)
    return by_output(sent.y_true)
