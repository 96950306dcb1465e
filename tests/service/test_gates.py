import pytest

import regscore
from tests.datasets import note_codes, regression

BASIC = {"y_true": [3, -0.5, 2, 7], "y_pred": [2.5, 0, 2, 8]}


@pytest.mark.parametrize(
    ("rule", "passed"),
    [
        ("mae<=0.5", True),
        ("mae<0.5", False),
        ("mae>=.5", True),
        (" MAE > 5e-1 ", False),
        ("pinball@0.5 < +1", True),
    ],
)
def test_a_rule_judges_the_value(rule, passed):
    gates = regscore.evaluate(**BASIC, gates=[rule])["gates"]
    assert gates["passed"] == passed
    assert gates["checks"][0]["passed"] == passed
    assert gates["checks"][0]["rule"] == rule


def test_a_gates_metric_need_not_be_listed():
    reply = regscore.evaluate(**BASIC, metrics="mse", gates=["max_error<=1", "mae<=0.4"])
    assert reply["metrics"] == {"mse": 0.375}
    assert reply["gates"] == {
        "passed": False,
        "checks": [
            {"rule": "max_error<=1", "observed": 1.0, "passed": True, "outcome": "pass"},
            {"rule": "mae<=0.4", "observed": 0.5, "passed": False, "outcome": "fail"},
        ],
    }


@pytest.mark.parametrize(
    "rule", ["rmse", "rmse=5", "rmse==5", "rmse=<5", "5>rmse", "rmse<nan", "rmse<1e999", "r2>70%%"]
)
def test_a_malformed_rule_is_shown_a_good_one(rule):
    with pytest.raises(regscore.InputError, match="'rmse<=5'") as refusal:
        regscore.evaluate(**BASIC, gates=["mae<1", rule])
    assert refusal.value.field == "gates"
    assert refusal.value.index == 1


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"y_true": [1, 1, 1, 1], "gates": ["r2>-1e300", "r2<1e300"]}, "constant_target"),
        ({"gates": ["mae<1e300", "mae>-1"], "gate_on": "interval"}, "too_few_rows_for_interval"),
        (
            {**regression(50), "gates": ["max_error<1e300"], "gate_on": "interval"},
            "no_interval_for_extreme",
        ),
    ],
)
def test_gates_fail_closed(options, code):
    gates = regscore.evaluate(**BASIC | options)["gates"]
    assert not gates["passed"]
    assert len(gates["checks"]) == len(options["gates"])
    for check in gates["checks"]:
        assert check["passed"] is False
        assert check["observed"] is None
        assert check["reason"]["code"] == code


def test_on_the_interval_the_whole_of_it_must_satisfy_the_rule():
    data = regression(100)
    scores = regscore.evaluate(**data)["metrics"]
    rules = [
        f"rmse<={scores['rmse'] * 1.01}",
        f"r2>={scores['r2'] * 0.999}",
        f"rmse<={scores['rmse'] * 2}",
    ]
    assert regscore.evaluate(**data, gates=rules)["gates"]["passed"]

    checks = regscore.evaluate(**data, gates=rules, gate_on="interval")["gates"]["checks"]
    intervals = regscore.evaluate(**data, confidence=0.95)["intervals"]
    worst_rmse = intervals["rmse"]["high"]
    worst_r2 = intervals["r2"]["low"]
    assert [check["observed"] for check in checks] == [worst_rmse, worst_r2, worst_rmse]
    assert [check["passed"] for check in checks] == [False, False, True]


def test_with_several_outputs_a_gate_judges_their_average():
    (check,) = regscore.evaluate([[0, 0]], [[1, 3]], gates="mae<=2")["gates"]["checks"]
    assert check["observed"] == 2


def test_groups_are_gated_when_asked_and_large_enough():
    data = {
        "y_true": [0] * 5,
        "y_pred": [0, 0, 1, 1, 3],
        "groups": {"shop": list("aabbc")},
        "gates": "mae<=1",
    }
    assert regscore.evaluate(**data)["gates"]["passed"]

    checks = regscore.evaluate(**data, gate_groups=True)["gates"]["checks"]
    assert checks[-1] == {
        "rule": "mae<=1",
        "observed": 3.0,
        "passed": False,
        "outcome": "fail",
        "by": "shop",
        "key": "c",
    }

    lenient = regscore.evaluate(**data, gate_groups=True, min_group_size=2)
    assert [check.get("key") for check in lenient["gates"]["checks"]] == [None, "a", "b"]
    assert lenient["gates"]["passed"]
    assert note_codes(lenient) == ["groups_not_gated"]


def test_a_group_in_which_a_canary_is_too_small_to_be_gated_is_noted():
    reply = regscore.compare(
        **regression(200),
        variant=["old"] * 150 + ["new"] * 50,
        baseline="old",
        groups=["a", "b"] * 75 + ["a"] * 45 + ["b"] * 5,
        gates="mae<100",
        gate_groups=True,
        min_group_size=30,
    )
    (note,) = (note for note in reply["notes"] if note["code"] == "groups_not_gated")
    assert "('b')" in note["message"]
