"""Whether a history holds the scored truths, where no times tell.

Truths such as sales of 0 and 1 occur in any history, so each test asks how likely its finding is by
chance.
"""

import math
from collections.abc import Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.forecasting.history import History
from regscore.core.forecasting.ordering import order_by_series_and_time

_MOST_SERIES_SEARCHED = 100
_LOG_OF_CHANCE = math.log(1e-4)  # A finding that is likelier than this says nothing.

_Series = tuple[Floats, Floats]  # its history, and its scored truths


def holds_the_truths(history: History, y_true: Floats, series: Integers) -> bool:
    """Whether the history has too many of the scored truths for chance, or ends in them.

    `y_true` is the first output, and `series` has the code of each of its rows.
    """
    order, _ = order_by_series_and_time(history.series, history.time)
    past_series = history.series[order]
    past_values = history.y_true[0, order]
    each_series = []
    for code in np.unique(series)[:_MOST_SERIES_SEARCHED].tolist():
        start, stop = np.searchsorted(past_series, [code, code + 1])
        past = _as_float32(past_values[start:stop])
        if len(past):
            each_series.append((past, _as_float32(y_true[series == code])))
    return _holds_too_many_truths(each_series) or _ends_in_the_truths(each_series)


def dates_the_truths_earlier(history: History, y_true: Floats, time: Floats) -> bool:
    """Whether the truths at the first scored time are the history's last values before it.

    That happens if the history dates a month at its start, and the rows at its end.
    """
    start = time.min(initial=np.inf)
    if history.time is None or start in history.time:
        return False
    last_before = history.time.max(where=history.time < start, initial=-np.inf)
    last_values = _as_float32(history.y_true[0, history.time == last_before])
    return bool(np.isin(_as_float32(y_true[time == start]), last_values).all())


@np.errstate(all="ignore")
def _as_float32(values: Floats) -> Floats:
    """The finite values, rounded to float32, since the history or the truths may be stored so."""
    rounded = values.astype(np.float32).astype(np.float64)
    return rounded[np.isfinite(rounded)]


def _holds_too_many_truths(each_series: Sequence[_Series]) -> bool:
    """Whether more of the truths are in the history than chance explains, in whatever place.

    This test works where values seldom come twice.
    """
    n_values = 0
    n_known = 0
    n_expected = 0.0
    for past, truths in each_series:
        distinct, counts = np.unique(past, return_counts=True)
        values = np.unique(truths)
        if len(past) > 1 and past[-1] == past[-2]:  # A series that stands still goes on so.
            values = values[values != past[-1]]
        # Good and Turing: a new row has a new value about as often as an old row has a unique one.
        chance_of_new = np.count_nonzero(counts == 1) / (len(past) + 2)
        n_values += len(values)
        n_known += int(np.isin(values, distinct).sum())
        n_expected += len(values) * (1 - chance_of_new)
    return n_known > n_expected and _log_tail(n_known, n_values, n_expected) < _LOG_OF_CHANCE


def _log_tail(n_hits: int, n_trials: int, n_expected: float) -> float:
    """The logarithm of Chernoff's bound on the chance of so many hits."""
    n_misses = n_trials - n_hits
    of_misses = n_misses * math.log((n_trials - n_expected) / n_misses) if n_misses else 0
    return n_hits * math.log(n_expected / n_hits) + of_misses


def _ends_in_the_truths(each_series: Sequence[_Series]) -> bool:
    """Whether each series' history ends in its truths, row by row. This works for counts too."""
    log_chance = 0.0
    for past, truths in each_series:
        lag = len(truths)
        if not lag or not np.array_equal(past[-lag:], truths):
            return False
        # A series may repeat its values or its steps at that lag anyway, as a seasonal one does.
        chance = max(_share_repeated(past, lag), _share_repeated(np.diff(past), lag))
        # A value that equals the one before it is no further evidence.
        n_changes = np.count_nonzero(np.diff(truths, prepend=past[-1]))
        log_chance += n_changes * math.log(chance)
    return log_chance < _LOG_OF_CHANCE


def _share_repeated(values: Floats, lag: int) -> float:
    """The share of values that equal the one `lag` before. It errs high where they are few."""
    is_repeat = values[lag:] == values[: max(len(values) - lag, 0)]
    return (np.count_nonzero(is_repeat) + 2) / (len(is_repeat) + 2)
