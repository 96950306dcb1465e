import json

import numpy as np
import pytest
import scipy.stats

import regscore
from tests.datasets import assert_alike, note_codes, regression
from tests.serving import ROOT

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
DATA = regression(300)
Y = DATA["y_true"]
POINT = DATA["y_pred"]
METRICS = ["crps", "wis", "wql", "pinball@0.25", "coverage@0.9", "interval_score@0.5", "mae"]


def quantiles(spread=3.0, rows=slice(None), levels=LEVELS):
    return {level: POINT[rows] + spread * scipy.stats.norm.ppf(level) for level in levels}


def scores(y_true, **fields):
    return regscore.evaluate(y_true, **fields)["metrics"]


def verdicts(reply):
    return [comparison["verdict"] for comparison in reply["comparisons"]]


def test_wis_is_the_weighted_sum_of_interval_scores_of_bracher_et_al():
    given = quantiles()
    alphas = (0.1, 0.5)
    total = np.abs(Y - POINT) / 2
    for alpha in alphas:
        low = given[alpha / 2]
        high = given[1 - alpha / 2]
        outside = np.maximum(low - Y, 0) + np.maximum(Y - high, 0)
        interval_score = high - low + 2 / alpha * outside
        total += alpha / 2 * interval_score
    expected = total.mean() / (len(alphas) + 0.5)
    assert scores(Y, quantiles=given, metrics="wis")["wis"] == pytest.approx(expected)


def test_on_many_levels_crps_nears_that_of_the_normal_distribution():
    normal = scipy.stats.norm
    spread = 3
    z = (Y - POINT) / spread
    exact = spread * (z * (2 * normal.cdf(z) - 1) + 2 * normal.pdf(z) - np.pi**-0.5)
    given = quantiles(spread, levels=(np.arange(501) + 0.5) / 501)
    crps = scores(Y, quantiles=given, metrics="crps")["crps"]
    assert crps == pytest.approx(exact.mean(), rel=1e-4)


def test_the_median_is_the_point_forecast_unless_there_is_another():
    assert regscore.evaluate(Y, quantiles=quantiles()) == regscore.evaluate(Y, POINT)
    both = regscore.evaluate(Y, Y, quantiles=quantiles(), metrics=["mae", "pinball@0.5"])["metrics"]
    assert both == {"mae": 0, "pinball@0.5": pytest.approx(np.abs(Y - POINT).mean() / 2)}


def test_weights_groups_and_summaries():
    rows = np.arange(300)
    weights = rows % 3 + 1
    whole = regscore.evaluate(
        Y, quantiles=quantiles(), sample_weight=weights, metrics=METRICS, groups=rows // 100
    )
    repeated = np.repeat(rows, weights)
    of_repeated = scores(Y[repeated], quantiles=quantiles(rows=repeated), metrics=METRICS)
    assert_alike(whole["metrics"], of_repeated)

    def summary(part):
        fields = {"quantiles": quantiles(rows=part), "sample_weight": weights[part]}
        return regscore.summarize(Y[part], **fields, metrics=METRICS)

    parts = [summary(rows[:100]), summary(rows[100:])]
    assert_alike(regscore.merge(json.loads(json.dumps(parts)))["metrics"], whole["metrics"])
    assert_alike(regscore.merge(parts[:1])["metrics"], whole["groups"][0]["metrics"])
    assert regscore.merge(parts, gates="pinball@0.95<9")["gates"]["passed"]


@pytest.mark.parametrize(
    ("other", "metric"),
    [({"y_pred": POINT}, "pinball@0.25"), ({"quantiles": quantiles(levels=(0.1, 0.5))}, "crps")],
)
def test_summaries_of_other_quantiles_do_not_merge(other, metric):
    first = regscore.summarize(Y, quantiles=quantiles(), metrics=metric)
    second = regscore.summarize(Y, **other, metrics=metric)
    with pytest.raises(regscore.InputError, match="other quantiles"):
        regscore.merge([first, second])


def test_a_stored_summary_of_quantiles_still_merges():
    stored = json.loads((ROOT / "tests/data/summaries/format-1-quantiles.json").read_bytes())
    assert set(stored["summary"]["metrics"]) == set(METRICS)
    assert_alike(regscore.merge([stored["summary"]])["metrics"], scores(**stored["request"]))


def test_each_model_has_its_own_quantiles_or_its_bounds_or_its_point():
    narrow = quantiles(spread=1)
    bounds = {"y_pred": POINT, "y_lower": narrow[0.05], "y_upper": narrow[0.95]}
    models = {"calm": {"quantiles": quantiles()}, "bold": bounds}
    metrics = ["interval_score@0.9", "pinball@0.95"]
    reply = regscore.compare(Y, models, metrics=metrics)
    assert reply["models"][1]["metrics"] == pytest.approx(scores(Y, **bounds, metrics=metrics))
    assert verdicts(reply) == ["worse", "worse"]

    points = {"a": POINT, "b": Y}
    shared = regscore.compare(Y, points, quantiles=quantiles(), metrics=["crps", "mae"])
    assert verdicts(shared) == ["undefined", "better"]
    assert note_codes(shared) == ["shared_bounds"]


def test_swapped_quantiles_are_refused():
    low, high = [0, 1, 2], [2, 3, 4]
    with pytest.raises(regscore.InputError, match="Are the two swapped") as refusal:
        regscore.evaluate([1, 2, 3], quantiles={0.1: high, 0.9: low}, metrics="coverage@0.8")
    assert (refusal.value.code, refusal.value.field) == ("crossed_bounds", "quantiles.0.1")
    mended = regscore.evaluate([1, 2, 3], quantiles={0.1: low, 0.9: high}, metrics="coverage@0.8")
    assert mended["metrics"] == {"coverage@0.8": 1}


def test_crossed_quantiles_are_scored_as_given():
    reply = regscore.evaluate(
        [2, 5],
        quantiles={"0.1": [3, 5], "0.5": [2, 5], "0.9": [1, 5]},
        metrics=["crps", "coverage@0.8", "interval_score@0.8"],
    )
    assert reply["metrics"] == pytest.approx(
        {"crps": 1.2 / 2, "coverage@0.8": 1 / 2, "interval_score@0.8": 18 / 2}
    )
    assert note_codes(reply) == ["crossed_quantiles"]


def test_all_takes_what_the_levels_allow():
    found = scores(Y, y_pred=POINT, quantiles=quantiles(levels=(0.1, 0.8)), metrics="all")
    assert found.keys() & {"crps", "wql", "wis", "pinball", "coverage", "mase"} == {"crps", "wql"}


@pytest.mark.parametrize(
    ("given", "metric", "words"),
    [
        ({0.1: Y, 0.9: Y}, "mae", "y_pred is required"),
        ({0.5: Y, 0.9: Y}, "wis", "symmetric"),
        ({0.5: Y}, "pinball@0.9", "not among the quantiles"),
        ({0.5: Y}, "coverage@0.8", "quantiles at 0.1 and 0.9"),
        ({0.5: Y}, "coverage", "coverage@0.8"),
        ({0.5: Y, "0.50": Y}, "mae", "twice"),
        ({50: Y}, "mae", "not a level"),
        ({0.5: Y[1:]}, "mae", "quantiles.0.5 has 299 rows"),
        (Y, "mae", "must map"),
    ],
)
def test_quantiles_that_do_not_serve_are_refused(given, metric, words):
    with pytest.raises(regscore.InputError, match=words):
        regscore.evaluate(Y, quantiles=given, metrics=metric)
