"""Stand-ins for missing values, and limits that lack their percent sign."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

import regscore
from tests.datasets import note_codes

RNG = np.random.default_rng(1)
Y = RNG.uniform(20, 90, 30).round(1)
P = Y + RNG.normal(0, 20, 30)
MAE = np.abs(Y - P).mean()


def refusal(*arrays, **options):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(*arrays, **options)
    return caught.value


@pytest.mark.parametrize(
    "fill",
    [
        *(-99, -99.9, -999, -999.9, -9999, -99999, -32768, -(2**31), 9999, 9999.9, 99999, 65535),
        *(np.float32(-999.9), 9.96921e36, 9.97e36, -3.4e38, np.finfo("f4").min, 1e20, -1e30),
        np.finfo("f8").min,
    ],
)
def test_a_stand_in_on_both_sides_is_refused_or_dropped(fill):
    y_true = np.append(Y, [fill] * 3)
    y_pred = np.append(P, [fill] * 3)
    error = refusal(y_true, y_pred)
    assert (error.code, error.field, error.index) == ("fill_value", "y_true", 30)
    reply = regscore.evaluate(y_true, y_pred, missing="drop")
    assert reply["metrics"]["r2"] == pytest.approx(r2_score(Y, P))
    assert reply["n_dropped"] == 3
    assert regscore.evaluate(y_true, y_pred, missing="drop", allow="fill_value")["n"] == 33


@pytest.mark.parametrize(
    "values",
    [
        [-999, -700, 300, 1500, 20, 40],
        [-99, -20, 30, 150, 20, 40],
        [9999, 100, 4000, 250, 30, 60],
        [999, 1, 2, 3, 4, 5],
        [9999, 1, 2],
        [9999, 1.29, 709, 19, 49, 99],
        [1e30, 1e27, 2e28, 3e25],
    ],
)
def test_the_same_numbers_among_their_like_are_data(values):
    assert "notes" not in regscore.evaluate(values, values, missing="drop")


def test_a_stand_in_within_the_range_of_flows_that_are_never_negative():
    assert refusal([-999, 3, 80, 25_000], [5, 3, 80, 24_000]).code == "fill_value"


def test_two_kinds_of_stand_in_beside_a_gap():
    reply = regscore.evaluate([*Y, -999, -9999, 1e20, None], [*P, 1, 1, 1, 1], missing="drop")
    assert (reply["n"], reply["metrics"]["mae"]) == (30, pytest.approx(MAE))


def test_each_output_is_judged_by_its_own_values():
    profits = RNG.normal(0, 5000, 31)
    profits[3] = -999
    y_true = np.column_stack([profits, [*Y, -999]])
    assert refusal(y_true, y_true + 1).detail.startswith("y_true[30][1] is -999,")
    assert regscore.evaluate(y_true, y_true + 1, missing="drop")["n"] == 30


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"y_lower": [*P[1:], -9999], "y_upper": P + 500}, "y_lower"),
        ({"quantiles": {0.9: [*P[1:], -9999]}}, "quantiles.0.9"),
        ({"samples": np.column_stack([P, [*P[1:], -9999]])}, "samples"),
    ],
)
def test_bounds_quantiles_and_draws_are_screened_too(fields, field):
    assert refusal(Y, P, **fields).field == field
    assert regscore.evaluate(Y, P, **fields, missing="drop")["n"] == 29


def test_a_stand_in_in_the_history_is_a_gap_in_it():
    request = {"history": {"y_true": [1, 3, -9999, 4, 8]}, "metrics": "mase"}
    assert refusal([10], [16], **request).field == "history.y_true"
    assert regscore.evaluate([10], [16], **request, missing="drop")["metrics"]["mase"] == 2


def test_a_failed_prediction_counts_against_the_answer_rate():
    assert regscore.evaluate([*Y, 5, 6], [*P, -999, -999], missing="drop")["answer_rate"] == 30 / 32


def test_rows_that_are_not_scored_may_hold_anything():
    weighted = regscore.evaluate([*Y, -9999], [*P, 1], sample_weight=[1] * 30 + [0])
    truth = {"id": range(31), "y_true": [*Y, -9999]}
    joined = regscore.evaluate(y_pred=P, id=range(30), truth=truth)
    assert [weighted["metrics"]["mae"], joined["metrics"]["mae"]] == pytest.approx([MAE, MAE])


def test_a_joined_stand_in_is_named_where_it_was_sent():
    error = refusal(y_pred=[1, 2], id=[7, 8], truth={"id": [9, 8, 7], "y_true": [1, 2, -9999]})
    assert (error.field, error.index) == ("truth.y_true", 2)


@pytest.mark.parametrize(
    "rule",
    [
        "wape<=12",
        "r2>90",
        "relative_bias>-5",
        "answer_rate>=95",
        "rmse<5%",
        "within_relative@10>0.9",
    ],
)
def test_a_limit_that_mixes_up_fractions_and_percentages_is_a_doubt(rule):
    error = refusal(Y, P, gates=["mae<100", rule])
    assert (error.code, error.field, error.index) == ("doubtful_limit", "gates", 1)


@pytest.mark.parametrize(
    "rule", ["mape<150%", "wape<1", "r2>-2", "answer_rate>=1", "nrmse_std<50%", "rmse<5", "n>=100"]
)
def test_other_limits_are_not(rule):
    assert "doubtful_limit" not in note_codes(regscore.evaluate(Y, P, gates=rule))


def test_a_tolerance_in_percent_is_told_its_fraction():
    assert "write within_relative@0.1." in refusal(Y, P, metrics="within_relative@10").detail
