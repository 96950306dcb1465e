"""At the edges of float64 a metric is right or undefined.

The judge is each metric's definition, in arithmetic with 700 digits.
"""

from functools import partial

import mpmath
import numpy as np
import pytest

import regscore
from regscore.core.metrics.catalog import METRICS, parse_measure
from tests.datasets import MERGEABLE, OF_FORECASTS, regression, rows_of

POWERS = (-1, 0, 1.000001, 1.5, 1.999999, 3)

log = np.vectorize(mpmath.log)
sqrt = mpmath.sqrt


def as_exact(values):
    return np.array([mpmath.mpf(value) for value in values])


def mean(values):
    return mpmath.fsum(values * 1) / len(values)  # times 1 turns true and false into numbers


def cov(a, b):
    return mean((a - mean(a)) * (b - mean(b)))


def corr(a, b):
    return cov(a, b) / sqrt(cov(a, a) * cov(b, b))


def quantile(values, q):
    ascending = sorted(values)
    position = q * len(values)
    return (ascending[int(np.ceil(position)) - 1] + ascending[int(position)]) / 2


def ranks(values):
    return as_exact(int(sum(values < value) + sum(values <= value)) for value in values)


def pinball(error):
    """At the level 0.25."""
    return mean(np.maximum(-error / 4, error * 3 / 4))


def log_cosh(error):
    if abs(error) > 99:  # cosh is then half the exponential, which is too large to compute
        return abs(error) - mpmath.ln2
    return mpmath.log(mpmath.cosh(error))


def deviance(y, mu, power):
    if power == 0:
        return mean((mu - y) ** 2)
    if power == 1:
        return 2 * mean(y * log(y / mu) - y + mu)
    if power == 2:
        return 2 * mean(log(mu / y) + y / mu - 1)
    a = 2 - mpmath.mpf(power)
    b = 1 - mpmath.mpf(power)
    return 2 * mean(np.maximum(y, 0) ** a / (a * b) - mu**b * y / b + mu**a / a)


def d2_tweedie(y, p, power):
    null_model = np.full(len(y), mean(y))
    return 1 - deviance(y, p, power) / deviance(y, null_model, power)


def kge(y, p):
    spread_ratio = sqrt(cov(p, p) / cov(y, y))
    return 1 - mpmath.norm([corr(y, p) - 1, spread_ratio - 1, mean(p) / mean(y) - 1])


def exact_scores(y_true, y_pred, y_lower, y_upper):
    """Each metric as a function, which raises or goes complex where the metric has no value."""
    y, p, lower, upper = map(as_exact, (y_true, y_pred, y_lower, y_upper))
    n = len(y)
    e = p - y
    mae = mean(abs(e))
    mse = mean(e**2)
    bias = mean(e)
    variance = cov(y, y)
    distance_outside = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    return {
        "mae": lambda: mae,
        "mse": lambda: mse,
        "rmse": lambda: sqrt(mse),
        "median_absolute_error": lambda: quantile(abs(e), 0.5),
        "absolute_error_quantile@0.75": lambda: quantile(abs(e), 0.75),
        "max_error": lambda: max(abs(e)),
        "huber": lambda: mean(np.where(abs(e) <= 1, e**2 / 2, abs(e) - 0.5)),
        "log_cosh": lambda: mean(as_exact(map(log_cosh, e))),
        "within@0.25": lambda: mean(abs(e) <= 0.25),
        "bias": lambda: bias,
        "error_std": lambda: sqrt(cov(e, e)),
        "relative_bias": lambda: bias / abs(mean(y)),
        "mape": lambda: mean(abs(e / y)),
        "median_ape": lambda: quantile(abs(e / y), 0.5),
        "mpe": lambda: mean(e / abs(y)),
        "smape": lambda: mean(2 * abs(e) / (abs(y) + abs(p))),
        "wape": lambda: mae / mean(abs(y)),
        "within_relative@1.5": lambda: mean(abs(e) <= 1.5 * abs(y)),
        "msle": lambda: mean(log((1 + p) / (1 + y)) ** 2),
        "rmsle": lambda: sqrt(mean(log((1 + p) / (1 + y)) ** 2)),
        "nrmse_mean": lambda: sqrt(mse) / abs(mean(y)),
        "nrmse_range": lambda: sqrt(mse) / (max(y) - min(y)),
        "nrmse_std": lambda: sqrt(mse / variance),
        "r2": lambda: 1 - mse / variance,
        "adjusted_r2@2": lambda: 1 - mse / variance * (n - 1) / (n - 3),
        "explained_variance": lambda: 1 - cov(e, e) / variance,
        "d2_absolute_error": lambda: 1 - mae / mean(abs(y - quantile(y, 0.5))),
        "pearson": lambda: corr(y, p),
        "squared_correlation": lambda: corr(y, p) ** 2,
        "spearman": lambda: corr(ranks(y), ranks(p)),
        "ccc": lambda: 2 * cov(y, p) / (variance + cov(p, p) + bias**2),
        "kge": lambda: kge(y, p),
        **{f"tweedie_deviance@{power}": partial(deviance, y, p, power) for power in POWERS},
        **{f"d2_tweedie@{power}": partial(d2_tweedie, y, p, power) for power in POWERS},
        "poisson_deviance": lambda: deviance(y, p, 1),
        "gamma_deviance": lambda: deviance(y, p, 2),
        "pinball@0.25": lambda: pinball(e),
        "d2_pinball@0.25": lambda: 1 - pinball(e) / pinball(-y + quantile(y, 0.25)),
        "coverage": lambda: mean((lower <= y) & (y <= upper)),
        "interval_width": lambda: mean(upper - lower),
        "interval_score@0.5": lambda: mean(upper - lower + 4 * distance_outside),
    }


def changed(y_true=None, y_pred=None, **shape):
    """Eight rows, with a function applied to the truth or to the prediction."""
    data = regression(8, **shape)
    y = data["y_true"] if y_true is None else np.array(y_true(data["y_true"]))
    p = data["y_pred"] if y_pred is None else np.array(y_pred(data["y_pred"]))
    return data | {"y_true": y, "y_pred": p}


EXPONENTS = (-320, -300, -200, -160, -150, -100, 100, 153, 154, 200, 307)
ULPS = np.array([0, 1, 0, 0, 3, 1, 0, 2]) * np.spacing(0.1)
ORDINARY = {
    "an offset of 1e9": changed(offset=1e9, spread=1),
    "an offset of 1e15": changed(offset=1e15, spread=1),
    "targets of size 1e-6": changed(offset=5e-6, spread=1e-6),
    "targets that differ in the last digit": changed(
        lambda _: 0.1 + ULPS, lambda _: 0.1 + ULPS[::-1]
    ),
    "a near-perfect prediction": changed(
        lambda _: np.arange(1.0, 9), lambda p: np.arange(1, 9) + p * 1e-14
    ),
    "one far outlier": changed(lambda y: [1e12, *y[1:]]),
    "predictions near zero": changed(y_pred=lambda p: p * 1e-20),
}
EXTREME = {
    **{f"size 1e{e}": changed(offset=5 * 10.0**e, spread=10.0**e) for e in EXPONENTS},
    "errors that overflow": changed(lambda y: y * 2e306, lambda p: p * -2e306),
    "both signs near the largest": changed(lambda y: (y - 50) * 1e307, lambda p: (p - 50) * 1e307),
    "a sentinel for every prediction": changed(y_pred=lambda p: 0 * p + 3.4e38),
    "tiny targets, huge predictions": changed(lambda y: y * 1e-150, lambda p: p * 1e150),
    "huge targets, tiny predictions": changed(lambda y: y * 1e150, lambda p: p * 1e-150),
}


def assert_right_or_undefined(reply, exact):
    for name, value in reply["metrics"].items():
        if value is not None:
            # Where terms cancel, a value is exact to digits of those terms, not of itself.
            floor = 1e-12 if parse_measure(name).metric.best == "highest" else 1e-323
            if name == "mpe":
                floor = 1e-15 * float(exact["mape"]())
            assert value == pytest.approx(float(exact[name]()), rel=1e-9, abs=floor), name


@pytest.mark.parametrize("case", ORDINARY | EXTREME)
def test_no_value_is_silently_wrong(case):
    data = (ORDINARY | EXTREME)[case]
    with mpmath.workdps(700):
        exact = exact_scores(**data)
        assert {parse_measure(name).metric.name for name in exact} == METRICS.keys() - OF_FORECASTS
        whole = regscore.evaluate(**data, metrics=list(exact), allow="fill_value")
        assert_right_or_undefined(whole, exact)

        mergeable = {name.partition("@")[0] for name in MERGEABLE}
        metrics = [name for name in exact if name.partition("@")[0] in mergeable]
        shards = [rows_of(data, rows) for rows in ([0], [1, 2], [3, 4, 5, 6, 7])]
        summaries = [
            regscore.summarize(**shard, metrics=metrics, allow="fill_value") for shard in shards
        ]
        assert_right_or_undefined(regscore.merge(summaries), exact)
    if case in ORDINARY:
        assert "undefined" not in whole
    codes = {reason["code"] for reason in whole.get("undefined", {}).values()}
    assert codes <= {"out_of_range", "outside_domain", "constant_prediction"}


def test_a_huge_group_spoils_no_other():
    reply = regscore.evaluate(
        [1e200, -1e200, 1, 3], [0, 0, 2, 3], groups=["a", "a", "b", "b"], metrics=["mse", "r2"]
    )
    huge, plain = reply["groups"]
    assert huge["undefined"]["mse"]["code"] == "out_of_range"
    assert plain["metrics"] == {"mse": 0.5, "r2": 0.5}
