"""Who is tied for best among five models, and verdicts that rest on many series at a few times."""

from functools import partial

import numpy as np

import regscore

TRIALS = 1000
SERIES, STEPS = 189, 8


def tied_for_best(errors, trials, scales, correlation=0.0, n=500):
    """How often the first model is in the set, the second, and the last. The third is the baseline."""
    rng, found = np.random.default_rng(30), []
    for trial in range(trials):
        misses = np.sqrt(correlation) * errors.draw(rng, n) + np.sqrt(1 - correlation) * errors.draw(rng, (5, n))
        models = {str(at): scale * misses[at] for at, scale in enumerate(scales)}
        ranking = regscore.compare(np.zeros(n), models, baseline="2", metrics="mae", seed=trial)["ranking"]
        tied = {each["model"] for each in ranking if each["tied_for_best"]}
        found.append([name in tied for name in "014"])
    return dict(enumerate(np.mean(found, axis=0)))


def holdout(errors, trials, scale=1.0, shocks=0.0, n_series=SERIES):
    """How often there is a verdict on all rows, and at the first horizon. Series differ in size, and suit one model."""
    rng, (series, time), found = np.random.default_rng(31), np.divmod(np.arange(n_series * STEPS), STEPS), []
    for trial in range(trials):
        misses = errors.draw(rng, (2, n_series, STEPS)) + shocks * rng.normal(size=(2, 1, STEPS))
        misses *= np.exp(0.5 * rng.normal(size=(n_series, 1)) + 0.3 * rng.normal(size=(2, n_series, 1)))
        models = {"old": misses[0].ravel(), "new": scale * misses[1].ravel()}
        options = {"series": series, "time": time, "by": "horizon", "metrics": "mae", "resamples": 400, "seed": trial}
        reply = regscore.compare(np.zeros(len(time)), models, **options)
        found.append([each["comparisons"][0]["verdict"] in ("better", "worse") for each in (reply, reply["groups"][0])])
    return dict(enumerate(np.mean(found, axis=0)))


_TWO_BEST = partial(tied_for_best, scales=(1, 1, 1.1, 1.2, 1.3))
STUDIES = {
    "Tied for best: each of two equally best, and one with 30% larger errors": _TWO_BEST,
    "The same, with errors that have a correlation of 0.8": partial(_TWO_BEST, correlation=0.8),
    "The same, with all five equal": partial(tied_for_best, scales=[1] * 5),
    "189 series, 8 times: a false verdict on all rows, and at one horizon": holdout,
    "The same with 12 series": partial(holdout, n_series=12),
    "The same with 189, where each model has shocks that hit all series": partial(holdout, shocks=0.5),
    "With 189, a verdict on 20% smaller errors": partial(holdout, scale=0.8),
}
