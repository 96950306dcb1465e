"""Clocks, memory readings and request bodies for the benchmarks. The memory readings need Linux."""

import http.client
import json
import re
import statistics
import threading
import time
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

JSON = "application/json"
ARROW = "application/vnd.apache.arrow.stream"


def pairs(n, seed=0):
    rng = np.random.default_rng(seed)
    y_true = rng.normal(50, 10, n)
    return y_true, y_true + rng.normal(0, 3, n)


def json_body(y_true, y_pred, **options):
    return json.dumps({"y_true": y_true.tolist(), "y_pred": y_pred.tolist(), **options}).encode()


def arrow_body(y_true, y_pred, **columns):
    """One record batch."""
    table = pa.table({"y_true": y_true, "y_pred": y_pred, **columns})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


@cache
def _connection(port, _thread):
    return http.client.HTTPConnection("127.0.0.1", port)


def call(server, body=None, media_type=JSON, path="/evaluate", accept="*/*"):
    """The reply's bytes. Each thread keeps its connection open, as a service's client does."""
    connection = _connection(server.port, threading.current_thread())
    connection.request("GET" if body is None else "POST", path, body, {"Content-Type": media_type, "Accept": accept})
    response = connection.getresponse()
    reply = response.read()
    assert response.status == 200, reply
    return reply


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(*works, turns=5, calls=3):
    """The works take turns, so that a slow spell of the machine falls on all. A turn's first call only warms up."""
    times = [[] for _ in works]
    for _ in range(turns):
        for work, taken in zip(works, times, strict=True):
            taken += [seconds(work) for _ in range(1 + calls)][1:]
    return [statistics.median(taken) for taken in times]


def memory(pid, field="VmRSS"):
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def peak_memory(pid, work):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    work()
    return memory(pid, "VmHWM")
