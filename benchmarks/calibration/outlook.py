"""Whether `rows_needed` rows settle an undecided outcome.

A trial takes a number of rows, and gives the decision on that many new ones.
"""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.errors import TARGET_SD
from benchmarks.calibration.tally import Tally

TRIALS = 200
FIRST_ROWS = 500
MOST_ROWS = 300_000


def margin(errors, rng, n):
    y_true = rng.normal(0, TARGET_SD, n)
    old, new = y_true + errors.draw_correlated(rng, n_models=2, n=n)
    return regscore.compare(y_true, {"old": old, "new": new}, margin=0.05)["decision"]


def canary(errors, rng, n):
    is_canary = rng.random(n) < 0.2
    y_true = rng.normal(0, TARGET_SD, n)
    y_pred = y_true + errors.draw(rng, n) * np.where(is_canary, 0.85, 1)
    variant = np.where(is_canary, "new", "old")
    return regscore.compare(y_true, y_pred=y_pred, variant=variant, baseline="old")["decision"]


def gate(errors, rng, n):
    rule = f"mae<{1.04 * errors.mean_absolute}"
    reply = regscore.evaluate(np.zeros(n), errors.draw(rng, n), gates=rule, gate_on="interval")
    return reply["decision"]


def settled(errors, trials, trial):
    """Of the trials that give a `rows_needed`. No more than MOST_ROWS are tried."""
    rng = np.random.default_rng(41)
    tally = Tally()
    for _ in range(trials):
        needed = trial(errors, rng, FIRST_ROWS).get("rows_needed")
        if needed is not None:
            outcome = trial(errors, rng, min(needed, MOST_ROWS))["outcome"]
            tally.add({"settled": outcome != "undecided"})
    return tally.shares()


STUDIES = {
    "Equal models, and a margin of 5%": partial(settled, trial=margin),
    "A canary on a fifth of the traffic, with 15% smaller errors": partial(settled, trial=canary),
    "A gate on the interval, 4% above the true MAE": partial(settled, trial=gate),
}
