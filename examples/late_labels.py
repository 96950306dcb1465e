"""A monitor: has a served model got worse than it was on its validation set?

python examples/late_labels.py [FOLDER]

It simulates a week of delivery times in the folder, stores the reference, and runs the check. From the fifth day the
model fails in the south. The north was always hard, and raises no alarm. The exit status is the check's.
"""

import csv
import json
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

STORE_THE_REFERENCE = "regscore summarize validation.csv --groups region --metrics mae --confidence 0.95"
CHECK = (
    "regscore evaluate requests.ndjson --y-pred 'response.minutes[*]' --groups 'region=request.regions[*]' "
    "--id 'request.orders[*]' --truth labels.csv --truth-id order --by time:day --metrics mae "
    "--reference reference.json --margin 0.1 --gate-groups --gates 'match_rate>=0.8'"
)
ERRORS = {"north": 6, "south": 3, "west": 2}  # in minutes

rng = random.Random(0)


def delivery(south_is_worse):
    region = rng.choice(list(ERRORS))
    predicted = round(rng.gauss(35, 8), 1)
    delay = 9 if south_is_worse and region == "south" else 0
    return region, predicted, round(predicted + rng.gauss(delay, ERRORS[region]), 1)


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def simulate(folder):
    write_csv(folder / "validation.csv", [("region", "predicted", "actual"), *(delivery(False) for _ in range(5000))])
    log = []
    labels = [("order", "actual")]
    for batch in range(7 * 100):
        day = 1 + batch // 100
        orders = [f"{batch}-{item}" for item in range(8)]
        regions, predicted, actual = zip(*(delivery(south_is_worse=day >= 5) for _ in orders), strict=True)
        request = {"orders": orders, "regions": regions}
        log.append({"time": f"2026-03-{day:02}T12:00:00Z", "request": request, "response": {"minutes": predicted}})
        labels += [label for label in zip(orders, actual, strict=True) if rng.random() < 0.9]  # the rest are still out
    (folder / "requests.ndjson").write_text("".join(json.dumps(record) + "\n" for record in log))
    write_csv(folder / "labels.csv", labels)


folder = Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp())
folder.mkdir(exist_ok=True)
simulate(folder)
(folder / "reference.json").write_bytes(subprocess.check_output(shlex.split(STORE_THE_REFERENCE), cwd=folder))
sys.exit(subprocess.call(shlex.split(CHECK), cwd=folder))
