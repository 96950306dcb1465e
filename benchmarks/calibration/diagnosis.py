"""How often the diagnosis names a planted fault first, and finds a fault in a sound model."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import regscore
from benchmarks.calibration.tally import Tally

TRIALS = 400
ROWS_WITH_A_FAULT = 500
# Sets of this many rows or more get a quarter of the trials.
MANY_ROWS = 10_000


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


def changed(change):
    """The fault of predictions that went through `change`."""

    def plant(rng, sound):
        return sound | {"y_pred": change(sound["y_pred"])}

    return plant


def copied(rng, sound):
    is_copied = rng.random(len(sound["y_true"])) < 0.3
    return sound | {"y_pred": np.where(is_copied, sound["y_true"], sound["y_pred"])}


def noise_round_the_median(rng, sound):
    y_true = sound["y_true"]
    noise = rng.normal(0, y_true.std() / 2, len(y_true))
    return {"y_true": y_true, "y_pred": np.median(y_true) + noise}


def noisy_forecast(rng, sound):
    noise = rng.normal(0, 0.8, len(sound["y_pred"]))
    return sound | {"y_pred": sound["y_pred"] + noise}


def narrow_bounds(rng, sound):
    y_pred = sound["y_pred"]
    relative_errors = np.abs(sound["y_true"] / y_pred - 1)
    half_width = np.quantile(relative_errors, 0.75) * y_pred
    return sound | {
        "y_lower": y_pred - half_width,
        "y_upper": y_pred + half_width,
        "metrics": ["rmse", "coverage@0.9"],
    }


def codes(request):
    diagnosis = regscore.evaluate(**request, diagnose=True)["diagnosis"]
    return [finding["code"] for finding in diagnosis["findings"]]


class Fault(NamedTuple):
    """How a fault is planted, the finding that should name it, and the data to plant it in."""

    plant: Callable
    code: str
    kinds: tuple = (measurements, prices)


def named_first(errors, trials, plant, code, kinds):
    """By kind of data, how often the first finding is `code` once the fault is planted."""
    rng = np.random.default_rng(40)
    tally = Tally()
    for kind in kinds:
        for _ in range(trials):
            sound = kind(errors, rng, ROWS_WITH_A_FAULT)
            found = codes(plant(rng, sound))
            tally.add({kind: found[:1] == [code]})
    return tally.shares()


def any_finding(errors, trials, kind, sizes=(50, 500, 50_000)):
    """By number of rows, how often a sound model gets a finding."""
    rng = np.random.default_rng(41)
    tally = Tally()
    for n in sizes:
        n_trials = trials if n < MANY_ROWS else trials // 4
        for _ in range(n_trials):
            found = codes(kind(errors, rng, n))
            tally.add({n: bool(found)})
    return tally.shares()


FAULTS = {
    "Predictions × 1,000": Fault(changed(lambda y_pred: y_pred * 1000), "wrong_unit"),
    "× 100": Fault(changed(lambda y_pred: y_pred * 100), "wrong_unit"),
    "÷ 1,000": Fault(changed(lambda y_pred: y_pred / 1000), "wrong_unit"),
    "Logarithms": Fault(changed(np.log), "log_scale"),
    "One row down": Fault(changed(partial(np.roll, shift=1)), "shifted_rows"),
    "One row up": Fault(changed(partial(np.roll, shift=-1)), "shifted_rows"),
    "30% of the truths copied": Fault(copied, "possible_leak"),
    "20% too low": Fault(changed(lambda y_pred: y_pred * 0.8), "miscalibrated"),
    "Noise round the median": Fault(noise_round_the_median, "beaten_by_baseline"),
    "A forecast worse than the last value": Fault(
        noisy_forecast, "beaten_by_baseline", kinds=(forecast,)
    ),
    "90% bounds that hold 75%": Fault(narrow_bounds, "coverage_off"),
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
    **{title: partial(named_first, **fault._asdict()) for title, fault in FAULTS.items()},
    **{f"Sound: {title}": partial(any_finding, kind=kind) for title, kind in SOUND.items()},
}
