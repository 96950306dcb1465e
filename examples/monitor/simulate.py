"""A monitor: has a served model got worse than it was on its validation set?

python examples/late_labels.py [FOLDER]

It simulates a week of delivery times in the folder, stores the reference, and runs the check.
From the fifth day the model fails in the south. The north was always hard, and raises no alarm.
The exit status is the check's.
"""

import csv
import json
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

STORE_THE_REFERENCE = (
    "regscore summarize validation.csv --groups region --metrics mae --confidence 0.95"
)
CHECK = (
    "regscore evaluate requests.ndjson --y-pred 'response.minutes[*]' "
    "--groups 'region=request.regions[*]' --id 'request.orders[*]' "
    "--truth labels.csv --truth-id order --by time:day --metrics mae "
    "--reference reference.json --margin 0.1 --gates 'match_rate>=0.8'"
)
ERRORS = {"north": 6, "south": 3, "west": 2}  # in minutes
REQUESTS_IN_A_DAY = 100
ORDERS_IN_A_REQUEST = 8
SHARE_LABELLED = 0.9  # The other labels are still out.

rng = random.Random(0)


def delivery(south_is_worse):
    """Its region, and its predicted and actual minutes."""
    region = rng.choice(list(ERRORS))
    predicted = round(rng.gauss(35, 8), 1)
    delay = 9 if south_is_worse and region == "south" else 0
    actual = round(predicted + rng.gauss(delay, ERRORS[region]), 1)
    return region, predicted, actual


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def simulate_validation(folder):
    deliveries = [delivery(south_is_worse=False) for _ in range(5000)]
    write_csv(folder / "validation.csv", [("region", "predicted", "actual"), *deliveries])


def simulate_week(folder):
    """A week's log of requests, and the labels that have come in."""
    log = []
    labels = [("order", "actual")]
    for batch in range(7 * REQUESTS_IN_A_DAY):
        day = 1 + batch // REQUESTS_IN_A_DAY
        orders = [f"{batch}-{item}" for item in range(ORDERS_IN_A_REQUEST)]
        deliveries = [delivery(south_is_worse=day >= 5) for _ in orders]
        regions, predicted, actual = zip(*deliveries, strict=True)
        record = {
            "time": f"2026-03-{day:02}T12:00:00Z",
            "request": {"orders": orders, "regions": regions},
            "response": {"minutes": predicted},
        }
        log.append(json.dumps(record) + "\n")
        for label in zip(orders, actual, strict=True):
            if rng.random() < SHARE_LABELLED:
                labels.append(label)
    (folder / "requests.ndjson").write_text("".join(log))
    write_csv(folder / "labels.csv", labels)


folder = Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp())
folder.mkdir(exist_ok=True)
simulate_validation(folder)
simulate_week(folder)
reference = subprocess.check_output(shlex.split(STORE_THE_REFERENCE), cwd=folder)
(folder / "reference.json").write_bytes(reference)
sys.exit(subprocess.call(shlex.split(CHECK), cwd=folder))
