"""What a trial's reply shows, and how often the trials show it."""

from collections import defaultdict

import numpy as np

BETTER = ("better",)
WORSE = ("worse",)
ANY_VERDICT = ("better", "worse")


class Tally:
    """Counts how often each of several named events happens."""

    def __init__(self):
        self._happened = defaultdict(list)

    def add(self, events):
        """Takes one trial: whether each event happened, by its name."""
        for name, happened in events.items():
            self._happened[name].append(happened)

    def shares(self):
        return {name: np.mean(happened) for name, happened in self._happened.items()}


def has_verdict(reply, wanted):
    """By metric, whether any challenger has one of the wanted verdicts."""
    found = defaultdict(bool)
    for comparison in reply["comparisons"]:
        found[comparison["metric"]] |= comparison["verdict"] in wanted
    return found


def covers(intervals, truth):
    """By metric, whether its interval holds the true value."""
    return {
        metric: interval["low"] <= truth[metric] <= interval["high"]
        for metric, interval in intervals.items()
    }


def has_note(reply, code):
    return any(note["code"] == code for note in reply.get("notes", []))
