"""Errors that persist over time, in one series and in many. Each study gives MAE, then RMSE."""

from functools import partial

import numpy as np
import scipy.signal

import regscore
from benchmarks.calibration.canaries import ANY, METRICS, share_of

TRIALS = 500
SERIES, TIMES = 40, 120


def persistent(errors, rng, shape, correlation):
    """An AR(1) process along the last axis, with variance 1, once it has settled."""
    shocks = errors.draw(rng, (*shape[:-1], shape[-1] + 200)) * np.sqrt(1 - correlation**2)
    return scipy.signal.lfilter([1], [1, -correlation], shocks)[..., 200:]


def one_series(errors, rng, correlation, n=365):
    return persistent(errors, rng, (2, n), correlation), {"time": np.arange(n)}


def panel(errors, rng, shocks=0.0, lasting=0.0):
    """Each model has shocks of its own that hit all series at once, and series that it is lastingly worse on."""
    miss = persistent(errors, rng, (2, SERIES, TIMES), 0.5) + shocks * persistent(errors, rng, (2, 1, TIMES), 0.7)
    miss *= np.exp(lasting * rng.normal(size=(2, SERIES, 1)))
    series, time = np.divmod(np.arange(SERIES * TIMES), TIMES)
    return miss.reshape(2, -1), {"time": time, "series": series}


def verdict(errors, trials, simulate, wanted=ANY, scale=1.0, leave_out=(), shuffle=False):
    rng, shuffler, found = np.random.default_rng(7), np.random.default_rng(8), []
    for trial in range(trials):
        miss, fields = simulate(errors, rng)
        rows = shuffler.permutation(miss.shape[1]) if shuffle else np.arange(miss.shape[1])
        fields = {name: values[rows] for name, values in fields.items() if name not in leave_out}
        models = {"old": miss[0, rows], "new": scale * miss[1, rows]}
        reply = regscore.compare(np.zeros(len(rows)), models, metrics=METRICS, seed=trial, **fields)
        found.append({(each["metric"], each["verdict"]) for each in reply["comparisons"]})
    return share_of(wanted, found)


def verdict_on_a_share(errors, trials, wanted, scale=1.0):
    """For 40 series with shocks and lasting differences: on a share near two thirds, and on one near 99%."""
    rng, metrics, found = np.random.default_rng(10), ["within@1.4", "within@4.5"], []
    for trial in range(trials):
        miss, fields = _BOTH(errors, rng)
        models = {"old": miss[0], "new": scale * miss[1]}
        reply = regscore.compare(np.zeros(miss.shape[1]), models, metrics=metrics, seed=trial, **fields)
        found.append([each["verdict"] in wanted for each in reply["comparisons"]])
    return dict(zip(metrics, np.mean(found, axis=0), strict=True))


def replies(errors, trials, correlation, n=365, with_time=True):
    rng = np.random.default_rng(9)
    for trial in range(trials):
        miss, fields = one_series(errors, rng, correlation, n)
        yield regscore.evaluate(
            np.zeros(n), miss[0], metrics=METRICS, confidence=0.95, seed=trial, **fields if with_time else {}
        )


def coverage(errors, trials, correlation):
    truth = {"mae": np.abs(persistent(errors, np.random.default_rng(0), (5_000_000,), correlation)).mean(), "rmse": 1}
    found = [reply["intervals"] for reply in replies(errors, trials, correlation)]
    return {
        name: np.mean([each[name]["low"] <= truth[name] <= each[name]["high"] for each in found]) for name in METRICS
    }


def noted(errors, trials, code, **case):
    found = [[note["code"] for note in reply.get("notes", [])] for reply in replies(errors, trials, **case)]
    return {code: np.mean([code in codes for codes in found])}


def _alone(correlation, n=365):
    return partial(one_series, correlation=correlation, n=n)


_BOTH = partial(panel, shocks=1, lasting=0.3)
STUDIES = {
    **{
        f"One series, correlation {each}: a false verdict": partial(verdict, simulate=_alone(each))
        for each in (0, 0.7, 0.9, 0.98)
    },
    "The same at 0.9, with `time` left out": partial(verdict, simulate=_alone(0.9), leave_out=["time"]),
    "The same at 0.7, with 30 rows": partial(verdict, simulate=_alone(0.7, n=30)),
    "40 series with common shocks: a false verdict": partial(verdict, simulate=partial(panel, shocks=1)),
    "40 series with lasting differences": partial(verdict, simulate=partial(panel, lasting=0.3)),
    "40 series with both": partial(verdict, simulate=_BOTH),
    "The same, with the rows shuffled": partial(verdict, simulate=_BOTH, shuffle=True),
    "The same, with `time` and `series` left out": partial(verdict, simulate=_BOTH, leave_out=["time", "series"]),
    "With both fields, on shares near 70% and 99%: a false verdict": partial(verdict_on_a_share, wanted=ANY),
    "On those shares, 50% larger errors are called `worse`": partial(verdict_on_a_share, wanted=["worse"], scale=1.5),
    "Coverage at a correlation of 0.7": partial(coverage, correlation=0.7),
    "Independent errors that are 20% smaller are called `better`": partial(
        verdict, simulate=_alone(0), wanted=["better"], scale=0.8
    ),
    **{
        f"Without `time`, `autocorrelated_errors` at a correlation of {each}": partial(
            noted, code="autocorrelated_errors", correlation=each, with_time=False
        )
        for each in (0, 0.7)
    },
    **{
        f"`persistent_errors` at a correlation of {each}": partial(noted, code="persistent_errors", correlation=each)
        for each in (0.7, 0.98)
    },
}
