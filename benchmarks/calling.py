"""Calls to a server, by a client that takes as little of the time as it can."""

import http.client
import threading
import time
from functools import cache, partial

from benchmarks.measuring import seconds

JSON = "application/json"
ARROW = "application/vnd.apache.arrow.stream"
SECONDS_BETWEEN_PROBES = 0.01


@cache
def _connection(port, _thread):
    return http.client.HTTPConnection("127.0.0.1", port)


def call(server, body=None, media_type=JSON, path="/evaluate", accept="*/*"):
    """The reply's bytes. Each thread keeps its connection open, as a service's client does."""
    connection = _connection(server.port, threading.current_thread())
    method = "GET" if body is None else "POST"
    connection.request(method, path, body, {"Content-Type": media_type, "Accept": accept})
    response = connection.getresponse()
    reply = response.read()
    assert response.status == 200, reply
    return reply


def probe_until_done(server, futures):
    """The seconds that each call of /health took while the futures were running."""
    probes = []
    while not all(future.done() for future in futures):
        probes.append(seconds(partial(call, server, path="/health")))
        time.sleep(SECONDS_BETWEEN_PROBES)
    for future in futures:
        future.result()  # raises if it failed
    return probes
