"""Callers that send or read too slowly, against a real server with a short time-out."""

import json
import socket
import time
from contextlib import suppress
from http.client import HTTPResponse, IncompleteRead

import pytest

from regscore.api.budgets import STEP_BYTES
from tests.api.bodies import as_json, padded
from tests.api.connections import connect, is_answered, reply_on, upload
from tests.api.problems import problem_of
from tests.serving import forked_server, wait_until

STEP_SECONDS = 1
LARGEST_BODY = 2**24
PADDED = padded(LARGEST_BODY)
# The reply repeats the labels. At 15 MB, it is more than the system's buffers take.
N_LABELS = 15_000
LONG_REPLY = as_json(
    {
        "y_true": [1] * N_LABELS,
        "y_pred": [2] * N_LABELS,
        "groups": [f"{number:0950}" for number in range(N_LABELS)],
        "metrics": ["mae"],
    }
)
ONE_BODY_IN_FLIGHT = {"max_body_bytes": LARGEST_BODY, "max_inflight_bytes": LARGEST_BODY}


@pytest.fixture(scope="module")
def impatient():
    with forked_server(**ONE_BODY_IN_FLIGHT, body_timeout=STEP_SECONDS) as server:
        yield server
        assert "Traceback" not in server.log()


def drip_until_answered(connection):
    """Sends a byte in each sixth of the time-out."""
    for _ in range(300):
        if is_answered(connection, within=STEP_SECONDS / 6):
            return
        with suppress(ConnectionError):
            connection.send(b"x")
    pytest.fail("the server never gave up")


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


def test_a_stalled_upload_gets_408_and_is_closed(impatient):
    with upload(impatient, PADDED, sent=10) as connection:
        assert "REGSCORE_BODY_TIMEOUT" in problem_of(reply_on(connection), 408)["detail"]
        assert is_closed(connection)


def test_a_dripping_upload_gets_408_and_its_room_goes_to_the_next(impatient):
    with upload(impatient, PADDED, sent=LARGEST_BODY - 1000) as dripping:
        drip_until_answered(dripping)
        assert problem_of(reply_on(dripping), 408)["code"] == "stalled_upload"
        assert impatient.client.post("/evaluate", content=PADDED).status_code == 200


def test_an_upload_that_keeps_the_pace_may_outlast_the_time_out(impatient):
    body = PADDED[: 8 * STEP_BYTES]
    with upload(impatient, body, sent=0) as connection:
        for start in range(0, len(body), STEP_BYTES):
            time.sleep(STEP_SECONDS / 5)
            connection.sendall(body[start : start + STEP_BYTES])
        assert reply_on(connection).json()["metrics"]["mae"] == 1


@pytest.mark.parametrize("earlier_requests", [0, 1])
def test_headers_that_never_end_are_cut_off_but_an_idle_connection_is_kept(
    impatient, earlier_requests
):
    with connect(impatient) as connection:
        for _ in range(earlier_requests):
            connection.sendall(b"GET /health HTTP/1.1\r\nHost: test\r\n\r\n")
            assert reply_on(connection).status_code == 200
        assert not is_answered(connection, within=STEP_SECONDS * 1.5)
        connection.sendall(b"GET /health HTTP/1.1\r\nHost: test\r\nX-Endless: ")
        drip_until_answered(connection)
        assert is_closed(connection)


def test_a_caller_that_does_not_read_is_hung_up_on_and_its_room_goes_to_the_next(impatient):
    with upload(impatient, LONG_REPLY) as connection:
        wait_until(lambda: '"code":"stalled_reply"' in impatient.log())
        with pytest.raises((IncompleteRead, ConnectionResetError)):
            reply_on(connection)
    assert impatient.client.post("/evaluate", content=LONG_REPLY).json()["n"] == N_LABELS


def test_a_reader_that_keeps_the_pace_may_outlast_the_time_out(impatient):
    with upload(impatient, LONG_REPLY) as connection, HTTPResponse(connection) as response:
        response.begin()
        pieces = []
        while piece := response.read(2**20):
            pieces.append(piece)
            time.sleep(STEP_SECONDS / 10)
    assert json.loads(b"".join(pieces))["n"] == N_LABELS


def test_unread_replies_are_bounded_and_hold_up_no_small_reply():
    with forked_server(**ONE_BODY_IN_FLIGHT) as server, upload(server, LONG_REPLY) as unread:
        assert unread.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
        refused = server.client.post("/evaluate", content=LONG_REPLY)
        assert "REGSCORE_MAX_INFLIGHT_BYTES" in problem_of(refused, 503)["detail"]
        assert server.client.post("/evaluate", content=PADDED).status_code == 200
        assert reply_on(unread).json()["n"] == N_LABELS
        assert server.client.post("/evaluate", content=LONG_REPLY).status_code == 200
