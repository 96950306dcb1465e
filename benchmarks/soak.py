"""Mixed good and bad requests against one server, checking each answer.

`python -m benchmarks.soak [MINUTES]`
"""

import gzip
import io
import random
import socket
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from benchmarks.baseline import assert_agree, four_metrics
from benchmarks.calling import ARROW
from benchmarks.data import arrow_body, csv_body, frame_of, json_body, pairs
from benchmarks.printing import megabytes
from tests.serving import serving

CALLERS = 6
PERIODS = 5
SIZES = (100, 20_000, 500_000)
CHANCE_OF_LEAVING = 0.03


@dataclass
class Case:
    """A request as httpx's keywords, and the status and the metrics that must come back."""

    name: str
    request: dict
    status: int = 200
    metrics: dict | None = None
    path: str = "/evaluate"


def as_body(content, media_type=None):
    headers = {"Content-Type": media_type} if media_type else {}
    return {"content": content, "headers": headers}


def as_gzip(packed):
    return {"content": packed, "headers": {"Content-Encoding": "gzip"}}


def as_file(name, content):
    return {"files": {"file": (name, content)}}


def cases_of_size(n):
    data = pairs(n)
    metrics = four_metrics(*data)
    text = json_body(*data)
    grouped = arrow_body(*data, shop=np.arange(n) % 50)
    sink = io.BytesIO()
    frame_of(*data).write_parquet(sink)
    parquet = sink.getvalue()
    ending_in_null = text[: text.rindex(b",")] + b",null]}"
    return [
        Case("json", as_body(text), metrics=metrics),
        Case("gzip", as_gzip(gzip.compress(text, compresslevel=1)), metrics=metrics),
        Case("arrow", as_body(grouped, ARROW), metrics=metrics, path="/evaluate?groups=shop"),
        Case("csv", as_file("a.csv", csv_body(*data)), metrics=metrics),
        Case("parquet", as_file("a.parquet", parquet), metrics=metrics),
        Case("cut-off json", as_body(text[:-9]), status=400),
        Case("cut-off parquet", as_file("a.parquet", parquet[:-9]), status=400),
        Case("late null", as_body(ending_in_null), status=422),
        Case("unknown type", as_body(text, "image/png"), status=415),
    ]


def all_cases():
    cases = []
    for n in SIZES:
        cases += cases_of_size(n)
    data = pairs(2_000)
    too_large_unpacked = gzip.compress(bytes(2**24), compresslevel=1) * 20
    return [
        *cases,
        Case("bootstrap", as_body(json_body(*data, confidence=0.95)), metrics=four_metrics(*data)),
        Case("report", as_body(json_body(*data)), path="/report"),
        Case("swollen", as_gzip(too_large_unpacked), status=413),
    ]


def leave_in_mid_upload(server):
    head = b"POST /evaluate HTTP/1.1\r\nHost: soak\r\nContent-Length: 9000000\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head + bytes(10**6))


def call_until(deadline, server, cases, seed):
    """Gives a count of the statuses."""
    rng = random.Random(seed)
    statuses = Counter()
    while time.monotonic() < deadline:
        if rng.random() < CHANCE_OF_LEAVING:
            leave_in_mid_upload(server)
        case = rng.choice(cases)
        response = server.client.post(case.path, **case.request)
        assert response.status_code == case.status, (case.name, response.text)
        if case.metrics is not None:
            assert_agree(response.json()["metrics"], case.metrics)
        statuses[case.status] += 1
    return statuses


def memory_with_children(process):
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_info().rss for member in family)


def main(minutes=4.0):
    cases = all_cases()
    readings = []
    with serving(access_log=False) as server, ThreadPoolExecutor(CALLERS) as callers:
        deadline = time.monotonic() + 60 * minutes
        running = [
            callers.submit(call_until, deadline, server, cases, seed) for seed in range(CALLERS)
        ]
        while time.monotonic() < deadline:
            readings.append(memory_with_children(server.process))
            time.sleep(0.5)
        statuses = sum((caller.result() for caller in running), Counter())
        assert "Traceback" not in server.log()

    by_status = dict(sorted(statuses.items()))
    print(f"{statuses.total():,} requests, each with the right answer or refusal: {by_status}")
    medians = [megabytes(statistics.median(period)) for period in np.array_split(readings, PERIODS)]
    print(f"Median memory in each fifth of the run, with child processes: {', '.join(medians)}")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
