"""Repeated cross-validation, whose rows come several times, and sets that could be taken for it.

A simulation gives the truth, predictions by model, and the case that each row is about.
"""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.tally import Tally, has_note

TRIALS = 300
FOLDS = 5
ROUND_SIZES = [20, 50, 60, 100, 200, 1000]
ROUNDINGS = {
    "tenths": lambda y: y.round(1),
    "ratings": lambda y: (y + 3.5).round().clip(1, 5),
    "0 or 1": lambda y: (y > 0) * 1.0,
}


def predict_held_out(x, y, held_out):
    line = np.polyfit(np.delete(x, held_out), np.delete(y, held_out), deg=1)
    return np.polyval(line, x[held_out])


def cross_validation(errors, rng, repeats=5, ratings=False, shuffled=False):
    """Two linear models that are equally good: each sees one of two features of equal worth."""
    n = int(rng.integers(50, 300))
    features = rng.normal(size=(2, n))
    y = features.sum(axis=0) + errors.draw(rng, n)
    if ratings:
        y = np.round(y + 3).clip(1, 5)

    folds = []
    for _ in range(repeats):
        folds += np.array_split(rng.permutation(n), FOLDS)
    order = rng.permutation(n * repeats) if shuffled else slice(None)

    models = {}
    for name, x in zip(("old", "new"), features, strict=True):
        predictions = [predict_held_out(x, y, fold) for fold in folds]
        models[name] = np.concatenate(predictions)[order]
    cases = np.concatenate(folds)[order]
    return y[cases], models, cases


def ordinary(errors, rng, rounding):
    """Of a round number of rows, as test sets often are."""
    n = int(rng.choice(ROUND_SIZES))
    y = rounding(errors.draw(rng, n))
    return y, {"old": y + rng.normal(size=n)}, np.arange(n)


def noted(errors, trials, simulations):
    """By simulation, how often the reply says that rows are repeated."""
    rng = np.random.default_rng(20)
    tally = Tally()
    for name, simulate in simulations.items():
        for _ in range(trials):
            y, models, _ = simulate(errors, rng)
            reply = regscore.evaluate(y, models["old"], confidence=0.95, resamples=1)
            tally.add({name: has_note(reply, "repeated_rows")})
    return tally.shares()


def noted_on_repeats(errors, trials, **case):
    simulations = {
        repeats: partial(cross_validation, repeats=repeats, **case) for repeats in (2, 3, 5, 10)
    }
    return noted(errors, trials, simulations)


def noted_on_ordinary_sets(errors, trials):
    simulations = {
        name: partial(ordinary, rounding=rounding) for name, rounding in ROUNDINGS.items()
    }
    return noted(errors, trials, simulations)


STUDIES = {
    "Found in 2, 3, 5 and 10 shuffled repeats": partial(noted_on_repeats, shuffled=True),
    "The same for ratings from 1 to 5": partial(noted_on_repeats, shuffled=True, ratings=True),
    "The same for ratings, one repeat after another": partial(noted_on_repeats, ratings=True),
    "Found in ordinary sets: rounded numbers, ratings, and 0 or 1": noted_on_ordinary_sets,
}
