"""Repeated cross-validation, whose rows come several times, and ordinary sets that could be taken for it."""

from functools import partial

import numpy as np

import regscore

TRIALS = 1000
FOLDS = 5


def cross_validation(errors, rng, repeats=5, ratings=False, shuffled=False):
    """Two linear models that are equally good: each sees one of two features of equal worth."""
    n = int(rng.integers(50, 300))
    features = rng.normal(size=(2, n))
    y = features.sum(axis=0) + errors.draw(rng, n)
    y = np.round(y + 3).clip(1, 5) if ratings else y
    rows, predicted = [], []
    for _ in range(repeats):
        for held_out in np.array_split(rng.permutation(n), FOLDS):
            fits = [np.polyfit(np.delete(x, held_out), np.delete(y, held_out), 1) for x in features]
            rows.append(held_out)
            predicted.append([np.polyval(fit, x[held_out]) for fit, x in zip(fits, features, strict=True)])
    order = rng.permutation(n * repeats) if shuffled else slice(None)
    rows, (old, new) = np.concatenate(rows)[order], np.concatenate(predicted, axis=1)[:, order]
    return y[rows], {"old": old, "new": new}, rows


def ordinary(errors, rng, values):
    """Of a round number of rows, as test sets often are."""
    y = values(errors.draw(rng, int(rng.choice([20, 50, 60, 100, 200, 1000]))))
    return y, {"old": y + rng.normal(size=len(y))}, None


def noted(errors, trials, simulations):
    rng, shares = np.random.default_rng(20), {}
    for name, simulate in enumerate(simulations):
        sets = (simulate(errors, rng) for _ in range(trials))
        replies = (regscore.evaluate(y, models["old"], confidence=0.95, resamples=1) for y, models, _ in sets)
        shares[name] = np.mean([any(note["code"] == "repeated_rows" for note in each["notes"]) for each in replies])
    return shares


def verdict(errors, trials):
    rng, found = np.random.default_rng(21), []
    for trial in range(trials):
        y, models, rows = cross_validation(errors, rng)
        replies = (regscore.compare(y, models, metrics="mae", seed=trial, clusters=each) for each in (None, rows))
        found.append([reply["comparisons"][0]["verdict"] != "inconclusive" for reply in replies])
    return dict(enumerate(np.mean(found, axis=0)))


def _repeated(**case):
    return partial(noted, simulations=[partial(cross_validation, repeats=each, **case) for each in (2, 3, 5, 10)])


_ROUNDINGS = (lambda y: y.round(1), lambda y: (y + 3.5).round().clip(1, 5), lambda y: (y > 0) * 1.0)
STUDIES = {
    "Five repeats: a false verdict without `clusters`, and with it": verdict,
    "The note, for 2, 3, 5 and 10 shuffled repeats": _repeated(shuffled=True),
    "The same for ratings from 1 to 5": _repeated(shuffled=True, ratings=True),
    "The same for ratings, one repeat after another": _repeated(ratings=True),
    "The note on ordinary sets: rounded numbers, ratings, and 0 or 1": partial(
        noted, simulations=[partial(ordinary, values=each) for each in _ROUNDINGS]
    ),
}
