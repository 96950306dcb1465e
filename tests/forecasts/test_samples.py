"""Forecasts as draws, and bounds with no point."""

import numpy as np
import polars as pl
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scores.probability import crps_for_ensemble

import regscore
from tests.api.problems import problem_of
from tests.datasets import assert_alike, note_codes

RNG = np.random.default_rng(0)
TRUTH, DRAWS = RNG.normal(size=200), RNG.normal(size=(200, 40))
METRICS = ["crps", "wql", "wis", "mae", "pinball@0.33", "coverage@0.6", "interval_score@0.9"]


def refusal(**request):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(**request)
    return caught.value


@given(st.integers(1, 9), st.integers(1, 30), st.sampled_from([0, 8]), st.sampled_from([0, 1e9]))
def test_crps_agrees_with_scores(n, n_draws, digits, offset):
    rng = np.random.default_rng([n, n_draws])
    y_true, draws = (np.round(rng.normal(size=shape), digits) + offset for shape in (n, (n, n_draws)))
    weights = rng.uniform(0.1, 2, n)
    arrays = xr.DataArray(draws - offset, dims=["row", "draw"]), xr.DataArray(y_true - offset, dims="row")
    expected = crps_for_ensemble(*arrays, "draw", method="ecdf", preserve_dims=["row"])
    reply = regscore.evaluate(y_true, samples=draws, sample_weight=weights, metrics="crps")
    assert reply["metrics"]["crps"] == pytest.approx(np.average(expected, weights=weights), rel=1e-12)


def test_other_metrics_read_the_quantiles_and_the_median():
    found = regscore.evaluate(TRUTH, samples=DRAWS, metrics=METRICS)["metrics"]
    hubs = [0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99]
    for metrics, levels in ((["wis", "mae", "coverage@0.6", "interval_score@0.9"], hubs), (["pinball@0.33"], [0.33])):
        quantiles = {level: np.quantile(DRAWS, level, axis=1) for level in levels}
        expected = regscore.evaluate(TRUTH, quantiles=quantiles, metrics=metrics)["metrics"]
        assert_alike({name: found[name] for name in metrics}, expected)
    assert found["wql"] == pytest.approx(found["crps"] / np.abs(TRUTH).mean())
    assert regscore.evaluate(TRUTH, TRUTH, samples=DRAWS)["metrics"]["mae"] == 0


def test_json_columns_groups_and_summaries_agree(client):
    expected = regscore.evaluate(TRUTH, samples=DRAWS, metrics=METRICS)["metrics"]
    request = {"y_true": TRUTH.tolist(), "samples": DRAWS.tolist(), "metrics": METRICS}
    assert_alike(client.post("/evaluate", json=request).json()["metrics"], expected)
    frame = pl.DataFrame(DRAWS).with_columns(y_true=TRUTH, all=1)
    reply = regscore.evaluate(data=frame, samples=frame.columns[:40], groups="all", metrics=METRICS)
    assert_alike(reply["groups"][0]["metrics"], expected)
    lists = pl.DataFrame({"y_true": TRUTH, "draws": DRAWS.tolist()})
    assert_alike(regscore.evaluate(data=lists, samples="draws", metrics=METRICS)["metrics"], expected)
    log = {"file": ("log.ndjson", lists.write_ndjson())}
    reply = client.post("/evaluate", params={"samples": "draws", "metrics": METRICS}, files=log).json()
    assert_alike(reply["metrics"], expected)
    parts = [regscore.summarize(TRUTH[at::2], samples=DRAWS[at::2], metrics=METRICS) for at in (0, 1)]
    assert_alike(regscore.merge(parts)["metrics"], expected)
    exact = regscore.summarize(TRUTH, samples=DRAWS, metrics=["crps", "pinball@0.5"])
    with pytest.raises(regscore.InputError, match="samples"):
        regscore.merge([exact, regscore.summarize(TRUTH, quantiles={0.5: TRUTH}, metrics=["crps", "pinball@0.5"])])


def test_models_have_their_own_draws_and_meet_quantiles_at_their_levels():
    models = {"wide": {"samples": 4 * DRAWS}, "right": {"samples": DRAWS[:, :30]}}
    reply = regscore.compare(TRUTH, models, metrics="crps")
    merged = regscore.merge(
        [regscore.summarize(TRUTH, models=models, baseline="wide", metrics="crps", confidence=0.95)]
    )
    assert reply["comparisons"][0]["verdict"] == merged["comparisons"][0]["verdict"] == "better"
    quantiles = {level: np.quantile(DRAWS, level, axis=1) for level in (0.2, 0.5, 0.8)}
    mixed = regscore.compare(TRUTH, {"a": {"samples": DRAWS}, "b": {"quantiles": quantiles}}, metrics="crps")
    assert mixed["comparisons"][0]["difference"] == 0
    shared = regscore.compare(TRUTH, {"a": TRUTH, "b": -TRUTH}, samples=DRAWS, metrics="crps")
    assert "shared_bounds" in note_codes(shared)


def test_bad_samples_are_refused_and_a_gap_is_a_missing_row(client):
    request = {"y_true": [1, 2], "samples": [[1, 3], [2, None]], "metrics": ["crps"]}
    assert "samples[1][1] is missing" in problem_of(client.post("/evaluate", json=request), 422)["detail"]
    assert regscore.evaluate(**request, missing="drop")["metrics"] == {"crps": 0.5}
    assert refusal(y_true=[1, 2], samples=[[1, 2], [3]]).code == "ragged_array"
    assert refusal(y_true=[1, 2], samples=[[1, 2]]).code == "length_mismatch"
    assert refusal(y_true=[1], samples=[]).code == "empty_array"
    assert refusal(y_true=[1], samples=[[np.inf]]).code == "infinite_value"
    assert refusal(y_true=[[1, 2]], samples=[[1, 2]]).code == "shape_mismatch"
    assert refusal(y_true=[1], samples=[[1]], quantiles={0.5: [1]}).code == "conflicting_options"
    assert regscore.evaluate([0], samples=[[-1e308, 1e308, 1e308]], metrics="crps")["metrics"]["crps"] < 1e308


def test_bounds_alone_are_scored_on_coverage_and_width(client):
    bounds = {"y_true": [1, 5], "y_lower": [0, 0], "y_upper": [2, 4]}
    expected = {"coverage": 0.5, "interval_width": 3}
    assert client.post("/evaluate", json=bounds | {"metrics": ["all"]}).json()["metrics"] == expected
    frame, names = pl.DataFrame(bounds), {"y_lower": "y_lower", "y_upper": "y_upper"}
    assert regscore.evaluate(data=frame, **names, metrics=list(expected))["metrics"] == expected
    ends = {"quantiles": {0.1: "y_lower", 0.9: "y_upper"}, "metrics": "coverage@0.8"}
    assert regscore.evaluate(data=frame, **ends)["metrics"] == {"coverage@0.8": 0.5}
    frame = frame.with_columns(a_lo=0, a_hi=9, b_lo=0, b_hi=1)
    reply = regscore.compare(
        data=frame, models=["a", "b"], y_lower="{model}_lo", y_upper="{model}_hi", metrics="coverage"
    )
    assert [model["metrics"]["coverage"] for model in reply["models"]] == [1, 0.5]
    for asked in ({}, {"metrics": "pinball@0.9"}, {"metrics": "coverage", "gates": "mae<1"}):
        assert "metrics=coverage,interval_width" in refusal(**bounds, **asked).detail
    assert refusal(**bounds, metrics="coverage", by="y_pred:q2").code == "column_not_found"
