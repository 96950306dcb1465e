"""Who is tied for best among five models, and verdicts that rest on many series at a few times."""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.tally import ANY_VERDICT, Tally, has_verdict

TRIALS = 300
N_SERIES = 189
N_STEPS = 8
MODELS = ("first", "second", "third", "fourth", "last")


def tied_for_best(errors, trials, scales, correlation=0.0, n=500):
    """How often the first model is tied for best, the second, and the last."""
    rng = np.random.default_rng(30)
    tally = Tally()
    for trial in range(trials):
        misses = errors.draw_correlated(rng, len(MODELS), n, correlation)
        models = {
            name: scale * miss for name, scale, miss in zip(MODELS, scales, misses, strict=True)
        }
        reply = regscore.compare(np.zeros(n), models, baseline="third", metrics="mae", seed=trial)
        is_tied = {entry["model"]: entry["tied_for_best"] for entry in reply["ranking"]}
        tally.add({name: is_tied[name] for name in ("first", "second", "last")})
    return tally.shares()


def holdout_errors(errors, rng, n_series, shocks):
    """Two models' errors, one series after another. Series differ in size, and suit one model."""
    of_each_series = errors.draw(rng, (2, n_series, N_STEPS))
    of_all_series = shocks * rng.normal(size=(2, 1, N_STEPS))
    log_size = 0.5 * rng.normal(size=(n_series, 1))
    log_weakness = 0.3 * rng.normal(size=(2, n_series, 1))
    misses = (of_each_series + of_all_series) * np.exp(log_size + log_weakness)
    return misses.reshape(2, -1)


def holdout(errors, trials, scale=1.0, shocks=0.0, n_series=N_SERIES):
    """How often there is a verdict on all rows, and at the first horizon."""
    rng = np.random.default_rng(31)
    series, time = np.divmod(np.arange(n_series * N_STEPS), N_STEPS)
    tally = Tally()
    for trial in range(trials):
        old, new = holdout_errors(errors, rng, n_series, shocks)
        reply = regscore.compare(
            np.zeros(len(time)),
            {"old": old, "new": scale * new},
            series=series,
            time=time,
            by="horizon",
            metrics="mae",
            resamples=400,
            seed=trial,
        )
        on_all_rows = has_verdict(reply, ANY_VERDICT)["mae"]
        at_first_horizon = has_verdict(reply["groups"][0], ANY_VERDICT)["mae"]
        tally.add({"all rows": on_all_rows, "first horizon": at_first_horizon})
    return tally.shares()


two_are_best = partial(tied_for_best, scales=(1, 1, 1.1, 1.2, 1.3))

STUDIES = {
    "Tied for best: each of two equally best, and one with 30% larger errors": two_are_best,
    "The same, with errors that have a correlation of 0.8": partial(two_are_best, correlation=0.8),
    "The same, with all five equal": partial(tied_for_best, scales=[1] * 5),
    "189 series, 8 times: a false verdict on all rows, and at one horizon": holdout,
    "The same with 12 series": partial(holdout, n_series=12),
    "The same with 189, where each model has shocks that hit all series": partial(
        holdout, shocks=0.5
    ),
    "With 189, a verdict on 20% smaller errors": partial(holdout, scale=0.8),
}
