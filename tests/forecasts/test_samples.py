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
TRUTH = RNG.normal(size=200)
DRAWS = RNG.normal(size=(200, 40))
METRICS = ["crps", "wql", "wis", "mae", "pinball@0.33", "coverage@0.6", "interval_score@0.9"]


def scores(*arrays, **fields):
    return regscore.evaluate(*arrays, **fields)["metrics"]


def quantiles_at(levels):
    return {level: np.quantile(DRAWS, level, axis=1) for level in levels}


def refusal(**request):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(**request)
    return caught.value


@given(st.integers(1, 9), st.integers(1, 30), st.sampled_from([0, 8]), st.sampled_from([0, 1e9]))
def test_crps_agrees_with_scores(n, n_draws, digits, offset):
    rng = np.random.default_rng([n, n_draws])
    y_true = rng.normal(size=n).round(digits) + offset
    draws = rng.normal(size=(n, n_draws)).round(digits) + offset
    weights = rng.uniform(0.1, 2, n)
    of_each_row = crps_for_ensemble(
        xr.DataArray(draws - offset, dims=["row", "draw"]),
        xr.DataArray(y_true - offset, dims="row"),
        "draw",
        method="ecdf",
        preserve_dims=["row"],
    )
    crps = scores(y_true, samples=draws, sample_weight=weights, metrics="crps")["crps"]
    assert crps == pytest.approx(np.average(of_each_row, weights=weights), rel=1e-12)


def test_other_metrics_read_the_quantiles_and_the_median():
    found = scores(TRUTH, samples=DRAWS, metrics=METRICS)
    hub_levels = [0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99]
    on_hub_levels = ["wis", "mae", "coverage@0.6", "interval_score@0.9"]
    expected = scores(TRUTH, quantiles=quantiles_at(hub_levels), metrics=on_hub_levels)
    expected |= scores(TRUTH, quantiles=quantiles_at([0.33]), metrics="pinball@0.33")
    assert_alike({name: found[name] for name in expected}, expected)
    assert found["wql"] == pytest.approx(found["crps"] / np.abs(TRUTH).mean())
    assert scores(TRUTH, TRUTH, samples=DRAWS)["mae"] == 0


def test_json_columns_groups_and_summaries_agree(client):
    expected = scores(TRUTH, samples=DRAWS, metrics=METRICS)
    request = {"y_true": TRUTH.tolist(), "samples": DRAWS.tolist(), "metrics": METRICS}
    assert_alike(client.post("/evaluate", json=request).json()["metrics"], expected)

    draws = pl.DataFrame(DRAWS)
    frame = draws.with_columns(y_true=TRUTH, all=1)
    reply = regscore.evaluate(data=frame, samples=draws.columns, groups="all", metrics=METRICS)
    assert_alike(reply["groups"][0]["metrics"], expected)

    lists = pl.DataFrame({"y_true": TRUTH, "draws": DRAWS.tolist()})
    query = {"samples": "draws", "metrics": METRICS}
    assert_alike(scores(data=lists, **query), expected)
    log = {"file": ("log.ndjson", lists.write_ndjson())}
    assert_alike(client.post("/evaluate", params=query, files=log).json()["metrics"], expected)

    even = regscore.summarize(TRUTH[0::2], samples=DRAWS[0::2], metrics=METRICS)
    odd = regscore.summarize(TRUTH[1::2], samples=DRAWS[1::2], metrics=METRICS)
    assert_alike(regscore.merge([even, odd])["metrics"], expected)


def test_summaries_of_draws_and_of_quantiles_do_not_merge():
    metrics = ["crps", "pinball@0.5"]
    of_draws = regscore.summarize(TRUTH, samples=DRAWS, metrics=metrics)
    of_quantiles = regscore.summarize(TRUTH, quantiles={0.5: TRUTH}, metrics=metrics)
    with pytest.raises(regscore.InputError, match="samples"):
        regscore.merge([of_draws, of_quantiles])


def test_models_have_their_own_draws_and_meet_quantiles_at_their_levels():
    models = {"wide": {"samples": 4 * DRAWS}, "right": {"samples": DRAWS[:, :30]}}
    summary = regscore.summarize(
        TRUTH, models=models, baseline="wide", metrics="crps", confidence=0.95
    )
    for reply in (regscore.compare(TRUTH, models, metrics="crps"), regscore.merge([summary])):
        assert reply["comparisons"][0]["verdict"] == "better"

    mixed = {"a": {"samples": DRAWS}, "b": {"quantiles": quantiles_at([0.2, 0.5, 0.8])}}
    assert regscore.compare(TRUTH, mixed, metrics="crps")["comparisons"][0]["difference"] == 0

    shared = regscore.compare(TRUTH, {"a": TRUTH, "b": -TRUTH}, samples=DRAWS, metrics="crps")
    assert "shared_bounds" in note_codes(shared)


def test_a_gap_among_the_draws_is_a_missing_row(client):
    request = {"y_true": [1, 2], "samples": [[1, 3], [2, None]], "metrics": ["crps"]}
    problem = problem_of(client.post("/evaluate", json=request), 422)
    assert "samples[1][1] is missing" in problem["detail"]
    assert scores(**request, missing="drop") == {"crps": 0.5}


def test_bad_samples_are_refused():
    assert refusal(y_true=[1, 2], samples=[[1, 2], [3]]).code == "ragged_array"
    assert refusal(y_true=[1, 2], samples=[[1, 2]]).code == "length_mismatch"
    assert refusal(y_true=[1], samples=[]).code == "empty_array"
    assert refusal(y_true=[1], samples=[[np.inf]]).code == "infinite_value"
    assert refusal(y_true=[[1, 2]], samples=[[1, 2]]).code == "shape_mismatch"
    assert refusal(y_true=[1], samples=[[1]], quantiles={0.5: [1]}).code == "conflicting_options"


def test_huge_draws_do_not_overflow():
    assert scores([0], samples=[[-1e308, 1e308, 1e308]], metrics="crps")["crps"] < 1e308


def test_bounds_alone_are_scored_on_coverage_and_width(client):
    bounds = {"y_true": [1, 5], "y_lower": [0, 0], "y_upper": [2, 4]}
    expected = {"coverage": 0.5, "interval_width": 3}
    reply = client.post("/evaluate", json=bounds | {"metrics": ["all"]}).json()
    assert reply["metrics"] == expected

    frame = pl.DataFrame(bounds)
    names = {"y_lower": "y_lower", "y_upper": "y_upper"}
    assert scores(data=frame, **names, metrics=list(expected)) == expected
    ends = {0.1: "y_lower", 0.9: "y_upper"}
    assert scores(data=frame, quantiles=ends, metrics="coverage@0.8") == {"coverage@0.8": 0.5}

    frame = frame.with_columns(a_lo=0, a_hi=9, b_lo=0, b_hi=1)
    templates = {"y_lower": "{model}_lo", "y_upper": "{model}_hi"}
    reply = regscore.compare(data=frame, models=["a", "b"], **templates, metrics="coverage")
    assert [model["metrics"]["coverage"] for model in reply["models"]] == [1, 0.5]

    for asked in ({}, {"metrics": "pinball@0.9"}, {"metrics": "coverage", "gates": "mae<1"}):
        assert "metrics=coverage,interval_width" in refusal(**bounds, **asked).detail
    assert refusal(**bounds, metrics="coverage", by="y_pred:q2").code == "column_not_found"
