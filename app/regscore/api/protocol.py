"""uvicorn's httptools protocol, with what it lacks: a declined upgrade, a cap on headers, and a least pace.

A caller has REGSCORE_BODY_TIMEOUT for each step: a request's headers, or STEP_BYTES of its body or its reply. `Upload`
times the body, since that can still be refused in words. ASGI shows neither unfinished headers nor a way to hang up.

This file alone uses uvicorn's internals, which is why pyproject.toml gives uvicorn and httptools upper bounds.
"""

import asyncio
import math
import time

import httptools
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from regscore.api.telemetry import record_of

STEP_SECONDS = "regscore.step_seconds"  # a key of the app's lifespan state

_MOST_HEADER_BYTES = 2**16
_LONG_HEADERS = "The URL and the headers are longer than 64 KiB. Shorten them."
_INVALID_URL = "The URL is not valid. Percent-encode its spaces and all that is not ASCII, as curl --url-query does."


class HttpProtocol(HttpToolsProtocol):
    _header_bytes = 0  # received since the last headers ended, or the last piece of a body
    _headers_have_begun = False
    _running: RequestResponseCycle | None = None  # with pipelining, uvicorn's `cycle` may be a later request
    _timer: asyncio.TimerHandle | None = None
    _deadline = _rings_at = math.inf

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        self.cycle = self._running or self.cycle  # the one that uvicorn tells
        super().connection_lost(exc)
        if self._timer is not None:
            self._timer.cancel()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._header_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserInvalidURLError:
            self.send_400_response(_INVALID_URL)
        except httptools.HttpParserError:
            self.send_400_response("The request is not valid HTTP/1.1.")
        else:
            if self._header_bytes > _MOST_HEADER_BYTES:
                self.send_400_response(_LONG_HEADERS)

    def _parse(self, data: bytes) -> bytes:
        """Returns what is still to be parsed.

        Java offers HTTP/2 with each request, and httptools takes all that follows such an offer for the new protocol,
        the body too. So the request is parsed again without the offer.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            method, version = self.parser.get_method(), self.parser.get_http_version()
            if method == b"CONNECT":  # an upgrade with no header to leave out
                raise httptools.HttpParserError from None
            lines = [b"%b %b HTTP/%b" % (method, self.url, version.encode())]
            lines += [b"%b: %b" % (name, value) for name, value in self.headers if name != b"upgrade"]
            self.parser = httptools.HttpRequestParser(self)
            return b"\r\n".join([*lines, b"", data[offer.args[0] :]])
        return b""

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._headers_have_begun = True
        self._restart_clock()

    def on_headers_complete(self) -> None:
        self._header_bytes, self._headers_have_begun = 0, False
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)
        self._restart_clock()

    def on_response_complete(self) -> None:
        self._running = None
        super().on_response_complete()
        self._restart_clock()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._restart_clock()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._restart_clock()

    def _restart_clock(self) -> None:
        """Called as the connection starts to wait for something else."""
        if self.flow.write_paused or (self._headers_have_begun and not self._running):
            self._deadline = time.monotonic() + self.app_state[STEP_SECONDS]
        else:
            self._deadline = math.inf if self._running else time.monotonic() + self.timeout_keep_alive
        self._set_timer()

    def _set_timer(self) -> None:
        """A timer for each change would slow small requests down, so one that rings too early is left to ring."""
        if self._deadline < self._rings_at:
            if self._timer is not None:
                self._timer.cancel()
            self._rings_at = self._deadline
            self._timer = self.loop.call_later(self._deadline - time.monotonic(), self._ring)

    def _ring(self) -> None:
        self._rings_at = math.inf
        if self._deadline > time.monotonic():
            self._set_timer()
            return
        if self._running:
            record_of(self._running.scope).code = "stalled_reply"
        self.transport.abort()  # `close` would wait for the caller to read what is buffered
