"""A monitor that scores a served model as its labels arrive, and acts on the gate.

python examples/late_labels.py [URL]
"""

import json
import os
import random
import sys
import time
import urllib.error
import urllib.request

URL = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000"
GATES = {"gates": ["rmse<=4", "bias<=2", "bias>=-2"], "gate_groups": True, "min_group_size": 50}
DAYS_POOLED = 3


def post(route, request, attempts=4):
    headers = {"Content-Type": "application/json"}
    if key := os.getenv("REGSCORE_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    try:
        with urllib.request.urlopen(
            urllib.request.Request(URL + route, json.dumps(request).encode(), headers)
        ) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as refusal:
        if refusal.code != 503 or attempts == 1:
            raise RuntimeError(json.load(refusal)["detail"]) from None
        time.sleep(int(refusal.headers["Retry-After"]))
        return post(route, request, attempts - 1)


def simulate_day(day):
    """The prediction log, and the labels that have come since. From day 4 the south drifts."""
    rng, predictions, labels = random.Random(day), {}, {}
    for order in range(400):
        region, minutes = rng.choice(["north", "south"]), rng.gauss(35, 8)
        predictions[order] = {"region": region, "minutes": minutes}
        if rng.random() < 0.9:
            labels[order] = minutes + rng.gauss(4 if day >= 4 and region == "south" else 0, 2.5)
    return predictions, labels


summaries = []
for day in range(1, 8):
    predictions, labels = simulate_day(day)
    window = {
        "y_true": [labels.get(order) for order in predictions],  # None while a label is still out
        "y_pred": [each["minutes"] for each in predictions.values()],
        "groups": {"region": [each["region"] for each in predictions.values()]},
        "metrics": ["rmse", "bias"],
        "missing": "drop",
    }
    summaries.append(post("/summarize", window))
    pooled = post("/merge", {"summaries": summaries[-DAYS_POOLED:], **GATES})
    print(f"day {day}: rmse {pooled['metrics']['rmse']:.2f} on {pooled['n']} rows, {pooled['n_dropped']} unlabelled")
    if not pooled["gates"]["passed"]:
        failed = [check for check in pooled["gates"]["checks"] if not check["passed"]]
        print("roll back:", "; ".join(f"{check['rule']} fails in {check.get('key', 'all')}" for check in failed))
        break
