"""Variants on rows of their own, shadow traffic, and looking again and again."""

import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes, rows_of
from tests.replies import note_message, outcome_of, width_of


def traffic(n=2000, share=0.2, scale=1.0, seed=0):
    """The canary serves `share` of the rows, with errors that are `scale` times as large."""
    rng = np.random.default_rng(seed)
    is_canary = rng.random(n) < share
    y_true = rng.normal(50, 10, n)
    miss = rng.normal(0, 3, n) * np.where(is_canary, scale, 1)
    variant = np.where(is_canary, "canary", "live")
    return {"y_true": y_true, "y_pred": y_true + miss, "variant": variant}


def compare(data, **options):
    return regscore.compare(**{"baseline": "live", "metrics": "mae", **data, **options})


def misses(data, variant):
    return np.abs(data["y_pred"] - data["y_true"])[data["variant"] == variant]


def test_each_variant_has_the_scores_of_its_own_rows_overall_and_in_groups():
    data = traffic(600) | {"sample_weight": np.arange(600) % 3 + 1.0, "groups": np.arange(600) % 2}
    metrics = ["mae", "r2", "spearman", "adjusted_r2@100"]
    reply = compare(data, metrics=metrics)
    assert reply["n"] == 600
    for position, model in enumerate(reply["models"]):
        own_rows = rows_of(data, data["variant"] == model["name"])
        del own_rows["variant"]
        alone = regscore.evaluate(**own_rows, metrics=metrics)
        in_groups = [group["models"][position] for group in reply["groups"]]
        for actual, expected in zip([model, *in_groups], [alone, *alone["groups"]], strict=True):
            for key in ("n", "metrics", "undefined"):
                assert_alike(actual.get(key), expected.get(key))


def test_the_interval_is_a_two_sample_one_with_the_larger_variance():
    data = traffic(scale=0.8)
    (entry,) = compare(data, resamples=5000, sequential=False)["comparisons"]
    live = misses(data, "live")
    canary = misses(data, "canary")
    standard_error = live.std(ddof=1) * np.sqrt(1 / len(live) + 1 / len(canary))
    half_width = scipy.stats.t.ppf(0.975, len(canary) - 1) * standard_error

    assert entry["difference"] == pytest.approx(canary.mean() - live.mean())
    above = entry["high"] - entry["difference"]
    below = entry["difference"] - entry["low"]
    assert [above, below] == pytest.approx([half_width] * 2, rel=0.04)
    relative = {key: entry[key] / live.mean() for key in ("difference", "low", "high")}
    assert entry["relative"] == pytest.approx(relative)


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
        (0.7, {"gates": "n>=1000"}, "undecided"),
        (0.7, {"gates": "mae<2.2", "gate_on": "interval"}, "pass"),
    ],
)
def test_a_canary_is_promoted_only_on_evidence(scale, options, outcome):
    assert compare(traffic(scale=scale), **options)["decision"]["outcome"] == outcome


def test_clusters_widen_the_interval():
    clusters = np.repeat(np.arange(500), 4)
    data = rows_of(traffic(500), clusters)
    (plain,) = compare(data, allow=["autocorrelated_errors", "repeated_rows"])["comparisons"]
    (clustered,) = compare(data, clusters=clusters)["comparisons"]
    assert width_of(clustered) / width_of(plain) == pytest.approx(2, rel=0.1)


def mantel_haenszel_difference(stages):
    differences = []
    weights = []
    for stage in stages:
        live = misses(stage, "live")
        canary = misses(stage, "canary")
        differences.append(canary.mean() - live.mean())
        weights.append(len(live) * len(canary))
    return np.average(differences, weights=weights)


@pytest.mark.parametrize("field", ["strata", "time"])
def test_a_ramp_is_compared_within_its_stages(field):
    stages = [traffic(3000, share, seed=seed) for seed, share in enumerate((0.1, 0.5, 0))]
    for stage, growth in zip(stages, (1, 1.5, 9), strict=True):
        stage["y_pred"] = stage["y_true"] + growth * (stage["y_pred"] - stage["y_true"])
    data = {name: np.concatenate([stage[name] for stage in stages]) for name in stages[0]}
    two_stages = rows_of(data, slice(6000))
    (pooled,) = compare(two_stages, allow="autocorrelated_errors")["comparisons"]
    assert pooled["verdict"] == "worse"
    (by_the_order_of_the_rows,) = compare(two_stages)["comparisons"]
    assert by_the_order_of_the_rows["verdict"] == "inconclusive"

    reply = compare(data | {field: np.arange(9000) // 3000})
    (stratified,) = reply["comparisons"]
    assert stratified["difference"] == pytest.approx(mantel_haenszel_difference(stages[:2]))
    assert stratified["verdict"] == "inconclusive"
    assert "leaves out 3,000 rows" in note_message(reply, "stratified")


def test_a_group_or_a_stratum_that_a_variant_lacks_has_no_verdict():
    data = traffic(400)
    reply = compare(data, groups=data["variant"])
    absent = reply["groups"][0]["models"][1]
    assert absent["n"] == 0
    assert absent["metrics"] == {"mae": None}
    assert absent["undefined"]["mae"]["code"] == "no_rows"
    assert reply["groups"][0]["comparisons"][0]["verdict"] == "undefined"
    assert compare(data, strata=data["variant"])["decision"]["outcome"] == "undecided"


def test_a_canary_that_fails_on_many_requests_cannot_pass():
    data = traffic(scale=0.5)
    canary_rows = np.flatnonzero(data["variant"] == "canary")
    data["y_pred"][canary_rows[::2]] = np.nan
    reply = compare(data, missing="drop")
    assert [model["answer_rate"] for model in reply["models"]] == [pytest.approx(0.5, abs=0.01), 1]
    assert note_codes(reply) == ["uneven_missing"]
    assert outcome_of(reply) == "undecided"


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
    data = traffic(200)
    y_true = data["y_true"]
    live = data["y_pred"]
    new = (y_true + live) / 2
    ids = np.arange(200)
    shadowed = np.random.default_rng(0).permutation(200)[:195]
    request = {
        "id": np.append(ids, shadowed),
        "y_pred": np.append(live, new[shadowed]),
        "variant": np.repeat(["live", "new"], [200, 195]),
        "truth": {"id": ids[::-1], "y_true": y_true[::-1]},
    }
    assert "shared_ids" in note_codes(compare(request))
    no_record = r"id\[\d+\] has no record in 'models.new.y_pred'"
    with pytest.raises(regscore.InputError, match=no_record):
        compare(request, paired=True)

    reply = compare(request, paired=True, missing="drop")
    new[np.setdiff1d(ids, shadowed)] = np.nan
    by_hand = regscore.compare(y_true, {"live": live, "new": new}, metrics="mae", missing="drop")
    assert {key: reply[key] for key in by_hand} == by_hand


def test_a_sequential_interval_is_the_published_confidence_sequence():
    n = 3000
    alpha = 0.05
    tightest_at = 1000
    data = traffic(n, share=0)
    errors = misses(data, "live")
    rho_squared = (-2 * np.log(alpha) + np.log(-2 * np.log(alpha) + 1)) / tightest_at
    growth = n * rho_squared + 1
    boundary = np.sqrt(2 * growth / (n**2 * rho_squared) * np.log(np.sqrt(growth) / alpha))

    reply = regscore.evaluate(
        data["y_true"], data["y_pred"], sequential=True, metrics=["mae", "spearman"]
    )
    half_width = reply["intervals"]["mae"]["high"] - errors.mean()
    assert half_width == pytest.approx(errors.std() * boundary, rel=0.08)
    assert reply["sequential"] is True

    once = regscore.evaluate(data["y_true"], data["y_pred"], confidence=0.95, metrics="spearman")
    widening = width_of(reply["intervals"]["spearman"]) / width_of(once["intervals"]["spearman"])
    assert widening == pytest.approx(boundary * np.sqrt(n) / 1.96, rel=0.1)


def test_variants_are_sequential_unless_one_look_is_planned():
    looked_at_often = compare(traffic())
    looked_at_once = compare(traffic(), sequential=False)
    assert looked_at_often["sequential"] is True
    assert "sequential" not in looked_at_once
    assert width_of(looked_at_often["comparisons"][0]) > width_of(looked_at_once["comparisons"][0])


def test_with_sequential_an_inconclusive_verdict_does_not_pass():
    data = traffic(200)
    y_true = data["y_true"]
    old = data["y_pred"]
    equal = {"old": old, "new": y_true + (old - y_true)[::-1]}
    assert outcome_of(regscore.compare(y_true, equal, sequential=True)) == "undecided"

    better = {"old": old, "new": (y_true + old) / 2}
    metrics = ["mae", "median_absolute_error"]
    assert outcome_of(regscore.compare(y_true, better, sequential=True, metrics=metrics)) == "pass"


@pytest.mark.parametrize(
    "data",
    [
        traffic(50, share=0),
        traffic(50, share=1),
        {"y_true": [], "y_pred": [], "variant": [], "groups": [], "time": []},
        {
            "id": [1, 2],
            "y_pred": [1, 2],
            "variant": ["live", "canary"],
            "truth": {"id": [3], "y_true": [1]},
        },
        {
            "id": [1, 1],
            "y_pred": [1, 2],
            "variant": ["live", "b"],
            "truth": {"id": [], "y_true": []},
            "paired": True,
        },
        {
            "id": [1],
            "y_pred": [1],
            "variant": ["live"],
            "truth": {"id": [1], "y_true": [1]},
            "paired": True,
        },
        {
            "id": [1],
            "models": {"live": [1], "b": [2]},
            "truth": {"id": [2], "y_true": [1]},
            "groups": ["a"],
        },
    ],
)
def test_a_rollout_that_has_hardly_begun_is_undecided(data):
    reply = compare(
        data, sequential=True, margin=0.1, gates=["mae<99", "answer_rate>0.5"], gate_on="interval"
    )
    assert reply["decision"]["outcome"] == "undecided"
