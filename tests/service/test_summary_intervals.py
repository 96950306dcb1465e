"""Summaries with buckets: format 2."""

import json

import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes, regression, rows_of, with_checksum
from tests.replies import outcome_of, width_of
from tests.serving import ROOT

N = 6000
DATA = {field: regression(N)[field] for field in ("y_true", "y_pred")}
Y = DATA["y_true"]
MISS = DATA["y_pred"] - DATA["y_true"]
MODELS = {"old": Y + MISS, "new": Y + 0.9 * MISS[::-1]}
SHARDS = np.split(np.arange(N), 6)


def summaries(data, shards=SHARDS, **options):
    options = {"confidence": 0.95} | options
    made = [regscore.summarize(**rows_of(data, rows), **options) for rows in shards]
    return json.loads(json.dumps(made))


def of_models(rows, names=MODELS, **options):
    models = {name: MODELS[name][rows] for name in names}
    defaults = {"models": models, "baseline": "old", "confidence": 0.95, "metrics": "mae"}
    return regscore.summarize(Y[rows], **defaults | options)


def width(scores):
    return width_of(scores["intervals"]["bias"])


def t_width(values):
    return np.ptp(scipy.stats.ttest_1samp(values, 0).confidence_interval())


def test_merged_shards_have_the_scores_of_the_rows_and_a_t_interval_of_the_mean():
    data = DATA | {"groups": np.arange(N) % 2}
    metrics = ["bias", "r2", "max_error"]
    parts = summaries(data, metrics=metrics)
    reply = regscore.merge(parts)
    assert {part["format"] for part in parts} == {2}
    assert reply["summary"]["format"] == 2

    whole = regscore.evaluate(**data, metrics=metrics)
    assert_alike(reply["metrics"], whole["metrics"])
    for merged_group, group in zip(reply["groups"], whole["groups"], strict=True):
        assert_alike(merged_group["metrics"], group["metrics"])
    assert width(reply) == pytest.approx(t_width(MISS), rel=0.15)
    assert width(reply["groups"][1]) == pytest.approx(t_width(MISS[1::2]), rel=0.3)

    second_half = regscore.merge(parts[3:])["summary"]
    nested = regscore.merge([second_half, *parts[:3]])
    assert_alike(nested["intervals"], reply["intervals"])
    assert width(regscore.merge(parts, confidence=0.5)) < width(reply) / 2


def test_shards_that_are_sorted_alike_do_not_widen_the_interval():
    order = np.concatenate([rows[np.argsort(MISS[rows])] for rows in SHARDS])
    reply = regscore.merge(summaries(rows_of(DATA, order), metrics="bias"))
    assert width(reply) == pytest.approx(t_width(MISS), rel=0.15)


def test_a_cluster_may_be_spread_over_the_shards():
    rows = np.tile(np.arange(1000), 6)
    reply = regscore.merge(
        summaries(rows_of(DATA, rows) | {"clusters": rows}, metrics="bias"),
        allow="repeated_summary",
    )
    assert width(reply) == pytest.approx(t_width(MISS[:1000]), rel=0.15)
    few = regscore.merge(summaries(DATA | {"clusters": np.arange(N) % 5}, metrics="bias"))
    assert "intervals" not in few
    assert note_codes(few) == ["too_few_rows_for_interval"]


def test_a_comparison_merges_whatever_the_order_of_its_models():
    orders = [("old", "new"), ("new", "old")] * 3
    parts = [of_models(rows, names) for rows, names in zip(SHARDS, orders, strict=True)]
    reply = regscore.merge(parts, margin=0.02, gates="mae<2.3", gate_on="interval")
    (merged,) = reply["comparisons"]
    (of_rows,) = regscore.compare(Y, MODELS, margin=0.02, metrics="mae")["comparisons"]
    assert merged["difference"] == pytest.approx(of_rows["difference"])
    assert merged["verdict"] == "better"
    assert merged["within_margin"] is True
    assert width_of(merged) == pytest.approx(width_of(of_rows), rel=0.2)
    assert outcome_of(reply) == "pass"


def test_a_merge_still_knows_of_uneven_answers_and_shared_bounds():
    models = {"old": MODELS["old"], "new": np.where(np.arange(N) % 2, MODELS["new"], np.nan)}
    summary = of_models(
        slice(None),
        models=models,
        missing="drop",
        y_lower=Y - 1,
        y_upper=Y + 1,
        metrics=["mae", "interval_width"],
    )
    reply = regscore.merge([json.loads(json.dumps(summary))])
    assert [model["answer_rate"] for model in reply["models"]] == [1, 0.5]
    assert note_codes(reply) == ["uneven_missing", "shared_bounds"]
    assert reply["decision"]["outcome"] == "undecided"


def test_the_two_formats_merge_into_scores_with_no_interval():
    parts = [*summaries(DATA, SHARDS[:3]), *summaries(DATA, SHARDS[3:], confidence=None)]
    reply = regscore.merge(parts, gates="mae<9", gate_on="interval")
    assert_alike(reply["metrics"], regscore.evaluate(**DATA)["metrics"])
    assert "intervals" not in reply
    assert note_codes(reply) == ["no_interval_in_summary"]
    assert reply["summary"]["format"] == 1
    assert reply["decision"]["outcome"] == "undecided"
    assert_alike(regscore.merge([reply["summary"]])["metrics"], reply["metrics"])


def test_an_empty_window_of_either_format_takes_no_interval_away():
    parts = summaries(DATA)
    empty = [regscore.summarize([], [], confidence=level) for level in (0.95, None)]
    assert regscore.merge([*empty, *parts]) == regscore.merge(parts)
    assert outcome_of(regscore.merge([of_models(slice(0))], margin=0.1)) == "undecided"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: regscore.summarize(**DATA, clusters=np.arange(N)), "without confidence"),
        (lambda: of_models(slice(9), confidence=None), "without confidence"),
        (lambda: of_models(slice(9), y_pred=Y[:9]), "no y_pred"),
        (
            lambda: regscore.merge(summaries(DATA, confidence=None), gate_on="interval"),
            "made with confidence",
        ),
        (lambda: regscore.merge(summaries(DATA), margin=0.1), "one model"),
        (
            lambda: regscore.merge([of_models(slice(9)), of_models(slice(9), baseline="new")]),
            "other baseline",
        ),
    ],
)
def test_what_buckets_cannot_give_is_refused(call, words):
    with pytest.raises(regscore.InputError, match=words):
        call()


@pytest.mark.parametrize(
    ("of_summary", "of_first_slice"),
    [
        ({"baseline": "nobody"}, {}),
        ({"answers": [1]}, {}),
        ({"models": []}, {}),
        ({}, {"cells": list(range(600, 608))}),
        ({}, {"cells": [3] * 8}),
        ({}, {"other_models": []}),
    ],
)
def test_a_summary_that_does_not_hold_together_is_refused_even_with_its_checksum(
    of_summary, of_first_slice
):
    summary = of_models(slice(8))
    assert of_summary.keys() <= summary.keys()
    summary.update(of_summary)
    summary["slices"][0].update(of_first_slice)
    del summary["checksum"]
    with pytest.raises(regscore.InputError, match="damaged"):
        regscore.merge([with_checksum(summary)])


SAMPLES_WITH_BUCKETS = sorted(ROOT.glob("tests/data/summaries/format-[23]-*.json"))


@pytest.mark.parametrize("sample", SAMPLES_WITH_BUCKETS, ids=lambda path: path.name)
def test_a_stored_summary_gives_its_reply_and_has_todays_buckets_for_its_clusters(sample):
    """These files are never rewritten."""
    stored = json.loads(sample.read_bytes())
    reply = regscore.merge([stored["summary"]])
    for actual, expected in zip(reply.get("models", [reply]), stored["scores"], strict=True):
        assert_alike(actual["metrics"], expected["metrics"])
        assert_alike(actual["intervals"], expected["intervals"], rel=0.1)

    today = regscore.summarize(**stored["request"])
    assert (
        regscore.merge([stored["summary"], today], allow="repeated_summary")["n"] == 2 * reply["n"]
    )
    if "clusters" in stored["request"]:
        assert today["slices"][0]["cells"] == stored["summary"]["slices"][0]["cells"]
