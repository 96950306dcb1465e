"""Gives each request an id, counts it, and logs one line. None of these holds a request's data."""

import logging
import os
import re
import time
from datetime import UTC, datetime

import orjson
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regscore.api import tracing
from regscore.api.meters import Meters
from regscore.api.request_record import record_of, start_record

_VALID_REQUEST_ID = re.compile(r"[\w.:/+=@-]{1,128}", re.ASCII)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})

_access_log = logging.getLogger("regscore.access")
_fault_log = logging.getLogger("regscore")


class Telemetry:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, meters: Meters, access_log: bool) -> None:
        self._app = app
        self._meters = meters
        self._logs_requests = access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        started = time.perf_counter()
        record = start_record(scope)
        request_id = _request_id(scope)
        if scope["query_string"]:
            tracing.remove_query_from_span(scope["path"])

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                record.status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception:
            # The 500 has been sent. The fault goes no further, since a span would export its text.
            _fault_log.exception("The request with the X-Request-ID %s failed.", request_id)
        finally:
            seconds = time.perf_counter() - started
            self._meters.count(_route_label(scope), record, seconds)
            if self._logs_requests:
                _log_request(scope, request_id, seconds)


def _request_id(scope: Scope) -> str:
    """The caller's X-Request-ID if it is safe to log and to send back, or else a new one."""
    offered = Headers(scope=scope).get("x-request-id", "")
    if _VALID_REQUEST_ID.fullmatch(offered):
        return offered
    return os.urandom(16).hex()


def _route_label(scope: Scope) -> str:
    """The route's path. Any other path is "other", so that callers cannot add labels."""
    route = scope.get("route")
    return route.path if isinstance(route, APIRoute) else "other"


def _log_request(scope: Scope, request_id: str, seconds: float) -> None:
    record = record_of(scope)
    method = scope["method"]
    traceparent = Headers(scope=scope).get("traceparent")
    line = {
        "time": datetime.now(UTC),
        "request_id": request_id,
        "trace_id": tracing.trace_id(traceparent),
        "method": method if method in _METHODS else "other",
        "route": _route_label(scope),
        "status": record.status,
        "code": record.code,
        "rows": record.rows,
        "duration_ms": round(seconds * 1000, 3),
    }
    _access_log.info(orjson.dumps(line).decode())
