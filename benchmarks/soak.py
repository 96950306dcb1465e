"""Mixed good and bad requests against one server, checking each answer: `python -m benchmarks.soak [MINUTES]`."""

import gzip
import io
import random
import socket
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import psutil

from benchmarks.baseline import four_metrics
from benchmarks.measuring import ARROW, arrow_body, json_body, pairs
from tests.serving import serving

CALLERS = 6
PERIODS = 5


def requests():
    """Each is a name, a route, httpx's options, the status that must come back, and the metrics that must."""
    for n in (100, 20_000, 500_000):
        data = pairs(n)
        text = json_body(*data)
        right = four_metrics(*data)
        frame = pl.DataFrame(dict(zip(("y_true", "y_pred"), data, strict=True)))
        parquet = io.BytesIO()
        frame.write_parquet(parquet)
        grouped = arrow_body(*data, shop=np.arange(n) % 50)
        for name, route, options in [
            ("json", "/evaluate", {"content": text}),
            ("gzip", "/evaluate", {"content": gzip.compress(text, 1), "headers": {"Content-Encoding": "gzip"}}),
            ("arrow", "/evaluate?groups=shop", {"content": grouped, "headers": {"Content-Type": ARROW}}),
            ("csv", "/evaluate", {"files": {"file": ("a.csv", frame.write_csv().encode())}}),
            ("parquet", "/evaluate", {"files": {"file": ("a.parquet", parquet.getvalue())}}),
        ]:
            yield name, route, options, 200, right
        yield "cut-off json", "/evaluate", {"content": text[:-9]}, 400, None
        yield "cut-off parquet", "/evaluate", {"files": {"file": ("a.parquet", parquet.getvalue()[:-9])}}, 400, None
        yield "late null", "/evaluate", {"content": text[: text.rindex(b",")] + b",null]}"}, 422, None
        yield "unknown type", "/evaluate", {"content": text, "headers": {"Content-Type": "image/png"}}, 415, None
    data = pairs(2_000)
    yield "bootstrap", "/evaluate", {"content": json_body(*data, confidence=0.95)}, 200, four_metrics(*data)
    yield "report", "/report", {"content": json_body(*data)}, 200, None
    swollen = gzip.compress(bytes(2**24), 1) * 20
    yield "swollen", "/evaluate", {"content": swollen, "headers": {"Content-Encoding": "gzip"}}, 413, None


def leave_in_mid_upload(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"POST /evaluate HTTP/1.1\r\nHost: soak\r\nContent-Length: 9000000\r\n\r\n" + bytes(10**6))


def call_until(deadline, server, kinds, seed):
    rng = random.Random(seed)
    statuses = Counter()
    while time.monotonic() < deadline:
        if rng.random() < 0.03:
            leave_in_mid_upload(server)
        name, route, options, status, right = rng.choice(kinds)
        response = server.client.post(route, **options)
        assert response.status_code == status, (name, response.text)
        if right is not None:
            np.testing.assert_allclose(list(response.json()["metrics"].values()), list(right.values()), rtol=1e-9)
        statuses[status] += 1
    return statuses


def main(minutes=4.0):
    kinds = list(requests())
    with serving(access_log=False) as server, ThreadPoolExecutor(CALLERS) as callers:
        deadline = time.monotonic() + 60 * minutes
        process = psutil.Process(server.process.pid)
        readings = []
        running = [callers.submit(call_until, deadline, server, kinds, seed) for seed in range(CALLERS)]
        while time.monotonic() < deadline:
            readings.append(sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.5)
        statuses = sum((each.result() for each in running), Counter())
        assert "Traceback" not in server.log()
    print(f"{statuses.total():,} requests, each with the right answer or refusal: {dict(sorted(statuses.items()))}")
    medians = [f"{statistics.median(period) / 1e6:,.0f}" for period in np.array_split(readings, PERIODS)]
    print(f"Median memory in each fifth of the run, with child processes: {', '.join(medians)} MB")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
