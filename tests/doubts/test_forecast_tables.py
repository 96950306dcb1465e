"""Slips with the tables that forecasting tools write. Each refusal's advice is followed."""

import numpy as np
import pandas as pd
import pytest

import regscore
from tests.commands import run_cli

RNG = np.random.default_rng(4)
TRUTH = RNG.normal(100, 10, 30)
POINT = TRUTH + RNG.normal(0, 3, 30)
WIDE = pd.DataFrame({"actual": TRUTH, "a": POINT, "b": POINT + 1}).assign(
    a_lo=POINT - 2, a_hi=POINT + 2, b_lo=POINT - 9, b_hi=POINT + 9
)


def refusal(*data, call=regscore.evaluate, **options):
    with pytest.raises(regscore.InputError) as raised:
        call(*data, **options)
    return raised.value


def long_table(column, levels):
    return pd.concat(
        pd.DataFrame({"id": range(30), "actual": TRUTH, column: level, "forecast": POINT + shift})
        for level, shift in zip(levels, (-4, 0, 4), strict=True)
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"samples": ["actual", "a", "b"]},
        {"quantiles": {0.5: "actual"}},
        {"y_pred": "a", "y_lower": "actual", "y_upper": "a_hi"},
    ],
)
def test_the_truth_is_no_part_of_its_forecast(columns):
    assert refusal(WIDE, y_true="actual", **columns).code == "same_column"


def test_bounds_for_each_model_lead_to_the_template():
    options = {"models": ["a", "b"], "metrics": "coverage"}
    listed = {"y_lower": ["a_lo", "b_lo"], "y_upper": ["a_hi", "b_hi"]}
    assert "{model}" in refusal(WIDE, call=regscore.compare, **options, **listed).detail

    reply = regscore.compare(WIDE, y_lower="{model}_lo", y_upper="{model}_hi", **options)
    found = {model["name"]: model["metrics"]["coverage"] for model in reply["models"]}
    errors = np.abs(TRUTH - POINT)
    assert found == pytest.approx({"a": np.mean(errors <= 2), "b": np.mean(errors <= 9)})


@pytest.mark.parametrize("column", ["q", "level", "variable"])
@pytest.mark.parametrize("levels", [(10, 50, 90), ("p10", "p50", "p90"), ("10%", "50%", "90%")])
def test_levels_in_percent_are_no_point_forecasts(column, levels):
    table = long_table(column, levels)
    assert refusal(table).code == "possible_long_format"
    assert "0.1 for 10" in refusal(table, quantile_level=column, id="id").detail

    reply = regscore.evaluate(long_table(column, (0.1, 0.5, 0.9)), quantile_level=column, id="id")
    assert reply["metrics"]["mae"] == pytest.approx(np.abs(TRUTH - POINT).mean())


def test_levels_are_no_draws():
    table = long_table("quantile", (0.1, 0.5, 0.9))
    options = {"id": "id", "metrics": "coverage@0.8"}
    assert "quantile_level" in refusal(table, sample_id="quantile", **options).detail

    reply = regscore.evaluate(table, quantile_level="quantile", **options)
    assert reply["metrics"]["coverage@0.8"] == pytest.approx(np.mean(np.abs(TRUTH - POINT) <= 4))


@pytest.mark.parametrize("draws", [POINT, POINT.tolist()], ids=["array", "list"])
def test_a_long_list_in_csv_is_called_a_list(tmp_path, draws):
    pd.DataFrame({"actual": [1, 2], "draws": [draws, draws]}).to_csv(tmp_path / "draws.csv")
    done = run_cli("evaluate", tmp_path / "draws.csv", "--samples", "draws")
    assert "draw a column of its own" in done.stderr


def test_the_horizons_of_a_backtest_need_its_cutoffs():
    backtest = WIDE.assign(ds=range(1, 31), cutoff=np.repeat([0, 10, 20], 10))
    options = {"y_pred": "a", "time": "ds", "by": "horizon"}
    assert "cutoff=cutoff" in refusal(backtest, **options).detail

    for way_out, size in [({"cutoff": "cutoff"}, 3), ({"where": "cutoff=10"}, 1)]:
        groups = regscore.evaluate(backtest, **options, **way_out)["groups"]
        assert [group["n"] for group in groups] == [size] * 10


MONTHS = pd.date_range("2020-01-01", periods=30, freq="MS")


@pytest.mark.parametrize(
    "later", [MONTHS + pd.offsets.MonthEnd(0), MONTHS.tz_localize("America/New_York")]
)
def test_a_history_that_dates_the_truths_earlier_is_a_doubt(later):
    def options(of_rows, of_history, n_past=30):
        rows = WIDE.assign(ds=of_rows)[20:]
        history = WIDE.assign(ds=of_history)[:n_past]
        return {"data": rows, "history": history, "y_pred": "a", "time": "ds", "metrics": "mase"}

    assert refusal(**options(later, MONTHS)).code == "history_not_cut"

    expected = np.abs(TRUTH - POINT)[20:].mean() / np.abs(np.diff(TRUTH[:20])).mean()
    for sound in [options(later, later), options(MONTHS, later), options(later, MONTHS, 20)]:
        assert regscore.evaluate(**sound)["metrics"]["mase"] == pytest.approx(expected)
