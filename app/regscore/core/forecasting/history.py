"""Each row's forecast and its horizon, and each forecast's scale: how far off the naive forecast was in its past."""

from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError
from regscore.core.forecasting.ordering import (
    first_after,
    number_by_series_and_time,
    order_by_series_and_time,
)


class History(NamedTuple):
    y_true: Floats  # (outputs, rows), with NaN for a gap
    series: Integers  # codes of the scored rows' series, or -1
    time: Floats | None


def find_forecasts(
    series: Labels, time: Floats | None, cutoff: Floats | None, history: History, season: int
) -> tuple[Forecasts, bool]:
    """And whether the times of the history have gaps, across which a lag of rows is not one of time."""
    of_row, a_row = number_by_series_and_time(series.codes, cutoff)
    own = series.select(a_row)
    y_true, of_past, past_time = _sorted(history)
    starts = np.searchsorted(of_past, own.codes.astype(of_past.dtype))
    ends: Integers = np.searchsorted(of_past, own.codes.astype(of_past.dtype), side="right")
    if past_time is not None and cutoff is not None:
        ends = first_after(past_time, starts, ends, cutoff[a_row])
    elif past_time is not None and time is not None:
        first_scored = np.full(len(a_row), np.inf)
        np.minimum.at(first_scored, of_row, time)
        ends = first_after(past_time, starts, ends, np.nextafter(first_scored, -np.inf))

    # Step i leads from row i to row i + season, so a forecast's steps end a season before its rows do.
    step_ends = np.maximum(ends - season, starts)
    with np.errstate(all="ignore"):
        steps = np.abs(y_true[:, season:] - y_true[:, : max(y_true.shape[1] - season, 0)])
        n_steps = np.broadcast_to(
            (step_ends - starts).astype(np.float64), (len(y_true), len(starts))
        )
        if (is_gap := np.isnan(steps)).any():
            steps[is_gap] = 0
            n_steps = n_steps - _sums_from_the_start(is_gap.astype(np.float64), starts, step_ends)
        absolute = _sums_from_the_start(steps, starts, step_ends) / n_steps
        squared = np.sqrt(
            _sums_from_the_start(np.square(steps, out=steps), starts, step_ends) / n_steps
        )
    n_past = (ends - starts).astype(np.float64)[np.newaxis]
    has_gaps = season > 1 and past_time is not None and _has_gaps(past_time, of_past)
    return Forecasts(of_row, own, n_past, n_steps, absolute, squared), has_gaps


def without_leading_zeros(history: History) -> History:
    """They become gaps: M5 takes a product to be on sale only from its first sale."""
    y_true, series, time = _sorted(history)
    n_sales = np.cumsum(np.abs(y_true) > 0, axis=1)
    before_its_series = np.pad(n_sales, ((0, 0), (1, 0)))[:, np.searchsorted(series, series)]
    return History(np.where(n_sales > before_its_series, y_true, np.nan), series, time)


def _sorted(history: History) -> History:
    order, opens = order_by_series_and_time(history.series, history.time)
    if history.time is not None and (repeats := ~opens & (history.series[order] >= 0)).any():
        problem = "comes twice in its series. The history takes one row for each series and time."
        raise CellError(
            ErrorCode.DUPLICATE_TIME,
            problem,
            "history.time",
            int(np.arange(len(opens))[order][repeats].min()),
        )
    time = None if history.time is None else history.time[order]
    return History(history.y_true[:, order], history.series[order], time)


def _sums_from_the_start(values: Floats, starts: Integers, ends: Integers) -> Floats:
    """The sum over each range. Ranges with one start come together, by ascending end.

    One running total over all series would lose a small series to the rounding of a large one before it.
    """
    sums = np.zeros((len(values), len(starts)))
    (filled,) = np.nonzero(ends > starts)
    if not len(filled):
        return sums
    starts, ends = starts[filled], ends[filled]
    continues = np.append(False, starts[1:] == starts[:-1])
    firsts = np.where(continues, np.roll(ends, 1), starts)
    edges = np.stack([firsts, ends], axis=1).ravel()
    # `reduceat` takes no index past the end, and gives an empty range the value at its start.
    padded = values if ends[-1] < values.shape[1] else np.pad(values, ((0, 0), (0, 1)))
    pieces = np.where(firsts < ends, np.add.reduceat(padded, edges, axis=1)[:, ::2], 0)
    lag = 1
    while (reaches := starts[lag:] == starts[:-lag]).any():
        pieces[:, lag:] += np.where(reaches, pieces[:, :-lag], 0)
        lag *= 2
    sums[:, filled] = pieces
    return sums


def _has_gaps(times: Floats, series: Integers) -> bool:
    """Months differ in length, so a gap is a step of more than one and a half times its series' shortest."""
    steps = np.diff(times, append=np.nan)
    lasts = np.append(np.flatnonzero(series[1:] != series[:-1]), len(series) - 1)
    if not len(times):
        return False
    steps[lasts] = np.nan
    starts = Grouping(np.diff(lasts, prepend=-1)).starts
    uneven = np.fmax.reduceat(steps, starts) > 1.5 * np.fmin.reduceat(steps, starts)
    return bool((uneven & (series[lasts] >= 0)).any())
