"""Calls over a bare socket, for callers that stall or leave."""

import select
import socket
from contextlib import contextmanager
from http.client import HTTPResponse

import httpx2

from tests.api.bodies import SMALL
from tests.serving import wait_until


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


@contextmanager
def upload(server, body, sent=None, headers="", path="/evaluate"):
    """A connection that has sent a request, or only the first `sent` bytes of its body."""
    head = f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Length: {len(body)}\r\n{headers}\r\n"
    with connect(server) as connection:
        connection.sendall(head.encode() + body[:sent])
        yield connection


def reply_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        content = response.read()
        return httpx2.Response(response.status, headers=response.getheaders(), content=content)


def is_answered(connection, within=0):
    readable, _, _ = select.select([connection], [], [], within)
    return bool(readable)


def status_of_a_job(server):
    """Of a small request that needs a thread."""
    return server.client.post("/evaluate", json=SMALL | {"confidence": 0.9}).status_code


@contextmanager
def taking_the_only_thread(server, body, **keywords):
    """An `upload` whose job has started, on a server with `max_jobs=1`."""
    # The first job loads libraries. As a probe, it could keep the upload out past its time-out.
    assert status_of_a_job(server) == 200
    with upload(server, body, **keywords) as connection:
        wait_until(lambda: is_answered(connection) or status_of_a_job(server) == 503)
        assert not is_answered(connection), reply_on(connection).text[:500]
        yield connection
