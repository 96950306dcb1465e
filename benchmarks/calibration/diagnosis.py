"""The diagnosis: how often a planted fault is named first, and how often a sound model gets a finding."""

from functools import partial

import numpy as np

import regscore

TRIALS = 400


def measurements(errors, rng, n):
    p = rng.normal(50, 10, n)
    return {"y_true": p + 5 * errors.draw(rng, n), "y_pred": p}


def prices(errors, rng, n):
    """Skewed, with errors that grow with the price. The prediction is the mean."""
    p = np.exp(rng.normal(12, 0.8, n))
    return {"y_true": p * np.exp(rng.normal(-(0.35**2) / 2, 0.35, n)), "y_pred": p}


def counts(errors, rng, n):
    """More than half are zero."""
    p = np.exp(rng.normal(-0.2, 0.8, n))
    return {"y_true": rng.poisson(p * rng.gamma(1, 1, n)), "y_pred": p, "metrics": ["rmse"]}


def ratings(errors, rng, n):
    """From 1 to 5. The prediction is the mean rating of such cases."""
    quality = rng.uniform(1.5, 4.8, n)
    return {"y_true": 1 + rng.binomial(4, (quality - 1) / 4), "y_pred": quality}


def forecast(errors, rng, n, persistence=0.9, with_time=True):
    """The best forecast of one step, which leans on the last value."""
    y, shocks = np.zeros(n + 1), errors.draw(rng, n)
    for step in range(n):
        y[step + 1] = persistence * y[step] + shocks[step]
    time = {"time": np.arange(n)} if with_time else {}
    return {"y_true": 100 + y[1:], "y_pred": 100 + persistence * y[:-1], **time}


def changed(change):
    """A fault that is planted in the predictions of measurements and of prices."""
    return lambda rng, sound: {**sound, "y_pred": change(sound["y_pred"])}


def copied(rng, sound):
    return {**sound, "y_pred": np.where(rng.random(500) < 0.3, sound["y_true"], sound["y_pred"])}


def noise_round_the_median(rng, sound):
    y = sound["y_true"]
    return {"y_true": y, "y_pred": np.median(y) + rng.normal(0, y.std() / 2, len(y))}


def noisy_forecast(rng, sound):
    return {**sound, "y_pred": sound["y_pred"] + rng.normal(0, 0.8, 500)}


def narrow_bounds(rng, sound):
    y, p = sound["y_true"], sound["y_pred"]
    reach = np.quantile(np.abs(y / p - 1), 0.75) * p
    return {**sound, "y_lower": p - reach, "y_upper": p + reach, "metrics": ["rmse", "coverage@0.9"]}


def codes(request):
    return [each["code"] for each in regscore.evaluate(**request, diagnose=True)["diagnosis"]["findings"]]


def named_first(errors, trials, plant, code, kinds=(measurements, prices)):
    rng = np.random.default_rng(40)
    return {
        kind: np.mean([codes(plant(rng, kind(errors, rng, 500)))[:1] == [code] for _ in range(trials)])
        for kind in kinds
    }


def any_finding(errors, trials, kind, sizes=(50, 500, 50_000)):
    """The largest size has a quarter of the trials."""
    rng = np.random.default_rng(41)
    return {
        n: np.mean([bool(codes(kind(errors, rng, n))) for _ in range(trials if n < 10_000 else trials // 4)])
        for n in sizes
    }


FAULTS = {
    "Predictions × 1,000": (changed(lambda p: p * 1000), "wrong_unit"),
    "× 100": (changed(lambda p: p * 100), "wrong_unit"),
    "÷ 1,000": (changed(lambda p: p / 1000), "wrong_unit"),
    "Logarithms": (changed(np.log), "log_scale"),
    "One row down": (changed(partial(np.roll, shift=1)), "shifted_rows"),
    "One row up": (changed(partial(np.roll, shift=-1)), "shifted_rows"),
    "30% of the truths copied": (copied, "possible_leak"),
    "20% too low": (changed(lambda p: p * 0.8), "miscalibrated"),
    "Noise round the median": (noise_round_the_median, "beaten_by_baseline"),
    "A forecast worse than the last value": (noisy_forecast, "beaten_by_baseline", [forecast]),
    "90% bounds that hold 75%": (narrow_bounds, "coverage_off"),
}
SOUND = {
    "measurements": measurements,
    "skewed prices": prices,
    "counts, asked for RMSE": counts,
    "ratings": ratings,
    "a forecast, with `time`": forecast,
    "a forecast, without": partial(forecast, with_time=False),
    "a random walk's forecast, with `time`": partial(forecast, persistence=1),
    "a random walk's forecast, without": partial(forecast, persistence=1, with_time=False),
}
STUDIES = {
    **{title: lambda *given, fault=fault: named_first(*given, *fault) for title, fault in FAULTS.items()},
    **{f"Sound: {title}": partial(any_finding, kind=kind) for title, kind in SOUND.items()},
}
