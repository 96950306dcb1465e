"""Days, weeks and months are those of the times' own clock, in `by` as in `sum_by`."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regscore

# They span the end of a month, and the night in which the clocks are set back.
TIMES = pd.date_range("2026-10-24 00:30", periods=240, freq="h", tz="Europe/Helsinki")
ERRORS = np.arange(len(TIMES), dtype=float)
ROWS = pd.DataFrame({"y_true": 0.0, "y_pred": ERRORS, "at": TIMES})
KEYS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}


def mae_by_key(reply):
    return {group["key"]: group["metrics"]["mae"] for group in reply["groups"]}


def expected(period, times=TIMES):
    return pytest.approx(pd.Series(ERRORS).groupby(times.strftime(KEYS[period])).mean().to_dict())


@pytest.mark.parametrize("period", KEYS)
@pytest.mark.parametrize("zone", ["Europe/Helsinki", "America/Denver", "Asia/Kolkata", "UTC"])
def test_periods_follow_the_clock_of_the_times(period, zone):
    times = TIMES.tz_convert(zone)
    reply = regscore.evaluate(ROWS.assign(at=times), by=f"at:{period}")
    assert mae_by_key(reply) == expected(period, times)


@pytest.mark.parametrize(
    ("times", "time_format"),
    [
        (TIMES, None),
        (pl.from_pandas(ROWS["at"]), None),
        ([time.isoformat() for time in TIMES], None),
        (list(TIMES.strftime("%d/%m/%Y %H:%M %z")), None),
        (list(TIMES.strftime("%d/%b/%Y:%H:%M:%S %z")), "%d/%b/%Y:%H:%M:%S %z"),
    ],
    ids=["pandas", "polars", "ISO 8601", "day first", "stated format"],
)
def test_every_spelling_of_a_zone_gives_the_same_weeks(times, time_format):
    options = {"time": times, "time_format": time_format, "by": "time:week"}
    assert mae_by_key(regscore.evaluate(ROWS["y_true"], ERRORS, **options)) == expected("week")


def test_merged_summaries_have_the_same_weeks():
    summaries = [regscore.summarize(ROWS[start::2], by="at:week") for start in (0, 1)]
    assert mae_by_key(regscore.merge(summaries)) == expected("week")


@pytest.mark.parametrize("sum_by", ["time", "time:hour"])
def test_so_have_sums_within_a_day(sum_by):
    reply = regscore.evaluate(ROWS, time="at", sum_by=sum_by, by="time:week")
    assert mae_by_key(reply) == expected("week")


def test_the_hour_that_a_clock_shows_twice_stays_two_groups():
    reply = regscore.evaluate(ROWS, by=["at:hour", "at:day"])
    assert sum(group["by"] == "at:hour" for group in reply["groups"]) == len(TIMES)
