"""A window of rows against a stored reference."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import regscore
from benchmarks.calibration import monitor as studies
from benchmarks.calibration.errors import NORMAL
from regscore.render.view import view_of
from tests.datasets import note_codes
from tests.replies import outcome_of, width_of
from tests.serving import in_process

RNG = np.random.default_rng(25)


def rows(n, south=1.0, share_of_north=0.3):
    region = np.where(RNG.random(n) < share_of_north, "north", "south")
    y_pred = RNG.normal(50, 10, n)
    y_true = y_pred + RNG.normal(0, np.where(region == "north", 4, south))
    return {"y_true": y_true, "y_pred": y_pred, "groups": {"region": region}}


def misses(data):
    return np.abs(data["y_true"] - data["y_pred"])


VALIDATION = rows(4000)
HEALTHY = rows(2000)
WORSE = rows(2000, south=1.5)
TWO_DAYS = np.where(np.arange(2000) % 2, "2026-03-01", "2026-03-02")
REFERENCE = regscore.summarize(**VALIDATION, confidence=0.95)


def checked(window, **options):
    return regscore.evaluate(**window, **{"reference": [REFERENCE], "metrics": "mae", **options})


def test_a_change_agrees_with_students_interval():
    (change,) = checked(HEALTHY | {"groups": None})["changes"]
    before = misses(VALIDATION)
    after = misses(HEALTHY)
    expected = ttest_ind(after, before).confidence_interval()
    assert change["reference"] == pytest.approx(before.mean())
    assert change["difference"] == pytest.approx(after.mean() - before.mean())
    assert width_of(change) == pytest.approx(expected.high - expected.low, rel=0.12)
    assert change["relative"]["low"] == pytest.approx(change["low"] / change["reference"])


@pytest.mark.parametrize(
    ("window", "options", "outcome", "said"),
    [
        (HEALTHY, {}, "pass", "not shown to be worse"),
        (WORSE | {"groups": None}, {"margin": 0.2}, "pass", "by more than 20%"),
        (WORSE, {"margin": 0.2}, "fail", "in 1 group of 'region' ('south')"),
        (WORSE, {"margin": 0.2, "min_group_size": 1900}, "pass", "not shown"),
        (HEALTHY, {"gates": "mae<=0.1"}, "fail", "fails the gate"),
        ({"y_true": [1, 2], "y_pred": [9, 9]}, {}, "undecided", "on 2 rows"),
        ({"y_true": [], "y_pred": []}, {}, "undecided", "on 0 rows"),
    ],
)
def test_the_decision_is_an_alarm(window, options, outcome, said):
    decision = checked(window, **options)["decision"]
    assert decision["outcome"] == outcome
    assert said in decision["reasons"][0]["message"]


def test_a_narrower_truth_lowers_r2_and_raises_no_alarm():
    narrow = {
        "y_true": HEALTHY["y_true"] - 0.7 * HEALTHY["y_pred"],
        "y_pred": 0.3 * HEALTHY["y_pred"],
    }
    reply = checked(narrow, metrics=["rmse", "r2"])
    assert reply["changes"][1]["verdict"] == "worse"
    assert reply["decision"]["outcome"] == "pass"


def test_harder_traffic_is_told_from_a_worse_model():
    harder = checked(rows(2000, share_of_north=0.6))
    assert outcome_of(harder) == "undecided"
    assert [reason["code"] for reason in harder["decision"]["reasons"]] == ["harder_traffic"]
    assert note_codes(harder) == ["harder_traffic"]
    assert "'north' grew from" in harder["notes"][0]["message"]

    harder_and_worse = rows(2000, south=1.5, share_of_north=0.6)
    assert note_codes(checked(WORSE)) == []
    assert note_codes(checked(harder_and_worse)) == []
    assert outcome_of(checked(harder_and_worse)) == "fail"


def test_a_note_that_repeats_for_each_slicing_does_not_crowd_another_out_of_the_warnings():
    harder = rows(2000, share_of_north=0.6)
    harder["groups"] |= dict.fromkeys(("shop", "device", "plan"), TWO_DAYS)
    reply = checked(harder)
    assert note_codes(reply).count("not_in_reference") == 3
    warnings = view_of(reply).warnings
    assert len(warnings) == 2
    assert any("'north' grew from" in each for each in warnings)


def test_a_period_meets_all_rows_and_a_new_group_meets_none():
    region = np.where(np.arange(2000) < 50, "east", HEALTHY["groups"]["region"])
    window = HEALTHY | {"groups": {"Region": region}, "features": {"day": TWO_DAYS}}
    reply = checked(window, by=["day:day", "Region*day:day"])
    before = {change.get("key", "all rows"): change["reference"] for change in reply["changes"]}
    assert before["2026-03-01"] == before["2026-03-02"] == before["all rows"]
    assert before["north * 2026-03-02"] == before["north"]
    assert before["north"] != before["all rows"]
    assert "east" not in before
    assert "not_in_reference" in note_codes(reply)


def test_days_with_one_time_each_are_judged_by_their_rows():
    reply = checked(WORSE, time=TWO_DAYS, by="time:day")
    overall_and_by_day = [each for each in reply["changes"] if each.get("by") != "region"]
    assert [each["verdict"] for each in overall_and_by_day] == ["worse"] * 3


def test_rows_and_merged_days_give_the_same_changes():
    frame = pd.DataFrame({"y_true": WORSE["y_true"], "y_pred": WORSE["y_pred"], **WORSE["groups"]})
    options = {"groups": "region", "metrics": "mae", "confidence": 0.95}
    days = [regscore.summarize(data=frame[day::5], **options) for day in range(5)]
    merged = regscore.merge(days, reference=REFERENCE)["changes"]
    for of_rows, of_days in zip(checked(WORSE)["changes"], merged, strict=True):
        assert of_days["difference"] == pytest.approx(of_rows["difference"])
        assert width_of(of_days) == pytest.approx(width_of(of_rows), rel=0.25)


def assert_unfit(reference, advice, **options):
    with pytest.raises(regscore.InputError, match=advice) as refusal:
        checked(HEALTHY, reference=reference, **options)
    assert refusal.value.code == "unfit_reference"
    assert refusal.value.field == "reference"


def test_a_reference_without_buckets_is_refused_with_a_way_out_that_works():
    assert_unfit(regscore.summarize(**VALIDATION), advice="confidence=0.95")
    assert checked(HEALTHY, reference=regscore.summarize(**VALIDATION, confidence=0.95))["changes"]


@pytest.mark.parametrize(
    ("made_with", "asked", "advice", "mended"),
    [
        ({"metrics": "mae"}, {"metrics": "rmse"}, "metrics=mae", {"metrics": "mae"}),
        ({}, {"metrics": ["mae", "spearman"]}, "Leave it out", {"metrics": "mae"}),
        ({"output_names": "a"}, {"output_names": "b"}, "same outputs", {"output_names": "a"}),
    ],
)
def test_an_unfit_reference_is_refused_with_a_way_out_that_works(made_with, asked, advice, mended):
    reference = regscore.summarize(**VALIDATION, confidence=0.95, **made_with)
    assert_unfit(reference, advice, **asked)
    assert checked(HEALTHY, reference=reference, **mended)["changes"]


def test_a_day_with_no_labels_yet_is_empty_and_counts_against_the_match_rate():
    truth = {"id": ["a", "b"], "y_true": [1, 2]}
    labelled = regscore.summarize(y_pred=[1, 3], id=["a", "b"], truth=truth)
    unlabelled = regscore.summarize(y_pred=[1, 3], id=["c", "d"], truth=truth)
    week = regscore.merge([labelled, unlabelled], gates="match_rate>=0.8")
    assert week["n"] == 2
    assert week["match_rate"] == 0.5
    assert outcome_of(week) == "undecided"
    assert regscore.merge([week["summary"], unlabelled])["match_rate"] == pytest.approx(1 / 3)

    never_joined = regscore.summarize([1], [2])
    assert "match_rate" not in regscore.merge([labelled, unlabelled, never_joined])
    with pytest.raises(regscore.InputError, match="letter case"):
        regscore.summarize(y_pred=[1, 3], id=["A", "B"], truth=truth)


def test_over_http_it_stands_in_the_body_or_beside_a_table(client):
    # The summary of so many groups has lists that are long enough to be read in pieces.
    many = studies.Traffic(n_groups=400).draw(NORMAL, RNG, n=40_000)
    del many["time"]
    many["groups"] = {"shop": many["groups"]}
    stored = regscore.summarize(**many, metrics="mae", confidence=0.95)
    window = pd.DataFrame(studies.Traffic(n_groups=3).draw(NORMAL, RNG, n=300)).drop(columns="time")

    body = window.to_dict("list") | {
        "groups": {"shop": window.groups.tolist()},
        "reference": [stored],
        "metrics": ["mae"],
        "resamples": 100,
    }
    changes = client.post("/evaluate", json=body).json()["changes"]
    assert len(changes) == 4

    def upload(accept):
        files = {
            "file": ("rows.csv", window.to_csv(index=False)),
            "reference": ("stored.json", json.dumps(stored)),
        }
        url = "/evaluate?groups=shop=groups&metrics=mae&resamples=100"
        return client.post(url, files=files, headers={"Accept": accept})

    assert upload("*/*").json()["changes"] == changes
    assert "Changes since the reference" in upload("text/markdown").text
    assert "regscore_relative_change{" in upload("text/plain; version=0.0.4").text


def test_only_the_groups_that_a_window_meets_are_resampled_and_count_as_work():
    many = studies.Traffic(n_groups=500).draw(NORMAL, RNG, n=20_000)
    stored = regscore.summarize(
        many["y_true"], many["y_pred"], groups=many["groups"], confidence=0.95
    )

    def status_with(groups):
        window = {"y_true": [0] * 50, "y_pred": list(range(50)), "groups": groups}
        return small_server.post("/evaluate", json=window | {"reference": [stored]}).status_code

    with in_process(max_resampling_work=20_000_000) as small_server:
        assert status_with([7] * 50) == 200
        assert status_with(list(range(50))) == 413
