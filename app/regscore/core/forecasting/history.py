"""The scale of each forecast: how far off the seasonal naive forecast was in its history."""

from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError
from regscore.core.forecasting.horizons import MOST_UNEVEN, Gap, time_off
from regscore.core.forecasting.ordering import (
    first_after,
    number_by_series_and_time,
    order_by_series_and_time,
)
from regscore.core.messages import Message, option


class History(NamedTuple):
    y_true: Floats  # (outputs, rows), with NaN for a missing value
    series: Integers  # codes of the scored rows' series, or -1 for another series
    time: Floats | None
    is_dated: bool = False


class HistoryGap(NamedTuple):
    series: int  # its code
    times: Gap


def find_forecasts(
    series: Labels, time: Floats | None, cutoff: Floats | None, history: History, season: int
) -> tuple[Forecasts, HistoryGap | None]:
    """The forecasts of the scored rows with their scales, and the first gap that upsets a scale.

    A forecast is the rows that share a series and a cutoff.
    """
    history = _sorted(history)
    forecast_of_row, first_rows = number_by_series_and_time(series.codes, cutoff)
    series_of_forecast = series.select(first_rows)

    # A forecast's past is the range from `starts` to `ends` in the history.
    codes = series_of_forecast.codes.astype(history.series.dtype)
    starts = np.searchsorted(history.series, codes, side="left")
    ends: Integers = np.searchsorted(history.series, codes, side="right")
    if history.time is not None and cutoff is not None:
        ends = first_after(history.time, starts, ends, cutoff[first_rows])
    if history.time is not None and time is not None:
        # A nowcast is for a time before its cutoff, but no truth may enter its own scale.
        first_scored = np.full(len(first_rows), np.inf)
        np.minimum.at(first_scored, forecast_of_row, time)
        ends = first_after(history.time, starts, ends, np.nextafter(first_scored, -np.inf))

    n_steps, absolute_scale, squared_scale = _naive_errors(history.y_true, starts, ends, season)
    forecasts = Forecasts(
        of_row=forecast_of_row,
        series=series_of_forecast,
        n_past=(ends - starts).astype(np.float64)[np.newaxis],
        n_steps=n_steps,
        absolute_scale=absolute_scale,
        squared_scale=squared_scale,
    )
    return forecasts, _first_gap(history, starts, ends, season)


def without_leading_zeros(history: History) -> History:
    """Turns the zeros that open each series into missing values.

    The M5 competition takes a product to be on sale only from its first sale.
    """
    history = _sorted(history)
    y_true = history.y_true
    series = history.series
    sales_so_far = np.cumsum(np.abs(y_true) > 0, axis=1)
    start_of_series = np.searchsorted(series, series)
    sales_of_earlier_series = np.pad(sales_so_far, ((0, 0), (1, 0)))[:, start_of_series]
    is_on_sale = sales_so_far > sales_of_earlier_series
    return history._replace(y_true=np.where(is_on_sale, y_true, np.nan))


def _sorted(history: History) -> History:
    """The history by series and time. A time that comes twice in a scored series is refused."""
    order, is_new_pair = order_by_series_and_time(history.series, history.time)
    series = history.series[order]
    if history.time is None:
        return History(history.y_true[:, order], series, None)

    is_of_a_scored_series = series >= 0
    is_repeat = ~is_new_pair & is_of_a_scored_series
    if is_repeat.any():
        first_repeat = int(np.arange(len(series))[order][is_repeat].min())
        problem = Message(
            "comes twice in its series. The history takes one row for each series and time, "
            "so {} must tell all of its series apart.",
            option("series"),
        )
        raise CellError(ErrorCode.DUPLICATE_TIME, problem, "history.time", first_repeat)
    return History(history.y_true[:, order], series, history.time[order], history.is_dated)


@np.errstate(all="ignore")
def _naive_errors(
    y_true: Floats, starts: Integers, ends: Integers, season: int
) -> tuple[Floats, Floats, Floats]:
    """For each range of rows: the number of its steps, their mean size and their root mean square.

    A step is the change in the truth over one season, and so the error of the naive forecast.
    """
    n_outputs, n_rows = y_true.shape
    steps = np.abs(y_true[:, season:] - y_true[:, : max(n_rows - season, 0)])
    # Step i leads from row i to row i + season, so the steps end a season before the rows do.
    ends = np.maximum(ends - season, starts)

    n_steps = np.broadcast_to((ends - starts).astype(np.float64), (n_outputs, len(starts)))
    is_missing = np.isnan(steps)
    if is_missing.any():
        steps[is_missing] = 0
        n_steps = n_steps - _range_sums(is_missing.astype(np.float64), starts, ends)

    mean_size = _range_sums(steps, starts, ends) / n_steps
    squares = np.square(steps, out=steps)
    mean_square = _range_sums(squares, starts, ends) / n_steps
    return n_steps, mean_size, np.sqrt(mean_square)


def _range_sums(values: Floats, starts: Integers, ends: Integers) -> Floats:
    """The sum of each `values[:, start:end]`. Ranges overlap only if they share their start.

    One running total over all series would lose a small series to the rounding of a large one
    before it. So each range sums the piece that it adds to the range before, and those pieces
    are added up within each series.
    """
    sums = np.zeros((len(values), len(starts)))
    filled = np.flatnonzero(ends > starts)
    if not len(filled):
        return sums
    filled = filled[np.lexsort((ends[filled], starts[filled]))]
    starts = starts[filled]
    ends = ends[filled]

    extends_previous = np.append(False, starts[1:] == starts[:-1])
    piece_starts = np.where(extends_previous, np.roll(ends, 1), starts)
    pieces = _piece_sums(values, piece_starts, ends)

    # A running total within each series, which takes in twice as many pieces with each pass.
    lag = 1
    while (is_same_series := starts[lag:] == starts[:-lag]).any():
        pieces[:, lag:] += np.where(is_same_series, pieces[:, :-lag], 0)
        lag *= 2
    sums[:, filled] = pieces
    return sums


def _piece_sums(values: Floats, starts: Integers, ends: Integers) -> Floats:
    """The sum of each `values[:, start:end]`, for ascending ranges that do not overlap."""
    if ends[-1] >= values.shape[1]:  # `reduceat` takes no index past the end
        values = np.pad(values, ((0, 0), (0, 1)))
    edges = np.stack([starts, ends], axis=1).ravel()
    # Every other sum is of the stretch between two ranges.
    sums = np.add.reduceat(values, edges, axis=1)[:, ::2]
    # `reduceat` gives an empty range the value at its start.
    return np.where(starts < ends, sums, 0)


@np.errstate(all="ignore")
def _first_gap(
    history: History, starts: Integers, ends: Integers, season: int
) -> HistoryGap | None:
    """The first gap in time that upsets a scale: `season` counts rows, so it pairs the wrong ones.

    The history is sorted. Only its rows from `starts` to `ends` give scales.
    """
    if season == 1 or history.time is None:
        return None
    # A row is used if more of the ranges have opened than closed by then.
    n_edges = len(history.time) + 1
    n_opening = np.bincount(starts, minlength=n_edges)
    n_closing = np.bincount(ends, minlength=n_edges)
    is_used = (n_opening - n_closing).cumsum()[:-1] > 0
    series = history.series[is_used]
    time = history.time[is_used]
    if len(time) <= season:
        return None

    opens_series = np.append(True, series[1:] != series[:-1])
    firsts = np.flatnonzero(opens_series)
    series_of_row = opens_series.cumsum() - 1
    steps = _spans(time, series, lag=1)
    shortest = np.fmin.reduceat(steps, firsts)

    # Data that skips the same times in every season, such as each night, still pairs rightly.
    season_spans = _spans(time, series, lag=season)
    unevenness = np.fmax.reduceat(season_spans, firsts) - np.fmin.reduceat(season_spans, firsts)
    pairs_wrongly = unevenness > (MOST_UNEVEN - 1) * shortest
    if history.is_dated:
        steps -= time_off(time, time + steps)
    is_gap = (steps > MOST_UNEVEN * shortest[series_of_row]) & pairs_wrongly[series_of_row]
    if not is_gap.any():
        return None
    row = is_gap.argmax()
    return HistoryGap(int(series[row]), (float(time[row]), float(time[row + 1])))


def _spans(time: Floats, series: Integers, lag: int) -> Floats:
    """The time from each row to the one `lag` rows on, or NaN if its series has no such row."""
    spans = np.full(len(time), np.nan)
    spans[:-lag] = np.where(series[lag:] == series[:-lag], time[lag:] - time[:-lag], np.nan)
    return spans
