import tracemalloc

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import regscore
from benchmarks.calibration import errors
from benchmarks.calibration import rows as studies
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.inference import interval_methods, resampling
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.of_resamples import ResampledStatistics
from tests.datasets import EVERY_METRIC, assert_alike, data_sets, note_codes, regression, rows_of
from tests.replies import width_of


def with_intervals(data, **options):
    return regscore.evaluate(**data, **{"confidence": 0.95, **options})


@pytest.mark.parametrize("in_order", [False, True], ids=["shuffled", "sorted by error"])
def test_intervals_agree_with_scipy(in_order):
    rng = np.random.default_rng(0)
    y_true = rng.normal(0, 3, 400)
    miss = rng.standard_t(5, 400)
    if in_order:
        miss = miss[np.argsort(abs(miss))]

    def scores(y_true, miss, axis):
        mae = np.mean(abs(miss), axis)
        mse = np.mean(miss * miss, axis)
        r2 = 1 - mse / np.var(y_true, axis)
        return np.stack([mae, np.sqrt(mse), r2, np.mean(miss, axis)])

    expected = scipy.stats.bootstrap(
        (y_true, miss), scores, paired=True, n_resamples=20_000, rng=rng
    )
    data = {"y_true": y_true, "y_pred": y_true + miss}
    reply = with_intervals(data, metrics=["mae", "rmse", "r2", "bias"], resamples=20_000)
    lows, highs = expected.confidence_interval
    for interval, low, high in zip(reply["intervals"].values(), lows, highs, strict=True):
        assert interval == pytest.approx({"low": low, "high": high}, abs=0.04 * (high - low))


@pytest.mark.parametrize("n", [10, 30, 1000])
@pytest.mark.parametrize("tail", [0.025, 0.001])
def test_the_small_sample_widening_is_students_t(n, tail):
    expected = np.sqrt(n / (n - 1)) * scipy.stats.t.isf(tail, n - 1)
    actual = interval_methods.critical_value(tail, np.array([float(n)]))
    assert actual == pytest.approx(expected, rel=2e-3)


def dataset_of(data):
    one_output = {field: values[np.newaxis] for field, values in data.items()}
    bounds = (one_output["y_lower"], one_output["y_upper"])
    prediction = Prediction(one_output["y_pred"], bounds)
    all_rows = Grouping.single(len(data["y_true"]))
    return Dataset(one_output["y_true"], [prediction], data.get("sample_weight"), {}, all_rows)


@given(data_sets(offsets=[50.0, 0.0, 1e9]), st.integers(0, 2**32), st.booleans())
def test_a_resample_scores_as_its_drawn_rows_do(data, seed, far_outlier):
    n = len(data["y_true"])
    if far_outlier:
        data["y_true"][0] += 1e13
    # A row outside a metric's domain leaves the metric undefined, and then it is never resampled.
    of_all_rows = regscore.evaluate(**data, metrics=EVERY_METRIC)["metrics"]
    metrics = [name for name, value in of_all_rows.items() if value]

    drawn_rows = np.random.default_rng(seed).integers(0, n, (3, n))
    times_drawn = np.array([np.bincount(rows, minlength=n) for rows in drawn_rows], dtype=float)
    statistics = ResampledStatistics(statistics_of(dataset_of(data), 0), times_drawn)
    resampled = MetricSet(tuple(map(parse_measure, metrics))).score(statistics)

    for rows, scores in zip(drawn_rows, resampled, strict=True):
        values = [None if np.isnan(value) else value for value in scores.ravel()]
        expected = regscore.evaluate(**rows_of(data, rows), metrics=metrics)["metrics"]
        assert_alike(dict(zip(metrics, values, strict=True)), expected, abs=1e-10)


@pytest.mark.parametrize(("chunk_values", "batch_scores"), [(1, 0), (3_000, 6_000)])
@pytest.mark.parametrize("clusters", [None, np.arange(240) // 2])
def test_the_result_does_not_depend_on_the_chunks(
    monkeypatch, chunk_values, batch_scores, clusters
):
    data = regression(240, outputs=2) | {"groups": np.arange(240) ** 2 % 11, "clusters": clusters}
    metrics = ["mae", "r2", "median_absolute_error", "spearman", "within@2"]
    expected = with_intervals(data, metrics=metrics, resamples=100)
    monkeypatch.setattr(resampling, "CHUNK_VALUES", chunk_values)
    monkeypatch.setattr(resampling, "BATCH_SCORES", batch_scores)
    assert_alike(with_intervals(data, metrics=metrics, resamples=100), expected)


def test_the_seed_alone_decides_an_interval():
    data = regression(100)

    def interval(**options):
        return with_intervals(data, **options)["intervals"]["mae"]

    plain = interval()
    assert interval(metrics=["spearman", "mae"], groups=np.arange(100) % 2) == pytest.approx(plain)
    assert interval(seed=1) != plain


def test_outputs_and_groups_get_intervals_of_their_own_rows():
    data = regression(900, outputs=2)
    labels = np.repeat(["a", "b", "c"], 300)
    data["y_pred"][labels == "b", 1] += 30
    options = {"metrics": "rmse", "resamples": 4000}
    for group in with_intervals(data, groups=labels, **options)["groups"]:
        alone = with_intervals(rows_of(data, labels == group["key"]), seed=5, **options)
        pairs = zip([group, *group["outputs"]], [alone, *alone["outputs"]], strict=True)
        for as_group, as_whole in pairs:
            expected = as_whole["intervals"]["rmse"]
            tolerance = 0.08 * width_of(expected)
            assert as_group["intervals"]["rmse"] == pytest.approx(expected, abs=tolerance)


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    data = regression(60)
    copies = np.repeat(np.arange(60), 5)
    of_copies = with_intervals(rows_of(data, copies), clusters=copies)
    assert_alike(of_copies["intervals"], with_intervals(data)["intervals"])


def test_memory_does_not_grow_with_the_resamples():
    data = regression(20_000)

    def peak(resamples):
        tracemalloc.start()
        with_intervals(data, resamples=resamples)
        bytes_at_peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return bytes_at_peak

    assert peak(2_000) < 1.2 * peak(200)


@pytest.mark.parametrize(
    ("n", "options", "code"),
    [
        (9, {}, "too_few_rows_for_interval"),
        (100, {"clusters": np.arange(100) % 5}, "too_few_rows_for_interval"),
        (100, {"sample_weight": [1000] + [1] * 99}, "too_few_rows_for_interval"),
        (100, {"metrics": ["max_error", "nrmse_range"]}, "no_interval_for_extreme"),
        (100, {"metrics": "absolute_error_quantile@0.99"}, "too_few_rows_for_quantile"),
        (100, {"resamples": 38}, "too_few_resamples"),
        (
            100,
            {"y_true": [0] * 99 + [1], "y_pred": [0] * 99 + [0.9], "metrics": "r2"},
            "undefined_resamples",
        ),
    ],
)
def test_an_interval_that_would_mislead_is_left_out_with_a_note(n, options, code):
    reply = with_intervals(regression(n) | options)
    assert None not in reply["metrics"].values()
    assert "intervals" not in reply
    assert [each for each in note_codes(reply) if each != "dominant_row"] == [code]


def test_a_small_group_lacks_an_interval_and_the_others_keep_theirs():
    reply = with_intervals(regression(75), groups=["big"] * 50 + ["modest"] * 20 + ["tiny"] * 5)
    assert ["intervals" in group for group in reply["groups"]] == [True, True, False]
    assert note_codes(reply) == ["too_few_rows_for_interval", "small_sample"]
    assert "'tiny'" in reply["notes"][0]["message"]
    assert "'modest'" in reply["notes"][1]["message"]


def test_a_share_of_all_or_none_gets_the_exact_binomial_interval():
    intervals = with_intervals(regression(50), metrics=["within@1000", "within@0"])["intervals"]
    for metric, hits in {"within@1000": 50, "within@0": 0}.items():
        low, high = scipy.stats.binomtest(hits, 50).proportion_ci()
        assert intervals[metric] == pytest.approx({"low": low, "high": high})


def test_intervals_cover_the_truth():
    assert all(0.92 <= share <= 0.98 for share in studies.coverage(errors.NORMAL, 400).values())
    assert min(studies.coverage(errors.NORMAL, 300, cluster_size=4).values()) >= 0.9


def test_verdicts_are_calibrated():
    assert max(studies.called_better(errors.NORMAL, 300).values()) <= 0.05
    assert max(studies.called_better(errors.NORMAL, 200, challengers=5).values()) <= 0.05
    assert studies.called_better(errors.NORMAL, 150, scale=0.85)["rmse"] >= 0.9


def test_an_average_that_the_resamples_miss_gets_no_interval_and_no_verdict():
    rng = np.random.default_rng(0)
    y_pred = rng.normal(size=(30, 200))
    y_true = y_pred + rng.normal(size=(30, 200))
    reply = regscore.evaluate(
        y_true, y_pred, metrics=["r2", "mae"], gates="r2>0", gate_on="interval"
    )
    assert list(reply["intervals"]) == ["mae"]
    assert reply["gates"]["checks"][0]["reason"]["code"] == "biased_resamples"

    compared = regscore.compare(y_true, {"a": y_pred, "b": y_pred / 2}, metrics=["r2", "mae"])
    assert [each["verdict"] for each in compared["comparisons"]] == ["undefined", "worse"]


@given(data_sets(outputs=[None, 3], most_rows=60), st.sampled_from([0.05, 0.95]))
def test_an_interval_holds_its_value(data, confidence):
    reply = with_intervals(data, metrics=EVERY_METRIC, confidence=confidence, resamples=50)
    for name, interval in reply.get("intervals", {}).items():
        assert interval["low"] <= reply["metrics"][name] <= interval["high"]


def test_the_names_of_clusters_decide_nothing():
    data = regression(90)
    numbers = np.arange(90) * 7 % 30
    names = [f"c{-number}" for number in numbers]
    assert with_intervals(data, clusters=numbers) == with_intervals(data, clusters=names)
