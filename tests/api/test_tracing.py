"""Scoring calls join their callers' traces, as a collector on loopback sees them."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from tests.serving import REGSCORE, serving, wait_until

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
TRACED = {"traceparent": f"00-{TRACE}-{PARENT}-01"}
SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}
# The server fails on this column, with the column's name in the fault's text.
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
PYTHON, INSTRUMENT = (str(Path(REGSCORE).with_name(name)) for name in ("python", "opentelemetry-instrument"))


@pytest.fixture
def collector():
    """The settings that name it, and the bodies that it has received with their paths."""
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.02,), daemon=True).start()
        endpoint = f"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:{listening.server_port}"
        at_once = ("OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_BLRP_SCHEDULE_DELAY=20")
        yield ("env", endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf", "NO_PROXY=127.0.0.1", *at_once), received
        listening.shutdown()


def server_spans(received):
    exports = [ExportTraceServiceRequest.FromString(body) for path, body in received if path == "/v1/traces"]
    scopes = [scope for export in exports for resource in export.resource_spans for scope in resource.scope_spans]
    spans = [span for scope in scopes for span in scope.spans]
    return [span for span in spans if span.kind == Span.SPAN_KIND_SERVER and span.trace_id.hex() == TRACE]


@pytest.mark.parametrize("way", ["FASTAPI_OTEL_AUTO_CONFIGURE=true", INSTRUMENT], ids=["FastAPI", "instrument"])
def test_each_post_route_has_a_span_in_its_callers_trace_and_no_data(collector, way):
    environment, received = collector
    with serving((*environment, way, PYTHON, "-c", FAULT, "serve")) as server:
        routes = [
            path for path, methods in server.client.get("/openapi.json").json()["paths"].items() if "post" in methods
        ]
        server.client.headers.update(TRACED)
        for route in routes:
            server.client.post(route, json=SMALL)
        table = {"content": "secret,p\n1,secret\n", "headers": {"Content-Type": "text/csv"}}
        assert server.client.post("/evaluate?y_true=secret&y_pred=p&where=p=secret", **table).status_code == 422
        assert server.client.post("/evaluate?fail=secret", **table).status_code == 500
        wait_until(lambda: len(server_spans(received)) == len(routes) + 2 and server.log().count(TRACE) >= len(routes))
        server.process.terminate()
        server.process.wait()

    spans = server_spans(received)
    assert {span.name for span in spans} == {f"POST {route}" for route in routes}
    assert {span.parent_span_id.hex() for span in spans} == {PARENT}
    assert [path for path, body in received if b"secret" in body] == []


def test_unasked_nothing_is_exported_and_the_log_still_has_the_callers_trace(collector):
    environment, received = collector
    with serving((*environment, REGSCORE, "serve")) as server:
        for headers in (TRACED, {"traceparent": "00-secret"}):
            server.client.post("/evaluate", json=SMALL, headers=headers)
        server.process.terminate()
        server.process.wait()
        lines = [json.loads(line) for line in server.log().splitlines() if '"/evaluate"' in line]
    assert ([line["trace_id"] for line in lines], received) == ([TRACE, None], [])
