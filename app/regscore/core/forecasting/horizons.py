"""How many steps ahead each row was forecast."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.times import DAY, HOUR, WEEK, Times
from regscore.core.forecasting.ordering import number_by_series_and_time

# A step in time that is more than this many times its series' shortest is a gap. Months, and the
# days around a change of clocks, differ by less. A step that skips a row differs by more.
MOST_UNEVEN = 1.5

# The first of 1970, in UTC. It lies in the weekend in every time zone.
_SATURDAY_EVENING = 2 * DAY + 18 * HOUR

Gap = tuple[float, float]  # the times on its two sides


def count_horizons(
    series: Integers, time: Times | None, cutoff: Times | None
) -> tuple[Floats, Gap | None]:
    """Each row's horizon, and the first gap in time that the count passes over, if any.

    The horizon is 1 for the first time of a forecast, 2 for the next, and so on. With no times,
    the order of the rows counts.
    """
    cutoffs = None if cutoff is None else np.nan_to_num(cutoff.values)
    forecast_of_row, _ = number_by_series_and_time(series, cutoffs)
    clock = np.arange(len(series), dtype=np.float64) if time is None else time.values
    step_of_row, row_of_step = number_by_series_and_time(forecast_of_row, clock)
    first_step_of_forecast = np.searchsorted(forecast_of_row[row_of_step], forecast_of_row)
    horizons = (step_of_row - first_step_of_forecast + 1).astype(np.float64)
    if time is None or not len(series):
        return horizons, None

    # A step leads to its time from the step before it, or from the cutoff if it is the first.
    is_first = horizons[row_of_step] == 1
    ends = time.values[row_of_step]
    origins = np.nan if cutoff is None else cutoff.values[row_of_step]
    starts = np.where(is_first, origins, np.roll(ends, 1))
    return horizons, _first_gap(starts, ends, series[row_of_step], is_first, dated=time.dated)


@np.errstate(all="ignore")
def _first_gap(
    starts: Floats, ends: Floats, series: Integers, is_first: Mask, *, dated: bool
) -> Gap | None:
    """Each array has a value for each step of each forecast."""
    lengths = np.where(ends > starts, ends - starts, np.nan)
    # Series may differ in frequency. A cutoff may lie just before its first step, so first steps
    # set the frequency only for a series that has no others.
    shortest = np.full(int(series.max()) + 1, np.nan)
    np.fmin.at(shortest, series[~is_first], lengths[~is_first])
    shortest[np.isnan(shortest)] = np.fmin.reduce(lengths)

    if dated:
        lengths -= _time_off(starts, ends)
    gaps = np.flatnonzero(lengths > MOST_UNEVEN * shortest[series])
    if not len(gaps):
        return None
    return float(starts[gaps[0]]), float(ends[gaps[0]])


def _time_off(starts: Floats, ends: Floats) -> Floats:
    """The part of each step that complete data lacks too: a weekend, or the hour clocks skip."""
    week_of_start = (starts - _SATURDAY_EVENING) // WEEK
    week_of_end, into_week = np.divmod(ends - _SATURDAY_EVENING, WEEK)
    has_weekend = week_of_end > week_of_start
    skips_weekends = ((ends - starts)[has_weekend] > 2 * DAY).all()
    ends_on_sunday_from_2_to_4 = (into_week >= 8 * HOUR) & (into_week <= 10 * HOUR)
    return np.where(has_weekend & skips_weekends, 2.0 * DAY, ends_on_sunday_from_2_to_4 * HOUR)
