"""Independent rows, and clusters of them."""

from functools import partial

import numpy as np
import scipy.stats

import regscore
from benchmarks.calibration.errors import METRICS, TARGET_SD
from benchmarks.calibration.tally import BETTER, Tally, covers, has_verdict

TRIALS = 1000


def coverage(errors, trials, n=200, cluster_size=1, declare_clusters=True):
    """The share of 95% intervals that hold each metric's true value."""
    rng = np.random.default_rng(1)
    clusters = np.arange(n) // cluster_size
    options = {"metrics": METRICS, "confidence": 0.95}
    if cluster_size > 1 and declare_clusters:
        options["clusters"] = clusters

    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, n)
        y_pred = y_true + errors.draw(rng, n)[clusters]
        reply = regscore.evaluate(y_true, y_pred, seed=trial, **options)
        tally.add(covers(reply.get("intervals", {}), errors.truth))
    # The first trial may lack an interval, and the table's order must not depend on that.
    shares = tally.shares()
    return {metric: shares[metric] for metric in METRICS}


def scores(y_true, miss, axis):
    """METRICS, in the form that scipy's bootstrap takes."""
    mae = np.mean(abs(miss), axis)
    mse = np.mean(miss * miss, axis)
    r2 = 1 - mse / np.var(y_true, axis)
    return np.stack([mae, np.sqrt(mse), r2])


def percentile_coverage(errors, trials, n=200):
    """The coverage of scipy's plain percentile interval, on the same data."""
    rng = np.random.default_rng(1)
    resampler = np.random.default_rng(2)
    tally = Tally()
    for _ in range(trials):
        y_true = rng.normal(0, TARGET_SD, n)
        miss = errors.draw(rng, n)
        result = scipy.stats.bootstrap(
            (y_true, miss),
            scores,
            paired=True,
            n_resamples=1000,
            method="percentile",
            rng=resampler,
        )
        lows, highs = result.confidence_interval
        for metric, low, high in zip(METRICS, lows, highs, strict=True):
            tally.add({metric: low <= errors.truth[metric] <= high})
    return tally.shares()


def called_better(errors, trials, challengers=1, scale=1.0, n=200):
    """How often any challenger is called better. Its errors are `scale` times the baseline's."""
    rng = np.random.default_rng(3)
    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, n)
        misses = errors.draw_correlated(rng, n_models=1 + challengers, n=n)
        misses[1:] *= scale
        models = {str(number): y_true + miss for number, miss in enumerate(misses)}
        reply = regscore.compare(y_true, models, metrics=METRICS, seed=trial)
        tally.add(has_verdict(reply, BETTER))
    return tally.shares()


def switched(errors, trials, n=200, scale=1.0):
    """How often a challenger is recommended, by the four default metrics."""
    rng = np.random.default_rng(15)
    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, n)
        of_old, of_new = errors.draw_correlated(rng, n_models=2, n=n)
        models = {"old": y_true + of_old, "new": y_true + scale * of_new}
        reply = regscore.compare(y_true, models, seed=trial)
        tally.add({"switch": reply["recommendation"]["action"] == "switch"})
    return tally.shares()


def best_is_certain(errors, trials, n=200):
    """Among five equal models with independent errors."""
    rng = np.random.default_rng(14)
    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, n)
        misses = errors.draw(rng, (5, n))
        models = {str(number): y_true + miss for number, miss in enumerate(misses)}
        reply = regscore.compare(y_true, models, metrics="mae", seed=trial)
        tally.add({"mae": reply["best"]["certain"]})
    return tally.shares()


STUDIES = {
    "Coverage": coverage,
    "Coverage of a plain percentile interval": percentile_coverage,
    "Coverage with clusters of four identical errors": partial(coverage, cluster_size=4),
    "The same, with `clusters` left out": partial(coverage, cluster_size=4, declare_clusters=False),
    "Coverage at 30 rows": partial(coverage, n=30),
    "Coverage at 10 rows": partial(coverage, n=10),
    "An equal challenger is called `better`": called_better,
    "Any of five equal challengers is called `better`": partial(called_better, challengers=5),
    "A challenger with 15% smaller errors is called `better`": partial(called_better, scale=0.85),
    "An equal challenger gets `switch`, by the four default metrics": switched,
    "One with 15% smaller errors gets `switch`": partial(switched, scale=0.85),
    "The `best` of five equal models is `certain` (MAE)": best_is_certain,
}
