"""Independent rows, and clusters of them."""

from collections import Counter, defaultdict

import numpy as np
import scipy.stats

import regscore
from benchmarks.calibration.errors import METRICS, TARGET_SD

TRIALS = 2000


def coverage(errors, trials, n=200, cluster_size=1, declare_clusters=True):
    """The share of 95% intervals that hold each metric's true value."""
    rng, covered = np.random.default_rng(1), defaultdict(list)
    clusters = np.arange(n) // cluster_size
    options = {"clusters": clusters} if cluster_size > 1 and declare_clusters else {}
    for trial in range(trials):
        y = rng.normal(0, TARGET_SD, n)
        p = y + errors.draw(rng, n)[clusters]
        intervals = regscore.evaluate(y, p, metrics=METRICS, confidence=0.95, seed=trial, **options).get(
            "intervals", {}
        )
        for name, interval in intervals.items():
            covered[name].append(interval["low"] <= errors.truth[name] <= interval["high"])
    return {name: np.mean(covered[name]) for name in METRICS}


def percentile_coverage(errors, trials, n=200):
    """The same for scipy's plain percentile interval, on the same data."""
    rng, resampler, covered = np.random.default_rng(1), np.random.default_rng(2), np.zeros(3)

    def scores(y, e, axis):
        mse = np.mean(e * e, axis)
        return np.stack([np.mean(abs(e), axis), np.sqrt(mse), 1 - mse / np.var(y, axis)])

    for _ in range(trials):
        data = rng.normal(0, TARGET_SD, n), errors.draw(rng, n)
        result = scipy.stats.bootstrap(data, scores, paired=True, n_resamples=1000, method="percentile", rng=resampler)
        truth = np.array(list(errors.truth.values()))
        covered += (result.confidence_interval.low <= truth) & (truth <= result.confidence_interval.high)
    return dict(zip(METRICS, covered / trials, strict=True))


def called_better(errors, trials, challengers=1, scale=1.0, n=200):
    """How often any challenger is called better. Its errors are `scale` times the baseline's, correlated 0.8."""
    rng, better = np.random.default_rng(3), Counter()
    for trial in range(trials):
        y = rng.normal(0, TARGET_SD, n)
        misses = np.sqrt(0.8) * errors.draw(rng, n) + np.sqrt(0.2) * errors.draw(rng, (1 + challengers, n))
        models = {str(at): y + miss * (scale if at else 1) for at, miss in enumerate(misses)}
        comparisons = regscore.compare(y, models, metrics=METRICS, seed=trial)["comparisons"]
        better.update({each["metric"] for each in comparisons if each["verdict"] == "better"})
    return {name: better[name] / trials for name in METRICS}


def switched(errors, trials, n=200):
    """How often an equal challenger is recommended, by the four default metrics."""
    rng, actions = np.random.default_rng(15), Counter()
    for trial in range(trials):
        y = rng.normal(0, TARGET_SD, n)
        old, new = y + np.sqrt(0.8) * errors.draw(rng, n) + np.sqrt(0.2) * errors.draw(rng, (2, n))
        actions[regscore.compare(y, {"old": old, "new": new}, seed=trial)["recommendation"]["action"]] += 1
    return {"switch": actions["switch"] / trials}


def best_is_certain(errors, trials, n=200):
    """Among five equal models with independent errors."""
    rng, certain = np.random.default_rng(14), Counter()
    for trial in range(trials):
        y = rng.normal(0, TARGET_SD, n)
        models = {str(at): y + miss for at, miss in enumerate(errors.draw(rng, (5, n)))}
        certain["mae"] += regscore.compare(y, models, metrics="mae", seed=trial)["best"]["certain"]
    return {"mae": certain["mae"] / trials}


STUDIES = {
    "Coverage": coverage,
    "Coverage of a plain percentile interval": percentile_coverage,
    "Coverage with clusters of four identical errors": lambda *given: coverage(*given, cluster_size=4),
    "The same, with `clusters` left out": lambda *given: coverage(*given, cluster_size=4, declare_clusters=False),
    "Coverage at 30 rows": lambda *given: coverage(*given, n=30),
    "Coverage at 10 rows": lambda *given: coverage(*given, n=10),
    "An equal challenger is called `better`": called_better,
    "Any of five equal challengers is called `better`": lambda *given: called_better(*given, challengers=5),
    "A challenger with 15% smaller errors is called `better`": lambda *given: called_better(*given, scale=0.85),
    "An equal challenger gets `switch`, by the four default metrics": switched,
    "The `best` of five equal models is `certain` (MAE)": best_is_certain,
}
