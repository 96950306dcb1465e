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


def is_answered(connection):
    readable, _, _ = select.select([connection], [], [], 0)
    return bool(readable)


def status_of_a_job(server):
    """Of a small request that needs a thread."""
    return server.client.post("/evaluate", json=SMALL | {"confidence": 0.9}).status_code


def wait_until_busy(server):
    """Until every thread of the server has a job."""
    wait_until(lambda: status_of_a_job(server) == 503)
