"""Keys that two systems wrote in two ways, and options that are meant for one of two files."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import regscore
from tests.api.problems import problem_of
from tests.datasets import note_codes
from tests.tables.files import parquet, xlsx

# Over two midnights and the end of summer time, when a local hour comes twice.
HOURS = pd.date_range("2025-10-25 20:00", periods=30, freq="h", tz="UTC")
LOCAL = HOURS.tz_convert("Europe/Berlin")
NAIVE = HOURS.tz_localize(None)
DAYS = pd.date_range("2026-01-01", periods=40)


def joined(own, others, **options):
    """Each prediction is right, if it meets its own truth."""
    truth = {"id": others, "y_true": list(range(len(others)))}
    return regscore.evaluate(
        id=own, y_pred=list(range(len(own))), truth=truth, metrics="mae", **options
    )


def spelled(times, pattern):
    return times.strftime(pattern).tolist()


@pytest.mark.parametrize(
    ("own", "others"),
    [
        (NAIVE, spelled(NAIVE, "%Y-%m-%d %H:%M:%S")),
        (spelled(NAIVE, "%Y-%m-%dT%H:%M"), spelled(NAIVE, "%Y-%m-%d %H:%M:%S.000")),
        (spelled(NAIVE, "%Y-%m-%dT%H"), spelled(NAIVE, "%m/%d/%Y %I:%M %p")),
        (LOCAL, HOURS),
        (pl.Series(LOCAL), spelled(HOURS, "%Y-%m-%dT%H:%M:%SZ")),
        (list(map(str, LOCAL)), list(map(str, HOURS.tz_convert("Asia/Kolkata")))),
        (DAYS, spelled(DAYS, "%d.%m.%Y")),
        (DAYS.date.tolist(), spelled(DAYS, "%Y-%m-%d 00:00:00")),
        (spelled(DAYS, "%d/%m/%Y"), spelled(DAYS, "%m/%d/%Y")),
        (spelled(DAYS, "%d/%m/%Y"), spelled(DAYS, "%-d/%-m/%Y")),
        (list(map(int, spelled(DAYS, "%Y%m%d"))), DAYS),
        (["2026-01", "2026-02"], ["2026-01-01", "2026-02-01"]),
        (
            ["2026-01-01T00:00:00.000000001", "2026-01-01T00:00:00.000000002"],
            ["2026-01-01 00:00:00.000000001", "2026-01-01 00:00:00.000000002"],
        ),
        (
            ["2026-01-01T01:00", "2026-01-01T02:00", "other"],
            ["2026-01-01 01:00", "2026-01-01 02:00", "other"],
        ),
    ],
)
def test_times_meet_by_instant(own, others):
    reply = joined(own, others)
    assert reply["n"] == len(own)
    assert reply["metrics"] == {"mae": 0}
    assert note_codes(reply) == []


def test_a_time_is_one_part_of_a_key():
    own = {"shop": ["a", "b"] * 15, "at": NAIVE[:15].repeat(2)}
    truth = {"id": own | {"at": spelled(own["at"], "%Y-%m-%dT%H:%M:%S")}, "y_true": np.arange(30)}
    reply = regscore.evaluate(id=own, y_pred=np.arange(30), truth=truth, metrics="mae")
    assert reply["n"] == 30
    assert reply["metrics"] == {"mae": 0}


def test_local_times_are_not_taken_for_utc():
    with pytest.raises(regscore.InputError, match="Write the zone on both sides"):
        joined(LOCAL, LOCAL.tz_localize(None))
    assert note_codes(joined(HOURS, NAIVE)) == ["zone_assumed"]


def test_dates_with_two_readings_are_refused_until_a_pattern_settles_them():
    with pytest.raises(regscore.InputError, match="time_format"):
        joined(DAYS[:5], spelled(DAYS[:5], "%d/%m/%Y"))
    assert joined(DAYS[:5], spelled(DAYS[:5], "%d/%m/%Y"), time_format="%d/%m/%Y")["n"] == 5


@pytest.mark.parametrize(
    "ids",
    [
        ["2026Q1", "2026-01", "2026-01-01", "x"],
        ["2026-1", "2026-01", "2026-13", "x"],
        ["1.2.10", "1.02.10", "x"],
    ],
)
def test_codes_that_look_like_times_stay_apart(ids):
    reply = joined(ids, ids[:-1])
    assert reply["n"] == len(ids) - 1
    assert reply["metrics"] == {"mae": 0}


@pytest.mark.parametrize(
    ("own", "other"), [(3, "03"), ("A-7", "a-007"), ("New York", "newyork"), ("12.0", 12)]
)
def test_ids_that_nearly_meet_stay_apart_and_are_shown(own, other):
    reply = joined([50, own], [50, other], allow="similar_ids")
    note, doubt = reply["notes"]
    assert reply["n"] == 1
    assert f"'{other}' for '{own}'" in doubt["message"]
    assert "hard cases" not in note["message"]
    with pytest.raises(regscore.InputError, match="leading zeros"):
        joined([own], [other])


def test_other_unmatched_ids_are_not_called_alike():
    reply = joined(["a", "10", "1.05"], ["a", "1", "1.5"])
    assert "leading zeros" not in reply["notes"][0]["message"]


@pytest.mark.parametrize(
    "as_column", [lambda ids: pd.Series(ids, dtype="Int64"), pa.array, pl.Series]
)
def test_long_ids_beside_a_gap_keep_their_digits(as_column):
    ids = [2**53 + 1, 2**53 + 2, 2**53 + 3]
    reply = joined(as_column([*ids, None]), ids)
    assert reply["n"] == 3
    assert reply["metrics"] == {"mae": 0}


POINTS = "id,predicted\na,1.5\nb,1200.25\n"
ROWS = [["id", "actual"], ["a", 1.5], ["b", 1200.25]]


def send(client, file, truth, **query):
    return client.post(
        "/evaluate", params={"id": "id", **query}, files={"file": file, "truth": truth}
    )


@pytest.mark.parametrize(
    ("file", "truth", "query"),
    [
        (("p.csv", POINTS), ("t.csv", "id;actual\na;1,5\nb;1.200,25\n"), {}),
        (("p.csv", POINTS), ("t.csv", "id;actual\na;1,5\nb;1.200,25\n"), {"decimal": ","}),
        (("p.csv", POINTS), ("t.csv", "id|actual\na|1.5\nb|1200.25\n"), {"separator": "|"}),
        (("p.csv", "id,predicted\na,1.125\n"), ("t.csv", "id;actual\na;1,125\n"), {"decimal": ","}),
        (("p.csv", POINTS), ("t.xlsx", xlsx(notes=[["Read me"]], labels=ROWS)), {}),
        (
            (
                "p.xlsx",
                xlsx(train=[["id", "predicted"], ["a", 9]], test=[["id", "predicted"], *ROWS[1:]]),
            ),
            ("t.xlsx", xlsx(notes=[["Read me"]], labels=ROWS)),
            {"sheet": "test"},
        ),
    ],
)
def test_two_files_may_be_saved_in_two_ways(client, file, truth, query):
    reply = send(client, file, truth, **query).json()
    assert reply["match_rate"] == 1
    assert reply["metrics"]["mae"] == 0


def test_the_truth_has_rules_of_its_own(client):
    file = ("p.csv", "id,target,predicted\na,next week,1\na,next year,50\n")
    observed = {"id": ["a", "a"], "target": ["visits", "rate"], "observed": [3, 0.1]}
    truth = ("t.parquet", parquet(observed))
    reply = send(client, file, truth, where="target=next week", truth_where="target=visits").json()
    assert reply["metrics"]["mae"] == 2

    no_such_column = send(client, file, truth, y_true="observed", truth_where="kind=1")
    assert problem_of(no_such_column, 422)["field"] == "truth_where"
    no_such_rows = send(client, file, truth, truth_where="target=none")
    assert "truth_where" in problem_of(no_such_rows, 422)["detail"]
    no_truth = client.post("/evaluate", params={"truth_where": "a=1"}, files={"file": file})
    assert "needs truth" in problem_of(no_truth, 422)["detail"]
