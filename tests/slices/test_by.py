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
from tests.tables.files import written

Y, P = (regression(120)[field] for field in ("y_true", "y_pred"))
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


def meeting(columns, conditions):
    rows = np.ones(len(Y), bool)
    for condition in conditions:
        column = pd.Series(columns[condition["feature"]])
        if "range" in condition:
            low, high = condition["range"]
            rows &= column.between(-np.inf if low is None else low, np.inf if high is None else high, "left")
        else:
            rows &= column.astype(object).fillna("").isin(condition["values"])
    return rows


@given(seed=st.integers(0, 2**32), bins=st.sampled_from(["q2", "q7", "-1:0:1.5", "0"]), digits=st.integers(0, 2))
def test_each_bin_has_the_rows_that_its_range_selects(seed, bins, digits):
    rng = np.random.default_rng(seed)
    columns = {
        "x": np.where(rng.random(120) < 0.1, np.nan, rng.normal(size=120).round(digits)),
        "region": TABLE["region"],
    }
    for by in (f"x:{bins}", f"region*x:{bins}"):
        groups = groups_of(by, features=columns)
        assert sum(group["n"] for group in groups) == 120
        for group in groups:
            alone = {"feature": "x", "range": group["range"]} if "range" in group else {"feature": "x", "values": [""]}
            rows = meeting(columns, group.get("where", [alone]))
            expected = regscore.evaluate(Y[rows], P[rows])
            assert_alike([group["n"], group["metrics"]], [expected["n"], expected["metrics"]])


def test_bins_ascend_with_open_ends_and_the_missing_last():
    groups = groups_of("price:0:20:100")
    assert [group["key"] for group in groups] == ["[0, 20)", "[20, 100)", "[100, inf)", ""]
    assert [group.get("range") for group in groups] == [[0, 20], [20, 100], [100, None], None]
    assert {group["by"] for group in groups} == {"price:0:20:100"}


def test_bins_of_equal_count_never_split_a_tie_and_go_by_the_scored_rows():
    assert [group["n"] for group in groups_of("y_true:q4")] == [30] * 4
    assert [group["n"] for group in groups_of("x:q4", features={"x": np.maximum(np.arange(120), 69)})] == [70, 20, 30]
    assert [group["n"] for group in groups_of("y_pred:q2", sample_weight=(np.median(P) < P) * 1)] == [30, 30]
    assert [group["key"] for group in groups_of("x", features={"x": [10, 2.5, -1] * 40})] == ["-1", "2.5", "10"]


@pytest.mark.parametrize(
    ("period", "pattern"), [("hour", "%Y-%m-%dT%H"), ("day", "%F"), ("week", "%G-W%V"), ("month", "%Y-%m")]
)
def test_calendar_periods(period, pattern):
    expected = regscore.evaluate(Y, P, groups=[time.strftime(pattern) for time in TIMES])["groups"]
    for groups in (groups_of(f"time:{period}", time=TIMES), groups_of(f"day:{period}")):
        assert [group | {"by": "group"} for group in groups] == expected


def test_the_horizon_counts_times_within_each_forecast_even_where_rows_are_dropped():
    order = np.random.default_rng(0).permutation(120)
    series, cutoff, step = order // 30, order // 5 % 6, order % 5
    y_pred = np.where((step == 0) & (series == 0), np.nan, Y + step)
    reply = regscore.evaluate(
        Y, y_pred, series=series, cutoff=cutoff, time=cutoff + 2 * step + 1, by="horizon", missing="drop"
    )
    assert [(group["key"], round(group["metrics"]["mae"])) for group in reply["groups"]] == [
        (str(at + 1), at) for at in range(5)
    ]


def notes_on_horizon(**fields):
    ones = np.ones(len(fields["time"]))
    return note_codes(regscore.evaluate(ones, ones, by="horizon", metrics="mae", **fields))


def test_a_forecast_that_lacks_its_first_step_is_noted():
    assert notes_on_horizon(series=list("aaabb"), time=[1, 2, 3, 2, 3], cutoff=[0] * 5) == ["gaps_in_forecast"]
    assert notes_on_horizon(series=list("aaabb"), time=[1, 2, 3, 7, 14], cutoff=[0] * 5) == []


@pytest.mark.parametrize("zone", [None, "Europe/London", "America/New_York", "Pacific/Auckland"])
@pytest.mark.parametrize("frequency", ["15min", "h", "D", "B", "W", "MS", "BME", "QS"])
def test_absent_steps_are_noted_and_the_calendar_is_not(frequency, zone):
    times = pd.date_range("2026-03-26", periods=400, freq=frequency, tz=zone or "Europe/Berlin")
    times = times if zone else times.tz_localize(None)
    assert notes_on_horizon(time=times[1:], cutoff=times[[0] * 399]) == []
    for absent in range(1, 8):
        assert notes_on_horizon(time=times.delete([0, absent]), cutoff=times[[0] * 398]) == ["gaps_in_forecast"]


def test_a_slicing_has_all_that_groups_have():
    options = {"gates": "mae<2.4", "gate_groups": True, "metrics": "mae"}
    sliced, grouped = (
        regscore.compare(Y, {"a": P, "b": (Y + P) / 2}, **options, **fields)
        for fields in ({"by": "y_pred:50"}, {"groups": {"y_pred:50": np.where(P < 50, "[-inf, 50)", "[50, inf)")}})
    )
    assert [group.pop("range") for group in sliced["groups"]] == [[None, 50], [50, None]]
    assert sliced == grouped


def test_given_edges_and_periods_merge():
    parts = [
        regscore.summarize(Y[rows], P[rows], by=MERGING, features={name: each[rows] for name, each in FEATURES.items()})
        for rows in (slice(60, None), slice(3), slice(3, 60))
    ]
    assert_alike(regscore.merge(json.loads(json.dumps(parts)))["groups"], groups_of(MERGING))
    with pytest.raises(regscore.InputError, match="Give edges"):
        regscore.summarize(Y, P, by="y_true:q4")


@pytest.mark.parametrize("table_format", ["csv", "ndjson", "parquet", "xlsx"])
def test_a_tables_columns_need_not_be_features(client, table_format):
    by = [*MERGING, "price:q3", "region"]
    reply = client.post(
        "/evaluate", params={"by": by}, files={"file": (f"t.{table_format}", written(TABLE, table_format))}
    )
    assert_alike(reply.json()["groups"], groups_of(by))
    assert set(reply.json()["columns"]["by"]) == {"Price", "day", "region"}


@pytest.mark.parametrize("by", [MERGING, ["price:q3"]])
def test_several_files_stream_or_stack(tmp_path, by):
    for at, part in enumerate(pl.DataFrame(TABLE).iter_slices(50)):
        part.write_csv(tmp_path / f"{at}.csv")
    done = run_cli("evaluate", tmp_path, *(f"--by={each}" for each in by), "--json")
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
