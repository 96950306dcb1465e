"""Requests whose model has no fault, for the studies of the diagnosis.

Each function takes a distribution of errors, a generator and a number of rows.
"""

from functools import cache

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor
from statsmodels.datasets import engel, star98


def measurements(errors, rng, n):
    y_pred = rng.normal(50, 10, n)
    return {"y_true": y_pred + 5 * errors.draw(rng, n), "y_pred": y_pred}


def prices(errors, rng, n):
    """Skewed, with errors that grow with the price. The prediction is the mean."""
    y_pred = np.exp(rng.normal(12, 0.8, n))
    log_sd = 0.35
    factor_with_mean_one = np.exp(rng.normal(-(log_sd**2) / 2, log_sd, n))
    return {"y_true": y_pred * factor_with_mean_one, "y_pred": y_pred}


def counts(errors, rng, n):
    """More than half are zero."""
    y_pred = np.exp(rng.normal(-0.2, 0.8, n))
    y_true = rng.poisson(y_pred * rng.gamma(1, 1, n))
    return {"y_true": y_true, "y_pred": y_pred, "metrics": ["rmse"]}


def ratings(errors, rng, n):
    """From 1 to 5. The prediction is the mean rating of such cases."""
    quality = rng.uniform(1.5, 4.8, n)
    return {"y_true": 1 + rng.binomial(4, (quality - 1) / 4), "y_pred": quality}


def forecast(errors, rng, n, persistence=0.9, with_time=True):
    """The best forecast of one step, which leans on the last value."""
    shocks = errors.draw(rng, n)
    series = np.zeros(n + 1)
    for step in range(n):
        series[step + 1] = persistence * series[step] + shocks[step]
    request = {"y_true": 100 + series[1:], "y_pred": 100 + persistence * series[:-1]}
    if with_time:
        request["time"] = np.arange(n)
    return request


def small_tree(errors, rng, n, kind, leaves=8):
    """A tree with few leaves, fitted to other rows. Its one feature is a sound prediction."""
    training = kind(errors, rng, 2_000)
    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=50, random_state=0)
    tree.fit(training["y_pred"][:, np.newaxis], training["y_true"])
    request = kind(errors, rng, n)
    return request | {"y_pred": tree.predict(request["y_pred"][:, np.newaxis])}


def rounded_ratings(errors, rng, n):
    """Whole stars are predicted too."""
    quality = rng.uniform(1, 5, n)
    stars = np.round(quality + 0.5 * errors.draw(rng, n)).clip(1, 5)
    return {"y_true": stars, "y_pred": np.round(quality)}


def with_true_limits(errors, rng, n, low=-np.inf, high=np.inf):
    """The truth cannot pass a limit, and the predictions are held to it."""
    request = measurements(errors, rng, n)
    return {name: values.clip(low, high) - max(low, 0) for name, values in request.items()}


def running_total(errors, rng, n, forecast_by):
    """A series that never falls, in time order and with no `time`; nor does its forecast fall."""
    expected_steps = np.exp(rng.normal(0, 0.8, n))
    totals = np.cumsum(expected_steps * rng.gamma(4, 1 / 4, n))
    last_values = np.append(0, totals[:-1])
    forecasts = {
        "drift": last_values + expected_steps.mean(),
        "trend": np.polyval(np.polyfit(np.arange(n), totals, 1), np.arange(n)),
        "steps": np.cumsum(expected_steps),
    }
    y_pred = forecasts[forecast_by]
    if forecast_by == "steps":  # its errors add up, so only a line through them would be sound
        y_pred = np.polyval(np.polyfit(y_pred, totals, 1), y_pred)
    return {"y_true": 100 + totals, "y_pred": 100 + y_pred}


def in_groups(errors, rng, n, kind):
    return kind(errors, rng, n) | {"groups": rng.integers(0, 7, n)}


def with_features(errors, rng, n, kind):
    features = {"region": rng.choice(list("abcde"), n), "age": rng.integers(18, 80, n)}
    return kind(errors, rng, n) | {"features": features, "segments": 3}


def many_series(errors, rng, n, noise_of_small=0):
    """The best one-step forecasts of 25 series. Six are large, and easy to forecast.

    The forecasts of the other nineteen get `noise_of_small`, as a share of their usual step.
    """
    n_series = 25
    is_large = np.arange(n_series) < 6
    sizes = np.where(is_large, 1_000, 10) * rng.uniform(0.5, 2, n_series)
    persistence = np.where(is_large, 0, 0.9)
    levels = np.zeros((n // n_series + 1, n_series))
    for step in range(1, len(levels)):
        levels[step] = persistence * levels[step - 1] + errors.draw(rng, n_series)
    noise = noise_of_small * ~is_large * rng.normal(size=levels[1:].shape)
    time, series = np.indices(noise.shape)
    return {
        "y_true": (sizes * (20 + levels[1:])).ravel(),
        "y_pred": (sizes * (20 + persistence * levels[:-1] + noise)).ravel(),
        "time": time.ravel(),
        "series": series.ravel(),
    }


@cache
def _households():
    data = engel.load_pandas().data
    return data[["income"]].to_numpy(), data["foodexp"].to_numpy()


@cache
def _school_districts():
    data = star98.load_pandas().data
    percent_above_median = 100 * data["NABOVE"] / (data["NABOVE"] + data["NBELOW"])
    features = data[["LOWINC", "PERASIAN", "PERBLACK", "PERHISP", "PERMINTE", "AVYRSEXP"]]
    return features.to_numpy(), percent_above_median.to_numpy()


def _out_of_fold(features, y_true, rng):
    """A linear model's predictions, with the rows in a new order and so in new folds."""
    order = rng.permutation(len(y_true))
    y_pred = cross_val_predict(LinearRegression(), features[order], y_true[order], cv=KFold(5))
    return {"y_true": y_true[order], "y_pred": y_pred}


def food_spending(errors, rng, n):
    """Engel's 235 households, whatever `n` is. The model is a line in their income."""
    return _out_of_fold(*_households(), rng)


def school_results(errors, rng, n):
    """303 districts of California, whatever `n` is: the percentage who beat the national median."""
    return _out_of_fold(*_school_districts(), rng)
