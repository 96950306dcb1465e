import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes
from tests.replies import note_message

RNG = np.random.default_rng(0)
Y = RNG.normal(50, 10, 300)
MISS, OTHER_MISS = RNG.normal(0, 3, (2, 300))
MODELS = {
    "champion": Y + MISS,
    "sharper": Y + MISS / 2,
    "blunter": Y + MISS * 2,
    "equal": Y + OTHER_MISS,
}


def compare(*challengers, **options):
    return regscore.compare(
        Y, {name: MODELS[name] for name in ("champion", *challengers)}, **options
    )


def test_verdicts_follow_each_metrics_direction():
    reply = compare("sharper", "blunter", "equal", metrics=["rmse", "r2"])
    assert reply["baseline"] == "champion"
    assert reply["confidence"] == 0.95
    assert reply["n"] == 300
    assert [(each["model"], each["metric"], each["verdict"]) for each in reply["comparisons"]] == [
        ("sharper", "rmse", "better"),
        ("sharper", "r2", "better"),
        ("blunter", "rmse", "worse"),
        ("blunter", "r2", "worse"),
        ("equal", "rmse", "inconclusive"),
        ("equal", "r2", "inconclusive"),
    ]
    scores = {model["name"]: model["metrics"] for model in reply["models"]}
    for entry in reply["comparisons"]:
        metric = entry["metric"]
        assert entry["difference"] == scores[entry["model"]][metric] - scores["champion"][metric]
        assert entry["low"] < entry["difference"] < entry["high"]
        assert "within_margin" not in entry


def test_each_model_scores_as_it_does_alone():
    for model in compare("sharper", "equal")["models"]:
        name = model.pop("name")
        alone = regscore.evaluate(Y, MODELS[name], confidence=0.95)
        expected = {"metrics": alone["metrics"], "intervals": alone["intervals"], "outcome": "pass"}
        assert_alike(model, expected)


@pytest.mark.parametrize("challengers", [["equal"], ["equal", "sharper", "blunter"]])
def test_a_difference_agrees_with_scipy_at_the_level_split_among_the_challengers(challengers):
    expected = scipy.stats.bootstrap(
        (abs(OTHER_MISS) - abs(MISS),),
        np.mean,
        confidence_level=1 - 0.05 / len(challengers),
        n_resamples=20_000,
        method="percentile",
        rng=1,
    ).confidence_interval
    entry = compare(*challengers, metrics="mae", resamples=20_000)["comparisons"][0]
    tolerance = 0.03 * (expected.high - expected.low)
    assert entry["low"] == pytest.approx(expected.low, abs=tolerance)
    assert entry["high"] == pytest.approx(expected.high, abs=tolerance)


def test_a_metric_that_is_best_at_zero_compares_sizes():
    models = {"high": Y + MISS + 2, "low": Y + MISS - 5}
    (entry,) = regscore.compare(Y, models, metrics="bias")["comparisons"]
    assert entry["difference"] == pytest.approx(abs(MISS.mean() - 5) - abs(MISS.mean() + 2))
    assert entry["verdict"] == "worse"


def test_models_that_differ_by_rounding_alone_get_no_verdict():
    models = {"a": Y + MISS, "rescaled": (Y + MISS) * 3 + 0.1}
    reply = regscore.compare(Y, models, metrics=["pearson", "spearman"], margin=0)
    for entry in reply["comparisons"]:
        assert entry["low"] == entry["high"] == 0
        assert entry["verdict"] == "inconclusive"
        assert entry["within_margin"] is True


@pytest.mark.parametrize(("margin", "within"), [(0.02, True), (0.005, False)])
def test_a_model_that_is_one_percent_worse_against_a_margin(margin, within):
    models = {"a": Y + MISS, "b": Y + 1.01 * MISS}
    (entry,) = regscore.compare(Y, models, metrics="rmse", margin=margin)["comparisons"]
    assert entry["verdict"] == "worse"
    assert entry["within_margin"] == within


def test_the_margin_of_a_metric_that_is_best_highest_judges_the_low_end():
    def within(margin):
        return compare("equal", metrics="r2", margin=margin)["comparisons"][0]["within_margin"]

    reply = compare("equal", metrics="r2")
    needed = -reply["comparisons"][0]["low"] / reply["models"][0]["metrics"]["r2"]
    assert within(needed * 1.01)
    assert not within(needed * 0.99)


def test_no_interval_or_no_direction_is_undefined_and_never_within_the_margin():
    bounds = {"y_lower": Y - 1 + MISS, "y_upper": Y + 1 + MISS}
    reply = compare("sharper", metrics=["max_error", "coverage"], margin=0.9, **bounds)
    extreme, undirected = reply["comparisons"]
    assert extreme["difference"] < 0
    assert extreme["low"] is None
    assert extreme["high"] is None
    for entry in (extreme, undirected):
        assert entry["verdict"] == "undefined"
        assert entry["within_margin"] is False
    assert note_codes(reply) == ["no_interval_for_extreme", "shared_bounds"]


def test_too_few_resamples_for_many_challengers_are_named():
    reply = compare("sharper", "blunter", "equal", resamples=50)
    assert {each["verdict"] for each in reply["comparisons"]} == {"undefined"}
    assert "at least 119" in note_message(reply, "too_few_resamples")


def test_a_row_that_any_model_lacks_is_dropped_for_all():
    a = MODELS["champion"]
    b = MODELS["equal"]
    reply = regscore.compare(Y, {"a": [None, *a[1:]], "b": [*b[:-1], None]}, missing="drop")
    expected = regscore.compare(Y[1:-1], {"a": a[1:-1], "b": b[1:-1]})
    answer_rates = [model.pop("answer_rate") for model in reply["models"]]
    assert answer_rates == [299 / 300] * 2
    assert_alike(reply, expected | {"n_dropped": 2})


def test_a_challenger_can_win_in_one_group_and_lose_in_another():
    is_north = np.arange(300) < 150
    reply = regscore.compare(
        Y,
        {"new": Y + MISS * np.where(is_north, 0.5, 1.5), "old": Y + MISS},
        baseline="old",
        groups={"region": np.where(is_north, "north", "south")},
        metrics="mae",
        gates="mae<3",
        gate_groups=True,
    )
    north, south = reply["groups"]
    assert north["key"] == "north"
    assert south["key"] == "south"
    assert north["n"] == south["n"] == 150
    assert north["comparisons"][0]["verdict"] == "better"
    assert south["comparisons"][0]["verdict"] == "worse"

    new, old = reply["models"]
    assert [check["passed"] for check in new["gates"]["checks"]] == [True, True, False]
    assert new["gates"]["passed"] is False
    assert old["gates"]["passed"] is True


def test_shares_that_agree_in_every_row_are_not_certain_to_be_equal():
    def within_margin(n):
        models = {"a": np.full(n, 0.1), "b": np.full(n, 0.9)}
        reply = regscore.compare(np.zeros(n), models, metrics="within@1", margin=0.01)
        return reply["comparisons"][0]["within_margin"]

    assert within_margin(50) is False
    assert within_margin(400) is True


def test_a_margin_that_looks_like_a_percentage_is_a_doubt():
    assert note_codes(compare("equal", margin=2, allow="large_margin")) == ["large_margin"]
