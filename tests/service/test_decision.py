"""The decision, and the ways in which a verdict could pass without having earned it."""

import numpy as np
import pytest

import regscore
from tests.datasets import note_codes, regression

DATA = regression(400)
Y, MISS = DATA["y_true"], DATA["y_pred"] - DATA["y_true"]
OTHER_MISS = np.random.default_rng(1).permutation(MISS)


def decided(reply):
    return reply["decision"]["outcome"], [reason["code"] for reason in reply["decision"]["reasons"]]


def compare(miss, **options):
    return regscore.compare(Y, {"old": Y + MISS, "new": Y + miss}, **{"metrics": "mae", **options})


def with_bounds(reach):
    return {"y_pred": Y + MISS, "y_lower": Y + MISS - reach, "y_upper": Y + MISS + reach}


def test_an_evaluation_without_gates_decides_nothing():
    assert "decision" not in regscore.evaluate(Y, Y + MISS)


@pytest.mark.parametrize(
    ("options", "outcome", "code"),
    [
        ({"gates": "mae<3"}, "pass", "gates_passed"),
        ({"gates": "mae<2"}, "fail", "gate_failed"),
        ({"gates": "mae<2", "gate_on": "interval"}, "fail", "gate_failed"),
        ({"gates": f"mae<{np.abs(MISS).mean() + 0.01}", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": f"mae>{np.abs(MISS).mean() + 0.01}", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": "max_error<99", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": "adjusted_r2@999>0"}, "undecided", "gate_undecided"),
        ({"gates": ["mae<3", " N >= 400"], "gate_on": "interval"}, "pass", "gates_passed"),
        ({"gates": ["mae<3", "n>400"]}, "undecided", "gate_undecided"),
        ({"gates": ["n>400", "mae<2"]}, "fail", "gate_failed"),
        ({"gates": "n>=10", "groups": np.arange(400) < 5, "gate_groups": True}, "undecided", "gate_undecided"),
    ],
)
def test_gates_decide(options, outcome, code):
    if "groups" in options:
        options = {**options, "groups": options["groups"].astype(int)}
    reply = regscore.evaluate(Y, Y + MISS, **options)
    assert (decided(reply)[0], decided(reply)[1][0]) == (outcome, code)
    assert reply["gates"]["passed"] == (outcome == "pass")


@pytest.mark.parametrize(
    ("miss", "options", "outcome", "code"),
    [
        (MISS / 2, {}, "pass", "better"),
        (MISS * 1.05, {}, "fail", "worse"),
        (OTHER_MISS, {}, "pass", "inconclusive"),
        (OTHER_MISS, {"margin": 0.01}, "undecided", "margin_unproven"),
        (MISS * 1.05, {"margin": 0.1}, "pass", "within_margin"),
        (MISS * 1.05, {"margin": 0.05}, "undecided", "margin_unproven"),
        (MISS * 1.05, {"margin": 0.01}, "fail", "beyond_margin"),
        (MISS / 2, {"metrics": ["mae", "adjusted_r2@999"]}, "undecided", "no_verdict"),
        (MISS / 2, {"gates": "mae<2"}, "fail", "gate_failed"),
        (MISS / 2, {"gates": "mae<2", "gate_baseline": False}, "pass", "better"),
        (MISS / 2, {"gates": "mae<1", "gate_baseline": False}, "fail", "gate_failed"),
    ],
)
def test_verdicts_decide(miss, options, outcome, code):
    found, codes = decided(compare(miss, **options))
    assert (found, codes[0]) == (outcome, code)


@pytest.mark.parametrize("metrics", [["mae", "coverage"], ["mae", "max_error"], ["mae", "interval_width"], "all"])
def test_a_metric_that_can_have_no_verdict_does_not_decide_while_another_can(metrics):
    y = np.append(Y[1:], 0)  # which leaves mape undefined
    models = {"old": y + MISS, "new": y + MISS / 2}
    reply = regscore.compare(y, models, y_lower=y - 1, y_upper=y + 1, metrics=metrics)
    assert decided(reply)[0] == "pass"
    assert "not_deciding" in decided(reply)[1]


def test_with_no_metric_that_can_have_a_verdict_only_gates_can_decide():
    models, options = {"old": with_bounds(6), "new": with_bounds(7)}, {"metrics": "coverage"}
    alone = regscore.compare(Y, models, **options)
    assert decided(alone) == ("undecided", ["no_verdict"])
    assert "no direction" in alone["decision"]["reasons"][0]["message"]
    assert decided(regscore.compare(Y, models, **options, gates="coverage>0.9"))[0] == "pass"
    assert decided(regscore.compare(Y, models, **options, gates="coverage>0.9", margin=0.1))[0] == "undecided"


def test_each_model_is_scored_on_its_own_bounds():
    models = {"old": with_bounds(5), "new": with_bounds(1), "plain": Y + MISS}
    common = {"y_lower": Y - 9, "y_upper": Y + 9}
    metrics = ["interval_score@0.9", "coverage"]
    reply = regscore.compare(Y, models, metrics=metrics, **common)
    alone = [with_bounds(5), with_bounds(1), {"y_pred": Y + MISS, **common}]
    for model, fields in zip(reply["models"], alone, strict=True):
        assert model["metrics"] == regscore.evaluate(Y, **fields, metrics=metrics)["metrics"]
    assert reply["comparisons"][0]["verdict"] == "worse"
    assert "shared_bounds" not in note_codes(reply)


def test_models_that_share_their_bounds_do_not_tie_on_them():
    reply = compare(MISS * 2, y_lower=Y - 1, y_upper=Y + 1, metrics="interval_score@0.9", margin=0.02)
    (entry,) = reply["comparisons"]
    assert (entry["verdict"], entry["within_margin"], entry["low"]) == ("undefined", False, None)
    assert note_codes(reply) == ["shared_bounds"]
    assert decided(reply)[0] == "undecided"


@pytest.mark.parametrize(
    ("entry", "code", "field"),
    [
        ({}, "missing_field", "models.new.y_pred"),
        ({"y_pred": Y, "y_lower": Y}, "missing_field", "models.new.y_upper"),
        ({"y_pred": Y, "lower": Y}, "unknown_field", "models.new"),
        ({"y_pred": Y, "y_lower": Y[1:], "y_upper": Y}, "length_mismatch", "models.new.y_lower"),
        ({"y_pred": Y, "y_lower": Y + 1, "y_upper": Y}, "crossed_bounds", "models.new.y_lower"),
        ({"y_pred": Y}, "missing_field", "y_lower"),
    ],
)
def test_a_faulty_prediction_is_refused_by_its_name(entry, code, field):
    with pytest.raises(regscore.InputError) as refusal:
        regscore.compare(Y, {"old": with_bounds(5), "new": entry}, metrics=["coverage", "mae"])
    assert (refusal.value.code, refusal.value.field) == (code, field)


def test_a_model_that_skips_its_worst_rows_cannot_pass_unless_a_gate_allows_it():
    picky = np.where(np.abs(OTHER_MISS) < np.quantile(np.abs(OTHER_MISS), 0.3), OTHER_MISS, np.nan)
    reply = compare(picky, missing="drop")
    assert [model["answer_rate"] for model in reply["models"]] == [1, 0.3]
    assert (reply["comparisons"][0]["verdict"], note_codes(reply)) == ("better", ["uneven_missing"])
    assert decided(reply) == ("undecided", ["uneven_missing", "better"])
    assert decided(compare(picky, missing="drop", gates="answer_rate>=0.25"))[0] == "pass"
    assert decided(compare(picky, missing="drop", gates="answer_rate>=0.9"))[0] == "fail"
    assert decided(compare(picky, missing="drop", gates="answer_rate<=1"))[0] == "undecided"


def test_five_points_fewer_answers_are_tolerated():
    assert note_codes(compare(np.where(np.arange(400) < 20, np.nan, MISS), missing="drop")) == []


def test_the_answer_rate_is_among_rows_with_a_truth_overall_and_in_groups():
    data = {"y_true": [1, 2, None, 4, 5, 6], "y_pred": [1, None, None, 4, 5, 7], "groups": list("aaabbb")}
    reply = regscore.evaluate(**data, missing="drop", gates="answer_rate>0.6", gate_groups=True)
    assert reply["answer_rate"] == 0.8
    assert [check["observed"] for check in reply["gates"]["checks"]] == [0.8, 0.5, 1]


def test_a_merge_of_nearly_empty_windows_can_be_held_back():
    unlabelled = regscore.summarize([None, None], [1, 2], missing="drop")
    windows = [*[unlabelled] * 23, regscore.summarize([1], [1.5])]
    reply = regscore.merge(windows, gates=["mae<1", "n>=100", "answer_rate>0.5"])
    assert [check["observed"] for check in reply["gates"]["checks"]] == [0.5, 1, None]
    assert decided(reply) == ("undecided", ["gate_undecided"] * 2)
    assert note_codes(reply) == []


def test_the_reasons_stay_short_with_the_gravest_first():
    reply = regscore.evaluate(Y, Y + MISS, gates=[*(f"n>{1000 + at}" for at in range(50)), "mae<1"])
    outcome, codes = decided(reply)
    assert (outcome, codes[0], codes[-1], len(codes)) == ("fail", "gate_failed", "more_reasons", 21)


@pytest.mark.parametrize(
    ("second", "third", "expected"),
    [(0.5, 0.25, ("c", True)), (0.5, -0.5, ("b", False)), (2, 3, ("a", True)), (1, 3, ("a", False))],
)
def test_the_best_model_is_certain_only_if_it_beats_every_other(second, third, expected):
    models = {"a": Y + MISS, "b": Y + second * MISS, "c": Y + third * OTHER_MISS}
    options = {"metrics": ["coverage", "r2"], "y_lower": Y - 1, "y_upper": Y + 1, "confidence": 0.95, "baseline": "a"}
    as_variants = {
        "y_true": np.tile(Y, 3),
        "y_pred": np.concatenate(list(models.values())),
        "variant": np.repeat(list(models), 400),
    }
    replies = [
        regscore.compare(Y, models, **options),
        regscore.merge([regscore.summarize(Y, models=models, **options)]),
        regscore.compare(**as_variants, baseline="a", metrics="r2"),
    ]
    for reply in replies:
        # Two models with the same errors in another order differ by rounding alone.
        assert reply["best"]["model"] in (expected[0], *(["c"] if third == -0.5 else []))
        assert (reply["best"]["metric"], reply["best"]["certain"]) == ("r2", expected[1])


def test_a_limit_may_be_a_percentage_and_gets_a_note_if_it_looks_like_one():
    def gated(rule):
        reply = regscore.evaluate([1000] * 2, [1091, 909], metrics="mae", gates=rule)
        return reply["gates"]["passed"], note_codes(reply)

    assert [gated("mape<5%"), gated("mape <= 9.1 %"), gated("mape<9.1%")] == [(False, []), (True, []), (False, [])]
    assert [gated("mape<5"), gated("mae<5%"), gated("mae<500")] == [
        (True, ["doubtful_limit"]),
        (False, ["doubtful_limit"]),
        (True, []),
    ]
    with pytest.raises(regscore.InputError, match=r"Write 55\.5\."):
        gated("rmse<=55,5")


def test_one_row_that_holds_most_of_the_squared_error_is_named():
    y_pred = Y + MISS + 2000 * (np.arange(400) == 123)
    others = regscore.evaluate(np.delete(Y, 123), np.delete(y_pred, 123))["metrics"]
    note = regscore.evaluate(Y, y_pred)["notes"][-1]
    assert note["code"] == "dominant_row"
    assert note["message"].startswith("The row at index 123 holds over 99.9% of the squared error.")
    assert note["message"].endswith(f"RMSE is {others['rmse']:.4g} and R² is {others['r2']:.4g}.")
    assert "dominant_row" in note_codes(regscore.merge([regscore.summarize(Y, y_pred)]))
    assert note_codes(regscore.evaluate(Y, y_pred, metrics="mae")) == []
    assert note_codes(regscore.evaluate(Y, y_pred, sample_weight=np.where(np.arange(400) == 123, 1e-9, 1))) == []
