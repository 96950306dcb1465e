"""The search for weak segments."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regscore
from benchmarks.calibration import segments as studies
from benchmarks.calibration.errors import HEAVY, NORMAL
from benchmarks.calibration.segments import features_of, selected
from tests.datasets import assert_alike, note_codes
from tests.tables.files import upload

N = 4000
FEATURES = features_of(np.random.default_rng(0), N)
RNG = np.random.default_rng(1)
Y = RNG.normal(50, 10, N)
MISS = RNG.normal(0, 1, N)
IN_SHOP = FEATURES["shop"] == "7"


def search(miss, **options):
    return regscore.evaluate(Y, Y + miss, **{"features": FEATURES, "segments": 3, **options})


def described(reply):
    return [segment["description"] for segment in reply["segments"]]


@settings(max_examples=15)
@given(seed=st.integers(0, 2**32), weighted=st.booleans())
def test_each_segment_has_the_rows_that_its_conditions_select(seed, weighted):
    rng = np.random.default_rng(seed)
    weights = rng.choice([0, 1, 2.5], N) if weighted else np.ones(N)
    young_on_one_device = (FEATURES["age"] < 30) & (FEATURES["device"] == "1")
    is_weak = studies.a_range(FEATURES, rng) | np.isnan(FEATURES["gappy"]) | young_on_one_device
    miss = MISS * np.where(is_weak, 4, 1)
    weighted_errors = weights * abs(miss)
    options = {"metrics": ["mae", "r2"], "seed": seed}

    def evaluation_of(rows):
        y_pred = Y[rows] + miss[rows]
        return regscore.evaluate(Y[rows], y_pred, sample_weight=weights[rows], **options)

    segments = search(miss, sample_weight=weights, **options)["segments"]
    assert len(segments) >= 2
    for segment in segments:
        rows = selected(FEATURES, segment["where"])
        inside = evaluation_of(rows)
        assert segment["n"] == inside["n"]
        assert_alike(segment["metrics"], inside["metrics"])
        assert_alike(segment["rest"], evaluation_of(~rows)["metrics"])
        share = weighted_errors[rows].sum() / weighted_errors.sum()
        assert segment["share_of_error"] == pytest.approx(share)


def test_segments_read_as_sentences_with_the_largest_excess_first_and_no_near_copy():
    pair = (FEATURES["region"] == "2") & (FEATURES["age"] >= 61)
    twin = {"shop again": np.where(np.arange(N) % 50 == 0, "0", FEATURES["shop"])}
    miss = MISS * np.select([pair, IN_SHOP, np.isnan(FEATURES["gappy"])], [9, 6, 2.5], 1)
    reply = search(miss, features=FEATURES | twin, segments=5)
    assert described(reply) == [
        "age is 61 or more and region is 2",
        "shop is 7",
        "gappy is missing",
    ]
    assert reply["segments"][0]["where"] == [
        {"feature": "age", "range": [61, None]},
        {"feature": "region", "values": ["2"]},
    ]
    assert described(search(miss, segments=1)) == described(reply)[:1]


@pytest.mark.parametrize(
    "metric", ["rmse", "r2", "mape", "within@1", "median_absolute_error", "pinball@0.9"]
)
def test_any_metric_can_judge(metric):
    assert described(search(MISS * (1 + 2 * IN_SHOP), metrics=metric)) == ["shop is 7"]


def test_a_bias_is_sought_in_both_directions_and_scatter_is_no_bias():
    assert described(search(MISS - 2 * IN_SHOP, metrics="bias")) == ["shop is 7"]
    assert described(search(MISS * (1 + 2 * IN_SHOP), metrics="bias")) == []


def test_identifiers_are_passed_over():
    rows = np.arange(N)
    ids = {"row": rows, "uuid": [f"u{row}" for row in rows], "order_id": rows * 7.5}
    reply = search(MISS * np.where(rows < 300, 4, 1), features=ids)
    assert reply["segments"] == []
    assert note_codes(reply) == ["identifiers_passed_over"]

    with_few_values = {"shop_id": FEATURES["shop"].astype(int)}
    assert described(search(MISS * (1 + 2 * IN_SHOP), features=with_few_values)) == ["shop_id is 7"]


def test_one_wild_row_or_one_bad_cluster_is_no_segment():
    assert described(search(MISS + 1e6 * (np.arange(N) == 7))) == []
    clusters = np.arange(N) // 100
    miss = MISS * (1 + 3 * (clusters == 5))
    features = {"size": (clusters * 7 % 40) / 4}
    undeclared = search(miss, features=features)
    assert len(undeclared["segments"]) == 1
    assert note_codes(undeclared) == ["autocorrelated_errors"]
    for field in ("clusters", "series", "time"):
        assert described(search(miss, features=features, **{field: clusters})) == []


def test_a_comparison_names_where_each_challenger_is_worse():
    models = {
        "old": Y + MISS,
        "new": Y + MISS[::-1] * np.where(IN_SHOP, 2.5, 0.8),
        "better": Y + MISS * np.where(IN_SHOP, 0.9, 0.2),
    }
    (segment,) = regscore.compare(Y, models, features=FEATURES, segments=3, metrics="mae")[
        "segments"
    ]
    assert segment["model"] == "new"
    assert segment["description"] == "shop is 7"
    assert segment["baseline"]["mae"] == pytest.approx(np.abs(MISS[IN_SHOP]).mean())


def test_too_few_rows_or_no_features_are_named():
    reply = regscore.evaluate([1, 2], [2, 3], features={"x": [1, 2]}, segments=1)
    assert reply["segments"] == []
    assert note_codes(reply)[-1] == "too_few_rows_for_segments"
    with pytest.raises(regscore.InputError, match="Give features, which segments needs"):
        regscore.evaluate([1, 2], [2, 3], segments=1)


@pytest.mark.parametrize("table_format", ["csv", "ndjson", "parquet"])
def test_a_star_takes_each_column_with_no_other_role(client, table_format):
    miss = MISS * np.where(IN_SHOP & (FEATURES["x0"] > 0), 5, 1)
    features = {"x0": FEATURES["x0"], "shop": [f"0{shop}" for shop in FEATURES["shop"]]}
    table = {"actual": Y, "forecast": Y + miss, **features, "g": FEATURES["device"]}
    if table_format == "parquet":
        table["tags"] = pa.array([[1]] * N)
    query = {"features": "*", "segments": 2, "groups": "g"}
    files = {"file": upload(table, table_format)}
    segments = client.post("/evaluate", params=query, files=files).json()["segments"]
    assert_alike(segments, search(miss, features=features, segments=2)["segments"])
    assert segments[0]["where"][1] == {"feature": "shop", "values": ["07"]}


def test_the_search_is_calibrated():
    assert studies.found(NORMAL, 20, studies.a_range)["found"] >= 0.7
    assert studies.listed(HEAVY, 30)["listed"] <= 0.1


def test_coverage_is_searched_for_where_it_is_low():
    rng = np.random.default_rng(0)
    region = rng.choice(["wild", "narrow", "c", "d", "e"], 3000)
    spread = np.where(region == "wild", 5.0, 1.0)
    # The bounds hold 22% of the truths in one region, and 90% in the others.
    half_width = spread * np.where(region == "narrow", 0.28, 1.645)
    y = spread * rng.normal(size=3000)
    fields = {"y_pred": np.zeros(3000), "features": {"region": region}, "segments": 3}
    bounds = {"y_lower": -half_width, "y_upper": half_width}
    (segment,) = regscore.evaluate(y, **bounds, metrics="coverage@0.9", **fields)["segments"]
    assert segment["description"] == "region is narrow"
    assert segment["metrics"]["coverage@0.9"] == pytest.approx(0.22, abs=0.04)

    reply = regscore.evaluate(y, quantiles={0.9: half_width}, metrics="d2_pinball@0.9", **fields)
    assert "segments_by_point_error" in note_codes(reply)
