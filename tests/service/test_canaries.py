"""Variants on rows of their own, shadow traffic, and looking again and again."""

import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes, rows_of


def traffic(n=2000, share=0.2, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    is_canary, y = rng.random(n) < share, rng.normal(50, 10, n)
    miss = rng.normal(0, 3, n) * np.where(is_canary, scale, 1)
    return {"y_true": y, "y_pred": y + miss, "variant": np.where(is_canary, "canary", "live")}


def compare(data, **options):
    return regscore.compare(**{"baseline": "live", "metrics": "mae", **data, **options})


def misses(data, variant):
    return np.abs(data["y_pred"] - data["y_true"])[data["variant"] == variant]


def test_each_variant_has_the_scores_of_its_own_rows_overall_and_in_groups():
    data = traffic(600) | {"sample_weight": np.arange(600) % 3 + 1.0, "groups": np.arange(600) % 2}
    options = {"metrics": ["mae", "r2", "spearman", "adjusted_r2@100"]}
    reply = compare(data, **options)
    assert reply["n"] == 600
    for at, model in enumerate(reply["models"]):
        own = rows_of(data, data["variant"] == model["name"])
        del own["variant"]
        alone = regscore.evaluate(**own, **options)
        for ours, theirs in zip(
            [model, *(group["models"][at] for group in reply["groups"])], [alone, *alone["groups"]], strict=True
        ):
            for key in ("n", "metrics", "undefined"):
                assert_alike(ours.get(key), theirs.get(key))


def test_the_interval_is_a_two_sample_one_with_the_larger_variance():
    data = traffic(scale=0.8)
    (entry,) = compare(data, resamples=5000)["comparisons"]
    live, canary = misses(data, "live"), misses(data, "canary")
    reach = scipy.stats.t.ppf(0.975, len(canary) - 1) * live.std(ddof=1) * np.sqrt(1 / len(live) + 1 / len(canary))
    assert entry["difference"] == pytest.approx(canary.mean() - live.mean())
    assert entry["high"] - entry["difference"] == entry["difference"] - entry["low"] == pytest.approx(reach, rel=0.04)
    assert entry["relative"] == pytest.approx({end: entry[end] / live.mean() for end in ("difference", "low", "high")})


def test_only_a_metric_with_a_true_zero_has_a_relative_difference():
    entries = compare(traffic(), metrics=["rmse", "within@1", "r2", "bias"])["comparisons"]
    assert ["relative" in entry for entry in entries] == [True, True, False, False]


@pytest.mark.parametrize(
    ("scale", "options", "outcome"),
    [
        (0.7, {}, "pass"),
        (1.3, {}, "fail"),
        (1.0, {}, "undecided"),
        (1.0, {"margin": 0.25}, "pass"),
        (0.7, {"gates": "n>=1000", "gate_baseline": False}, "undecided"),
        (0.7, {"gates": "mae<2.2", "gate_baseline": False, "gate_on": "interval"}, "pass"),
    ],
)
def test_a_canary_is_promoted_only_on_evidence(scale, options, outcome):
    assert compare(traffic(scale=scale), **options)["decision"]["outcome"] == outcome


def test_clusters_widen_the_interval():
    data = rows_of(traffic(500), np.repeat(np.arange(500), 4))
    plain, clustered = (compare(data, clusters=each)["comparisons"][0] for each in (None, np.arange(2000) // 4))
    assert (clustered["high"] - clustered["low"]) / (plain["high"] - plain["low"]) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("field", ["strata", "time"])
def test_a_ramp_is_compared_within_its_stages(field):
    stages = [traffic(3000, share, seed=seed) for seed, share in enumerate((0.1, 0.5, 0))]
    for stage, growth in zip(stages, (1, 1.5, 9), strict=True):
        stage["y_pred"] = stage["y_true"] + growth * (stage["y_pred"] - stage["y_true"])
    data = {name: np.concatenate([stage[name] for stage in stages]) for name in stages[0]}
    assert compare(rows_of(data, slice(6000)))["comparisons"][0]["verdict"] == "worse"

    reply = compare(data | {field: np.arange(9000) // 3000})
    pairs = [(misses(stage, "live"), misses(stage, "canary")) for stage in stages[:2]]
    mantel_haenszel = np.average([b.mean() - a.mean() for a, b in pairs], weights=[len(a) * len(b) for a, b in pairs])
    assert reply["comparisons"][0]["difference"] == pytest.approx(mantel_haenszel)
    assert reply["comparisons"][0]["verdict"] == "inconclusive"
    assert "leaves out 3,000 rows" in next(note["message"] for note in reply["notes"] if note["code"] == "stratified")


def test_a_group_or_a_stratum_that_a_variant_lacks_has_no_verdict():
    data = traffic(400)
    reply = compare(data, groups=data["variant"])
    absent = reply["groups"][0]["models"][1]
    assert (absent["n"], absent["metrics"], absent["undefined"]["mae"]["code"]) == (0, {"mae": None}, "no_rows")
    assert reply["groups"][0]["comparisons"][0]["verdict"] == "undefined"
    assert compare(data, strata=data["variant"])["decision"]["outcome"] == "undecided"


def test_a_canary_that_fails_on_many_requests_cannot_pass():
    data = traffic(scale=0.5)
    data["y_pred"][np.flatnonzero(data["variant"] == "canary")[::2]] = np.nan
    reply = compare(data, missing="drop")
    assert [model["answer_rate"] for model in reply["models"]] == [pytest.approx(0.5, abs=0.01), 1]
    assert (note_codes(reply), reply["decision"]["outcome"]) == (["uneven_missing"], "undecided")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"baseline": "Live"}, "unknown_baseline"),
        ({"variant": ["live"] * 50}, "too_few_models"),
        ({"variant": ["live", None] * 24 + ["a", "b"]}, "missing_label"),
        ({"models": {"a": [1], "live": [2]}}, "conflicting_options"),
        ({"variant": None}, "unknown_field"),
        ({"paired": True}, "missing_field"),
    ],
)
def test_a_faulty_canary_is_refused(change, code):
    with pytest.raises(regscore.InputError) as refusal:
        compare(traffic(50, 0.5) | change)
    assert refusal.value.code == code


def test_shadow_traffic_is_paired_by_id():
    y, old = (traffic(200)[field] for field in ("y_true", "y_pred"))
    new, order = (y + old) / 2, np.append(np.arange(200), 200 + np.random.default_rng(0).permutation(200)[:195])
    log = {"id": np.tile(np.arange(200), 2), "y_pred": np.append(old, new), "variant": np.repeat(["live", "new"], 200)}
    request = rows_of(log, order) | {"truth": {"id": np.arange(200)[::-1], "y_true": y[::-1]}}
    assert "shared_ids" in note_codes(compare(request))
    with pytest.raises(regscore.InputError, match=r"id\[\d+\] has no record in 'models.new.y_pred'"):
        compare(request, paired=True)

    reply = compare(request, paired=True, missing="drop")
    new[np.setdiff1d(np.arange(200), order[200:] - 200)] = np.nan
    by_hand = regscore.compare(y, {"live": old, "new": new}, metrics="mae", missing="drop")
    assert {key: reply[key] for key in by_hand} == by_hand


def test_a_sequential_interval_is_the_published_confidence_sequence():
    data = traffic(3000, share=0)
    errors, n, alpha = misses(data, "live"), 3000, 0.05
    rho2 = (-2 * np.log(alpha) + np.log(-2 * np.log(alpha) + 1)) / 1000
    reach = errors.std() * np.sqrt(2 * (n * rho2 + 1) / (n**2 * rho2) * np.log(np.sqrt(n * rho2 + 1) / alpha))
    reply = regscore.evaluate(data["y_true"], data["y_pred"], sequential=True, metrics=["mae", "spearman"])
    assert reply["intervals"]["mae"]["high"] - errors.mean() == pytest.approx(reach, rel=0.08)
    assert (reply["sequential"], note_codes(reply), list(reply["intervals"])) == (
        True,
        ["no_sequential_interval"],
        ["mae"],
    )


def test_with_sequential_an_inconclusive_verdict_does_not_pass():
    y, old = (traffic(200)[field] for field in ("y_true", "y_pred"))
    models = {"old": old, "new": y + (old - y)[::-1]}
    assert regscore.compare(y, models, sequential=True)["decision"]["outcome"] == "undecided"
    models["new"] = (y + old) / 2
    metrics = ["mae", "median_absolute_error"]
    assert regscore.compare(y, models, sequential=True, metrics=metrics)["decision"]["outcome"] == "pass"


@pytest.mark.parametrize(
    "data",
    [
        traffic(50, share=0),
        traffic(50, share=1),
        {"y_true": [], "y_pred": [], "variant": [], "groups": [], "time": []},
        {"id": [1, 2], "y_pred": [1, 2], "variant": ["live", "canary"], "truth": {"id": [3], "y_true": [1]}},
        {"id": [1, 1], "y_pred": [1, 2], "variant": ["live", "b"], "truth": {"id": [], "y_true": []}, "paired": True},
        {"id": [1], "y_pred": [1], "variant": ["live"], "truth": {"id": [1], "y_true": [1]}, "paired": True},
        {"id": [1], "models": {"live": [1], "b": [2]}, "truth": {"id": [2], "y_true": [1]}, "groups": ["a"]},
    ],
)
def test_a_rollout_that_has_hardly_begun_is_undecided(data):
    reply = compare(data, sequential=True, margin=0.1, gates=["mae<99", "answer_rate>0.5"], gate_on="interval")
    assert reply["decision"]["outcome"] == "undecided"
