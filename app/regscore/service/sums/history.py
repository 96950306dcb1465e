"""Sums the history as the scored rows are summed, so that its scales are those of the sums."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.codes import DoubtCode, ErrorCode, NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import Columns, HistoryColumns
from regscore.core.data.labels import MISSING_LABEL, MISSING_LABEL_IN_WORDS, Labels
from regscore.core.data.paths import FieldPath
from regscore.core.data.slicing_keys import crossed_key
from regscore.core.data.sums import Sums, codes_of, combined_codes
from regscore.core.data.times import Times
from regscore.core.doubts import Doubt
from regscore.core.errors import InputError
from regscore.core.forecasting.history import History
from regscore.core.forecasting.partial_periods import find_partial_periods
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted
from regscore.service.history import history_of
from regscore.service.sums.key import SumKey
from regscore.service.sums.times import Calendar

_NO_SERIES = -1  # the code of a row of the history that matches no scored sum
# A sum of the history may have this many times the rows of a scored sum, before it is doubted.
_MOST_RATIO_OF_ROWS = 1.5


class SummedHistory(NamedTuple):
    columns: HistoryColumns
    series: Labels | None  # of the scored sums; None if they share no label with the history
    notes: list[Note]


class _SharedLabel(NamedTuple):
    """A label that both the scored sums and the history have."""

    of_sums: Labels
    of_history: Labels


def sum_history(
    summed: Columns,
    key: SumKey,
    sums: Sums,
    calendar: Calendar,
    history_labels: Mapping[FieldPath, Labels],
) -> SummedHistory:
    """The history with a row for each series and period. Rows of no scored series are left out.

    `summed` has the scored sums, beside the history as it was sent. `history_labels` are the
    columns of `sum_by` that a table of history has too.
    """
    history = _checked_history(summed)
    assert history.time is not None
    shared = _shared_labels(summed, key, sums, history_labels)
    series, series_of_row = _match_series(summed, shared, len(history.time))
    _check_one_sum_per_series_and_time(summed, series, sums)

    rows = np.flatnonzero(series_of_row != _NO_SERIES)
    scored_series = series if shared else None
    if not len(rows):
        empty = HistoryColumns(y_true=np.empty(0), series=series.select(rows), time=None)
        return SummedHistory(empty, scored_series, [])
    times = history.time[rows]
    dates = calendar.date(times)
    past = Sums.of([series_of_row[rows], codes_of(dates)], len(rows))
    y_true = past.add_up(history.y_true.T[rows])
    past_series = series_of_row[rows][past.first_rows]

    notes = _on_missing_values(int(np.isnan(y_true).any(axis=1).sum()))
    notes += _on_more_rows(past, sums)
    complete = np.arange(len(past))
    if calendar.period:
        is_partial = find_partial_periods(past, past_series, times, calendar.period)
        complete = np.flatnonzero(~is_partial)
        notes += _on_partial_periods(len(past) - len(complete), calendar.period)
    columns = HistoryColumns(
        y_true=y_true[complete],
        series=Labels(past_series[complete], series.keys),
        time=Times(dates[past.first_rows[complete]], summed.times["time"].dated),
    )
    return SummedHistory(columns, scored_series, notes)


def _checked_history(summed: Columns) -> History:
    sent = summed.history
    assert sent is not None
    if "time" not in summed.times or sent.time is None:
        message = Message(
            "A history is summed period by period. Give {} on both sides, and put time or a period "
            "such as time:week in {}. Or leave out {}.",
            option("time"),
            option("sum_by"),
            option("history"),
        )
        raise InputError(ErrorCode.NOT_SUMMABLE, message, "history")
    # `history_of` wants the scored rows' series. `_match_series` finds those later, so the
    # history's own series stand in for them here.
    series = sent.series or Labels(np.empty(0, np.uint8), [MISSING_LABEL])
    return history_of(replace(summed, labels={"series": series}), series, summed.n_outputs)


def _shared_labels(
    summed: Columns, key: SumKey, sums: Sums, history_labels: Mapping[FieldPath, Labels]
) -> list[_SharedLabel]:
    assert summed.history is not None
    shared = []
    if "series" in summed.labels and summed.history.series is not None:
        shared.append(_SharedLabel(summed.labels["series"], summed.history.series))
    for cut, values in key.parts:
        if cut.path in history_labels and isinstance(values, Labels):
            shared.append(_SharedLabel(values.select(sums.first_rows), history_labels[cut.path]))
    return shared


def _match_series(
    summed: Columns, shared: list[_SharedLabel], n_past: int
) -> tuple[Labels, Integers]:
    """The series of each scored sum, and the series' code of each of the history's rows.

    A row of the history belongs to the sums that have its `shared` labels, or else gets
    `_NO_SERIES`. If the request gives no series, those labels name them.
    """
    n_sums = summed.n_rows
    # A label that no sum has is at place −1, so 1 is added to every code.
    on_both_sides = [
        np.concatenate([of_sums.codes, of_history.places_among(of_sums.keys)]).astype(np.intp) + 1
        for of_sums, of_history in shared
    ]
    codes = combined_codes(on_both_sides, n_sums + n_past)
    # Here `Sums` only groups the scored sums that have the same shared labels.
    alike = Sums.of([codes[:n_sums]], n_sums)

    series = summed.labels.get("series") or _named_series(alike, shared)
    is_one_to_one = len(alike) == len(np.unique(series.codes))
    if not is_one_to_one or alike.first_unlike(series.codes) is not None:
        raise _sums_not_told_apart()
    series_of_code = np.full(int(codes.max()) + 1, _NO_SERIES)
    series_of_code[codes[:n_sums]] = series.codes
    return series, series_of_code[codes[n_sums:]]


def _named_series(alike: Sums, shared: list[_SharedLabel]) -> Labels:
    """A series for each group of `alike`, named after the labels that its sums share."""
    names = []
    for first in alike.first_rows.tolist():
        name = crossed_key(of_sums.keys[of_sums.codes[first]] for of_sums, _ in shared)
        names.append(name or MISSING_LABEL_IN_WORDS)
    return Labels.from_codes(alike.of_row, names, ordered=False)


def _check_one_sum_per_series_and_time(summed: Columns, series: Labels, sums: Sums) -> None:
    """Otherwise the sum of one shop would get the scale of its complete region."""
    keys = [series.codes, *(codes_of(times.values) for times in summed.times.values())]
    scored = combined_codes(keys, summed.n_rows)[sums.sizes > 0]
    if len(np.unique(scored)) < len(scored):
        raise _sums_not_told_apart()


def _sums_not_told_apart() -> InputError:
    message = Message(
        "The history cannot be summed as the rows are, since nothing in it tells apart the sums of "
        "one time. On both sides, give as {} the label that {} has beside the time. Or leave out "
        "{}.",
        option("series"),
        option("sum_by"),
        option("history"),
    )
    return InputError(ErrorCode.NOT_SUMMABLE, message, "history")


def _on_missing_values(n_sums: int) -> list[Note]:
    if not n_sums:
        return []
    message = (
        f"In {counted(n_sums, 'sum')} of the history, a row has no value. "
        "Such a sum would be too low, so it counts as missing."
    )
    return [Note(NoteCode.PARTIAL_SUMS, message)]


def _on_more_rows(past: Sums, scored: Sums) -> list[Note]:
    """A doubt if the history's sums have far more rows than the scored ones.

    The history may have items that nobody forecast, and its rows have no ids that would tell.
    """
    n_past = float(np.median(past.sizes))
    n_scored = float(np.median(scored.count(None)))
    if n_past <= _MOST_RATIO_OF_ROWS * n_scored:
        return []
    message = (
        f"A sum of the history has about {n_past:,.0f} rows, and a scored sum {n_scored:,.0f}."
    )
    way_out = (
        "If the history has items that are not scored, leave them out: they enlarge the scales."
    )
    return [Doubt(DoubtCode.LARGER_SUMS_IN_HISTORY, message, way_out, "history")]


def _on_partial_periods(n_sums: int, period: str) -> list[Note]:
    if not n_sums:
        return []
    message = (
        f"Left out {counted(n_sums, 'sum')} of the history, where a series starts or ends within a "
        f"{period}. Such a sum would be too low."
    )
    return [Note(NoteCode.PARTIAL_SUMS, message)]
