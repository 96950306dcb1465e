"""Times as people save them, against the standard library's reading."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regscore
from regscore.core.data.slicing import PERIODS
from regscore.core.data.times import period_key, time_key
from regscore.core.errors import InputError
from regscore.readers.times.columns import read_times
from regscore.schemas.arrays.cells import read_time_cells

MOMENTS = [datetime(2026, 1, 31, 15, 4, 5, tzinfo=UTC), datetime(2025, 9, 2, 0, 30, tzinfo=UTC)]
DAYS = [moment.replace(hour=0, minute=0, second=0) for moment in MOMENTS]


def timestamps(moments):
    return [moment.timestamp() for moment in moments]


def seconds(cells, time_format=None):
    columns = {"time": read_time_cells(cells, "time")}
    return read_times(columns, time_format)["time"].values.tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d-%m-%Y",
        "%-d.%-m.%y",
        "%d %b %Y",
        "%-d %B %Y",
        "%B %-d, %Y",
        "%d-%b-%y",
        "%a, %d %b %Y",
        "%d%b%Y",
        " %Y年%-m月%-d日 ",
    ],
)
def test_dates(pattern):
    assert seconds([day.strftime(pattern) for day in DAYS]) == timestamps(DAYS)


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S.%f",
        "%m/%d/%Y %-I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S UTC",
    ],
)
def test_dates_with_times(pattern):
    assert seconds([moment.strftime(pattern) for moment in MOMENTS]) == timestamps(MOMENTS)


def test_zones_and_typed_columns_give_the_same_instants():
    zoned = [
        MOMENTS[0].astimezone(timezone(timedelta(hours=-9, minutes=-30))),
        MOMENTS[1].astimezone(timezone(timedelta(hours=2))),
    ]
    for cells in (
        zoned,
        [each.isoformat() for each in zoned],
        pd.Series(MOMENTS),
        pl.Series(MOMENTS),
        pd.Series(MOMENTS).dt.tz_localize(None),
    ):
        assert seconds(cells) == timestamps(MOMENTS)
    for cells in ([date(2026, 1, 31)], np.array(["2026-01-31"], "datetime64[D]")):
        assert seconds(cells) == [DAYS[0].timestamp()]


@pytest.mark.parametrize(
    "month", ["2026-04", "Apr 2026", "04/2026", "2026Q2", "Q2 2026", "1st April 2026"]
)
def test_a_period_is_its_first_day(month):
    assert seconds([month]) == [datetime(2026, 4, 1, tzinfo=UTC).timestamp()]


def test_numbers_stay_numbers_and_gaps_are_missing():
    numbers = seconds([3, "10", None, " NA", 1.5])
    np.testing.assert_array_equal(numbers, [3, 10, np.nan, np.nan, 1.5])
    dates = seconds(["2026-01-31", "", None, pd.NaT])
    np.testing.assert_array_equal(dates, [DAYS[0].timestamp(), np.nan, np.nan, np.nan])


@pytest.mark.parametrize(
    ("cells", "code", "index"),
    [
        (["01/01/2026", "02/03/2026"], "ambiguous_time", 1),
        (["01/02/03"], "ambiguous_time", 0),
        (["26.01.13", "26.01.14"], "ambiguous_time", 0),
        (["11.2025", "12.2025", "01.2026"], "ambiguous_time", 0),
        ([12.2025, 1.2026], "ambiguous_time", 0),
        (["2025.1", "2025.10"], "ambiguous_time", 1),
        (["31/01/2026", "30/01/2026", "01/31/2026"], "invalid_time", 2),
        (["2026-02-28", "2026-02-30"], "invalid_time", 1),
        (["2026-02-28", "soon"], "invalid_time", 1),
        (["2026-02-28 25:00"], "invalid_time", 0),
        (["12:30:00"], "invalid_time", 0),
    ],
)
def test_text_with_two_readings_or_none_is_refused_naming_the_option(cells, code, index):
    with pytest.raises(InputError, match="time_format") as refusal:
        seconds(cells)
    assert refusal.value.code == code
    assert refusal.value.index == index


def test_a_pattern_settles_it_and_so_does_another_column():
    expected = [datetime(2026, 3, 2, tzinfo=UTC).timestamp()]
    assert seconds(["02/03/2026"], "%d/%m/%Y") == seconds([20260302], "%Y%m%d") == expected
    both = read_times({"time": ["02/03/2026"], "cutoff": ["28/02/2026"]}, None)
    assert both["time"].values.tolist() == expected
    with pytest.raises(InputError, match="plain numbers"):
        read_times({"time": ["2026-03-02"], "cutoff": [5]}, None)


@pytest.mark.parametrize(
    ("cells", "words", "days"),
    [
        (["20/12/25"], "day first or year first", ["2020-12-25"]),
        (["26.01.13"], "day first or year first", ["2026-01-13"]),
        (["2-3-2026"], "day first or month first", ["2026-02-03"]),
        (["12.2025", "1.2026"], "a number or a month", ["2025-12-01", "2026-01-01"]),
        (["2025.9", "2025.10"], "a number or a month", ["2025-09-01", "2025-10-01"]),
    ],
)
def test_a_refusal_names_both_readings_and_a_pattern_that_works(cells, words, days):
    with pytest.raises(InputError, match=words) as refusal:
        seconds(cells)
    pattern = re.findall(r"%\S+\w", refusal.value.detail)[-1]
    assert seconds(cells, pattern) == seconds(days)


@pytest.mark.parametrize(
    "cells",
    [
        ["0.5", "1.25", "2024.5"],
        ["2024.5", "2024.6", "2025.1"],
        ["2024.11", "2024.2", "2024.25"],
        ["2025.09", "2025.1"],
    ],
)
def test_true_decimals_stay_numbers(cells):
    assert seconds(cells) == list(map(float, cells))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("05.01.2026 10:00:00.5", "%d.%m.%Y %H:%M:%S.%f"),
        ("05.01.2026 10:00:00,25", "%d.%m.%Y %H:%M:%S,%f"),
        ("2026-01-05 10:00:00:125", "%Y-%m-%d %H:%M:%S:%f"),
        ("05/01/69", "%d/%m/%y"),
        ("05/01/68", "%d/%m/%y"),
        ("05/01/2069", "%d/%m/%Y"),
        ("05/01/2026 14:00 GMT", "%d/%m/%Y %H:%M %Z"),
        ("05/01/2026 14:00 -0800", "%d/%m/%Y %H:%M %z"),
        ("05/01/2026 14:00Z", "%d/%m/%Y %H:%M%z"),
        ("05/01/2026 02 PM", "%d/%m/%Y %I %p"),
        ("2026 036", "%Y %j"),
        ("20260105100000123", "%Y%m%d%H%M%S%f"),
        ("2026 05 1", "%Y %W %w"),
        ("2026", "%Y"),
        ("Feb-26", "%b-%y"),
    ],
)
def test_a_pattern_means_what_it_does_to_strptime(text, pattern):
    moment = datetime.strptime(text, pattern)
    assert seconds([text], pattern) == [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()]


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("05/01/2026 14:00 PST", "%d/%m/%Y %H:%M %Z"),
        ("05/01/26", "%d/%m/%Y"),
        ("26-01-05", "%Y-%m-%d"),
        ("05/01/2026", "%d/%m/%y"),
        ("05/01/2026", "%Q"),
        ("10:00", "%H:%M"),
        ("2026 2026", "%Y %Y"),
    ],
)
def test_what_could_be_misread_is_refused(text, pattern):
    with pytest.raises(InputError, match=r"time_format|pattern"):
        seconds([text], pattern)


@pytest.mark.parametrize("period", PERIODS)
def test_the_key_of_a_period_reads_back_as_its_start(period):
    frequency = {"hour": "h", "day": "D", "week": "W", "month": "M"}[period]
    moments = pd.date_range("2020-12-25 03:00", periods=400, freq="5D")
    keys = [period_key(moment.timestamp(), period) for moment in moments]
    assert seconds(keys) == timestamps(moments.to_period(frequency).start_time)


@pytest.mark.parametrize("frequency", ["h", "D", "W", "W-WED", "M", "Q"])
def test_pandas_periods_are_times(frequency):
    periods = pd.period_range("2026-01-01", periods=3, freq=frequency)
    frame = pd.DataFrame({"y_true": [1, 2, 3], "y_pred": [1, 2, 4], "time": periods})
    starts = [time_key(each.start_time.timestamp()) for each in periods]
    for fields in ({"data": frame, "time": "time"}, dict(frame.items())):
        groups = regscore.evaluate(**fields, by="time")["groups"]
        assert [group["key"] for group in groups] == starts
