"""Scoring calls join their callers' traces, as a collector on loopback sees them."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from tests.api.bodies import SMALL, post_routes
from tests.serving import REGSCORE, serving, wait_until

TRACE = "0af7651916cd43dd8448eb211c80319c"
PARENT = "b7ad6b7169203331"
TRACED = {"traceparent": f"00-{TRACE}-{PARENT}-01"}
# A server that fails on the parameter `fail`, with that parameter's value in the fault's text.
FAULT = """
from regscore.api.envelope import Envelope
from regscore.cli import main

def unwrap(self, body, limits, unwrap=Envelope.unwrap):
    if "fail" in self.parameters:
        raise ValueError(self.parameters["fail"])
    return unwrap(self, body, limits)

Envelope.unwrap = unwrap
main()
"""
INSTRUMENT = Path(sys.executable).with_name("opentelemetry-instrument")


@pytest.fixture
def collector():
    """An `env` command that points a server at it, and the paths and bodies that it received."""
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append((self.path, body))
            self.send_response_only(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.02,), daemon=True).start()
        env_command = [
            "env",
            f"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{listening.server_port}",
            "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
            "NO_PROXY=127.0.0.1",
            # Spans and logs are sent after 20 ms.
            "OTEL_BSP_SCHEDULE_DELAY=20",
            "OTEL_BLRP_SCHEDULE_DELAY=20",
        ]
        yield env_command, received
        listening.shutdown()


def spans_in(export):
    for resource in ExportTraceServiceRequest.FromString(export).resource_spans:
        for scope in resource.scope_spans:
            yield from scope.spans


def server_spans(received):
    """Those of the caller's trace."""
    spans = []
    for path, body in received:
        if path == "/v1/traces":
            spans += spans_in(body)
    of_servers = [span for span in spans if span.kind == Span.SPAN_KIND_SERVER]
    return [span for span in of_servers if span.trace_id.hex() == TRACE]


@pytest.mark.parametrize(
    "way", ["FASTAPI_OTEL_AUTO_CONFIGURE=true", INSTRUMENT], ids=["FastAPI", "instrument"]
)
def test_each_post_route_has_a_span_in_its_callers_trace_and_no_data(collector, way):
    env_command, received = collector
    with serving((*env_command, way, sys.executable, "-c", FAULT, "serve")) as server:
        routes = post_routes(server.client.get("/openapi.json").json())
        server.client.headers.update(TRACED)
        for route in routes:
            server.client.post(route, json=SMALL)
        table = {"content": "secret,p\n1,secret\n", "headers": {"Content-Type": "text/csv"}}
        refused = server.client.post("/evaluate?y_true=secret&y_pred=p&where=p=secret", **table)
        assert refused.status_code == 422
        assert server.client.post("/evaluate?fail=secret", **table).status_code == 500
        wait_until(lambda: len(server_spans(received)) == len(routes) + 2)
        wait_until(lambda: server.log().count(TRACE) >= len(routes))
        server.process.terminate()
        server.process.wait()

    spans = server_spans(received)
    assert {span.name for span in spans} == {f"POST {route}" for route in routes}
    assert {span.parent_span_id.hex() for span in spans} == {PARENT}
    assert [path for path, body in received if b"secret" in body] == []


def test_unasked_nothing_is_exported_and_the_log_still_has_the_callers_trace(collector):
    env_command, received = collector
    with serving((*env_command, REGSCORE, "serve")) as server:
        for headers in (TRACED, {"traceparent": "00-secret"}):
            server.client.post("/evaluate", json=SMALL, headers=headers)
        server.process.terminate()
        server.process.wait()
        lines = [json.loads(line) for line in server.log().splitlines() if '"/evaluate"' in line]
    assert [line["trace_id"] for line in lines] == [TRACE, None]
    assert received == []
