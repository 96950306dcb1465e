"""Every metric against an implementation that shares no code with ours."""

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats
import statsmodels.api as sm
import xarray as xr
from permetrics import RegressionMetric
from scores import continuous
from sklearn import metrics as sk
from utilsforecast import losses

import regscore
from regscore.core.metrics.catalog import METRICS, parse_measure
from tests.datasets import OF_FORECASTS, regression

DATA = regression(200)
Y, P, LOWER, UPPER = DATA.values()
ERROR = P - Y
PERMETRICS = RegressionMetric(Y, P)
FORECAST = xr.DataArray(P), xr.DataArray(Y)
FRAME = pd.DataFrame({"unique_id": 0, "y": Y, "m": P, "m-lo-90": LOWER, "m-hi-90": UPPER})
POWERS = (-2, -0.5, 0, 1, 1.2, 1.5, 1.9, 2, 3)

SCIKIT_LEARN = {
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "median_absolute_error": sk.median_absolute_error,
    "mape": sk.mean_absolute_percentage_error,
    "msle": sk.mean_squared_log_error,
    "rmsle": sk.root_mean_squared_log_error,
    "r2": sk.r2_score,
    "explained_variance": sk.explained_variance_score,
    "d2_absolute_error": sk.d2_absolute_error_score,
    "pinball": sk.mean_pinball_loss,
    "d2_pinball": sk.d2_pinball_score,
}
SCIKIT_LEARN_OF_ONE_OUTPUT = {
    "max_error": sk.max_error,
    "poisson_deviance": sk.mean_poisson_deviance,
    "gamma_deviance": sk.mean_gamma_deviance,
}


def concordance():
    """Lin's definition: one less the mean squared gap, over that of independent pairs."""
    return 1 - np.mean(ERROR**2) / np.mean(np.subtract.outer(Y, P) ** 2)


REFERENCES = {
    **{
        name: function(Y, P)
        for name, function in (SCIKIT_LEARN | SCIKIT_LEARN_OF_ONE_OUTPUT).items()
    },
    **{
        f"tweedie_deviance@{power}": sk.mean_tweedie_deviance(Y, P, power=power) for power in POWERS
    },
    **{f"d2_tweedie@{power}": sk.d2_tweedie_score(Y, P, power=power) for power in POWERS},
    "pinball@0.9": sk.mean_pinball_loss(Y, P, alpha=0.9),
    "d2_pinball@0.13": sk.d2_pinball_score(Y, P, alpha=0.13),
    **{
        f"absolute_error_quantile@{q}": np.quantile(abs(ERROR), q, method="averaged_inverted_cdf")
        for q in (0.001, 0.25, 0.333, 0.9, 0.999)
    },
    "huber": scipy.special.huber(1, ERROR).mean(),
    "huber@2.5": scipy.special.huber(2.5, ERROR).mean(),
    "log_cosh": float(mpmath.fsum(mpmath.log(mpmath.cosh(error)) for error in ERROR)) / len(Y),
    "within@2": float(continuous.percent_within_x(*FORECAST, 2)) / 100,
    "bias": float(continuous.additive_bias(*FORECAST)),
    "relative_bias": float(continuous.pbias(*FORECAST)) / 100,
    "error_std": np.std(ERROR),
    "median_ape": np.median(abs(ERROR / Y)),
    "mpe": -PERMETRICS.MPE(),
    "smape": PERMETRICS.SMAPE_NP(),
    "wape": losses.wape(FRAME, ["m"])["m"][0],
    "within_relative@0.05": np.isclose(P, Y, rtol=0.05, atol=0).mean(),
    **{f"nrmse_{by}": PERMETRICS.NRMSE(normalization=by) for by in ("mean", "range", "std")},
    "pearson": scipy.stats.pearsonr(Y, P).statistic,
    "squared_correlation": scipy.stats.linregress(P, Y).rvalue ** 2,
    "spearman": scipy.stats.spearmanr(Y, P).statistic,
    "ccc": concordance(),
    "kge": float(continuous.kge(*FORECAST)),
    "coverage": losses.coverage(FRAME, ["m"], 90)["m"][0],
    "interval_width": np.mean(UPPER - LOWER),
    "interval_score@0.9": losses.winkler_score(FRAME, ["m"], 90)["m"][0],
}
FIT = sm.OLS(Y, sm.add_constant(np.c_[P, LOWER, np.sqrt(P)])).fit()
CASES = [
    *((spelling, DATA, value) for spelling, value in REFERENCES.items()),
    ("adjusted_r2@3", {"y_true": Y, "y_pred": FIT.fittedvalues}, FIT.rsquared_adj),
]


def score(metric, y_true, y_pred, **more):
    return regscore.evaluate(y_true, y_pred, metrics=metric, **more)["metrics"][metric]


def test_every_metric_has_a_reference():
    with_reference = {parse_measure(spelling).metric.name for spelling, *_ in CASES}
    assert with_reference == METRICS.keys() - OF_FORECASTS


@pytest.mark.parametrize(("spelling", "data", "expected"), CASES, ids=[case[0] for case in CASES])
def test_metric_matches_its_reference(spelling, data, expected):
    assert score(spelling, **data) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("name", SCIKIT_LEARN)
def test_weights_and_outputs_match_scikit_learn(name):
    data = regression(101, outputs=3)
    y = data["y_true"]
    p = data["y_pred"]
    weights = np.random.default_rng(1).uniform(0.1, 3, 101)
    reply = regscore.evaluate(y, p, metrics=name, sample_weight=weights, output_weights=[1, 2, 5])

    reference = SCIKIT_LEARN[name]
    average = reference(y, p, sample_weight=weights, multioutput=[1, 2, 5])
    assert reply["metrics"][name] == pytest.approx(average)
    each = reference(y, p, sample_weight=weights, multioutput="raw_values")
    assert [output["metrics"][name] for output in reply["outputs"]] == pytest.approx(each)


def test_variance_weighting_applies_to_r2_and_explained_variance_alone():
    data = regression(80, outputs=2)
    y = data["y_true"] * [1, 9]
    p = data["y_pred"] * [1, 8]
    reply = regscore.evaluate(
        y, p, metrics=["r2", "explained_variance", "mae"], multioutput="variance_weighted"
    )
    assert reply["metrics"] == pytest.approx(
        {
            "r2": sk.r2_score(y, p, multioutput="variance_weighted"),
            "explained_variance": sk.explained_variance_score(
                y, p, multioutput="variance_weighted"
            ),
            "mae": sk.mean_absolute_error(y, p),
        }
    )


@pytest.mark.parametrize(("power", "least"), [(-1, -3), (1, 0), (1.5, 0)])
def test_tweedie_at_the_edge_of_its_domain(power, least):
    y = np.array([least, 0, 2, 7])
    p = np.array([0.5, 1.5, 2, 4])
    metric = f"tweedie_deviance@{power}"
    expected = sk.mean_tweedie_deviance(y, p, power=power)
    assert score(metric, y, p) == pytest.approx(expected)


def test_spearman_with_ties_matches_scipy():
    y = np.round(Y / 8)
    p = np.round(P / 5)
    expected = scipy.stats.spearmanr(y, p).statistic
    assert score("spearman", y, p) == pytest.approx(expected)


def test_each_scikit_learn_regression_metric_is_a_name_here():
    modules = {name: getattr(getattr(sk, name), "__module__", "") for name in sk.__all__}
    functions = [name for name, module in modules.items() if module.endswith("_regression")]
    assert len(functions) >= 17
    for name in functions:
        spelling = f"{name}@0" if "tweedie" in name else name
        assert score(spelling, Y, P) == pytest.approx(getattr(sk, name)(Y, P))


def test_large_data_is_scored_in_blocks_to_the_same_values():
    data = regression(250_001, offset=100)
    y = data["y_true"]
    p = data["y_pred"]
    weights = np.random.default_rng(2).lognormal(size=250_001)
    reply = regscore.evaluate(y, p, metrics=list(SCIKIT_LEARN), sample_weight=weights)
    expected = {
        name: function(y, p, sample_weight=weights) for name, function in SCIKIT_LEARN.items()
    }
    assert reply["metrics"] == pytest.approx(expected, rel=1e-11)
