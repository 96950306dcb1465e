"""`python -m benchmarks.calibration [TOPIC...]` prints a table for each topic, or for all.

A topic's module has TRIALS, and STUDIES that each take a distribution of errors and that number, and give shares.
"""

import sys
from importlib import import_module

from benchmarks.calibration.errors import HEAVY, NORMAL

TOPICS = ("rows", "canaries", "forecasts", "segments", "buckets", "repeats", "rankings", "diagnosis", "monitor")

for topic in sys.argv[1:] or TOPICS:
    module = import_module(f"benchmarks.calibration.{topic}")
    print(f"\n{topic}: {module.TRIALS:,} trials\n\n| Study | Normal errors | Student-t(4) errors |\n|---|---|---|")
    for title, study in module.STUDIES.items():
        cells = [", ".join(f"{share:.1%}" for share in study(each, module.TRIALS).values()) for each in (NORMAL, HEAVY)]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
