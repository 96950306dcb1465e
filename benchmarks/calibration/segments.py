"""Weak segments in 5,000 rows of 10 features.

A planted one has 5% of the rows, with doubled errors.
"""

from functools import partial

import numpy as np

import regscore

TRIALS = 300
N = 5_000
LABELS_OF_CATEGORY = {"shop": 20, "region": 4, "device": 2}
# The Jaccard index from which a segment counts as the planted one.
LEAST_OVERLAP = 0.6


def features_of(rng, n=N):
    features = {f"x{number}": rng.normal(size=n) for number in range(4)}
    features["price"] = rng.lognormal(size=n)
    features["age"] = rng.integers(18, 90, n)
    is_missing = rng.random(n) < 0.1
    features["gappy"] = np.where(is_missing, np.nan, rng.random(n))
    for name, n_labels in LABELS_OF_CATEGORY.items():
        features[name] = rng.integers(0, n_labels, n).astype(str)
    return features


def meets(column, condition):
    if "range" in condition:
        low, high = condition["range"]
        low = -np.inf if low is None else low
        high = np.inf if high is None else high
        return (column >= low) & (column < high)
    if column.dtype.kind == "f":
        # The only value that a condition names in such a column is the missing one.
        return np.isnan(column)
    return np.isin(column, condition["values"])


def selected(features, where):
    """The rows that a reply's conditions select."""
    masks = [meets(features[condition["feature"]], condition) for condition in where]
    return np.all(masks, axis=0)


def a_category(features, rng):
    return features["shop"] == "7"


def a_pair_of_conditions(features, rng):
    return (features["region"] == "1") & (features["age"] >= 76)


def a_pair_of_ranges(features, rng):
    return (features["x0"] > 0.76) & (features["x1"] < -0.76)


def a_range(features, rng):
    start = rng.uniform(0, 0.95)
    low, high = np.quantile(features["price"], [start, start + 0.05])
    return (features["price"] >= low) & (features["price"] < high)


def search(features, miss, baseline_miss=None, **options):
    """The segments where a model is weak, or weaker than a baseline."""
    options |= {"features": features, "segments": 3, "metrics": "mae"}
    y_true = np.zeros(len(miss))
    if baseline_miss is None:
        return regscore.evaluate(y_true, miss, **options)["segments"]
    models = {"old": baseline_miss, "new": miss}
    return regscore.compare(y_true, models, resamples=1, **options)["segments"]


def found(errors, trials, plant, compared=False):
    """How often the first segment is the planted one."""
    rng = np.random.default_rng(10)
    hits = 0
    for trial in range(trials):
        features = features_of(rng)
        planted = plant(features, rng)
        miss = errors.draw(rng, N) * np.where(planted, 2, 1)
        baseline_miss = errors.draw(rng, N) if compared else None
        segments = search(features, miss, baseline_miss, seed=trial)
        if segments:
            rows = selected(features, segments[0]["where"])
            hits += (rows & planted).sum() >= LEAST_OVERLAP * (rows | planted).sum()
    return {"found": hits / trials}


def listed(errors, trials, cluster_size=1, declared=True, compared=False):
    """How often any segment is listed, with nothing planted.

    The rows of a cluster share their features and the size of their errors.
    """
    rng = np.random.default_rng(11)
    clusters = np.arange(N) // cluster_size
    is_clustered = cluster_size > 1
    options = {"clusters": clusters} if is_clustered and declared else {}
    log_size_sd = 0.5 if is_clustered else 0
    alarms = 0
    for trial in range(trials):
        features = {name: column[clusters] for name, column in features_of(rng).items()}
        miss = errors.draw(rng, N)
        miss *= np.exp(log_size_sd * rng.normal(size=N)[clusters])
        baseline_miss = errors.draw(rng, N) if compared else None
        if search(features, miss, baseline_miss, seed=trial, **options):
            alarms += 1
    return {"listed": alarms / trials}


STUDIES = {
    "A planted category is found": partial(found, plant=a_category),
    "A pair of conditions": partial(found, plant=a_pair_of_conditions),
    "A pair of ranges": partial(found, plant=a_pair_of_ranges),
    "A range": partial(found, plant=a_range),
    "A category where a challenger is worse": partial(found, plant=a_category, compared=True),
    "With nothing planted, any segment is listed": listed,
    "The same for equal models": partial(listed, compared=True),
    "The same with clusters of 25": partial(listed, cluster_size=25),
    "The same, with `clusters` left out": partial(listed, cluster_size=25, declared=False),
}
