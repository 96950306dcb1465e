"""Rows that depend on each other, compared with no option and no field that says so.

A simulation gives the truth, and the predictions of two models. Each study gives how often there
is a verdict on MAE, and on RMSE.
"""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.errors import TARGET_SD
from benchmarks.calibration.forecasts import persistent
from benchmarks.calibration.repeats import cross_validation
from benchmarks.calibration.tally import ANY_VERDICT, BETTER, Tally, has_verdict

TRIALS = 500


def with_truth(rng, misses):
    y_true = rng.normal(0, TARGET_SD, misses.shape[1])
    return y_true, y_true + misses


def independent(errors, rng, scale=1.0, n=200):
    misses = errors.draw_correlated(rng, n_models=2, n=n)
    misses[1] *= scale
    return with_truth(rng, misses)


def sorted_by_truth(errors, rng, scale=1.0, n=200):
    """Both models shrink towards the mean, so their errors follow the truth."""
    signal = rng.normal(0, TARGET_SD, n)
    y_true = signal + errors.draw(rng, n)
    predictions = signal + rng.normal(size=(2, n)) * [[1], [scale]]
    order = np.argsort(y_true)
    return y_true[order], predictions[:, order]


def lasting(errors, rng, correlation, n=365, noise=0.0):
    """`noise` adds errors that do not last, which hide those that do."""
    misses = persistent(errors, rng, (2, n), correlation)
    return with_truth(rng, misses + noise * errors.draw(rng, (2, n)))


def customers(errors, rng, rows_each, n=400, noise=0.5):
    """Each model has an error for each customer, and a smaller one for each row."""
    of_customers = errors.draw(rng, (2, n // rows_each)).repeat(rows_each, axis=1)
    return with_truth(rng, of_customers + noise * errors.draw(rng, of_customers.shape))


def repeated(errors, rng, **case):
    y_true, models, _ = cross_validation(errors, rng, **case)
    return y_true, list(models.values())


def verdict(errors, trials, simulate, wanted=ANY_VERDICT):
    rng = np.random.default_rng(40)
    tally = Tally()
    for _ in range(trials):
        y_true, (old, new) = simulate(errors, rng)
        found = has_verdict(regscore.compare(y_true, {"old": old, "new": new}), wanted)
        tally.add({"mae": found["mae"], "rmse": found["rmse"]})
    return tally.shares()


def false_verdict(simulate, **case):
    return partial(verdict, simulate=partial(simulate, **case))


def gain_is_found(simulate, **case):
    return partial(verdict, simulate=partial(simulate, **case), wanted=BETTER)


STUDIES = {
    "Independent rows": false_verdict(independent),
    "Independent rows, sorted by the truth": false_verdict(sorted_by_truth),
    "Errors with a correlation of 0.3 from row to row": false_verdict(lasting, correlation=0.3),
    "A correlation of 0.7": false_verdict(lasting, correlation=0.7),
    "A correlation of 0.9": false_verdict(lasting, correlation=0.9),
    "A correlation of 0.98": false_verdict(lasting, correlation=0.98),
    "A correlation of 0.98, under as much noise": false_verdict(lasting, correlation=0.98, noise=1),
    "A correlation of 0.7, in 60 rows": false_verdict(lasting, correlation=0.7, n=60),
    "Four rows of each customer together": false_verdict(customers, rows_each=4),
    "Twenty rows of each customer together": false_verdict(customers, rows_each=20),
    "Five repeats of cross-validation": false_verdict(repeated),
    "The same, shuffled": false_verdict(repeated, shuffled=True),
    "The same for ratings from 1 to 5, in order": false_verdict(repeated, ratings=True),
    "Independent errors that are 15% smaller are `better`": gain_is_found(independent, scale=0.85),
}
