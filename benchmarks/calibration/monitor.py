"""A window of 2,500 rows against a reference of 5,000, in groups whose errors differ threefold."""

from collections import Counter
from functools import partial

import numpy as np

import regscore

TRIALS = 300


def rows(errors, rng, n, n_groups, worse=1.0, cluster_size=1):
    """`worse` multiplies the errors of the group 2."""
    groups = rng.integers(0, n_groups, n // cluster_size).repeat(cluster_size)
    sizes = np.linspace(1, 3, n_groups)[groups] * np.where(groups == 2, worse, 1)
    y_pred = rng.normal(50, 10, n)
    return {
        "y_true": y_pred + sizes * errors.draw(rng, n // cluster_size).repeat(cluster_size),
        "y_pred": y_pred,
        "groups": groups,
    }


def alarms(errors, trials, margin=None, n_groups=5, worse=1.0, cluster_size=1):
    """By MAE alone, and by the four default metrics: the outcome, and the groups that are beyond the margin."""
    rng = np.random.default_rng(25)
    for trial in range(trials):
        stored = regscore.summarize(**rows(errors, rng, 5000, n_groups, 1, cluster_size), confidence=0.95)
        window = rows(errors, rng, 2500, n_groups, worse, cluster_size)
        for name, metrics in (("mae", {"metrics": "mae"}), ("default", {})):
            options = {"gate_groups": True, "margin": margin, "seed": trial, **metrics}
            reply = regscore.evaluate(**window, reference=[stored], **options)
            beyond = [each for each in reply["changes"] if each["beyond_margin"] and each["metric"] != "r2"]
            yield name, reply["decision"]["outcome"], {each["key"] for each in beyond if "key" in each}


def not_passed(errors, trials, **case):
    count = Counter(name for name, outcome, _ in alarms(errors, trials, **case) if outcome != "pass")
    return {name: count[name] / trials for name in ("mae", "default")}


def named_alone(errors, trials):
    found = alarms(errors, trials, margin=0.1, worse=1.5)
    count = Counter(name for name, outcome, groups in found if (outcome, groups) == ("fail", {"2"}))
    return {name: count[name] / trials for name in ("mae", "default")}


STUDIES = {
    "No change and no margin: `fail` or `undecided`": not_passed,
    "The same with 50 groups": partial(not_passed, n_groups=50),
    "The same with five groups and a margin of 0.1": partial(not_passed, margin=0.1),
    "One group 50% worse, and a margin of 0.1: `fail` names it, and no other": named_alone,
    "No change and no margin, but undeclared clusters of four: `fail`": partial(not_passed, cluster_size=4),
}
