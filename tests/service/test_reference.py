"""A window of rows against a stored reference."""

import json

import httpx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import regscore
from benchmarks.calibration import monitor as studies
from benchmarks.calibration.errors import HEAVY, NORMAL
from regscore.render.view import view_of

RNG = np.random.default_rng(25)


def rows(n, south=1.0, share_of_north=0.3):
    region = np.where(RNG.random(n) < share_of_north, "north", "south")
    y_pred = RNG.normal(50, 10, n)
    y_true = y_pred + RNG.normal(0, np.where(region == "north", 4, south))
    return {"y_true": y_true, "y_pred": y_pred, "groups": {"region": region}}


def misses(data):
    return np.abs(data["y_true"] - data["y_pred"])


VALIDATION, HEALTHY, WORSE = rows(4000), rows(2000), rows(2000, south=1.5)
REFERENCE = regscore.summarize(**VALIDATION, confidence=0.95)


def checked(window, **options):
    return regscore.evaluate(**window, **{"reference": [REFERENCE], "metrics": "mae", **options})


def note_codes(reply):
    return [note["code"] for note in reply.get("notes", [])]


def test_a_change_agrees_with_students_interval():
    change = checked(HEALTHY)["changes"][0]
    expected = ttest_ind(misses(HEALTHY), misses(VALIDATION)).confidence_interval()
    assert change["reference"] == pytest.approx(misses(VALIDATION).mean())
    assert change["difference"] == pytest.approx(misses(HEALTHY).mean() - misses(VALIDATION).mean())
    assert change["high"] - change["low"] == pytest.approx(expected.high - expected.low, rel=0.12)
    assert change["relative"]["low"] == pytest.approx(change["low"] / change["reference"])


@pytest.mark.parametrize(
    ("window", "options", "outcome", "said"),
    [
        (HEALTHY, {"gate_groups": True}, "pass", "not shown to be worse"),
        (WORSE, {"margin": 0.2}, "pass", "by more than 20%"),
        (WORSE, {"margin": 0.2, "gate_groups": True}, "fail", "in 1 group of 'region' ('south')"),
        (WORSE, {"margin": 0.2, "gate_groups": True, "min_group_size": 1900}, "pass", "not shown"),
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
    narrow = {"y_true": HEALTHY["y_true"] - 0.7 * HEALTHY["y_pred"], "y_pred": 0.3 * HEALTHY["y_pred"]}
    reply = checked(narrow, metrics=["rmse", "r2"])
    assert (reply["changes"][1]["verdict"], reply["decision"]["outcome"]) == ("worse", "pass")


def test_harder_traffic_is_told_from_a_worse_model():
    harder = checked(rows(2000, share_of_north=0.6))
    assert (harder["decision"]["outcome"], note_codes(harder)) == ("fail", ["harder_traffic"])
    assert "'north' grew from" in harder["notes"][0]["message"]
    assert note_codes(checked(WORSE)) == note_codes(checked(rows(2000, south=1.5, share_of_north=0.6))) == []


def test_a_note_that_repeats_for_each_slicing_does_not_crowd_another_out_of_the_warnings():
    harder = rows(2000, share_of_north=0.6)
    reply = checked(harder | {"time": np.where(np.arange(2000) % 2, "2026-03-01", "2026-03-02")}, by=["time:day"])
    assert note_codes(reply).count("these_times_only") == 3
    warnings = view_of(reply).warnings
    assert len(warnings) == 2
    assert any("'north' grew from" in each for each in warnings)


def test_a_period_meets_all_rows_and_a_new_group_meets_none():
    days = np.where(np.arange(2000) % 2, "2026-03-01", "2026-03-02")
    region = np.where(np.arange(2000) < 50, "east", HEALTHY["groups"]["region"])
    window = HEALTHY | {"groups": {"Region": region}, "features": {"day": days}}
    reply = checked(window, by=["day:day", "Region*day:day"])
    before = {each.get("key"): each["reference"] for each in reply["changes"]}
    assert before["2026-03-01"] == before["2026-03-02"] == before[None]
    assert before["north * 2026-03-02"] == before["north"] != before[None]
    assert "east" not in before
    assert "not_in_reference" in note_codes(reply)


def test_days_with_one_time_each_are_judged_by_their_rows():
    reply = checked(WORSE, time=np.where(np.arange(2000) % 2, "2026-03-01", "2026-03-02"), by="time:day")
    assert [each["verdict"] for each in reply["changes"] if each.get("by") != "region"] == ["worse"] * 3
    assert "these_times_only" in note_codes(reply)


def test_rows_and_merged_days_give_the_same_changes():
    frame = pd.DataFrame({"y_true": WORSE["y_true"], "y_pred": WORSE["y_pred"], **WORSE["groups"]})
    days = [regscore.summarize(data=frame[at::5], groups="region", metrics="mae", confidence=0.95) for at in range(5)]
    merged = regscore.merge(days, reference=REFERENCE)["changes"]
    for of_rows, of_days in zip(checked(WORSE)["changes"], merged, strict=True):
        assert of_days["difference"] == pytest.approx(of_rows["difference"])
        assert of_days["high"] - of_days["low"] == pytest.approx(of_rows["high"] - of_rows["low"], rel=0.25)


@pytest.mark.parametrize(
    ("made_with", "asked", "advice", "mended"),
    [
        ({}, {}, "confidence=0.95", ({"confidence": 0.95}, {})),
        ({"confidence": 0.95, "metrics": "mae"}, {"metrics": "rmse"}, "metrics=mae", (None, {"metrics": "mae"})),
        ({"confidence": 0.95}, {"metrics": ["mae", "spearman"]}, "Leave it out", (None, {"metrics": "mae"})),
        (
            {"confidence": 0.95, "output_names": "a"},
            {"output_names": "b"},
            "same outputs",
            (None, {"output_names": "a"}),
        ),
    ],
)
def test_an_unfit_reference_is_refused_with_a_way_out_that_works(made_with, asked, advice, mended):
    with pytest.raises(regscore.InputError, match=advice) as refusal:
        checked(HEALTHY, reference=regscore.summarize(**VALIDATION, **made_with), **asked)
    assert (refusal.value.code, refusal.value.field) == ("unfit_reference", "reference")
    assert checked(HEALTHY, reference=regscore.summarize(**VALIDATION, **(mended[0] or made_with)), **mended[1])[
        "changes"
    ]


def test_a_day_with_no_labels_yet_is_empty_and_counts_against_the_match_rate():
    truth = {"id": ["a", "b"], "y_true": [1, 2]}
    days = [regscore.summarize(y_pred=[1, 3], id=ids, truth=truth) for ids in (["a", "b"], ["c", "d"])]
    week = regscore.merge(days, gates="match_rate>=0.8")
    assert (week["n"], week["match_rate"], week["decision"]["outcome"]) == (2, 0.5, "undecided")
    assert regscore.merge([week["summary"], days[1]])["match_rate"] == pytest.approx(1 / 3)
    assert "match_rate" not in regscore.merge([*days, regscore.summarize([1], [2])])
    with pytest.raises(regscore.InputError, match="letter case"):
        regscore.summarize(y_pred=[1, 3], id=["A", "B"], truth=truth)


def test_over_http_it_stands_in_the_body_or_beside_a_table(server):
    many = studies.rows(NORMAL, RNG, 40_000, 400)  # whose summary has lists that are long enough to be read in pieces
    stored = regscore.summarize(**many | {"groups": {"shop": many["groups"]}}, metrics="mae", confidence=0.95)
    window = pd.DataFrame(studies.rows(NORMAL, RNG, 300, 3))
    body = window.to_dict("list") | {"groups": {"shop": window.groups.tolist()}, "metrics": ["mae"], "resamples": 100}
    of_json = httpx.post(f"{server.url}/evaluate", json=body | {"reference": [stored]}, timeout=60).json()
    files = {"file": ("rows.csv", window.to_csv(index=False)), "reference": ("stored.json", json.dumps(stored))}
    url = f"{server.url}/evaluate?groups=shop=groups&metrics=mae&resamples=100"
    assert len(of_json["changes"]) == 4
    assert httpx.post(url, files=files, timeout=60).json()["changes"] == of_json["changes"]
    for media_type, expected in (
        ("text/markdown", "Changes since the reference"),
        ("text/plain; version=0.0.4", "regscore_relative_change{"),
    ):
        assert expected in httpx.post(url, files=files, headers={"Accept": media_type}, timeout=60).text


def test_the_alarm_is_quiet_until_a_group_gets_worse():
    assert max(studies.not_passed(HEAVY, 5, margin=0.1).values()) == 0
    assert min(studies.named_alone(NORMAL, 5).values()) == 1
