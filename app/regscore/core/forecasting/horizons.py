"""How many steps ahead each row was forecast."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.times import DAY, HOUR, WEEK, Times
from regscore.core.forecasting.ordering import number_by_series_and_time

# A step in time that is more than this many times its series' shortest is a gap. Months, and the
# days around a change of clocks, differ by less. A step that skips a row differs by more.
MOST_UNEVEN = 1.5

# The first Saturday of 1970 at 18:00 UTC, a moment that lies in the weekend in every time zone.
_SATURDAY_EVENING = 2 * DAY + 18 * HOUR

Gap = tuple[float, float]  # the times on its two sides


def count_horizons(
    series: Integers, time: Times | None, cutoff: Times | None
) -> tuple[Floats, Gap | None]:
    """Each row's horizon, and the first gap in a forecast's times, if any.

    The horizon is 1 for the first time of a forecast, 2 for the next, and so on. A time that a
    forecast skips adds a step if another row has that time, and is otherwise taken for a holiday.
    With no times, each row of a forecast is one step after the row before.
    """
    cutoffs = None if cutoff is None else np.nan_to_num(cutoff.values)
    forecast_of_row, _ = number_by_series_and_time(series, cutoffs)
    clock = np.arange(len(series), dtype=np.float64) if time is None else time.values
    step_of_row, row_of_step = number_by_series_and_time(forecast_of_row, clock)
    forecast_of_step = forecast_of_row[row_of_step]
    first_steps = np.searchsorted(forecast_of_step, forecast_of_step)
    advances = np.ones(len(row_of_step))  # how much each step adds to the horizon
    gap = None
    if time is not None and len(series):
        # A step leads to its time from the step before it, or from the cutoff if it is the first.
        is_first = first_steps == np.arange(len(first_steps))
        ends = time.values[row_of_step]
        origins = np.nan if cutoff is None else cutoff.values[row_of_step]
        starts = np.where(is_first, origins, np.roll(ends, 1))
        n_skipped, gap = _skips(starts, ends, series[row_of_step], is_first, dated=time.dated)
        advances += n_skipped

    so_far = advances.cumsum()
    before_its_forecast = (so_far - advances)[first_steps]
    horizons = so_far - before_its_forecast
    return horizons[step_of_row], gap


@np.errstate(all="ignore")
def _skips(
    starts: Floats, ends: Floats, series: Integers, is_first: Mask, *, dated: bool
) -> tuple[Floats, Gap | None]:
    """The number of times that each step passes over, and the first gap, if any.

    A step leads from its time in `starts` to that in `ends`. `is_first` marks the steps that open a
    forecast.
    """
    lengths = np.where(ends > starts, ends - starts, np.nan)
    # Series may differ in frequency. A cutoff may lie just before its first step, so first steps
    # do not set the frequency. A series that has no others takes the shortest step of any series.
    shortest = np.full(int(series.max()) + 1, np.nan)
    np.fmin.at(shortest, series[~is_first], lengths[~is_first])
    shortest[np.isnan(shortest)] = np.fmin.reduce(lengths)
    usual = shortest[series]

    if dated:
        lengths -= time_off(starts, ends)
    is_gap = lengths > MOST_UNEVEN * usual
    if not is_gap.any():
        return np.zeros(len(ends)), None

    # Where all forecasts start late, none skips anything.
    usual_lead = np.fmin.reduce(lengths[is_first])
    expected_lengths = np.where(is_first, np.fmax(usual_lead, usual), usual)
    n_that_fit = np.round((lengths - expected_lengths) / usual)
    known = np.unique(ends)
    n_known_between = np.searchsorted(known, ends) - np.searchsorted(known, starts, side="right")
    first_gap = is_gap.argmax()
    gap = (float(starts[first_gap]), float(ends[first_gap]))
    return np.where(is_gap, np.fmin(n_that_fit, n_known_between), 0), gap


def time_off(starts: Floats, ends: Floats) -> Floats:
    """The part of each step that complete data lacks too: a weekend, or the hour clocks skip."""
    # Weeks are counted from Saturday evening, so a step into another week crosses a weekend.
    week_of_start = (starts - _SATURDAY_EVENING) // WEEK
    week_of_end, into_week = np.divmod(ends - _SATURDAY_EVENING, WEEK)
    crosses_weekend = week_of_end > week_of_start
    steps_over_weekends = (ends - starts)[crosses_weekend]
    data_has_no_weekends = bool((steps_over_weekends > 2 * DAY).all())
    skips_weekend = crosses_weekend & data_has_no_weekends

    # Clocks skip an hour early on a Sunday, so a step that ends then may be an hour longer.
    ends_on_sunday_from_2_to_4 = (into_week >= 8 * HOUR) & (into_week <= 10 * HOUR)
    skipped_by_clocks = np.where(ends_on_sunday_from_2_to_4, HOUR, 0)
    return np.where(skips_weekend, 2.0 * DAY, skipped_by_clocks)
