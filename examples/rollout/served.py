"""Writes served.csv into the current folder: the recorded canary's labelled answers as a table."""

import csv
import gzip
import json
from pathlib import Path

RECORDED = Path(__file__).resolve().with_name("recorded")


def lines_in(folder):
    """Of each file, in the order in which they were written."""
    for file in sorted(folder.iterdir()):
        yield gzip.decompress(file.read_bytes()).decode().splitlines()


minutes = {}
for lines in lines_in(RECORDED / "labels"):
    minutes |= {label["order"]: label["minutes"] for label in csv.DictReader(lines)}

rows = {}
for lines in lines_in(RECORDED / "logs/canary"):
    for call in map(json.loads, lines):
        if call["status"] != 200:
            continue
        predictions = call["response"]["outputs"][0]["data"]
        for order, predicted in zip(call["orders"], predictions, strict=True):
            if order in minutes:
                rows[order] = (order, call["model"], round(predicted, 2), minutes[order])

with Path("served.csv").open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerows([("order", "model", "predicted", "actual"), *rows.values()])
