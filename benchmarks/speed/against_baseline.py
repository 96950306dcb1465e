"""Over HTTP, against the service that a team would write itself."""

import json
import re
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.baseline import assert_agree
from benchmarks.calling import ARROW, call
from benchmarks.data import MILLION, arrow_body, frame_of, json_body, pairs
from benchmarks.measuring import median_seconds
from benchmarks.printing import print_race, print_row
from regscore.schemas.options import BASIC_METRICS

WRK = ["wrk", "--threads", "1", "--connections", "8", "--duration", "3s"]
WRK_SCRIPT = """
wrk.method = 'POST'
wrk.headers['Content-Type'] = 'application/json'
wrk.body = '{body}'
"""


def requests_a_second(server, body, path="/evaluate"):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "post.lua")
        script.write_text(WRK_SCRIPT.format(body=body.decode()))
        command = [*WRK, "--script", script, server.url + path]
        printed = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in printed
    return float(re.search(r"Requests/sec:\s+(\S+)", printed)[1])


def small_requests(server, baseline):
    body = json_body(*pairs(100), metrics=BASIC_METRICS)
    turns = [
        (
            requests_a_second(server, body),
            requests_a_second(baseline, body, "/discard"),
            requests_a_second(baseline, body),
        )
        for _ in range(3)
    ]
    ours, discarding, theirs = map(statistics.median, zip(*turns, strict=True))
    print_rates("100 pairs with `metrics` named, under wrk", ours, theirs)
    print_rates("Those pairs, received and thrown away", discarding, theirs)


def print_rates(work, rate, of_baseline):
    ratio = f"{rate / of_baseline:.1f}× faster"
    print_row(work, f"{rate:,.0f} /s", "the baseline", f"{of_baseline:,.0f} /s", ratio)


def large_requests(server, baseline):
    data = pairs(MILLION)
    as_json = json_body(*data)
    as_arrow = arrow_body(*data)
    in_batches = frame_of(*data).write_ipc_stream(None).getvalue()
    sends = {
        "JSON": partial(call, server, as_json),
        "Arrow": partial(call, server, as_arrow, ARROW),
        "Arrow in three batches": partial(call, server, in_batches, ARROW),
    }
    expected = json.loads(call(baseline, as_json))["metrics"]
    *our_times, theirs = median_seconds(*sends.values(), partial(call, baseline, as_json))
    for (kind, send), ours in zip(sends.items(), our_times, strict=True):
        assert_agree(json.loads(send())["metrics"], expected)
        print_race(f"1M pairs as {kind}, over HTTP", ours, "the baseline with JSON", theirs)

    for kind, body in {"JSON": as_json, "Arrow": as_arrow}.items():
        (least,) = median_seconds(partial(call, baseline, body, path="/discard"))
        print_race(f"That {kind}, received and thrown away", least, "the baseline", theirs)
