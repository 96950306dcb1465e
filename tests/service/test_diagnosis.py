"""Each finding is checked by following its advice, and each baseline against pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error

import regscore
from benchmarks.calibration import diagnosis as studies
from benchmarks.calibration.errors import HEAVY, NORMAL
from tests.service.diagnosing import RNG, P, Y, codes, codes_in, diagnosis, numbers_in, only_message


def baselines(*arrays, **options):
    found = diagnosis(*arrays, **options, metrics="mae")["baselines"]
    return {baseline.pop("name"): baseline for baseline in found}


def test_it_adds_its_key_and_changes_nothing_else():
    options = {"gates": ["rmse<=1"], "confidence": 0.9}
    reply = regscore.evaluate(Y, P * 1000, diagnose=True, **options)
    assert reply.pop("diagnosis")["findings"]
    assert reply == regscore.evaluate(Y, P * 1000, **options)


def test_weights_count_as_repeated_rows():
    weights = RNG.integers(1, 4, len(Y))
    y = np.repeat(Y, weights)
    p = np.repeat(P, weights)
    found = diagnosis(Y, P, sample_weight=weights, metrics="rmse")
    slope, intercept = np.polyfit(p, y, 1)
    corrected = root_mean_squared_error(y, slope * p + intercept)
    assert found["calibration"] == pytest.approx(
        {"slope": slope, "intercept": intercept, "rmse_if_corrected": corrected}
    )
    for baseline, constant in zip(found["baselines"], (y.mean(), np.median(y)), strict=True):
        expected = root_mean_squared_error(y, np.full(len(y), constant))
        assert baseline["metrics"]["rmse"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("predictions", "follow"),
    [
        (P / 1000, lambda p, factor: p * factor),
        (P * 100, lambda p, factor: p / factor),
        (P * 0.8, lambda p, _percent, factor: p * factor),
        (P + 60, lambda p, offset: p - offset),
        (P * 1.7 - 120, lambda p, slope, intercept: p * slope + intercept),
        (-P, lambda p, slope, intercept: p * slope - intercept),
        (np.log(P), np.exp),
        (np.log10(P), lambda p, base: base**p),
    ],
)
def test_the_remedy_gives_the_error_that_it_promises(predictions, follow):
    *remedy, before, after = numbers_in(only_message(Y, predictions, metrics="rmse"))
    assert before == pytest.approx(root_mean_squared_error(Y, predictions), rel=0.01)
    mended = follow(predictions, *remedy)
    assert after == pytest.approx(root_mean_squared_error(Y, mended), rel=0.01)
    assert codes(Y, mended) == []
    if correction := diagnosis(Y, predictions, metrics="rmse")["findings"][0].get("correction"):
        assert correction["scale"] * predictions + correction["offset"] == pytest.approx(mended)


@pytest.mark.parametrize(("shift", "advice"), [(1, "up one row"), (-1, "down one row")])
def test_a_shift_is_undone_the_way_that_it_says(shift, advice):
    assert advice in only_message(Y, np.roll(P, shift))


def test_a_model_of_the_median_is_judged_by_the_metric_that_was_asked_for():
    y = P * np.exp(np.random.default_rng(1).normal(0, 0.7, len(P)))
    assert codes(y, P, metrics="mae") == []
    assert codes(y, P * 0.7, metrics="mae") == ["miscalibrated"]
    assert "though MAE would rise" in only_message(y, P)
    assert codes(y, P * 2.4, metrics="pinball@0.9") == []


def test_values_that_are_easy_to_hit_are_no_leak():
    is_zero = np.arange(len(Y)) % 3 == 0
    assert codes(np.where(is_zero, 0, Y), np.where(is_zero, 0, P)) == []
    assert codes(Y, np.where(is_zero, Y, P)) == ["possible_leak"]
    sticky = np.repeat(Y[:200], 3)
    assert "possible_leak" not in codes(sticky[1:], sticky[:-1])
    assert codes(np.round(P * 50 + RNG.normal(0, 1.5, len(P))), np.round(P * 50)) == []


def test_a_bias_that_a_few_clusters_share_is_not_sure():
    rng = np.random.default_rng(3)
    clusters = np.arange(600) // 50
    y = P + rng.normal(0, 30, 12)[clusters] + rng.normal(0, 5, 600)
    y += 15 - np.mean(y - P)
    assert codes(y, P, metrics="rmse") == ["miscalibrated"]
    assert codes(y, P, metrics="rmse", clusters=clusters) == []


def test_bounds_and_quantiles_are_held_to_their_levels():
    narrow = {"y_lower": P * 0.8, "y_upper": P * 1.2}
    held = np.mean(np.abs(Y / P - 1) <= 0.2)
    assert diagnosis(Y, P, **narrow)["coverage"] == [
        {"interval": "bounds", "observed": pytest.approx(held)}
    ]
    assert codes(Y, P, **narrow) == []
    assert "Widen them" in only_message(Y, P, **narrow, metrics="coverage@0.9")
    assert "Narrow them" in only_message(Y, **narrow, metrics="coverage@0.5")
    z_scores = {0.1: -1.2816, 0.5: 0, 0.9: 1.2816}
    honest = {level: P * np.exp(-0.02 + 0.2 * z) for level, z in z_scores.items()}
    assert codes(Y, quantiles=honest, metrics="crps") == []
    assert "quantile 0.9 in" in only_message(Y, P, quantiles={0.9: P}, metrics="mae")


@pytest.fixture
def sales():
    frame = pd.DataFrame(
        [(shop, day) for shop in "ab" for day in range(60)], columns=["shop", "day"]
    )
    frame["sold"] = np.random.default_rng(2).normal(0, 1, 120).cumsum()
    return frame


def test_with_time_alone_the_naive_forecasts_look_one_step_back(sales):
    rows = sales.sample(frac=1, random_state=0)
    found = baselines(rows.sold, rows.sold * 0, time=rows.day, series=rows.shop, season=7)
    for name, lag in (("last_value", 1), ("seasonal_naive", 7)):
        misses = sales.groupby("shop").sold.diff(lag).abs().dropna()
        assert found[name] == {"metrics": {"mae": pytest.approx(misses.mean())}, "n": len(misses)}
    noisy = sales.sold + np.random.default_rng(3).normal(0, 2, 120)
    findings = diagnosis(sales.sold, noisy, time=sales.day, series=sales.shop)["findings"]
    assert "one step ahead" in findings[0]["message"]


@pytest.mark.parametrize(
    "known_by", ["history", "history without times", "no times at all", "cutoff"]
)
def test_the_naive_forecasts_use_nothing_that_the_model_could_not_see(sales, known_by):
    past = sales[sales.day < 50]
    rows = sales[sales.day >= 50]
    whole = {"y_true": sales.sold, "series": sales.shop, "time": sales.day}
    untimed = {"y_true": past.sold, "series": past.shop}
    options = {
        "history": {"history": whole, "time": rows.day},
        "history without times": {"history": untimed, "time": rows.day},
        "no times at all": {"history": untimed},
        "cutoff": {"history": whole, "time": rows.day, "cutoff": [49] * len(rows)},
    }[known_by]
    found = baselines(rows.sold, rows.sold * 0, series=rows.shop, season=7, **options)
    sold = sales.set_index(["shop", "day"]).sold
    last = [sold[shop, 49] for shop in rows.shop]
    seasonal = [
        sold[shop, 43 + (day - 50) % 7] for shop, day in zip(rows.shop, rows.day, strict=True)
    ]
    for name, forecast in (("last_value", last), ("seasonal_naive", seasonal)):
        assert found[name]["metrics"]["mae"] == pytest.approx(np.abs(rows.sold - forecast).mean())


def test_each_model_and_variant_has_its_own():
    paired = regscore.compare(Y, {"old": P, "new": P / 1000}, diagnose=True)
    is_new = np.arange(len(Y)) % 2 == 1
    served = {
        "y_pred": np.where(is_new, P / 1000, P),
        "variant": np.where(is_new, "new", "old"),
        "baseline": "old",
    }
    for reply in (paired, regscore.compare(Y, **served, diagnose=True)):
        found = {model["name"]: codes_in(model["diagnosis"]) for model in reply["models"]}
        assert found == {"old": [], "new": ["wrong_unit"]}


@pytest.mark.parametrize(
    ("arrays", "options", "cause"),
    [
        ((Y[:5], P[:5] * 1000), {}, "at least 10 rows"),
        ((np.c_[Y, Y], np.c_[P, P]), {}, "several outputs"),
        ((Y * 1e200, P * 1e200), {}, "too large"),
        ((Y, P * 0.7), {"clusters": np.arange(600) % 3}, "fewer than 10"),
        ((Y, P), {"history": {"series": ["a"]}}, "naive forecasts"),
    ],
)
def test_what_cannot_be_checked_is_said(arrays, options, cause):
    reply = regscore.evaluate(*arrays, **options, diagnose=True)
    assert not reply.get("diagnosis", {}).get("findings")
    assert cause in {note["code"]: note["message"] for note in reply["notes"]}["not_diagnosed"]


def test_the_report_leads_with_findings_unless_told_not_to():
    top = regscore.report(Y, P * 0.8, gates="mae<=100").split("</section>")[0]
    assert top.index('id="headline"') < top.index("too low") < top.index("Always the median")
    assert "No fault was found" in regscore.report(Y, P)
    assert "too low" not in regscore.report(Y, P * 0.8, diagnose=False)


@pytest.mark.parametrize("fault", studies.FAULTS)
def test_a_planted_fault_is_named_first(fault):
    assert min(studies.named_first(HEAVY, 4, studies.FAULTS[fault]).values()) == 1


@pytest.mark.parametrize("kind", studies.SOUND)
def test_a_sound_model_seldom_gets_a_finding(kind):
    shares = studies.any_finding(NORMAL, 20, studies.SOUND[kind], sizes=(50, 500))
    assert max(shares.values()) <= 0.1
