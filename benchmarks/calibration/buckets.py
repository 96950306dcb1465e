"""Intervals from buckets, on 20,000 rows at once and as 20 merged shards.

Each study gives MAE, RMSE and R². A simulation gives errors, and any other fields of the request.
"""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.errors import METRICS, TARGET_SD
from benchmarks.calibration.tally import BETTER, Tally, covers, has_verdict

TRIALS = 200
N = 20_000
N_SHARDS = 20
PERIOD = 8
CLUSTER_SIZE = 4
OPTIONS = {"metrics": METRICS, "confidence": 0.95}


def in_any_order(errors, rng):
    return errors.draw(rng, N), {}


def sorted_in_each_shard(errors, rng):
    shards = errors.draw(rng, (N_SHARDS, N // N_SHARDS))
    by_size = np.argsort(abs(shards))
    return np.take_along_axis(shards, by_size, axis=1).ravel(), {}


def sorted_throughout(errors, rng):
    return np.array(sorted(errors.draw(rng, N), key=abs)), {}


def periodic(errors, rng):
    """The same errors, dealt out so that every eighth row has one of the largest."""
    by_size, _ = sorted_throughout(errors, rng)
    size_classes = by_size.reshape(PERIOD, -1)
    return rng.permuted(size_classes, axis=1).T.ravel(), {}


def clusters_over_shards(errors, rng):
    n_clusters = N // CLUSTER_SIZE
    clusters = np.arange(N) % n_clusters
    return errors.draw(rng, n_clusters)[clusters], {"clusters": clusters}


def rows_of(data, rows):
    """Some rows of an array, or of each array in nested dictionaries."""
    if isinstance(data, dict):
        return {name: rows_of(values, rows) for name, values in data.items()}
    return data[rows]


def merge_of_shards(data, seed, **options):
    shards = [rows_of(data, rows) for rows in np.split(np.arange(N), N_SHARDS)]
    summaries = [regscore.summarize(**shard, **OPTIONS, **options) for shard in shards]
    return regscore.merge(summaries, seed=seed)


def coverage(errors, trials, simulate, merged):
    """Of the intervals that are given."""
    rng = np.random.default_rng(12)
    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, N)
        miss, fields = simulate(errors, rng)
        data = {"y_true": y_true, "y_pred": y_true + miss, **fields}
        if merged:
            reply = merge_of_shards(data, seed=trial)
        else:
            reply = regscore.evaluate(**data, **OPTIONS, seed=trial)
        tally.add(covers(reply.get("intervals", {}), errors.truth))
    return tally.shares()


def called_better(errors, trials, merged):
    rng = np.random.default_rng(13)
    tally = Tally()
    for trial in range(trials):
        y_true = rng.normal(0, TARGET_SD, N)
        old, new = y_true + errors.draw_correlated(rng, n_models=2, n=N)
        data = {"y_true": y_true, "models": {"old": old, "new": new}}
        if merged:
            reply = merge_of_shards(data, baseline="old", seed=trial)
        else:
            reply = regscore.compare(**data, **OPTIONS, baseline="old", seed=trial)
        tally.add(has_verdict(reply, BETTER))
    return tally.shares()


def coverage_at_once(simulate):
    return partial(coverage, simulate=simulate, merged=False)


def coverage_merged(simulate):
    return partial(coverage, simulate=simulate, merged=True)


STUDIES = {
    "Coverage, at once": coverage_at_once(in_any_order),
    "Coverage, at once, sorted by error": coverage_at_once(sorted_throughout),
    "Coverage, at once, periodic errors": coverage_at_once(periodic),
    "Coverage, at once, clusters of four": coverage_at_once(clusters_over_shards),
    "Coverage, merged": coverage_merged(in_any_order),
    "Coverage, merged, each shard sorted by error": coverage_merged(sorted_in_each_shard),
    "Coverage, merged, periodic errors": coverage_merged(periodic),
    "Coverage, merged, clusters of four spread over the shards": coverage_merged(
        clusters_over_shards
    ),
    "An equal challenger is called `better`, at once": partial(called_better, merged=False),
    "The same, merged": partial(called_better, merged=True),
}
