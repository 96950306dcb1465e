"""`python -m benchmarks.calibration [TOPIC...]` prints a table for each topic, or for all.

A topic is a module with a number of TRIALS, and STUDIES by title. A study takes a distribution of
errors and a number of trials. It gives shares of the trials by name, which print in that order.
"""

import sys
from importlib import import_module

from benchmarks.calibration.errors import HEAVY, NORMAL

TOPICS = (
    "rows",
    "canaries",
    "forecasts",
    "segments",
    "buckets",
    "repeats",
    "rankings",
    "diagnosis",
    "monitor",
)


def percentages(shares):
    return ", ".join(f"{share:.1%}" for share in shares.values())


def print_table(topic):
    module = import_module(f"benchmarks.calibration.{topic}")
    print(f"\n{topic}: {module.TRIALS:,} trials\n")
    print("| Study | Normal errors | Student-t(4) errors |")
    print("|---|---|---|")
    for title, study in module.STUDIES.items():
        normal = percentages(study(NORMAL, module.TRIALS))
        heavy = percentages(study(HEAVY, module.TRIALS))
        print(f"| {title} | {normal} | {heavy} |", flush=True)


if __name__ == "__main__":
    for topic in sys.argv[1:] or TOPICS:
        print_table(topic)
