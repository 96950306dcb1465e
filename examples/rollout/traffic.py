"""A gateway that calls the models and logs replies, and a warehouse that writes labels late."""

import csv
import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import numpy as np
from deliveries import FEATURES, draw_orders
from serving import infer

REQUESTS_IN_A_ROUND = 60
KM_IN_A_MILE = 1.609
KM = FEATURES.index("km")
ITEMS = FEATURES.index("items")


class Traffic:
    def __init__(self, url, folder, *, send_miles):
        self.url = url
        self.folder = folder
        self.send_miles = send_miles
        self.rng = np.random.default_rng(1)
        self.now = datetime(2026, 3, 2, 12, tzinfo=UTC)
        self.round = 0
        self.labels_due = defaultdict(list)  # by round

    def play_round(self, stage, share=0):
        """Serve some requests, `share` percent by the candidate, and write the labels now due."""
        self.round += 1
        with self.new_file(f"logs/{stage}", "ndjson") as log:
            for number in range(REQUESTS_IN_A_ROUND):
                for record in self.serve(f"{self.round}-{number}", stage, share):
                    stamped = {"written_at": self.tick(), "share": share, **record}
                    print(json.dumps(stamped), file=log)
        with self.new_file("labels", "csv") as file:
            due = [(*label, self.tick()) for label in self.labels_due.pop(self.round, [])]
            csv.writer(file).writerows([("order", "minutes", "written_at"), *due])

    def serve(self, request_id, stage, share):
        features, minutes = draw_orders(self.rng, self.rng.integers(1, 9))
        orders = [f"{request_id}-{at}" for at in range(len(minutes))]
        for order, truth in zip(orders, minutes, strict=True):
            self.schedule_label(order, truth)
        models = ["candidate" if self.rng.uniform(0, 100) < share else "champion"]
        if stage == "shadow":
            models.append("candidate")
        elif self.send_miles and models == ["candidate"]:
            features[:, KM] /= KM_IN_A_MILE
        for model in models:
            for rows in self.attempts(features.tolist()):
                status, response = infer(self.url, model, request_id, rows)
                yield {"model": model, "orders": orders, "status": status, "response": response}

    def attempts(self, rows):
        """What is sent for one request. MLServer answers a null feature with status 500."""
        broken = [[*row[:ITEMS], None, *row[ITEMS + 1 :]] for row in rows]
        cases = {
            "fine": [rows],
            "sent twice": [rows, rows],
            "retried": [broken, rows],
            "given up": [broken],
        }
        return cases[self.rng.choice(list(cases), p=[0.9, 0.04, 0.04, 0.02])]

    def schedule_label(self, order, minutes):
        if self.rng.random() < 0.05:  # cancelled
            return
        due = self.round + self.rng.choice(3, p=[0.5, 0.4, 0.1])
        if self.rng.random() < 0.03:
            # The courier reported it late, and it is corrected in the next round.
            self.labels_due[due].append((order, round(minutes + 10, 1)))
            due += 1
        self.labels_due[due].append((order, minutes))

    def tick(self):
        self.now += timedelta(seconds=1)
        return self.now.isoformat()

    def new_file(self, folder, extension):
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        return (self.folder / folder / f"{self.round:02}.{extension}").open("w", newline="")
