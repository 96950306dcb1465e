"""Each row's forecast and its horizon, and each forecast's scale: how far off the naive forecast was in its past."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Grouping, Integers, Mask
from regscore.core.data.labels import Labels
from regscore.core.data.times import Times
from regscore.core.errors import CellError

_HOUR, _DAY, _WEEK = 3_600, 86_400, 7 * 86_400
_SATURDAY_EVENING = 2 * _DAY + 18 * _HOUR  # the first of 1970, in UTC; it is in the weekend in every zone
_MOST_UNEVEN = 1.5  # as months and the days around a change of clocks are, and no step that skips one is

Gap = tuple[float, float]  # the times on its two sides


@dataclass(frozen=True)
class Forecasts:
    """A forecast is a series, or in a backtest a pair of series and cutoff. Scales are shaped (outputs, forecasts)."""

    of_row: Integers
    series: Labels  # of each forecast
    n_past: Floats  # the rows of its history
    n_steps: Floats  # the pairs of them that lie a season apart
    absolute_scale: Floats
    squared_scale: Floats
    since_first_sale: "Forecasts | None" = None  # the same without each history's leading zeros, if that is needed

    def select(self, rows: Integers | slice) -> "Forecasts":
        return replace(self, of_row=self.of_row[rows])


class History(NamedTuple):
    y_true: Floats  # (outputs, rows), with NaN for a gap
    series: Integers  # codes of the scored rows' series, or -1
    time: Floats | None


def number_forecasts(series: Integers, cutoff: Floats | None) -> tuple[Integers, Integers]:
    """Each row's forecast, and a row of each forecast. They are numbered by series, and within it by cutoff."""
    order, opens = _in_order(series, cutoff)
    of_row = np.empty(len(series), np.intp)
    of_row[order] = np.cumsum(opens) - 1
    return of_row, np.arange(len(series))[order][opens]


def find_forecasts(
    series: Labels, time: Floats | None, cutoff: Floats | None, history: History, season: int
) -> tuple[Forecasts, bool]:
    """And whether the times of the history have gaps, across which a lag of rows is not one of time."""
    of_row, a_row = number_forecasts(series.codes, cutoff)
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
        n_steps = np.broadcast_to((step_ends - starts).astype(np.float64), (len(y_true), len(starts)))
        if (is_gap := np.isnan(steps)).any():
            steps[is_gap] = 0
            n_steps = n_steps - _sums_from_the_start(is_gap.astype(np.float64), starts, step_ends)
        absolute = _sums_from_the_start(steps, starts, step_ends) / n_steps
        squared = np.sqrt(_sums_from_the_start(np.square(steps, out=steps), starts, step_ends) / n_steps)
    n_past = (ends - starts).astype(np.float64)[np.newaxis]
    has_gaps = season > 1 and past_time is not None and _has_gaps(past_time, of_past)
    return Forecasts(of_row, own, n_past, n_steps, absolute, squared), has_gaps


def without_leading_zeros(history: History) -> History:
    """They become gaps: M5 takes a product to be on sale only from its first sale."""
    y_true, series, time = _sorted(history)
    n_sales = np.cumsum(np.abs(y_true) > 0, axis=1)
    before_its_series = np.pad(n_sales, ((0, 0), (1, 0)))[:, np.searchsorted(series, series)]
    return History(np.where(n_sales > before_its_series, y_true, np.nan), series, time)


def _in_order(series: Integers, time: Floats | None) -> tuple[Integers | slice, Mask]:
    """The order by series and time, and which rows then differ from the one before. Most data comes in order."""
    order: Integers | slice = slice(None)
    same_series = series[1:] == series[:-1]
    if (series[1:] < series[:-1]).any() or (time is not None and (same_series & (time[1:] < time[:-1])).any()):
        order = np.argsort(series, kind="stable")
        series, time = series[order], None if time is None else time[order]
        same_series = series[1:] == series[:-1]
        if time is not None and (same_series & (time[1:] < time[:-1])).any():
            by_time = np.lexsort((time, series))
            order, time = order[by_time], time[by_time]
    is_repeat = same_series if time is None else same_series & (time[1:] == time[:-1])
    return order, np.append(len(series) > 0, ~is_repeat)[: len(series)]


def _sorted(history: History) -> History:
    order, opens = _in_order(history.series, history.time)
    if history.time is not None and (repeats := ~opens & (history.series[order] >= 0)).any():
        problem = "comes twice in its series. The history takes one row for each series and time."
        raise CellError(
            ErrorCode.DUPLICATE_TIME, problem, "history.time", int(np.arange(len(opens))[order][repeats].min())
        )
    time = None if history.time is None else history.time[order]
    return History(history.y_true[:, order], history.series[order], time)


def first_after(times: Floats, low: Integers, high: Integers, limits: Floats) -> Integers:
    """A binary search in many ranges at once."""
    while (is_open := low < high).any():
        middle = (low + high) // 2
        is_seen = is_open & (times[np.minimum(middle, len(times) - 1)] <= limits)
        low, high = np.where(is_seen, middle + 1, low), np.where(is_open & ~is_seen, middle, high)
    return low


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


def count_horizons(series: Integers, time: Times | None, cutoff: Times | None) -> tuple[Floats, Gap | None]:
    """1 for the first time of each forecast, 2 for the next, and so on, and a gap that the count passes over.

    With no times, the rows' order counts.
    """
    forecasts, _ = number_forecasts(series, None if cutoff is None else np.nan_to_num(cutoff.values))
    clock = np.arange(len(series), dtype=np.float64) if time is None else time.values
    steps, a_row = number_forecasts(forecasts, clock)
    horizons = (steps - np.searchsorted(forecasts[a_row], forecasts) + 1).astype(np.float64)
    if time is None or not len(series):
        return horizons, None
    ends, is_first = time.values[a_row], horizons[a_row] == 1
    starts = np.where(is_first, np.nan if cutoff is None else cutoff.values[a_row], np.roll(ends, 1))
    with np.errstate(all="ignore"):
        lengths = np.where(ends > starts, ends - starts, np.nan)
        # Series may differ in frequency, and a cutoff may lie just before its first step.
        shortest = np.full(int(series.max()) + 1, np.nan)
        np.fmin.at(shortest, series[a_row][~is_first], lengths[~is_first])
        shortest[np.isnan(shortest)] = np.fmin.reduce(lengths)
        lengths -= _time_off(starts, ends) if time.dated else 0
        gaps = np.flatnonzero(lengths > _MOST_UNEVEN * shortest[series[a_row]])
    return horizons, (float(starts[gaps[0]]), float(ends[gaps[0]])) if len(gaps) else None


def _time_off(starts: Floats, ends: Floats) -> Floats:
    """The part of each step that complete data lacks too: a weekend, or the hour that local clocks skip."""
    weeks, into_week = np.divmod(ends - _SATURDAY_EVENING, _WEEK)
    has_weekend = weeks > (starts - _SATURDAY_EVENING) // _WEEK
    skips_weekends = ((ends - starts)[has_weekend] > 2 * _DAY).all()
    ends_on_sunday_from_2_to_4 = (into_week >= 8 * _HOUR) & (into_week <= 10 * _HOUR)
    return np.where(has_weekend & skips_weekends, 2.0 * _DAY, ends_on_sunday_from_2_to_4 * _HOUR)
