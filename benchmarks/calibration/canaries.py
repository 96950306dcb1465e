"""Variants on rows of their own, with 90% of the traffic on the champion.

Each study gives MAE, then RMSE. `scale` multiplies the canary's errors.
"""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.tally import ANY_VERDICT, BETTER, WORSE, Tally, has_verdict

TRIALS = 100
METRICS = ("mae", "rmse")
CANARY_SHARE = 0.1
N_LOOKS = 30
ROWS_OF_A_LOOK = 500
# So few keep the study quick, and only add noise to each look.
RESAMPLES_OF_A_LOOK = 200
RAMP_STAGES = 5


def compare(miss, is_canary, **options):
    return regscore.compare(
        np.zeros(len(miss)),
        y_pred=miss,
        variant=is_canary.astype(int),
        baseline="0",
        metrics=METRICS,
        **options,
    )


def one_look(errors, trials, wanted, scale=1.0, n_canary=200, **options):
    rng = np.random.default_rng(4)
    n = round(n_canary / CANARY_SHARE)
    is_canary = np.arange(n) < n_canary
    tally = Tally()
    for trial in range(trials):
        miss = errors.draw(rng, n) * np.where(is_canary, scale, 1)
        tally.add(has_verdict(compare(miss, is_canary, seed=trial, **options), wanted))
    return tally.shares()


def ever_has_verdict(miss, is_canary, wanted, **options):
    """By metric, whether any look at the rows so far gives a wanted verdict."""
    seen = dict.fromkeys(METRICS, False)
    for end in range(ROWS_OF_A_LOOK, len(miss) + 1, ROWS_OF_A_LOOK):
        rows = slice(end)
        reply = compare(miss[rows], is_canary[rows], resamples=RESAMPLES_OF_A_LOOK, **options)
        for metric, found in has_verdict(reply, wanted).items():
            seen[metric] |= found
        if all(seen.values()):
            break
    return seen


def many_looks(errors, trials, wanted, scale=1.0, cluster_size=1, **options):
    rng = np.random.default_rng(5)
    n = N_LOOKS * ROWS_OF_A_LOOK
    n_clusters = n // cluster_size
    tally = Tally()
    for trial in range(trials):
        is_canary = np.repeat(rng.random(n_clusters) < CANARY_SHARE, cluster_size)
        miss = np.repeat(errors.draw(rng, n_clusters), cluster_size)
        miss *= np.where(is_canary, scale, 1)
        seen = ever_has_verdict(miss, is_canary, wanted, seed=trial, **options)
        tally.add(seen)
    return tally.shares()


def ramp(errors, trials, field=None, n=10_000, scale=1.0):
    """The canary's share goes from 10% to 50% while both models' errors grow by 30%.

    That happens smoothly unless the request's `field` is "strata", and then in five stages.
    """
    rng = np.random.default_rng(6)
    time = np.arange(n)
    stage = time * RAMP_STAGES // n
    progress = stage / (RAMP_STAGES - 1) if field == "strata" else time / n
    fields = {None: {}, "strata": {"strata": stage}, "time": {"time": time}}[field]

    tally = Tally()
    for trial in range(trials):
        is_canary = rng.random(n) < CANARY_SHARE + 0.4 * progress
        miss = errors.draw(rng, n) * (1 + 0.3 * progress) * np.where(is_canary, scale, 1)
        reply = compare(miss, is_canary, seed=trial, **fields)
        tally.add(has_verdict(reply, ANY_VERDICT))
    return tally.shares()


def easier_traffic(errors, trials, wanted, n=10_000, scale=1.0):
    """Half the rows have doubled errors, and the canary gets 5% of those and 15% of the rest."""
    rng = np.random.default_rng(7)
    tally = Tally()
    for trial in range(trials):
        is_hard = rng.random(n) < 0.5
        is_canary = rng.random(n) < np.where(is_hard, 0.05, 0.15)
        miss = errors.draw(rng, n) * np.where(is_hard, 2, 1) * np.where(is_canary, scale, 1)
        reply = compare(miss, is_canary, groups=is_hard.astype(int), seed=trial)
        tally.add(has_verdict(reply, wanted))
    return tally.shares()


planned_look = partial(one_look, wanted=BETTER, sequential=False)
false_verdict_in_any_look = partial(many_looks, wanted=ANY_VERDICT)

STUDIES = {
    "An equal canary ever gets a verdict in 30 looks": false_verdict_in_any_look,
    "The same with four rows of each customer together": partial(
        false_verdict_in_any_look, cluster_size=4
    ),
    "10% larger errors are found `worse` in 30 looks": partial(many_looks, wanted=WORSE, scale=1.1),
    "An equal canary gets a verdict on a ramp, in a log's order": ramp,
    "The same with `strata`": partial(ramp, field="strata"),
    "The same with `time`": partial(ramp, field="time"),
    "20% smaller errors get a verdict on a ramp, in a log's order": partial(ramp, scale=0.8),
    "An equal canary that gets mostly the easy one of two `groups` gets a verdict": partial(
        easier_traffic, wanted=ANY_VERDICT
    ),
    "The same with 20% smaller errors is `better`": partial(
        easier_traffic, wanted=BETTER, scale=0.8
    ),
    "A canary of 200 rows with 20% smaller errors is `better`": partial(
        one_look, wanted=BETTER, scale=0.8
    ),
    "The same with `sequential=false`": partial(planned_look, scale=0.8),
    "With `sequential=false`, an equal canary of 200 rows is `better`": planned_look,
    "The same with 30 rows": partial(planned_look, n_canary=30),
}
