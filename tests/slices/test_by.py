"""Slicings by bins, periods, horizon and crossings."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from tests.api.problems import problem_of
from tests.commands import run_cli
from tests.datasets import assert_alike, note_codes, regression
from tests.tables.files import upload

DATA = regression(120)
Y = DATA["y_true"]
P = DATA["y_pred"]
TIMES = [datetime(2025, 12, 27, tzinfo=UTC) + timedelta(hours=7 * at) for at in range(120)]
TABLE = {
    "y_true": Y,
    "y_pred": P,
    "Price": [None if at % 17 == 0 else at * 7 % 600 / 2 for at in range(120)],
    "region": ["a * b", "007", 'the "east"'] * 40,
    "day": [time.strftime("%d.%m.%Y %H:%M") for time in TIMES],
}
FEATURES = {"price": TABLE["Price"], "region": TABLE["region"], "day": TABLE["day"]}
MERGING = ["price:0:20:100", "day:week", "region*price:50"]


def groups_of(by, **fields):
    return regscore.evaluate(Y, P, by=by, **{"features": FEATURES, **fields})["groups"]


def meets(column, condition):
    if "values" in condition:
        return column.astype(object).fillna("").isin(condition["values"])
    low, high = condition["range"]
    low = -np.inf if low is None else low
    high = np.inf if high is None else high
    return column.between(low, high, inclusive="left")


def meeting(columns, conditions):
    masks = [meets(pd.Series(columns[each["feature"]]), each) for each in conditions]
    return np.all(masks, axis=0)


def conditions_of(group):
    """For a crossing, a bin of x, or the rows that lack x."""
    if "where" in group:
        return group["where"]
    if "range" in group:
        return [{"feature": "x", "range": group["range"]}]
    return [{"feature": "x", "values": [""]}]


@given(
    seed=st.integers(0, 2**32),
    bins=st.sampled_from(["q2", "q7", "-1:0:1.5", "0"]),
    digits=st.integers(0, 2),
)
def test_each_bin_has_the_rows_that_its_range_selects(seed, bins, digits):
    rng = np.random.default_rng(seed)
    is_missing = rng.random(120) < 0.1
    x = np.where(is_missing, np.nan, rng.normal(size=120).round(digits))
    columns = {"x": x, "region": TABLE["region"]}
    for by in (f"x:{bins}", f"region*x:{bins}"):
        groups = groups_of(by, features=columns)
        assert sum(group["n"] for group in groups) == 120
        for group in groups:
            rows = meeting(columns, conditions_of(group))
            expected = regscore.evaluate(Y[rows], P[rows])
            assert group["n"] == expected["n"]
            assert_alike(group["metrics"], expected["metrics"])


def test_bins_ascend_with_open_ends_and_the_missing_last():
    groups = groups_of("price:0:20:100")
    assert [group["key"] for group in groups] == ["[0, 20)", "[20, 100)", "[100, inf)", ""]
    assert [group.get("range") for group in groups] == [[0, 20], [20, 100], [100, None], None]
    assert {group["by"] for group in groups} == {"price:0:20:100"}


def test_bins_of_equal_count_never_split_a_tie_and_go_by_the_scored_rows():
    def sizes(by, **fields):
        return [group["n"] for group in groups_of(by, **fields)]

    assert sizes("y_true:q4") == [30] * 4
    seventy_tied = np.maximum(np.arange(120), 69)
    assert sizes("x:q4", features={"x": seventy_tied}) == [70, 20, 30]
    upper_half_only = (np.median(P) < P).astype(int)
    assert sizes("y_pred:q2", sample_weight=upper_half_only) == [30, 30]


def test_the_values_of_a_number_ascend():
    groups = groups_of("x", features={"x": [10, 2.5, -1] * 40})
    assert [group["key"] for group in groups] == ["-1", "2.5", "10"]


@pytest.mark.parametrize(
    ("period", "pattern"),
    [("hour", "%Y-%m-%dT%H"), ("day", "%F"), ("week", "%G-W%V"), ("month", "%Y-%m")],
)
def test_calendar_periods(period, pattern):
    keys = [time.strftime(pattern) for time in TIMES]
    expected = regscore.evaluate(Y, P, groups=keys)["groups"]
    for groups in (groups_of(f"time:{period}", time=TIMES), groups_of(f"day:{period}")):
        assert [group | {"by": "group"} for group in groups] == expected


def test_the_horizon_counts_times_within_each_forecast_even_where_rows_are_dropped():
    shuffled = np.random.default_rng(0).permutation(120)
    series, cutoff, step = np.unravel_index(shuffled, (4, 6, 5))
    y_pred = np.where((step == 0) & (series == 0), np.nan, Y + step)
    fields = {"series": series, "cutoff": cutoff, "time": cutoff + 2 * step + 1}
    groups = regscore.evaluate(Y, y_pred, **fields, by="horizon", missing="drop")["groups"]
    assert [group["key"] for group in groups] == ["1", "2", "3", "4", "5"]
    assert [round(group["metrics"]["mae"]) for group in groups] == [0, 1, 2, 3, 4]


def notes_on_horizon(**fields):
    ones = np.ones(len(fields["time"]))
    return note_codes(regscore.evaluate(ones, ones, by="horizon", metrics="mae", **fields))


def test_a_forecast_that_lacks_its_first_step_is_noted():
    fields = {"series": list("aaabb"), "cutoff": [0] * 5}
    assert notes_on_horizon(time=[1, 2, 3, 2, 3], **fields) == ["gaps_in_forecast"]
    assert notes_on_horizon(time=[1, 2, 3, 7, 14], **fields) == []


@pytest.mark.parametrize("zone", [None, "Europe/London", "America/New_York", "Pacific/Auckland"])
@pytest.mark.parametrize("frequency", ["15min", "h", "D", "B", "W", "MS", "BME", "QS"])
def test_absent_steps_are_noted_and_the_calendar_is_not(frequency, zone):
    times = pd.date_range("2026-03-26", periods=400, freq=frequency, tz=zone or "Europe/Berlin")
    if zone is None:
        times = times.tz_localize(None)

    def notes_on(scored_times):
        return notes_on_horizon(time=scored_times, cutoff=times[:1].repeat(len(scored_times)))

    assert notes_on(times[1:]) == []
    for absent in range(7):
        assert notes_on(times[1:].delete(absent)) == ["gaps_in_forecast"]


def test_a_slicing_has_all_that_groups_have():
    models = {"a": P, "b": (Y + P) / 2}
    options = {"gates": "mae<2.4", "gate_groups": True, "metrics": "mae"}
    keys = np.where(P < 50, "[-inf, 50)", "[50, inf)")
    grouped = regscore.compare(Y, models, groups={"y_pred:50": keys}, **options)
    sliced = regscore.compare(Y, models, by="y_pred:50", **options)
    ranges = [group.pop("range") for group in sliced["groups"]]
    assert ranges == [[None, 50], [50, None]]
    assert sliced == grouped


def test_given_edges_and_periods_merge():
    parts = []
    for rows in (slice(60, None), slice(3), slice(3, 60)):
        features = {name: column[rows] for name, column in FEATURES.items()}
        parts.append(regscore.summarize(Y[rows], P[rows], by=MERGING, features=features))
    assert_alike(regscore.merge(json.loads(json.dumps(parts)))["groups"], groups_of(MERGING))
    with pytest.raises(regscore.InputError, match="Give edges"):
        regscore.summarize(Y, P, by="y_true:q4")


@pytest.mark.parametrize("table_format", ["csv", "ndjson", "parquet", "xlsx"])
def test_a_tables_columns_need_not_be_features(client, table_format):
    by = [*MERGING, "price:q3", "region"]
    files = {"file": upload(TABLE, table_format)}
    reply = client.post("/evaluate", params={"by": by}, files=files).json()
    assert_alike(reply["groups"], groups_of(by))
    assert set(reply["columns"]["by"]) == {"Price", "day", "region"}


@pytest.mark.parametrize("by", [MERGING, ["price:q3"]])
def test_several_files_stream_or_stack(tmp_path, by):
    for at, part in enumerate(pl.DataFrame(TABLE).iter_slices(50)):
        part.write_csv(tmp_path / f"{at}.csv")
    done = run_cli(
        "evaluate", tmp_path, *(f"--by={each}" for each in by), "--json", max_body_bytes=1
    )
    assert_alike(json.loads(done.stdout)["groups"], groups_of(by))


@pytest.mark.parametrize(
    ("by", "words"),
    [
        ("prize", "Did you mean 'price'"),
        ("price:q1", "not a slicing"),
        ("price:5:5", "ascend"),
        ("price*", "not a slicing"),
        ("region:q4", "not numbers"),
        ("price:day", "no days. If its numbers are dates, set time_format"),
        ("region:day", "not a time"),
        ("horizon", "Give time"),
    ],
)
def test_a_faulty_slicing_is_refused(client, by, words):
    request = {"y_true": Y.tolist(), "y_pred": P.tolist(), "features": FEATURES, "by": [by]}
    assert words in problem_of(client.post("/evaluate", json=request), 422)["detail"]
