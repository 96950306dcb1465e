"""Errors that persist over time, in one series and in many.

Each study gives MAE, then RMSE. A simulation gives two models' errors, and the fields that say
which series and time a row belongs to.
"""

from functools import partial

import numpy as np
import scipy.signal

import regscore
from benchmarks.calibration.tally import (
    ANY_VERDICT,
    BETTER,
    WORSE,
    Tally,
    covers,
    has_verdict,
)

TRIALS = 300
METRICS = ("mae", "rmse")
N_SERIES = 40
N_TIMES = 120
STEPS_TO_SETTLE = 200
# On a panel's errors, these are shares near two thirds and near 99%.
SHARES = ("within@1.4", "within@4.5")


def persistent(errors, rng, shape, correlation):
    """An AR(1) process along the last axis, with variance 1, once it has settled."""
    *other_axes, n_steps = shape
    shocks = errors.draw(rng, (*other_axes, STEPS_TO_SETTLE + n_steps))
    shocks *= np.sqrt(1 - correlation**2)
    process = scipy.signal.lfilter([1], [1, -correlation], shocks)
    return process[..., STEPS_TO_SETTLE:]


def one_series(errors, rng, correlation, n=365):
    return persistent(errors, rng, (2, n), correlation), {"time": np.arange(n)}


def panel(errors, rng, shocks=0.0, lasting=0.0):
    """Each model has `shocks` that hit all series at once, and `lasting` weaknesses on some."""
    of_each_series = persistent(errors, rng, (2, N_SERIES, N_TIMES), correlation=0.5)
    of_all_series = persistent(errors, rng, (2, 1, N_TIMES), correlation=0.7)
    weakness = np.exp(lasting * rng.normal(size=(2, N_SERIES, 1)))
    misses = (of_each_series + shocks * of_all_series) * weakness
    series, time = np.divmod(np.arange(N_SERIES * N_TIMES), N_TIMES)
    return misses.reshape(2, -1), {"time": time, "series": series}


panel_with_both = partial(panel, shocks=1, lasting=0.3)


def verdict(
    errors,
    trials,
    simulate,
    wanted=ANY_VERDICT,
    scale=1.0,
    leave_out=(),
    shuffle=False,
    metrics=METRICS,
    seed=7,
):
    """How often a challenger whose errors are `scale` times as large gets a wanted verdict."""
    rng = np.random.default_rng(seed)
    shuffler = np.random.default_rng(8)
    tally = Tally()
    for trial in range(trials):
        (old, new), fields = simulate(errors, rng)
        n = len(old)
        rows = shuffler.permutation(n) if shuffle else np.arange(n)
        fields = {name: values[rows] for name, values in fields.items() if name not in leave_out}
        models = {"old": old[rows], "new": scale * new[rows]}
        reply = regscore.compare(np.zeros(n), models, metrics=metrics, seed=trial, **fields)
        tally.add(has_verdict(reply, wanted))
    return tally.shares()


def coverage(errors, trials, correlation):
    """Of the intervals that are given."""
    long_run = persistent(errors, np.random.default_rng(0), (5_000_000,), correlation)
    truth = {"mae": np.abs(long_run).mean(), "rmse": 1}
    rng = np.random.default_rng(9)
    tally = Tally()
    for trial in range(trials):
        (miss, _), fields = one_series(errors, rng, correlation)
        reply = regscore.evaluate(
            np.zeros(len(miss)), miss, metrics=METRICS, confidence=0.95, seed=trial, **fields
        )
        tally.add(covers(reply.get("intervals", {}), truth))
    return tally.shares()


def verdict_on_one_series(correlation, n=365, **case):
    return partial(verdict, simulate=partial(one_series, correlation=correlation, n=n), **case)


verdict_on_both = partial(verdict, simulate=panel_with_both)
verdict_on_shares = partial(verdict_on_both, metrics=SHARES, seed=10)
has_no_interval = partial(verdict_on_one_series, wanted=("undefined",))

STUDIES = {
    "One series, correlation 0: a false verdict": verdict_on_one_series(0),
    "One series, correlation 0.7: a false verdict": verdict_on_one_series(0.7),
    "One series, correlation 0.9: a false verdict": verdict_on_one_series(0.9),
    "One series, correlation 0.98: a false verdict": verdict_on_one_series(0.98),
    "The same at 0.7, with 30 rows": verdict_on_one_series(0.7, n=30),
    "40 series with common shocks: a false verdict": partial(
        verdict, simulate=partial(panel, shocks=1)
    ),
    "40 series with lasting differences": partial(verdict, simulate=partial(panel, lasting=0.3)),
    "40 series with both": verdict_on_both,
    "The same, with the rows shuffled": partial(verdict_on_both, shuffle=True),
    "The same, with `time` and `series` left out": partial(
        verdict_on_both, leave_out=["time", "series"]
    ),
    "With both fields, on shares near 70% and 99%: a false verdict": verdict_on_shares,
    "On those shares, 50% larger errors are called `worse`": partial(
        verdict_on_shares, wanted=WORSE, scale=1.5
    ),
    "Coverage at a correlation of 0.7": partial(coverage, correlation=0.7),
    "Independent errors that are 20% smaller are called `better`": verdict_on_one_series(
        0, wanted=BETTER, scale=0.8
    ),
    "No interval is given at a correlation of 0.7": has_no_interval(0.7),
    "The same at 0.9": has_no_interval(0.9),
    "The same at 0.98": has_no_interval(0.98),
}
