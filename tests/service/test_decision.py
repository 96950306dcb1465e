"""The decision, and the ways in which a verdict could pass without having earned it."""

import numpy as np
import pytest

import regscore
from tests.datasets import note_codes, regression
from tests.replies import outcome_of

DATA = regression(400)
Y = DATA["y_true"]
MISS = DATA["y_pred"] - DATA["y_true"]
OTHER_MISS = np.random.default_rng(1).permutation(MISS)
JUST_ABOVE_MAE = np.abs(MISS).mean() + 0.01
ONE_SMALL_GROUP = (np.arange(400) < 5).astype(int)


def reason_codes(reply):
    """But for a comparison's recommendation, which always comes first."""
    codes = [reason["code"] for reason in reply["decision"]["reasons"]]
    return [code for code in codes if code != "recommendation"]


def compare(miss, **options):
    return regscore.compare(Y, {"old": Y + MISS, "new": Y + miss}, **{"metrics": "mae", **options})


def with_bounds(half_width):
    y_pred = Y + MISS
    return {"y_pred": y_pred, "y_lower": y_pred - half_width, "y_upper": y_pred + half_width}


def test_an_evaluation_without_gates_decides_nothing():
    assert "decision" not in regscore.evaluate(Y, Y + MISS)


@pytest.mark.parametrize(
    ("options", "outcome", "code"),
    [
        ({"gates": "mae<3"}, "pass", "gates_passed"),
        ({"gates": "mae<2"}, "fail", "gate_failed"),
        ({"gates": "mae<2", "gate_on": "interval"}, "fail", "gate_failed"),
        ({"gates": f"mae<{JUST_ABOVE_MAE}", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": f"mae>{JUST_ABOVE_MAE}", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": "max_error<99", "gate_on": "interval"}, "undecided", "gate_undecided"),
        ({"gates": "adjusted_r2@999>0"}, "undecided", "gate_undecided"),
        ({"gates": ["mae<3", " N >= 400"], "gate_on": "interval"}, "pass", "gates_passed"),
        ({"gates": ["mae<3", "n>400"]}, "undecided", "gate_undecided"),
        ({"gates": ["n>400", "mae<2"]}, "fail", "gate_failed"),
        (
            {"gates": "n>=10", "groups": ONE_SMALL_GROUP, "gate_groups": True},
            "undecided",
            "gate_undecided",
        ),
    ],
)
def test_gates_decide(options, outcome, code):
    reply = regscore.evaluate(Y, Y + MISS, **options)
    assert outcome_of(reply) == outcome
    assert reason_codes(reply)[0] == code
    assert reply["gates"]["passed"] == (outcome == "pass")


@pytest.mark.parametrize(
    ("miss", "options", "outcome", "code"),
    [
        (MISS / 2, {}, "pass", "better"),
        (MISS * 1.05, {}, "fail", "worse"),
        (OTHER_MISS, {}, "fail", "inconclusive"),
        (OTHER_MISS, {"margin": 0.01}, "undecided", "margin_unproven"),
        (MISS * 1.05, {"margin": 0.1}, "pass", "within_margin"),
        (MISS * 1.05, {"margin": 0.05}, "undecided", "margin_unproven"),
        (MISS * 1.05, {"margin": 0.01}, "fail", "beyond_margin"),
        (MISS / 2, {"metrics": ["mae", "adjusted_r2@999"]}, "undecided", "no_verdict"),
        (MISS / 2, {"gates": "mae<2"}, "pass", "better"),
        (MISS / 2, {"gates": "mae<1"}, "fail", "gate_failed"),
    ],
)
def test_verdicts_decide(miss, options, outcome, code):
    reply = compare(miss, **options)
    assert outcome_of(reply) == outcome
    assert reason_codes(reply)[0] == code


@pytest.mark.parametrize(
    "metrics", [["mae", "coverage"], ["mae", "max_error"], ["mae", "interval_width"], "all"]
)
def test_a_metric_that_can_have_no_verdict_does_not_decide_while_another_can(metrics):
    y = np.append(Y[1:], 0)  # which leaves mape undefined
    models = {"old": y + MISS, "new": y + MISS / 2}
    reply = regscore.compare(y, models, y_lower=y - 1, y_upper=y + 1, metrics=metrics)
    assert outcome_of(reply) == "pass"
    assert "not_deciding" in reason_codes(reply)


def test_with_no_metric_that_can_have_a_verdict_only_gates_can_decide():
    models = {"old": with_bounds(6), "new": with_bounds(7)}
    ungated = regscore.compare(Y, models, metrics="coverage")
    assert outcome_of(ungated) == "undecided"
    assert reason_codes(ungated) == ["no_verdict"]
    assert "no direction" in ungated["decision"]["reasons"][1]["message"]

    gated = {"metrics": "coverage", "gates": "coverage>0.9"}
    reply = regscore.compare(Y, models, **gated)
    assert [model["outcome"] for model in reply["models"]] == ["pass", "pass"]
    assert reply["recommendation"]["action"] == "keep"
    assert outcome_of(regscore.compare(Y, models, **gated, margin=0.1)) == "undecided"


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
    bounds = {"y_lower": Y - 1, "y_upper": Y + 1}
    reply = compare(MISS * 2, **bounds, metrics="interval_score@0.9", margin=0.02)
    (entry,) = reply["comparisons"]
    assert entry["verdict"] == "undefined"
    assert entry["within_margin"] is False
    assert entry["low"] is None
    assert note_codes(reply) == ["shared_bounds"]
    assert outcome_of(reply) == "undecided"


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
    assert refusal.value.code == code
    assert refusal.value.field == field


def test_a_model_that_skips_its_worst_rows_cannot_pass_unless_a_gate_allows_it():
    is_easy = np.abs(OTHER_MISS) < np.quantile(np.abs(OTHER_MISS), 0.3)
    picky = np.where(is_easy, OTHER_MISS, np.nan)
    reply = compare(picky, missing="drop")
    assert [model["answer_rate"] for model in reply["models"]] == [1, 0.3]
    assert reply["comparisons"][0]["verdict"] == "better"
    assert note_codes(reply) == ["uneven_missing"]
    assert outcome_of(reply) == "undecided"
    assert reason_codes(reply) == ["uneven_missing", "better"]

    assert outcome_of(compare(picky, missing="drop", gates="answer_rate>=0.25")) == "pass"
    assert outcome_of(compare(picky, missing="drop", gates="answer_rate>=0.9")) == "fail"
    assert outcome_of(compare(picky, missing="drop", gates="answer_rate<=1")) == "undecided"


def test_five_points_fewer_answers_are_tolerated():
    miss = MISS.copy()
    miss[:20] = np.nan
    assert note_codes(compare(miss, missing="drop")) == []


def test_the_answer_rate_is_among_rows_with_a_truth_overall_and_in_groups():
    data = {
        "y_true": [1, 2, None, 4, 5, 6],
        "y_pred": [1, None, None, 4, 5, 7],
        "groups": list("aaabbb"),
    }
    reply = regscore.evaluate(**data, missing="drop", gates="answer_rate>0.6", gate_groups=True)
    assert reply["answer_rate"] == 0.8
    assert [check["observed"] for check in reply["gates"]["checks"]] == [0.8, 0.5, 1]


def test_a_merge_of_nearly_empty_windows_can_be_held_back():
    unlabelled = regscore.summarize([None, None], [1, 2], missing="drop")
    windows = [unlabelled] * 23 + [regscore.summarize([1], [1.5])]
    reply = regscore.merge(windows, gates=["mae<1", "n>=100", "answer_rate>0.5"])
    assert [check["observed"] for check in reply["gates"]["checks"]] == [0.5, 1, 1]
    assert outcome_of(reply) == "undecided"
    assert reason_codes(reply) == ["gate_undecided"]
    assert note_codes(reply) == []


def test_the_reasons_stay_short_with_the_gravest_first():
    undecided_gates = [f"n>{least}" for least in range(1000, 1050)]
    reply = regscore.evaluate(Y, Y + MISS, gates=[*undecided_gates, "mae<1"])
    assert outcome_of(reply) == "fail"
    codes = reason_codes(reply)
    assert codes[0] == "gate_failed"
    assert codes[-1] == "more_reasons"
    assert len(codes) == 21


@pytest.mark.parametrize(
    ("scale_of_b", "scale_of_c", "may_be_best", "certain"),
    [
        (0.5, 0.25, {"c"}, True),
        # Two models with the same errors in another order differ by rounding alone.
        (0.5, -0.5, {"b", "c"}, False),
        (2, 3, {"a"}, True),
        (1, 3, {"a"}, False),
    ],
)
def test_the_best_model_is_certain_only_if_it_beats_every_other(
    scale_of_b, scale_of_c, may_be_best, certain
):
    models = {"a": Y + MISS, "b": Y + scale_of_b * MISS, "c": Y + scale_of_c * OTHER_MISS}
    options = {
        "metrics": ["coverage", "r2"],
        "y_lower": Y - 1,
        "y_upper": Y + 1,
        "confidence": 0.95,
        "baseline": "a",
    }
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
        assert reply["best"]["model"] in may_be_best
        assert reply["best"]["metric"] == "r2"
        assert reply["best"]["certain"] == certain


@pytest.mark.parametrize(
    ("rule", "passed", "notes"),
    [
        ("mape<5%", False, []),
        ("mape <= 9.1 %", True, []),
        ("mape<9.1%", False, []),
        ("mape<5", True, ["doubtful_limit"]),
        ("mae<5%", False, ["doubtful_limit"]),
        ("mae<500", True, []),
    ],
)
def test_a_limit_may_be_a_percentage_and_is_a_doubt_if_it_looks_like_one(rule, passed, notes):
    reply = regscore.evaluate(
        [1000, 1000], [1091, 909], metrics="mae", gates=rule, allow="doubtful_limit"
    )
    assert reply["gates"]["passed"] == passed
    assert note_codes(reply) == notes


def test_a_limit_with_a_decimal_comma_is_shown_with_a_point():
    with pytest.raises(regscore.InputError, match=r"Write 55\.5\."):
        regscore.evaluate([1000, 1000], [1091, 909], metrics="mae", gates="rmse<=55,5")


def test_one_row_that_holds_most_of_the_squared_error_is_named():
    is_outlier = np.arange(400) == 123
    y_pred = Y + MISS + 2000 * is_outlier
    without_it = regscore.evaluate(Y[~is_outlier], y_pred[~is_outlier])["metrics"]
    note = regscore.evaluate(Y, y_pred)["notes"][-1]
    assert note["code"] == "dominant_row"
    message = note["message"]
    assert message.startswith("The row at index 123 holds over 99.9% of the squared error.")
    assert message.endswith(f"RMSE is {without_it['rmse']:.4g} and R² is {without_it['r2']:.4g}.")

    assert "dominant_row" in note_codes(regscore.merge([regscore.summarize(Y, y_pred)]))
    assert note_codes(regscore.evaluate(Y, y_pred, metrics="mae")) == []
    weights = np.where(is_outlier, 1e-9, 1)
    assert note_codes(regscore.evaluate(Y, y_pred, sample_weight=weights)) == []
