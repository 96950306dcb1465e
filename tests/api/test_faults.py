"""Stalls, disconnections, overload and shutdown, against real servers."""

import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.api.bodies import ENDLESS, SMALL, UNBOUNDED_WORK, as_json, padded
from tests.api.connections import reply_on, taking_the_only_thread, upload
from tests.api.problems import problem_of
from tests.serving import forked_server, wait_until

MEGABYTE = padded(10**6)
EXPECT_CONTINUE = "Expect: 100-continue\r\n"


def status_of(server, **request):
    return server.client.post("/evaluate", **request).status_code


def status_line_on(connection):
    return connection.recv(len("HTTP/1.1 200"), socket.MSG_PEEK)


def test_a_body_in_pieces_of_every_size_arrives_in_order(server):
    rng = random.Random(0)
    n_rows = 400_000
    body = as_json({"y_true": list(range(n_rows)), "y_pred": list(range(n_rows))})
    with upload(server, body, sent=0) as connection:
        sent = 0
        while sent < len(body):
            size = rng.choice([1, 900, 70_000, 300_000])
            sent += connection.send(body[sent : sent + size])
            time.sleep(rng.choice([0, 0, 0.001]))
        reply = reply_on(connection).json()
    assert reply["n"] == n_rows
    assert reply["metrics"]["mae"] == 0


@pytest.mark.parametrize("sent", [0, 10, len(MEGABYTE)])
def test_an_offer_of_http2_is_declined_quietly_and_costs_no_body(server, sent):
    """Java's HttpClient and `curl --http2` make this offer."""
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
    n_logged = len(server.log())
    with upload(server, MEGABYTE, sent=sent, headers=offer) as connection:
        connection.sendall(MEGABYTE[sent:])
        assert reply_on(connection).json()["metrics"]["mae"] == 1
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: test\r\n\r\n")
        assert reply_on(connection).status_code == 200
    assert "WARNING" not in server.log()[n_logged:]


def test_a_caller_that_expects_100_continue_is_asked_for_its_body(server):
    with upload(server, MEGABYTE, sent=0, headers=EXPECT_CONTINUE) as connection:
        assert status_line_on(connection) == b"HTTP/1.1 100"
        connection.sendall(MEGABYTE)
        assert reply_on(connection).json()["metrics"]["mae"] == 1


def test_a_body_with_both_a_length_and_chunks_is_refused(server):
    """The budget trusts a declared length, which chunks could exceed."""
    body = as_json(SMALL)
    chunks = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
    with upload(server, chunks, headers="Transfer-Encoding: chunked\r\n") as connection:
        assert reply_on(connection).status_code == 400


def test_stalled_uploads_starve_nobody():
    settings = {"max_body_bytes": 10**6, "max_inflight_bytes": 1_100_000, "queue_timeout": 0.2}
    with forked_server(**settings) as server, ExitStack() as stack:
        stalled = [stack.enter_context(upload(server, MEGABYTE, sent=10)) for _ in range(50)]
        assert status_of(server, content=MEGABYTE) == 200
        stalled[0].sendall(MEGABYTE[10:])
        assert reply_on(stalled[0]).status_code == 200


def test_uploads_that_together_exceed_the_budget_all_finish():
    body = padded(4 * 10**6)
    settings = {"max_body_bytes": len(body), "max_inflight_bytes": 5 * 10**6, "queue_timeout": 20}
    with forked_server(**settings) as server, ThreadPoolExecutor(16) as callers:
        calls = [callers.submit(status_of, server, content=body) for _ in range(96)]
        assert {call.result() for call in calls} == {200}


def test_past_the_budget_no_body_is_asked_for_until_a_caller_leaves():
    with forked_server(max_body_bytes=10**6, max_inflight_bytes=10**6, queue_timeout=0.5) as server:
        assert status_of(server, content=MEGABYTE) == 200
        with upload(server, MEGABYTE, sent=900_000):
            wait_until(lambda: status_of(server, content=padded(500_000)) == 503)
            with upload(server, MEGABYTE, sent=0, headers=EXPECT_CONTINUE) as waiting:
                assert status_line_on(waiting) == b"HTTP/1.1 503"
                refused = reply_on(waiting)
            assert "REGSCORE_MAX_INFLIGHT_BYTES" in problem_of(refused, 503)["detail"]
            assert int(refused.headers["Retry-After"]) > 0
            assert status_of(server, json=SMALL) == 200
        wait_until(lambda: status_of(server, content=MEGABYTE) == 200)
        wait_until(lambda: '"status":499' in server.log())
        assert "Traceback" not in server.log()


def test_sigterm_fails_readiness_and_finishes_the_request_in_flight():
    with forked_server(shutdown_delay=2) as server, upload(server, MEGABYTE, sent=10) as connection:
        assert server.client.get("/ready").status_code == 200
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: server.client.get("/ready").status_code == 503)
        wait_until(lambda: "Waiting for connections to close" in server.log())
        connection.sendall(MEGABYTE[10:])
        assert reply_on(connection).json()["metrics"]["mae"] == 1
        server.process.wait(30)


def test_sigterm_ends_the_server_though_requests_never_would():
    with (
        forked_server(
            **UNBOUNDED_WORK, max_jobs=1, queue_timeout=0.5, shutdown_timeout=1
        ) as server,
        upload(server, MEGABYTE, sent=10),
        taking_the_only_thread(server, ENDLESS),
    ):
        server.process.send_signal(signal.SIGTERM)
        server.process.wait(20)
        assert "Traceback" not in server.log()
