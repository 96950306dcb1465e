"""Writes the files of docs/monitoring.md into the current folder: simulated delivery times.

From the fifth day of the week the model fails in the south. The north was always hard.
"""

import csv
import json
import random
from pathlib import Path

ERRORS = {"north": 6, "south": 3, "west": 2}  # in minutes
VALIDATION_ROWS = 2000
REQUESTS_IN_A_DAY = 40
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


def write_csv(name, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def simulate_validation():
    deliveries = [delivery(south_is_worse=False) for _ in range(VALIDATION_ROWS)]
    write_csv("validation.csv", [("region", "predicted", "actual"), *deliveries])


def simulate_week():
    """A week's log of requests, the labels that have come in, and the two as one table."""
    log = []
    labels = [("order", "actual")]
    table = [("day", "region", "predicted", "actual")]
    for batch in range(7 * REQUESTS_IN_A_DAY):
        day = 1 + batch // REQUESTS_IN_A_DAY
        date = f"2026-03-{day:02}"
        orders = [f"{batch}-{item}" for item in range(ORDERS_IN_A_REQUEST)]
        deliveries = [delivery(south_is_worse=day >= 5) for _ in orders]
        regions, predictions, _ = zip(*deliveries, strict=True)
        record = {
            "time": f"{date}T12:00:00Z",
            "request": {"orders": orders, "regions": regions},
            "response": {"minutes": predictions},
        }
        log.append(json.dumps(record) + "\n")
        for order, (region, predicted, actual) in zip(orders, deliveries, strict=True):
            if rng.random() < SHARE_LABELLED:
                labels.append((order, actual))
                table.append((date, region, predicted, actual))
    Path("requests.ndjson").write_text("".join(log))
    write_csv("labels.csv", labels)
    write_csv("week.csv", table)


simulate_validation()
simulate_week()
