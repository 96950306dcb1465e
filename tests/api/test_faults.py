"""Stalls, disconnections, overload and shutdown, against real uvicorn processes."""

import json
import random
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from regscore.api.admission import Job
from tests.api.connections import reply_on, upload
from tests.api.problems import problem_of
from tests.datasets import as_lists, regression
from tests.serving import serving, wait_until

SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}
MEGABYTE = json.dumps(SMALL).encode().ljust(10**6)
ONE_MEGABYTE_IN_FLIGHT = {"max_body_bytes": 10**6, "max_inflight_bytes": 10**6}
# Minutes of work, which only a dropped job ends in time.
ENDLESS = json.dumps(
    as_lists(regression(20_000)) | {"confidence": 0.9, "resamples": 100_000, "metrics": ["spearman"]}
).encode()
UNBOUNDED_WORK = {"max_resampling_work": 10**15}


def status_of(server, **request):
    return server.client.post("/evaluate", **request).status_code


def wait_until_busy(server):
    wait_until(lambda: status_of(server, json=SMALL | {"confidence": 0.9}) == 503)


def test_a_body_in_pieces_of_every_size_arrives_in_order(server):
    rng = random.Random(0)
    n = 400_000
    body = json.dumps({"y_true": list(range(n)), "y_pred": list(range(n))}).encode()
    with upload(server, body, 0) as connection:
        sent = 0
        while sent < len(body):
            sent += connection.send(body[sent : sent + rng.choice([1, 900, 70_000, 300_000])])
            time.sleep(rng.choice([0, 0, 0.001]))
        reply = reply_on(connection).json()
    assert (reply["n"], reply["metrics"]["mae"]) == (n, 0)


@pytest.mark.parametrize("sent", [0, 10, None])
def test_an_offer_of_http2_is_declined_quietly_and_costs_no_body(server, sent):
    """Java's HttpClient and `curl --http2` make this offer."""
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    logged = len(server.log())
    with upload(server, MEGABYTE, sent, offer) as connection:
        connection.sendall(b"" if sent is None else MEGABYTE[sent:])
        assert reply_on(connection).json()["metrics"]["mae"] == 1
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: test\r\n\r\n")
        assert reply_on(connection).status_code == 200
    assert "WARNING" not in server.log()[logged:]


def test_a_caller_that_expects_100_continue_is_asked_for_its_body(server):
    with upload(server, MEGABYTE, 0, "Expect: 100-continue\r\n") as connection:
        assert connection.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"
        connection.sendall(MEGABYTE)
        assert reply_on(connection).json()["metrics"]["mae"] == 1


def test_a_body_with_both_a_length_and_chunks_is_refused(server):
    """The budget trusts a declared length, which chunks could exceed."""
    body = json.dumps(SMALL).encode()
    with upload(
        server, b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body), None, "Transfer-Encoding: chunked\r\n"
    ) as connection:
        assert reply_on(connection).status_code == 400


def test_stalled_uploads_starve_nobody():
    with serving(max_body_bytes=10**6, max_inflight_bytes=1_100_000, queue_timeout=0.2) as server, ExitStack() as stack:
        stalled = [stack.enter_context(upload(server, MEGABYTE, 10)) for _ in range(50)]
        assert status_of(server, content=MEGABYTE) == 200
        stalled[0].sendall(MEGABYTE[10:])
        assert reply_on(stalled[0]).status_code == 200


def test_uploads_that_together_exceed_the_budget_all_finish():
    settings = {"max_body_bytes": 4 * 10**6, "max_inflight_bytes": 5 * 10**6, "queue_timeout": 20}
    with serving(**settings) as server, ThreadPoolExecutor(16) as callers:
        assert set(callers.map(lambda _: status_of(server, content=MEGABYTE.ljust(4 * 10**6)), range(96))) == {200}


def test_past_the_budget_a_request_gets_503_before_its_body_is_asked_for_and_a_leaver_frees_its_place():
    with serving(**ONE_MEGABYTE_IN_FLIGHT, queue_timeout=0.2) as server:
        with upload(server, MEGABYTE, 900_000):
            wait_until(lambda: status_of(server, content=MEGABYTE[:500_000]) == 503)
            with upload(server, MEGABYTE, 0, "Expect: 100-continue\r\n") as waiting:
                assert waiting.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 503"
                refused = reply_on(waiting)
            assert "REGSCORE_MAX_INFLIGHT_BYTES" in problem_of(refused, 503)["detail"]
            assert int(refused.headers["Retry-After"]) > 0
            assert status_of(server, json=SMALL) == 200
        wait_until(lambda: status_of(server, content=MEGABYTE) == 200)
        wait_until(lambda: '"status":499' in server.log())  # a thread writes the log
        assert "Traceback" not in server.log()


def long_jobs(server):
    """Each takes from several seconds to hours, in loops of its own: a path, a body and headers."""
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 9, 20_000).tolist()
    models = {f"m{at}": rng.integers(0, 9, len(rows)).tolist() for at in range(100)}
    compared = {"y_true": rows, "models": models, "baseline": "m0", "metrics": ["mae"], "resamples": 1}
    features = {f"f{at}": rng.integers(0, 99, len(rows)).tolist() for at in range(40)}
    grouped = compared | {"models": dict(list(models.items())[:10]), "metrics": ["mae", "mse", "bias"]}
    grouped["groups"] = list(range(len(rows)))
    summary = server.client.post("/summarize", json=SMALL).content
    record = b'{"y":1,"a":%b"1"%b}\n' % (b'{"a":' * 40, b"}" * 40)
    return {
        "a bootstrap": ("/evaluate", ENDLESS, ""),
        "a report": ("/report", ENDLESS, ""),
        "a merge": ("/merge", b'{"summaries":[%b]}' % b",".join([summary] * 100_000), ""),
        "a search": ("/compare", json.dumps(compared | {"features": features, "segments": 20}).encode(), ""),
        "a long reply": ("/compare", json.dumps(grouped).encode(), "Accept: text/plain;version=0.0.4\r\n"),
        "a log": (
            f"/evaluate?y_true=y&y_pred=a{'.a' * 40}",
            record * 200_000,
            "Content-Type: application/x-ndjson\r\n",
        ),
    }


def test_each_kind_of_long_job_leaves_the_loop_free_and_its_place_when_its_caller_leaves():
    with serving(**UNBOUNDED_WORK, max_jobs=1, queue_timeout=0.3) as server:
        worker = psutil.Process(server.process.pid)
        for kind, (path, body, headers) in long_jobs(server).items():
            with upload(server, body, headers=headers, path=path):
                wait_until_busy(server)
                assert server.client.get("/health").status_code == status_of(server, json=SMALL) == 200
            worked = worker.cpu_times().user
            wait_until(lambda: status_of(server, json=SMALL | {"confidence": 0.9}) == 200)
            assert worker.cpu_times().user - worked < 2, kind  # its own work, whatever else the machine does
        assert "</html>" in server.client.post("/report", json=SMALL).text
        assert "Traceback" not in server.log()


def test_a_loop_that_asks_nothing_is_interrupted_but_not_inside_an_import(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time\nfor _ in range(10): time.sleep(0.02)\nis_whole = True")
    monkeypatch.syspath_prepend(tmp_path)

    def work():
        import slow_to_import  # noqa: F401

        while True:
            pass

    job = Job(work)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(job.run)
        wait_until(lambda: "slow_to_import" in sys.modules)
        wait_until(lambda: job.try_to_interrupt() or running.done())
        job.try_to_interrupt()
        assert thread.submit(sum, range(5)).result() == 10
    assert sys.modules.pop("slow_to_import").is_whole


def test_sigterm_fails_readiness_and_finishes_the_request_in_flight():
    with serving(shutdown_delay=2) as server, upload(server, MEGABYTE, 10) as connection:
        assert server.client.get("/ready").status_code == 200
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: server.client.get("/ready").status_code == 503)
        wait_until(lambda: "Waiting for connections to close" in server.log())
        connection.sendall(MEGABYTE[10:])
        assert reply_on(connection).json()["metrics"]["mae"] == 1
        server.process.wait(30)


def test_sigterm_ends_the_server_though_requests_never_would():
    with (
        serving(**UNBOUNDED_WORK, max_jobs=1, queue_timeout=0.3, shutdown_timeout=1) as server,
        upload(server, ENDLESS),
        upload(server, MEGABYTE, 10),
    ):
        wait_until_busy(server)
        server.process.send_signal(signal.SIGTERM)
        server.process.wait(20)
        assert "Traceback" not in server.log()
