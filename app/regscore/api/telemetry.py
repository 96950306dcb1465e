"""For each request: an id, Prometheus samples and one log line. Neither they nor its span hold any of the data."""

import logging
import os
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson
from fastapi.routing import APIRoute
from opentelemetry import propagate, trace
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regscore.api.logs import DROPPED_LINES, SHARED_COUNTERS_VARIABLE

CALLER_LEFT = 499  # nginx's status for a caller that left before the reply

_RECORD = "regscore.record"
_SOUND_REQUEST_ID = re.compile(rb"[\w.:/+=@-]{1,128}").fullmatch
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)

_log = logging.getLogger("regscore.access")
_faults = logging.getLogger("regscore")


@dataclass(slots=True)
class Record:
    """What is counted and logged of a request. Its route fills in the rows and the code of a refusal."""

    status: int = CALLER_LEFT
    rows: int = 0
    code: str | None = None


def record_of(scope: Mapping[str, Any]) -> Record:
    record: Record = scope[_RECORD]
    return record


class Meters:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(DROPPED_LINES)
        requests = Counter("regscore_requests", "Requests answered.", ["route", "status"], registry=registry)
        seconds = Histogram(
            "regscore_request_duration_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        rows = Counter("regscore_rows", "Rows scored or summarized.", ["route"], registry=registry)
        refusals = Counter("regscore_refusals", "Requests refused, by error code.", ["code"], registry=registry)
        # Looking a label up costs more than counting.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._rows, self._refusals = cache(rows.labels), cache(refusals.labels)

    def count(self, route: str, record: Record, seconds: float) -> None:
        self._requests(route, record.status).inc()
        self._seconds(route).observe(seconds)
        if record.rows:
            self._rows(route).inc(record.rows)
        if record.code is not None:
            self._refusals(record.code).inc()

    def exposition(self) -> bytes:
        if SHARED_COUNTERS_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        of_all_workers = CollectorRegistry()
        MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
        of_all_workers.register(_EachProcess())
        return generate_latest(of_all_workers)


class _EachProcess:
    """The `process_` series of the workers and their parent. They have a label, since start times do not add up."""

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        # Each process has a file of counters that is named after it. One that has ended gives no series.
        for counters in sorted(Path(os.environ[SHARED_COUNTERS_VARIABLE]).glob("counter_*.db")):
            pid = counters.stem.removeprefix("counter_")
            for found in ProcessCollector(pid=partial(int, pid), registry=None).collect():
                family = families.setdefault(found.name, Metric(found.name, found.documentation, found.type))
                family.samples += [sample._replace(labels={"pid": pid}) for sample in found.samples]
        return families.values()


class Telemetry:
    """ASGI middleware. A path that is no route counts as `other`, so that callers cannot grow the labels."""

    def __init__(self, app: ASGIApp, meters: Meters, access_log: bool) -> None:
        self._app, self._meters, self._access_log = app, meters, access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        record = scope[_RECORD] = Record()
        if scope["query_string"]:
            _take_query_out_of_span(scope["path"])
        headers = dict(scope["headers"])
        offered = headers.get(b"x-request-id", b"")
        request_id = offered if _SOUND_REQUEST_ID(offered) else os.urandom(16).hex().encode()

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                record.status = message["status"]
                added = ((b"x-request-id", request_id), (b"x-content-type-options", b"nosniff"))
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            return await self._app(scope, receive, send_with_id)
        except Exception:  # The 500 has been sent. The fault stops here, since its text may quote data.
            _faults.exception("The request with the X-Request-ID %s failed.", request_id.decode())
        finally:
            seconds = time.perf_counter() - started
            route = scope["route"].path if isinstance(scope.get("route"), APIRoute) else "other"
            self._meters.count(route, record, seconds)
            if self._access_log:
                line = {
                    "time": datetime.now(UTC),
                    "request_id": request_id.decode(),
                    "trace_id": _trace_id(headers),
                    "method": scope["method"] if scope["method"] in _METHODS else "other",
                    "route": route,
                    "status": record.status,
                    "code": record.code,
                    "rows": record.rows,
                    "duration_ms": round(seconds * 1000, 3),
                }
                _log.info(orjson.dumps(line).decode())


def _take_query_out_of_span(path: str) -> None:
    """It names columns, and `where` holds values. The last two attributes are those of `opentelemetry-instrument`."""
    span = trace.get_current_span()
    for name, harmless in {"url.query": "REDACTED", "http.target": path, "http.url": path}.items():
        if name in getattr(span, "attributes", ()):
            span.set_attribute(name, harmless)


def _trace_id(headers: Mapping[bytes, bytes]) -> str | None:
    """That of the request's span, or where nothing is traced, the caller's."""
    span = trace.get_current_span()
    if not span.get_span_context().is_valid and b"traceparent" in headers:
        span = trace.get_current_span(propagate.extract({"traceparent": headers[b"traceparent"].decode("latin-1")}))
    context = span.get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None
