"""`where` compares instants, and `time_format` is Python's `strptime`."""

import operator
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from regscore.readers.times.columns import read_times
from tests.tables.files import FORMATS, written

HOURS = pd.date_range("2026-01-30", periods=48, freq="h", tz="America/New_York")
DAYS = pd.date_range("2026-01-20", periods=60)
SIGNS = {"<": operator.lt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}


def rows_kept(times, rule, **options):
    frame = pd.DataFrame({"t": times, "y_true": 0, "y_pred": 1, "row": range(len(times))})
    reply = regscore.evaluate(frame, where=rule, groups="row", metrics="mae", **options)
    return [int(group["key"]) for group in reply["groups"]]


def refusal(times, rule, **options):
    with pytest.raises(regscore.InputError) as caught:
        rows_kept(times, rule, **options)
    return caught.value


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("value", ["2026-01-31T00:00:00Z", "2026-01-31 09:00+09:00"])
@pytest.mark.parametrize(
    "times", [HOURS, HOURS.astype(str), HOURS.tz_convert("UTC")], ids=["typed", "text", "UTC"]
)
def test_times_with_zones_compare_as_instants(times, value, sign):
    expected = SIGNS[sign](HOURS, pd.Timestamp(value)).nonzero()[0].tolist()
    assert rows_kept(times, f"t{sign}{value}") == expected


@pytest.mark.parametrize("table_format", FORMATS)
def test_in_every_format(client, table_format):
    table = {"t": list(DAYS.strftime("%d/%m/%Y")), "y_true": [0] * 60, "y_pred": [1] * 60}
    files = {"file": (f"t.{table_format}", written(table, table_format))}
    assert client.post("/evaluate?where=t>=2026-03-01", files=files).json()["n"] == 20


@pytest.mark.parametrize(
    ("pattern", "rule", "time_format"),
    [
        ("%m/%d/%Y", "t>=2026-03-01", None),
        ("%d.%m.%Y", "t>=01.03.2026", None),
        ("%d/%m/%Y", "t>=01/03/2026", None),
        ("%d %b %Y", "t>=2026-03", None),
        ("%Y%m%d", "t>=2026-03-01", None),
        ("%Y-%m-%d", "t>=1 March 2026", None),
        ("%Y-%m-%d", "t>=01/03/2026", "%d/%m/%Y"),
        ("%d%m%y", "t>=010326", "%d%m%y"),
        ("%Y-%d-%m", "t>=2026-03-01", "%Y-%d-%m"),
        ("%d %b %Y", "t>=2026-03-01", "%Y%j"),
    ],
)
def test_cells_and_rules_may_be_spelled_in_any_way(pattern, rule, time_format):
    assert rows_kept(DAYS.strftime(pattern), rule, time_format=time_format) == list(range(40, 60))


def test_dates_with_two_readings_are_refused_only_if_the_rows_differ():
    times = ["01/02/2026 10:00", "05/03/2026 10:00", "02/04/2026 10:00"]
    assert rows_kept(times, "t>=2026-01-01") == [0, 1, 2]
    error = refusal(times, "t>=2026-04-01")
    assert error.code == "ambiguous_time"
    assert "time_format=%d/%m/%Y %H:%M or" in error.detail
    assert rows_kept(times, "t>=2026-04-01", time_format="%d/%m/%Y %H:%M") == [2]


def test_a_zone_on_one_side_is_refused_only_if_the_rows_differ():
    assert len(rows_kept(HOURS, "t>=2026-01-01")) == 48
    assert "2026-01-31T00:00-05:00" in refusal(HOURS, "t>=2026-01-31").detail
    assert len(rows_kept(HOURS, "t>=2026-01-31T00:00-05:00")) == 24
    naive = HOURS.tz_localize(None)
    assert "without its zone" in refusal(naive, "t>=2026-01-31T00:00-05:00").detail
    assert len(rows_kept(naive, "t>=2026-01-31T00:00")) == 24


def test_a_cell_that_is_no_time_is_refused_unless_it_is_missing():
    assert rows_kept(["2026-03-02", "NA", None, "2026-01-01"], "t>=2026-03-01") == [0]
    assert refusal(["2026-03-02", "week 9"], "t>=2026-03-01").code == "invalid_time"
    assert refusal([1_772_323_200], "t>=2026-03-01").code == "invalid_time"


def test_times_of_day_compare_by_the_clock():
    assert rows_kept(["9:00", "09:00:00", "10:30", "8:59"], "t<=09:00") == [0, 1, 3]


def test_a_version_is_no_date():
    assert rows_kept(["1.2.10", "01.02.10", "2.1.10"], "t=1.2.10") == [0]


def seconds(cells, pattern):
    return read_times({"time": cells}, pattern)["time"].values.tolist()


def by_strptime(text, pattern):
    return datetime.strptime(text, pattern).replace(tzinfo=UTC).timestamp()


@given(
    digits=st.text("0123", min_size=4, max_size=8),
    pattern=st.sampled_from(["%d%m%y", "%Y%m%d", "%m%d%Y", "%y%j", "%Y%m%d%H"]),
)
def test_digits_are_read_or_refused_as_strptime_does(digits, pattern):
    try:
        expected = by_strptime(digits, pattern)
    except ValueError:
        with pytest.raises(regscore.InputError, match="does not fit"):
            seconds([digits], pattern)
    else:
        assert seconds([digits], pattern) == [expected]


def test_a_day_that_lost_its_zero():
    assert seconds(["10126"], "%d%m%y") == [by_strptime("10126", "%d%m%y")]


@pytest.mark.parametrize("pattern", ["%Y-%W", "%Y-%U"])
def test_a_week_stands_for_its_monday_from_week_zero_on(pattern):
    weeks = ["2026-00", "2026-01", "2026-52"]
    assert seconds(weeks, pattern) == [by_strptime(f"{week} 1", f"{pattern} %w") for week in weeks]


@pytest.mark.parametrize(
    ("cells", "pattern"),
    [
        (["2026-01-02", "2026-01-13"], "%Y-%d-%m"),
        (["2026-01-13"], "%Y-%d-%m"),
        (["13/01/2026", "2026-02-01"], "%d/%m/%Y"),
    ],
)
def test_a_cell_that_does_not_fit_is_not_read_as_iso_8601(cells, pattern):
    with pytest.raises(regscore.InputError, match="does not fit time_format"):
        seconds(cells, pattern)


def test_a_column_of_typed_dates_needs_no_pattern_beside_one_that_does():
    columns = {"time": ["01/02/2026"], "cutoff": ["2026-02-01", "2026-02-01 00:00:01"]}
    times = read_times(columns, "%d/%m/%Y")
    assert (times["cutoff"].values - times["time"].values).tolist() == [0, 1]


def test_names_of_months_are_not_put_in_the_order_of_the_alphabet():
    months = ["Jan-26", "Apr-26"]
    assert "time_format, such as %b-%y" in refusal(months, "t>Feb-26").detail
    assert rows_kept(months, "t>Feb-26", time_format="%b-%y") == [1]


def test_a_week_that_looks_like_a_month_is_read_by_its_pattern():
    assert rows_kept(["2026-02", "2026-03"], "t<=2026-02", time_format="%G-%V") == [0]
