"""Each mistake is named, and the advice is followed to see that it gives what it promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.metrics import mean_absolute_error, root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor
from statsmodels.datasets import grunfeld, macrodata, randhie

import regscore
from benchmarks.calibration import mistakes, sound_models
from benchmarks.calibration.diagnosis import corrected
from benchmarks.calibration.errors import NORMAL
from tests.report.pages import report
from tests.service.diagnosing import P, Y, codes, diagnosis, numbers_in, only_finding, only_message

ROW = np.arange(len(Y))
SHOP = np.array(list("abcdefg"))[ROW % 7]
SOUND_RMSE = root_mean_squared_error(Y, P)


def tree_of(y_true, y_pred, leaves=12):
    feature = y_pred[:, np.newaxis]
    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=20, random_state=0)
    return tree.fit(feature, y_true).predict(feature)


def applied(finding, y_pred):
    return finding["correction"]["scale"] * y_pred + finding["correction"]["offset"]


@pytest.mark.parametrize("model", [P, tree_of(Y, P)], ids=["smooth", "tree"])
@pytest.mark.parametrize(("value", "every"), [(0, 33), (-1, 50), (round(Y.mean()), 8)])
def test_a_fallback_comes_with_the_scores_of_the_other_rows(model, value, every):
    truth = model + (Y - model) / 2
    fell_back = ROW % every == 0
    finding = only_finding(truth, np.where(fell_back, value, model))
    assert finding["code"] == "fallback_value"
    count, _share, named, mae, rmse, *_ = numbers_in(finding["message"])
    assert (count, named) == (fell_back.sum(), value)

    without = np.where(fell_back, np.nan, model)
    followed = regscore.evaluate(truth, without, missing="drop")["metrics"]
    assert (mae, rmse) == pytest.approx((followed["mae"], followed["rmse"]), rel=0.01)


def test_two_fallbacks_are_one_finding():
    y_pred = np.select([ROW % 30 == 0, ROW % 10 == 1], [0, 170], P)
    assert "80 predictions (13%) are exactly 0 or 170," in only_message(Y, y_pred)


def test_a_flat_forecast_of_one_large_series_is_no_fallback():
    is_large = ROW < 60
    y_true = np.where(is_large, 5_000 + 10 * (Y - P), Y)
    assert codes(y_true, np.where(is_large, 5_000, P)) == []


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ((None, 240), ["a cap of 240,"]),
        ((100, None), ["a floor of 100,"]),
        ((100, 240), ["a cap of 240,", "a floor of 100,"]),
    ],
)
def test_clipping_is_named_and_gets_no_factor(limits, words):
    finding = only_finding(Y, P.clip(*limits))
    assert finding["code"] == "clipped"
    assert all(each in finding["message"] for each in words)
    assert "correction" not in finding
    assert codes(Y.clip(*limits), P.clip(*limits)).count("clipped") == 0


def test_a_tree_trained_on_capped_truths_is_mended_by_training_on_all():
    assert codes(Y, tree_of(Y.clip(max=200), P)) == ["clipped"]
    assert codes(Y, tree_of(Y, P)) == []


def test_a_true_cap_is_not_blamed_for_a_bias_that_all_rows_have():
    assert codes(Y.clip(max=300), 0.8 * P.clip(max=300)) == ["miscalibrated"]


@pytest.mark.parametrize(("factor", "scale"), [(100, 0.01), (0.001, 1000)])
def test_one_group_in_another_unit_is_corrected_alone(factor, scale):
    y_pred = np.where(SHOP == "c", factor * P, P)
    finding = only_finding(Y, y_pred, groups={"size": ROW % 2, "shop": SHOP})
    assert (finding["code"], finding["by"], finding["key"]) == ("wrong_unit", "shop", "c")
    assert finding["correction"] == {"scale": scale, "offset": 0}
    assert "In the group 'c' of 'shop' (86 rows)" in finding["message"]


@pytest.mark.parametrize("factor", [100, 0.001])
def test_a_group_is_told_by_its_size_where_the_model_knows_little_else(factor):
    rng = np.random.default_rng(6)
    level = 100.0 + 20 * (ROW % 7)
    y_true = level + rng.normal(0, 10, len(ROW))
    y_pred = np.where(SHOP == "c", factor, 1) * (level + rng.normal(0, 1, len(ROW)))
    finding = only_finding(y_true, y_pred, groups=SHOP)
    assert (finding["key"], finding["correction"]["scale"]) == ("c", 1 / factor)


def test_each_faulty_group_has_its_own_finding_and_the_sound_one_none():
    request = {"y_true": Y, "y_pred": np.where(SHOP == "a", P, 100 * P), "groups": SHOP}
    findings = diagnosis(**request)["findings"]
    assert sorted(finding["key"] for finding in findings) == list("bcdefg")
    assert corrected(request, findings) == pytest.approx(P)


def test_a_fault_of_every_group_is_a_fault_of_all_rows():
    for y_pred in (100 * P, 0.7 * P):
        assert "by" not in only_finding(Y, y_pred, groups=SHOP)


def test_with_no_groups_a_seventh_in_cents_gets_no_advice_for_all():
    findings = diagnosis(Y, np.where(SHOP == "c", 100 * P, P))["findings"]
    assert findings
    assert not any("correction" in finding for finding in findings)


def test_a_group_is_found_among_dropped_rows_and_in_its_own_variant():
    is_new = ROW % 2 == 1
    y_pred = np.where(is_new & (SHOP == "c"), 100 * P, P)
    reply = regscore.compare(
        np.where(ROW % 11 == 0, np.nan, Y),
        y_pred=y_pred,
        variant=np.where(is_new, "new", "old"),
        baseline="old",
        groups=SHOP,
        missing="drop",
        diagnose=True,
    )
    found = {model["name"]: model["diagnosis"]["findings"] for model in reply["models"]}
    assert [finding["key"] for finding in found["new"]] == ["c"]
    assert found["old"] == []


@pytest.mark.parametrize("bias_of_all", [0, 4])
def test_a_biased_segment_comes_first_and_all_rows_get_no_advice(bias_of_all):
    rng = np.random.default_rng(7)
    sound = sound_models.measurements(NORMAL, rng, 2_000)
    features = {"age": rng.integers(18, 80, 2_000), "region": rng.choice(list("abc"), 2_000)}
    y_pred = sound["y_pred"] - bias_of_all - 20 * (features["age"] >= 68)
    request = sound | {"y_pred": y_pred, "features": features, "segments": 1}

    finding = only_finding(**request)
    assert (finding["by"], finding["key"]) == ("segment", "age is 68 or more")
    assert finding["where"] == [{"feature": "age", "range": [68, None]}]
    assert finding["correction"]["offset"] == pytest.approx(20 + bias_of_all, abs=1)
    once = request | {"y_pred": corrected(request, [finding])}
    twice = corrected(once, diagnosis(**once)["findings"])
    assert root_mean_squared_error(sound["y_true"], twice) < 5.5


def test_advice_that_would_harm_a_large_group_goes_to_the_group_that_needs_it():
    is_north = ROW % 2 == 0
    y_pred = P - 60 * is_north
    assert "by" not in only_finding(Y + 100, y_pred + 100)
    finding = only_finding(Y + 100, y_pred + 100, groups=np.where(is_north, "north", "south"))
    assert finding["key"] == "north"
    assert root_mean_squared_error(Y[is_north] + 100, applied(finding, y_pred[is_north] + 100)) < (
        1.1 * SOUND_RMSE
    )


def test_bands_of_the_truth_neither_get_a_correction_nor_stop_one():
    rng = np.random.default_rng(8)
    weak = rng.normal(100, 5, 3_000)
    y_true = weak + rng.normal(0, 10, 3_000)
    own_bands = {"groups": pd.qcut(y_true, 4, labels=False)}
    crossed = {"groups": np.arange(3_000) % 2, "by": ["y_true:q4*group"]}
    for slices in (own_bands, crossed):
        assert codes(y_true, weak, **slices) == []
        assert "by" not in only_finding(y_true, weak - 8, **slices)


@pytest.mark.parametrize(
    ("y_pred", "words"),
    [
        ((P - Y.mean()) / Y.std(), "standardised"),
        (P + 2_730, "Subtracting 2,7"),
        (1.8 * P + 900, "and subtracting"),
        (P * 7.3, "Multiplying them by 0.13"),
    ],
)
def test_a_unit_may_have_a_scale_and_an_offset(y_pred, words):
    finding = only_finding(Y, y_pred)
    assert finding["code"] == "wrong_unit"
    assert words in finding["message"]
    rmse = root_mean_squared_error(Y, applied(finding, y_pred))
    assert rmse == pytest.approx(numbers_in(finding["message"])[-1], rel=0.01)
    assert rmse < 1.02 * SOUND_RMSE


@pytest.mark.parametrize(("scale", "offset"), [(1, 273.15), (1.8, 32), (0.0123456, -7)])
def test_rounding_does_not_spoil_the_correction_of_a_precise_model(scale, offset):
    sound = Y / 30 + (P - Y) / 30_000
    y_pred = scale * sound + offset
    mended = applied(only_finding(Y / 30, y_pred), y_pred)
    assert root_mean_squared_error(Y / 30, mended) < 1.1 * root_mean_squared_error(Y / 30, sound)


def test_shuffled_rows_are_mended_by_a_join():
    order = np.random.default_rng(9).permutation(len(Y))
    assert codes(Y, P[order]) == ["misaligned_rows"]
    assert codes(Y, np.sort(P)) == ["misaligned_rows"]
    joined = diagnosis(y_pred=P[order], id=ROW[order], truth={"id": ROW, "y_true": Y})
    assert joined["findings"] == []


@pytest.mark.parametrize("step", [1, -1])
def test_arrays_sorted_separately_are_named_though_they_score_well(step):
    reply = regscore.evaluate(np.sort(Y)[::step], np.sort(P)[::step], diagnose=True)
    assert reply["metrics"]["r2"] > 0.95
    assert "sorted each on its own" in reply["diagnosis"]["findings"][0]["message"]


def test_rows_sorted_together_and_a_rising_population_are_aligned():
    for order in (np.argsort(Y), np.argsort(P)):
        assert codes(Y[order], P[order]) == []
    population = macrodata.load_pandas().data["pop"].to_numpy()
    quarter = np.arange(len(population))
    trend = np.polyval(np.polyfit(quarter, population, 1), quarter)
    drift = population[:-4] + np.mean(population[4:] - population[:-4])
    assert codes(population, trend) == []
    assert codes(population, trend.round()) == []
    assert "misaligned_rows" not in codes(population[4:], drift)


def test_a_poor_forecast_of_a_smooth_series_is_not_called_shuffled():
    angle = np.linspace(0, 20 * np.pi, 400)
    assert codes(np.sin(angle), np.cos(angle)) == ["beaten_by_baseline"]


def test_negative_investments_are_mended_by_zero_or_by_a_log_link():
    firms = grunfeld.load_pandas().data
    features = pd.get_dummies(firms[["value", "capital", "firm"]]).astype(float)
    linear = LinearRegression().fit(features, firms.invest).predict(features)
    finding = only_finding(firms.invest, linear)
    assert finding["code"] == "impossible_values"
    count, *_, promised = numbers_in(finding["message"])
    assert count == np.sum(linear < 0)
    assert promised == pytest.approx(mean_absolute_error(firms.invest, linear.clip(0)), rel=0.01)

    logs = features.assign(value=np.log(features.value), capital=np.log(features.capital))
    with_link = PoissonRegressor(alpha=0, max_iter=2_000).fit(logs, firms.invest).predict(logs)
    assert codes(firms.invest, linear.clip(0)) == codes(firms.invest, with_link) == []
    assert codes(firms.invest - 5, linear - 5) == []
    assert codes(firms.invest, 0.7 * linear) == ["miscalibrated", "impossible_values"]


def test_a_logarithm_undone_is_named_as_the_cause_of_a_low_total():
    data = randhie.load_pandas()
    visits = data.endog.to_numpy()
    of_logs = LinearRegression().fit(data.exog, np.log1p(visits))
    y_pred = np.expm1(of_logs.predict(data.exog))
    finding = only_finding(visits, y_pred, metrics="rmse")
    assert "a logarithm undone without a correction" in finding["message"]
    assert applied(finding, y_pred).sum() == pytest.approx(visits.sum(), rel=0.01)
    assert codes(visits, y_pred, metrics="mae") == []


def test_a_low_total_that_no_line_mends_gets_its_cause_and_no_correction():
    rng = np.random.default_rng(10)
    feature = rng.uniform(-3, 3, (4_000, 1))
    # The errors' spread falls as the feature rises, so the largest predictions need no factor.
    y_true = np.exp(feature[:, 0] + np.where(feature[:, 0] < 2, 1, 0.05) * rng.normal(size=4_000))
    sizes = np.digitize(feature[:, 0], [-1, 2])  # an offset would harm the smallest
    finding = only_finding(y_true, np.exp(feature[:, 0]), metrics="rmse", groups=sizes)
    assert "a logarithm undone" in finding["message"]
    assert "correction" not in finding
    for_the_mean = HistGradientBoostingRegressor(max_depth=3).fit(feature, y_true).predict(feature)
    assert codes(y_true, for_the_mean, metrics="rmse") == []


def test_predictions_that_are_all_too_low_are_not_blamed_on_a_logarithm():
    assert "logarithm" not in only_message(Y, 0.7 * P)


def test_a_forecast_is_judged_series_by_series():
    request = sound_models.many_series(NORMAL, np.random.default_rng(11), 1_000, noise_of_small=2)
    found = diagnosis(**request)
    (finding,) = found["findings"]
    rows = pd.DataFrame(request)
    rows["last"] = rows.groupby("series").y_true.shift()
    misses = rows.dropna()[["y_pred", "last"]].sub(rows.dropna().y_true, axis=0).abs()
    by_series = misses.groupby(rows.series).mean()
    assert misses.y_pred.mean() < misses["last"].mean()
    assert finding["code"] == "beaten_by_baseline"
    assert f"in {np.sum(by_series['last'] < by_series.y_pred)} of the 25" in finding["message"]


def test_a_forecast_that_looks_further_is_cleared_by_its_cutoff():
    rng = np.random.default_rng(12)
    walks = rng.normal(0.5, 1, (60, 25)).cumsum(axis=0)
    time, series = np.indices(walks.shape)
    y_pred = walks[29] + 0.5 * (time - 29)
    columns = {"y_true": walks, "y_pred": y_pred, "time": time, "series": series}
    request = {name: values[29:].ravel() for name, values in columns.items()}
    assert "the last value, one step back," in only_message(**request)
    assert codes(**request, cutoff=np.full(len(request["time"]), 29)) == []


def test_a_users_labels_stay_text_in_a_finding():
    label = "<b>@all</b>"
    request = mistakes.one_group_times(100)(np.random.default_rng(0), {"y_true": Y, "y_pred": P})
    request["groups"] = np.where(request["groups"] == 3, label, "other").tolist()
    assert f"In the group '{label}'" in report(**request)["summary"].text
    assert label not in regscore.report(**request)


@pytest.mark.parametrize(("noise", "advice"), [(3, "5 predictions far beyond"), (12, "features")])
def test_a_few_wild_predictions_are_blamed_only_if_the_other_rows_are_sound(noise, advice):
    rng = np.random.default_rng(0)
    signal = rng.normal(50, 10, 500)
    y_true = signal + rng.normal(0, 3, 500)
    y_pred = signal + rng.normal(0, noise, 500)
    y_pred[::100] *= 100
    finding, *_ = regscore.evaluate(y_true, y_pred, diagnose=True)["diagnosis"]["findings"]
    assert finding["code"] == "beaten_by_baseline"
    assert advice in finding["message"]
