"""A window of 2,500 rows against a reference of 5,000, in groups whose errors differ threefold."""

from functools import partial

import numpy as np

import regscore
from benchmarks.calibration.tally import Tally

TRIALS = 300
REFERENCE_ROWS = 5000
WINDOW_ROWS = 2500
WORSE_GROUP = 2
# Each study gives its share by MAE alone, and by the four default metrics.
METRIC_OPTIONS = {"mae": {"metrics": "mae"}, "default": {}}


def rows(errors, rng, n, n_groups, worse=1.0, cluster_size=1):
    """`worse` multiplies the errors of WORSE_GROUP."""
    n_clusters = n // cluster_size
    groups = rng.integers(0, n_groups, n_clusters).repeat(cluster_size)
    scale_of_group = np.linspace(1, 3, n_groups)
    scale = scale_of_group[groups] * np.where(groups == WORSE_GROUP, worse, 1)
    y_pred = rng.normal(50, 10, n)
    miss = scale * errors.draw(rng, n_clusters).repeat(cluster_size)
    return {"y_true": y_pred + miss, "y_pred": y_pred, "groups": groups}


def replies(errors, trials, margin=None, n_groups=5, worse=1.0, cluster_size=1):
    """For each trial and each of METRIC_OPTIONS: its name, and the reply about the window."""
    rng = np.random.default_rng(25)
    draw = partial(rows, errors, rng, n_groups=n_groups, cluster_size=cluster_size)
    for trial in range(trials):
        reference = regscore.summarize(**draw(REFERENCE_ROWS), confidence=0.95)
        window = draw(WINDOW_ROWS, worse=worse)
        options = {"reference": [reference], "gate_groups": True, "margin": margin, "seed": trial}
        for name, metrics in METRIC_OPTIONS.items():
            yield name, regscore.evaluate(**window, **options, **metrics)


def groups_beyond_margin(reply):
    """R² is left out, since it raises no alarm."""
    of_groups = [change for change in reply["changes"] if "key" in change]
    return {
        change["key"]
        for change in of_groups
        if change["beyond_margin"] and change["metric"] != "r2"
    }


def not_passed(errors, trials, **case):
    tally = Tally()
    for name, reply in replies(errors, trials, **case):
        tally.add({name: reply["decision"]["outcome"] != "pass"})
    return tally.shares()


def named_alone(errors, trials):
    tally = Tally()
    for name, reply in replies(errors, trials, margin=0.1, worse=1.5):
        failed = reply["decision"]["outcome"] == "fail"
        is_named_alone = groups_beyond_margin(reply) == {str(WORSE_GROUP)}
        tally.add({name: failed and is_named_alone})
    return tally.shares()


STUDIES = {
    "No change and no margin: `fail` or `undecided`": not_passed,
    "The same with 50 groups": partial(not_passed, n_groups=50),
    "The same with five groups and a margin of 0.1": partial(not_passed, margin=0.1),
    "One group 50% worse, and a margin of 0.1: `fail` names it, and no other": named_alone,
    "No change and no margin, but undeclared clusters of four: `fail`": partial(
        not_passed, cluster_size=4
    ),
}
