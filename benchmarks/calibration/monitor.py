"""A window against its reference, in groups whose errors differ threefold.

The window has 6,000 rows over 30 days, and the reference as many.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.forecasts import persistent
from benchmarks.calibration.tally import Tally

TRIALS = 200
RESAMPLES = 200  # A change takes only their standard error, so few will do.
N_ROWS = 6_000
N_DAYS = 30
FIRST_DAY = np.datetime64("2026-03-01T00:00:00")
FIRST_BAD_DAY = 20
WORSE_GROUP = 2


@dataclass(frozen=True)
class Traffic:
    n_groups: int = 5
    rows_together: int = 1  # that share their group and their error
    correlation: float = 0  # of each error with the next
    daily_shocks: float = 0  # the deviation of the logarithm of each day's scale
    fault: float = 1  # multiplies the errors of WORSE_GROUP from FIRST_BAD_DAY on

    def draw(self, errors, rng, n=N_ROWS):
        n_sets = n // self.rows_together
        groups = rng.integers(0, self.n_groups, n_sets).repeat(self.rows_together)
        miss = persistent(errors, rng, (n_sets,), self.correlation).repeat(self.rows_together)
        days = np.sort(rng.random(n)) * N_DAYS
        miss *= np.linspace(1, 3, self.n_groups)[groups]
        miss *= rng.lognormal(0, self.daily_shocks, N_DAYS)[days.astype(int)]
        miss[(groups == WORSE_GROUP) & (days >= FIRST_BAD_DAY)] *= self.fault
        y_pred = rng.normal(50, 10, n)
        time = FIRST_DAY + (days * 86_400).astype("timedelta64[s]")
        return {"y_true": y_pred + miss, "y_pred": y_pred, "groups": groups, "time": time}


def replies(errors, trials, traffic, margin=None):
    """For each trial, the reply with `time` and that without, by those names."""
    rng = np.random.default_rng(25)
    options = {"margin": margin, "resamples": RESAMPLES}
    for _ in range(trials):
        sound = replace(traffic, fault=1).draw(errors, rng)
        window = traffic.draw(errors, rng)
        for name in ("with time", "without"):
            reference = regscore.summarize(**sound, confidence=0.95)
            yield name, regscore.evaluate(**window, reference=reference, **options)
            sound.pop("time", None)
            window.pop("time", None)


def false_alarms(errors, trials, **traffic):
    tally = Tally()
    for name, reply in replies(errors, trials, Traffic(**traffic)):
        tally.add({name: reply["decision"]["outcome"] == "fail"})
    return tally.shares()


def small_window(errors, trials, n, scale=1.0):
    """The outcomes on one group, whose errors `scale` multiplies."""
    rng = np.random.default_rng(27)

    def draw(n_rows, scale=1.0):
        y_pred = rng.normal(50, 10, n_rows)
        return y_pred + scale * errors.draw(rng, n_rows), y_pred

    tally = Tally()
    for _ in range(trials):
        reference = regscore.summarize(*draw(N_ROWS), confidence=0.95)
        reply = regscore.evaluate(*draw(n, scale), reference=reference, resamples=RESAMPLES)
        outcome = reply["decision"]["outcome"]
        tally.add({each: outcome == each for each in ("fail", "undecided")})
    return tally.shares()


def moved(errors, trials, **traffic):
    rng = np.random.default_rng(26)
    tally = Tally()
    for _ in range(trials):
        sound, window = (Traffic(**traffic).draw(errors, rng) for _ in range(2))
        for rows in (sound, window):
            rows["y_pred"] = np.exp(errors.draw(rng, N_ROWS) / 2)
            del rows["time"]
        del window["y_true"]
        reference = regscore.summarize(**sound, metrics="mae", confidence=0.95)
        reply = regscore.evaluate(**window, metrics="mae", reference=reference, resamples=50)
        tally.add({"moved": any(each["moved"] for each in reply["predictions"])})
    return tally.shares()


def fault_is_found(errors, trials):
    """How often it fails with `time`, how often `since` is within a day, and without `time`."""
    tally = Tally()
    for name, reply in replies(errors, trials, Traffic(fault=2), margin=0.1):
        decision = reply["decision"]
        tally.add({name: decision["outcome"] == "fail"})
        if name == "with time":
            since = np.datetime64(decision.get("since", "NaT"))
            days_off = (since - FIRST_DAY) / np.timedelta64(1, "D") - FIRST_BAD_DAY
            tally.add({"since": abs(days_off) <= 1})
    return tally.shares()


STUDIES = {
    "No change and no margin: `fail` with `time`, and without": false_alarms,
    "The same with 50 groups": partial(false_alarms, n_groups=50),
    "The same with four alike rows together": partial(false_alarms, rows_together=4),
    "The same with a correlation of 0.9": partial(false_alarms, correlation=0.9),
    "The same with days whose errors differ by 15%": partial(false_alarms, daily_shocks=0.15),
    "A group's error doubles: `fail`, `since` within a day, `fail` without `time`": fault_is_found,
    "No change, in a window of 30 rows: `fail`, `undecided`": partial(small_window, n=30),
    "The same with doubled errors": partial(small_window, n=30, scale=2),
    "No change: `moved`": moved,
    "No change, and 50 groups: `moved`": partial(moved, n_groups=50),
}
