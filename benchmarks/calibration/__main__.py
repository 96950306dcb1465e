"""`python -m benchmarks.calibration [TOPIC...]` prints a table for each topic, or for all.

A topic is a module with a number of TRIALS, and STUDIES by title. A study takes a distribution of
errors and a number of trials. It gives shares of the trials by name, which print in that order.
"""

import sys
from importlib import import_module

from benchmarks.calibration.errors import HEAVY, NORMAL

TOPICS = (
    "rows",
    "unasked",
    "outlook",
    "canaries",
    "forecasts",
    "segments",
    "buckets",
    "repeats",
    "rankings",
    "diagnosis",
    "monitor",
    "doubts",
)


def percentages(shares, decimals):
    return ", ".join(f"{share:.{decimals}%}" for share in shares.values())


def print_table(topic):
    module = import_module(f"benchmarks.calibration.{topic}")
    print(f"\n{topic}: {module.TRIALS:,} trials\n")
    print("| Study | Normal errors | Student-t(4) errors |")
    print("|---|---|---|")
    decimals = 2 if module.TRIALS >= 3000 else 1
    for title, study in module.STUDIES.items():
        normal = percentages(study(NORMAL, module.TRIALS), decimals)
        heavy = percentages(study(HEAVY, module.TRIALS), decimals)
        print(f"| {title} | {normal} | {heavy} |", flush=True)


if __name__ == "__main__":
    for topic in sys.argv[1:] or TOPICS:
        print_table(topic)
