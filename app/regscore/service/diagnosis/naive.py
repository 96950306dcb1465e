"""The naive forecasts: the last value that was known, and the value of a season before."""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.forecasting.history import History
from regscore.core.forecasting.horizons import count_horizons
from regscore.core.forecasting.ordering import first_after, number_by_series_and_time
from regscore.service.diagnosis.baselines import KnownUntil
from regscore.service.history import history_of
from regscore.service.rows import CheckedRows


class _Times(NamedTuple):
    """The times of the history and of the rows on one clock, made up where none were given."""

    of_history: Floats
    of_rows: Floats
    last_usable: Floats  # for each row, the last time whose truth its forecast may use


class _Timelines(NamedTuple):
    """All series laid end to end. A step is one time of one series, in its history or its rows."""

    truths: Floats  # the mean truth at each step, or NaN if it has none
    # These three have an entry for each row, which is a place in `truths`.
    own_step: Integers
    first_step: Integers  # of the row's series
    last_usable_step: Integers

    def truth_at(self, steps: Integers) -> Floats:
        """The truth at one step for each row. NaN where the step lies before the row's series."""
        truths = self.truths[steps.clip(0, len(self.truths) - 1)]
        return np.where(steps >= self.first_step, truths, np.nan)


def known_until(rows: CheckedRows) -> KnownUntil:
    """Up to when each forecast is taken to know the truth. The naive forecasts know as much."""
    if "cutoff" in rows.columns.times:
        return "cutoff"
    if rows.columns.history is not None:
        return "end_of_history"
    return "previous_step"


def naive_forecasts(rows: CheckedRows) -> dict[str, Floats]:
    """Each naive forecast by its name, for the scored rows, with NaN where nothing was known.

    There are none without times or a history.
    """
    columns = rows.columns
    if "time" not in columns.times and columns.history is None:
        return {}
    labels = columns.labels.get("series") or _one_series(columns.n_rows)
    series = labels.codes.astype(np.intp)
    history = history_of(columns, labels, n_outputs=1)
    # Dropped rows keep their place in time, so they are left out only at the end.
    timelines = _timelines(rows, history, series)

    forecasts = {"last_value": _last_value(timelines)}
    season = rows.options.season
    if season > 1:
        if "time" in columns.times:
            horizons = timelines.own_step - timelines.last_usable_step
        else:
            counted, _ = count_horizons(series, None, columns.times.get("cutoff"))
            horizons = counted.astype(np.intp)
        # From the last usable step, back to the row's own point of the season.
        steps_back = -horizons % season
        forecasts["seasonal_naive"] = timelines.truth_at(timelines.last_usable_step - steps_back)
    if rows.kept is None:
        return forecasts
    return {name: forecast[rows.kept] for name, forecast in forecasts.items()}


def _one_series(n_rows: int) -> Labels:
    return Labels(np.zeros(n_rows, np.uint8), [MISSING_LABEL])


def _last_value(timelines: _Timelines) -> Floats:
    """For each row, the last truth that it may use. Steps with no truth are passed over."""
    steps = np.arange(len(timelines.truths))
    # Step -1 lies before every series, so `truth_at` gives NaN for it.
    last_with_truth = np.maximum.accumulate(np.where(np.isnan(timelines.truths), -1, steps))
    usable = timelines.last_usable_step
    return timelines.truth_at(np.where(usable < 0, -1, last_with_truth[usable]))


def _timelines(rows: CheckedRows, history: History, series: Integers) -> _Timelines:
    times = _on_one_clock(rows, history, series)
    all_series = np.concatenate([history.series, series])
    all_times = np.concatenate([times.of_history, times.of_rows])
    missing_last = np.where(np.isnan(all_times), np.inf, all_times)
    # The step of each entry, and the first entry of each step.
    steps, first_of_step = number_by_series_and_time(all_series, missing_last)

    # The truth of a row with no time is of no use to another.
    of_rows = np.where(np.isfinite(times.of_rows), rows.columns.y_true.values.ravel(), np.nan)
    truths = np.concatenate([history.y_true[0], of_rows])
    is_known = ~np.isnan(truths)
    mean_truths = np.bincount(steps, np.where(is_known, truths, 0)) / np.bincount(steps, is_known)

    series_of_step = all_series[first_of_step]
    starts = np.searchsorted(series_of_step, series, side="left")
    ends = np.searchsorted(series_of_step, series, side="right")
    first_unusable = first_after(all_times[first_of_step], starts, ends, times.last_usable)
    return _Timelines(
        truths=mean_truths,
        own_step=steps[len(times.of_history) :],
        first_step=starts,
        last_usable_step=first_unusable - 1,
    )


def _on_one_clock(rows: CheckedRows, history: History, series: Integers) -> _Times:
    given = {field: column.values for field, column in rows.columns.times.items()}
    time = given.get("time")
    cutoff = given.get("cutoff")
    if time is None:
        return _after_the_history(history, cutoff, n_rows=len(series))

    of_history = history.time
    if of_history is None:
        # The history then comes in its own order, before all else. Its steps are as large as the
        # earliest time, so that rounding cannot merge them.
        earliest = np.nanmin(time if cutoff is None else np.fmin(time, cutoff))
        steps_before = np.arange(len(history.series), 0, -1)
        of_history = earliest - steps_before * max(abs(earliest), 1)

    if cutoff is not None:
        return _Times(of_history, time, last_usable=cutoff)
    if known_until(rows) == "previous_step":
        return _Times(of_history, time, last_usable=_just_before(time))
    # Each forecast knows only what came before the first row of its series.
    start_of_series = np.full(series.max() + 1, np.inf)
    np.fmin.at(start_of_series, series, time)
    return _Times(of_history, time, last_usable=_just_before(start_of_series[series]))


def _after_the_history(history: History, cutoff: Floats | None, n_rows: int) -> _Times:
    """The clock for rows that have no times. They all come after the whole history."""
    of_rows = np.full(n_rows, np.inf)
    end_of_history = np.full(n_rows, np.finfo(float).max)
    if history.time is None:
        in_own_order = np.arange(len(history.series), dtype=np.float64)
        return _Times(in_own_order, of_rows, last_usable=end_of_history)
    return _Times(history.time, of_rows, last_usable=end_of_history if cutoff is None else cutoff)


def _just_before(times: Floats) -> Floats:
    return np.nextafter(times, -np.inf)
