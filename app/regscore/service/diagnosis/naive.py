"""The naive forecasts of a request's rows: the last value that was known, and the value of a season before."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.forecasting.horizons import count_horizons
from regscore.core.forecasting.ordering import first_after, number_by_series_and_time
from regscore.service.history import history_of
from regscore.service.rows import CheckedRows


def naive_forecasts(rows: CheckedRows) -> dict[str, Floats]:
    """For the rows that are scored, with NaN where nothing was known. Dropped rows keep their place in time."""
    options, columns = rows.options, rows.columns
    if "time" not in columns.times and columns.history is None:
        return {}
    series = columns.labels.get("series") or Labels(
        np.zeros(columns.n_rows, np.uint8), [MISSING_LABEL]
    )
    past, codes = history_of(columns, series, n_outputs=1), series.codes.astype(np.intp)
    past_times, times, limits = _on_one_clock(rows, past.time, len(past.series), codes)

    # Each series has one timeline, with a step for each time of its history and of its rows.
    all_series, all_times = (
        np.concatenate([past.series, codes]),
        np.concatenate([past_times, times]),
    )
    steps, a_row = number_by_series_and_time(
        all_series, np.where(np.isnan(all_times), np.inf, all_times)
    )
    truths = np.concatenate(
        [past.y_true[0], np.where(np.isfinite(times), columns.y_true.values.ravel(), np.nan)]
    )
    is_known = ~np.isnan(truths)
    values = np.bincount(steps, np.where(is_known, truths, 0)) / np.bincount(steps, is_known)
    starts, ends = (np.searchsorted(all_series[a_row], codes, side) for side in ("left", "right"))
    last_seen = first_after(all_times[a_row], starts, ends, limits) - 1

    def value_at(places: Integers) -> Floats:
        found = np.where(places >= starts, values[places.clip(0, len(values) - 1)], np.nan)
        return found if rows.kept is None else found[rows.kept]

    last_with_value = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(values))))
    forecasts = {"last_value": value_at(np.where(last_seen < 0, -1, last_with_value[last_seen]))}
    if options.season > 1:
        horizons = steps[len(past_times) :] - last_seen
        if "time" not in columns.times:
            horizons = count_horizons(codes, None, columns.times.get("cutoff"))[0].astype(np.intp)
        forecasts["seasonal_naive"] = value_at(last_seen - (-horizons % options.season))
    return forecasts


def _on_one_clock(
    rows: CheckedRows, past_times: Floats | None, n_past: int, series: Integers
) -> tuple[Floats, Floats, Floats]:
    """The times of the history and of the rows, and for each row the last time that its forecast may use."""
    given = {name: each.values for name, each in rows.columns.times.items()}
    time, cutoff = given.get("time"), given.get("cutoff")
    if time is None:  # the rows then follow the whole history
        never, after_all = np.full(len(series), np.inf), np.full(len(series), np.finfo(float).max)
        if past_times is None:
            return np.arange(n_past, dtype=np.float64), never, after_all
        return past_times, never, after_all if cutoff is None else cutoff
    if past_times is None:
        first = np.nanmin(time if cutoff is None else np.fmin(time, cutoff))
        past_times = first - np.arange(n_past, 0, -1) * max(abs(first), 1)
    if cutoff is not None:
        return past_times, time, cutoff
    if rows.columns.history is None:
        return past_times, time, np.nextafter(time, -np.inf)
    first_scored = np.full(series.max() + 1, np.inf)
    np.fmin.at(first_scored, series, time)
    return past_times, time, np.nextafter(first_scored[series], -np.inf)
