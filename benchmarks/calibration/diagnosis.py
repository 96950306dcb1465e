"""How often the diagnosis names a planted fault, mends it, and finds one in a sound model."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import regscore
from benchmarks.calibration import mistakes, sound_models
from benchmarks.calibration.mistakes import changed
from benchmarks.calibration.sound_models import (
    counts,
    food_spending,
    forecast,
    measurements,
    prices,
    ratings,
    school_results,
)
from benchmarks.calibration.tally import Tally

TRIALS = 200
ROWS_WITH_A_FAULT = 500
# Sets of this many rows or more get a tenth of the trials.
MANY_ROWS = 10_000
NEW_ROWS = 5_000


def diagnosis_of(request):
    return regscore.evaluate(**request, diagnose=True)["diagnosis"]


def codes(request):
    return [finding["code"] for finding in diagnosis_of(request)["findings"]]


def rows_of(finding, request):
    """Those that a finding is about, as a program would pick them."""
    is_meant = np.ones(len(request["y_true"]), bool)
    if finding.get("by") == "group":
        return request["groups"].astype(str) == finding["key"]
    for condition in finding.get("where", ()):
        feature = request["features"][condition["feature"]]
        if "values" in condition:
            is_meant &= np.isin(feature, condition["values"])
            continue
        start, end = condition["range"]
        if start is not None:
            is_meant &= feature >= start
        if end is not None:
            is_meant &= feature < end
    return is_meant


def corrected(request, findings):
    """The predictions, after every correction that the findings give."""
    y_pred = request["y_pred"].copy()
    for finding in findings:
        if correction := finding.get("correction"):
            rows = rows_of(finding, request)
            y_pred[rows] = correction["scale"] * y_pred[rows] + correction["offset"]
    return y_pred


def rmse(y_true, y_pred):
    return np.sqrt(np.mean((y_true - y_pred) ** 2))


class Fault(NamedTuple):
    """How a fault is planted, the finding that should name it, and the data to plant it in."""

    plant: Callable
    code: str
    kinds: tuple = (measurements, prices, school_results, food_spending)
    by: str | None = None  # of a finding that should be on one group or segment
    is_correctable: bool = False


def is_named_and_mended(fault, sound, faulty):
    """To be mended, the corrected RMSE must be within a tenth of the sound model's."""
    findings = diagnosis_of(faulty)["findings"]
    if not findings or (findings[0]["code"], findings[0].get("by")) != (fault.code, fault.by):
        return False
    if not fault.is_correctable:
        return True
    y_true = sound["y_true"]
    return rmse(y_true, corrected(faulty, findings)) <= 1.1 * rmse(y_true, sound["y_pred"])


def named_first(errors, trials, fault):
    """By kind of data, how often a planted fault is named first, and mended if it can be."""
    rng = np.random.default_rng(40)
    tally = Tally()
    for kind in fault.kinds:
        for _ in range(trials):
            sound = kind(errors, rng, ROWS_WITH_A_FAULT)
            tally.add({kind: is_named_and_mended(fault, sound, fault.plant(rng, sound))})
    return tally.shares()


def any_finding(errors, trials, kind, sizes=(50, 500, 20_000)):
    """By number of rows, how often a sound model gets a finding."""
    rng = np.random.default_rng(41)
    tally = Tally()
    for n in sizes:
        n_trials = trials if n < MANY_ROWS else trials // 10
        for _ in range(n_trials):
            found = codes(kind(errors, rng, n))
            tally.add({n: bool(found)})
    return tally.shares()


def held_by_expected(errors, trials, kind, sizes=(30, 100, 500)):
    """By number of rows, the mean share of new truths in the worst and in the best range."""
    rng = np.random.default_rng(42)
    shares = {}
    for n in sizes:
        held_by_place = defaultdict(list)
        for _ in range(trials):
            both = kind(errors, rng, n + NEW_ROWS)
            seen = {name: both[name][:n] for name in ("y_true", "y_pred")}
            y_pred = both["y_pred"][n:]
            misses = both["y_true"][n:] - y_pred
            ranges = diagnosis_of(seen)["expected"]
            for place, each in enumerate(ranges):
                inside = misses[(each["from"] <= y_pred) & (y_pred <= each["to"])]
                held = np.mean((each["low"] <= inside) & (inside <= each["high"]))
                held_by_place[place].append(held)
        # A range that only a few trials have gives no average.
        means = [np.mean(held) for held in held_by_place.values() if len(held) >= trials / 10]
        shares[n, "least"] = min(means)
        shares[n, "most"] = max(means)
    return shares


def unit(plant, **options):
    return Fault(plant, "wrong_unit", is_correctable=True, **options)


FAULTS = {
    "Predictions × 1,000": unit(changed(lambda y_pred: y_pred * 1000)),
    "× 100": unit(changed(lambda y_pred: y_pred * 100)),
    "÷ 1,000": unit(changed(lambda y_pred: y_pred / 1000)),
    "Standardised": unit(mistakes.standardised),
    "In kelvin": unit(mistakes.in_kelvin),
    "One of seven groups in cents": unit(mistakes.one_group_times(100), by="group"),
    "One of seven groups in thousands": unit(mistakes.one_group_times(0.001), by="group"),
    "One segment off": Fault(
        mistakes.one_segment_off, "miscalibrated", by="segment", is_correctable=True
    ),
    "20% too low": Fault(
        changed(lambda y_pred: y_pred * 0.8), "miscalibrated", is_correctable=True
    ),
    "A logarithm undone": Fault(mistakes.logarithm_undone, "miscalibrated", kinds=(prices,)),
    "Logarithms": Fault(changed(np.log), "log_scale"),
    "One row down": Fault(changed(partial(np.roll, shift=1)), "shifted_rows"),
    "One row up": Fault(changed(partial(np.roll, shift=-1)), "shifted_rows"),
    "Shuffled": Fault(mistakes.shuffled, "misaligned_rows"),
    "Both sorted": Fault(mistakes.sorted_separately, "misaligned_rows"),
    "3% zeros": Fault(mistakes.zeros, "fallback_value"),
    "10% the mean": Fault(mistakes.fell_back_to_the_mean, "fallback_value"),
    "15% at a cap": Fault(changed(mistakes.capped), "clipped"),
    "15% at a floor": Fault(changed(mistakes.floored), "clipped"),
    "7% negative": Fault(changed(mistakes.lowest_negative), "impossible_values"),
    "30% of the truths copied": Fault(mistakes.copied, "possible_leak"),
    "Noise round the median": Fault(mistakes.noise_round_the_median, "beaten_by_baseline"),
    "A forecast worse than the last value": Fault(
        mistakes.noisy_forecast, "beaten_by_baseline", kinds=(forecast,)
    ),
    "The same in 76% of series, all small": Fault(
        lambda rng, faulty: faulty,
        "beaten_by_baseline",
        kinds=(partial(sound_models.many_series, noise_of_small=2),),
    ),
    "90% bounds that hold 75%": Fault(mistakes.narrow_bounds, "coverage_off"),
}
SOUND = {
    "measurements": measurements,
    "skewed prices": prices,
    "counts, asked for RMSE": counts,
    "ratings": ratings,
    "ratings, predicted in whole stars": sound_models.rounded_ratings,
    "a small tree of measurements": partial(sound_models.small_tree, kind=measurements),
    "a small tree of prices": partial(sound_models.small_tree, kind=prices),
    "a small tree of counts": partial(sound_models.small_tree, kind=counts),
    "a true cap": partial(sound_models.with_true_limits, high=60),
    "a true floor of zero": partial(sound_models.with_true_limits, low=40),
    "prices in seven groups": partial(sound_models.in_groups, kind=prices),
    "prices, searched for segments": partial(sound_models.with_features, kind=prices),
    "a running total, by its drift": partial(sound_models.running_total, forecast_by="drift"),
    "a running total, by its trend": partial(sound_models.running_total, forecast_by="trend"),
    "a running total, by its steps": partial(sound_models.running_total, forecast_by="steps"),
    "25 series of unlike size": sound_models.many_series,
    "a forecast, with `time`": forecast,
    "a forecast, without": partial(forecast, with_time=False),
    "a random walk's forecast, with `time`": partial(forecast, persistence=1),
    "a random walk's forecast, without": partial(forecast, persistence=1, with_time=False),
}
EXPECTED = {
    title: SOUND[title]
    for title in (
        "measurements",
        "skewed prices",
        "counts, asked for RMSE",
        "ratings",
        "a small tree of prices",
        "a small tree of counts",
    )
}
STUDIES = {
    **{title: partial(named_first, fault=fault) for title, fault in FAULTS.items()},
    **{f"Sound: {title}": partial(any_finding, kind=kind) for title, kind in SOUND.items()},
    **{
        f"Expected: {title}": partial(held_by_expected, kind=kind)
        for title, kind in EXPECTED.items()
    },
}
