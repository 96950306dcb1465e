import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes

RNG = np.random.default_rng(0)
Y = RNG.normal(50, 10, 300)
MISS, OTHER_MISS = RNG.normal(0, 3, (2, 300))
MODELS = {"champion": Y + MISS, "sharper": Y + MISS / 2, "blunter": Y + MISS * 2, "equal": Y + OTHER_MISS}


def compare(*challengers, **options):
    return regscore.compare(Y, {name: MODELS[name] for name in ("champion", *challengers)}, **options)


def test_verdicts_follow_each_metrics_direction():
    reply = compare("sharper", "blunter", "equal", metrics=["rmse", "r2"])
    assert (reply["baseline"], reply["confidence"], reply["n"]) == ("champion", 0.95, 300)
    assert [(each["model"], each["metric"], each["verdict"]) for each in reply["comparisons"]] == [
        (model, metric, verdict)
        for model, verdict in [("sharper", "better"), ("blunter", "worse"), ("equal", "inconclusive")]
        for metric in ("rmse", "r2")
    ]
    values = {model["name"]: model["metrics"] for model in reply["models"]}
    for each in reply["comparisons"]:
        assert each["difference"] == values[each["model"]][each["metric"]] - values["champion"][each["metric"]]
        assert each["low"] < each["difference"] < each["high"]
        assert "within_margin" not in each


def test_each_model_scores_as_it_does_alone():
    for model in compare("sharper", "equal")["models"]:
        alone = regscore.evaluate(Y, MODELS[model.pop("name")], confidence=0.95)
        assert_alike(model, {"metrics": alone["metrics"], "intervals": alone["intervals"], "outcome": "pass"})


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
    ours = compare(*challengers, metrics="mae", resamples=20_000)["comparisons"][0]
    assert (ours["low"], ours["high"]) == pytest.approx(expected, abs=0.03 * (expected.high - expected.low))


def test_a_metric_that_is_best_at_zero_compares_sizes():
    (each,) = regscore.compare(Y, {"high": Y + MISS + 2, "low": Y + MISS - 5}, metrics="bias")["comparisons"]
    assert each["difference"] == pytest.approx(abs(MISS.mean() - 5) - abs(MISS.mean() + 2))
    assert each["verdict"] == "worse"


def test_models_that_differ_by_rounding_alone_get_no_verdict():
    models = {"a": Y + MISS, "rescaled": (Y + MISS) * 3 + 0.1}
    for each in regscore.compare(Y, models, metrics=["pearson", "spearman"], margin=0)["comparisons"]:
        assert (each["low"], each["high"], each["verdict"], each["within_margin"]) == (0, 0, "inconclusive", True)


@pytest.mark.parametrize(("margin", "within"), [(0.02, True), (0.005, False)])
def test_a_model_that_is_one_percent_worse_against_a_margin(margin, within):
    (each,) = regscore.compare(Y, {"a": Y + MISS, "b": Y + 1.01 * MISS}, metrics="rmse", margin=margin)["comparisons"]
    assert (each["verdict"], each["within_margin"]) == ("worse", within)


def test_the_margin_of_a_metric_that_is_best_highest_judges_the_low_end():
    reply = compare("equal", metrics="r2")
    needed = -reply["comparisons"][0]["low"] / reply["models"][0]["metrics"]["r2"]
    assert compare("equal", metrics="r2", margin=needed * 1.01)["comparisons"][0]["within_margin"]
    assert not compare("equal", metrics="r2", margin=needed * 0.99)["comparisons"][0]["within_margin"]


def test_no_interval_or_no_direction_is_undefined_and_never_within_the_margin():
    reply = compare(
        "sharper", metrics=["max_error", "coverage"], margin=0.9, y_lower=Y - 1 + MISS, y_upper=Y + 1 + MISS
    )
    extreme, undirected = reply["comparisons"]
    assert extreme["difference"] < 0
    assert (extreme["low"], extreme["high"]) == (None, None)
    assert {(each["verdict"], each["within_margin"]) for each in (extreme, undirected)} == {("undefined", False)}
    assert note_codes(reply) == ["no_interval_for_extreme", "shared_bounds"]


def test_too_few_resamples_for_many_challengers_are_named():
    reply = compare("sharper", "blunter", "equal", resamples=50)
    assert {each["verdict"] for each in reply["comparisons"]} == {"undefined"}
    assert "at least 119" in next(note["message"] for note in reply["notes"] if note["code"] == "too_few_resamples")


def test_a_row_that_any_model_lacks_is_dropped_for_all():
    models = {"a": [None, *MODELS["champion"][1:]], "b": [*MODELS["equal"][:-1], None]}
    reply = regscore.compare(Y, models, missing="drop")
    expected = regscore.compare(Y[1:-1], {"a": MODELS["champion"][1:-1], "b": MODELS["equal"][1:-1]})
    assert [model.pop("answer_rate") for model in reply["models"]] == [299 / 300] * 2
    assert_alike(reply, expected | {"n_dropped": 2})


def test_a_challenger_can_win_in_one_group_and_lose_in_another():
    north = np.arange(300) < 150
    models = {"new": Y + MISS * np.where(north, 0.5, 1.5), "old": Y + MISS}
    labels = np.where(north, "north", "south")
    reply = regscore.compare(
        Y, models, baseline="old", groups={"region": labels}, metrics="mae", gates="mae<3", gate_groups=True
    )
    assert [(group["key"], group["n"], group["comparisons"][0]["verdict"]) for group in reply["groups"]] == [
        ("north", 150, "better"),
        ("south", 150, "worse"),
    ]
    new, old = reply["models"]
    assert [check["passed"] for check in new["gates"]["checks"]] == [True, True, False]
    assert (new["gates"]["passed"], old["gates"]["passed"]) == (False, True)


def test_shares_that_agree_in_every_row_are_not_certain_to_be_equal():
    def within_margin(n):
        models = {"a": np.full(n, 0.1), "b": np.full(n, 0.9)}
        return regscore.compare(np.zeros(n), models, metrics="within@1", margin=0.01)["comparisons"][0]["within_margin"]

    assert (within_margin(50), within_margin(400)) == (False, True)


def test_a_margin_that_looks_like_a_percentage_earns_a_note():
    assert note_codes(compare("equal", margin=2)) == ["large_margin"]
