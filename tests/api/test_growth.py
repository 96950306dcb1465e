"""Small requests that could cost far more than their size, on a server with a cap on memory."""

import re
import resource

import numpy as np
import polars as pl
import pytest

from regscore.schemas.limits import MIB
from tests.api.problems import problem_of
from tests.serving import serving

CAP = 1024 * MIB
LEVELS = [str(step / 1000) for step in range(1, 1000)]


@pytest.fixture(scope="module")
def capped():
    with serving() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        yield server.client


def post_table(client, columns, **query):
    table = pl.DataFrame(columns).write_csv()
    return client.post(
        "/evaluate", content=table, params=query, headers={"Content-Type": "text/csv"}
    )


def code_of(response):
    return problem_of(response, 413)["code"]


def test_one_forecast_of_many_draws_takes_no_room_in_the_others(capped):
    n = 30_000  # Filled up to the longest, they would take 7 GB.
    columns = {
        "id": np.r_[np.zeros(n, int), np.arange(1, n)],
        "draw": np.r_[np.arange(n), np.zeros(n - 1, int)],
        "y_true": 0,
        "y_pred": np.r_[np.tile([-1, 1], n // 2), np.full(n - 1, 2)],
    }
    reply = post_table(capped, columns, id="id", sample_id="draw", metrics="crps").json()
    assert reply["metrics"]["crps"] == pytest.approx((0.5 + 2 * (n - 1)) / n)


def test_levels_that_few_forecasts_have_are_refused_and_can_be_left_out(capped):
    n = 24_000
    columns = {
        "id": np.r_[np.zeros(len(LEVELS), int), np.arange(1, n)],
        "level": [*LEVELS, *["0.5"] * (n - 1)],
        "y_true": 0,
        "y_pred": 1,
    }
    query = {"id": "id", "quantile_level": "level", "missing": "drop"}
    assert "with where" in problem_of(post_table(capped, columns, **query), 422)["detail"]
    assert post_table(capped, columns, **query, where="level=0.5").json()["n"] == n


def test_levels_count_as_work(capped):
    rng = np.random.default_rng(0)
    models = {str(at): {"samples": rng.integers(9, size=(100, 2)).tolist()} for at in range(99)}
    models["levels"] = {"quantiles": {level: [float(level)] * 100 for level in LEVELS}}
    request = {"y_true": list(range(100)), "models": models, "baseline": "0", "metrics": ["crps"]}
    assert code_of(capped.post("/compare", json=request)) == "too_much_resampling_work"


def test_the_quantiles_of_samples_count_as_values(capped):
    n = 200_000
    metrics = [f"coverage@{level}" for level in LEVELS[:200]]
    request = {"y_true": [1] * n, "samples": [1] * n, "metrics": metrics}
    assert code_of(capped.post("/evaluate", json=request)) == "too_many_values"


def test_a_wide_truth_that_serves_many_rows_counts_as_values_before_it_is_copied(capped):
    n = 150_000
    truth = {"id": [1], "y_true": [1], "features": {str(at): [0.5] for at in range(1_000)}}
    request = {"id": [1] * n, "cutoff": list(range(n)), "y_pred": [1] * n, "truth": truth}
    assert code_of(capped.post("/evaluate", json=request)) == "too_many_values"


def test_a_search_for_segments_counts_its_features_and_challengers(capped):
    rows = list(range(200))
    request = {
        "y_true": rows,
        "models": {str(at): rows[at:] + rows[:at] for at in range(100)},
        "baseline": "0",
        "segments": 20,
    }

    def with_features(count):
        features = {str(at): [row % 7 for row in rows] for at in range(count)}
        return capped.post("/compare", json=request | {"features": features, "resamples": 100})

    assert code_of(with_features(1_000)) == "too_many_result_cells"
    assert "segments" in with_features(1).json()


def test_a_small_request_gets_a_share_of_the_work_that_a_large_one_may_take(capped):
    def resamples_that_fit(n_rows):
        rows = np.arange(n_rows).tolist()
        request = {"y_true": rows, "y_pred": rows, "metrics": ["spearman"], "confidence": 0.9}
        refusal = capped.post("/evaluate", json=request | {"resamples": 100_000})
        return int(re.search(r"resamples=(\d+)", problem_of(refusal, 413)["detail"])[1])

    assert resamples_that_fit(10_000) < 12_000
    assert resamples_that_fit(450_000) == pytest.approx(resamples_that_fit(900_000), abs=2)
