"""uvicorn's httptools protocol, with four things that it lacks.

It declines an upgrade, caps the size of the headers, keeps trailers apart from them, and hangs up
on a caller that is too slow.

A caller has REGSCORE_BODY_TIMEOUT for each step: a request's headers, or STEP_BYTES of its body
or of its reply. `Upload` times the body, since a slow body can still be refused with a reply.
The other steps are timed here, since ASGI shows no unfinished headers and has no way to hang up.
`budgets.py` writes a large reply in pieces of STEP_BYTES. Each piece that the caller is slow to
read pauses the writing, and that restarts the clock.

This file alone uses uvicorn's internals. That is why pyproject.toml gives uvicorn and httptools
upper bounds.
"""

import asyncio
import math
import time

import httptools
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from regscore.api.request_record import record_of

BODY_TIMEOUT_KEY = "regscore.body_timeout"  # The app's lifespan state has the seconds under it.

_MOST_HEADER_BYTES = 2**16
_LONG_HEADERS = "The URL and the headers are longer than 64 KiB. Shorten them."
_INVALID_HTTP = "The request is not valid HTTP/1.1."
_INVALID_URL = (
    "The URL is not valid. Percent-encode its spaces and all that is not ASCII, "
    "as curl --url-query does."
)


class _LongHeadersError(Exception):
    """Stops the parser, which raises an error of its own from this one."""


class HttpProtocol(HttpToolsProtocol):
    _header_bytes = 0  # received since the last headers ended, or the last piece of a body
    _headers_have_begun = False
    # The request that is being answered. With pipelining, uvicorn's `cycle` may be a later one.
    _running: RequestResponseCycle | None = None
    _deadline = math.inf  # for what the caller must do next
    _timer: asyncio.TimerHandle | None = None
    _timer_due = math.inf

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._running is not None:
            self.cycle = self._running  # uvicorn tells only `cycle` that the caller has left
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
        except httptools.HttpParserError as error:
            is_too_long = isinstance(error.__context__, _LongHeadersError)
            self.send_400_response(_LONG_HEADERS if is_too_long else _INVALID_HTTP)
        else:
            if self._header_bytes > _MOST_HEADER_BYTES:  # and they have not ended yet
                self.send_400_response(_LONG_HEADERS)

    def _parse(self, data: bytes) -> bytes:
        """Feeds the data to the parser, and returns what must be parsed again, if anything.

        Java offers HTTP/2 with each request. httptools takes all that follows such an offer for the
        new protocol, the body too. So the request is parsed again without the offer.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            if self.parser.get_method() == b"CONNECT":  # an upgrade with no header to leave out
                raise httptools.HttpParserError from None
            end_of_head = offer.args[0]
            request = self._head_without_upgrade() + data[end_of_head:]
            self.parser = httptools.HttpRequestParser(self)
            return request
        return b""

    def _head_without_upgrade(self) -> bytes:
        method = self.parser.get_method()
        version = self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (method, self.url, version)]
        for name, value in self.headers:
            if name != b"upgrade":
                lines.append(b"%b: %b" % (name, value))
        return b"\r\n".join(lines) + b"\r\n\r\n"

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._headers_have_begun = True
        self._restart_clock()

    def on_headers_complete(self) -> None:
        if self._size_of_head() > _MOST_HEADER_BYTES:
            raise _LongHeadersError
        self._header_bytes = 0
        self._headers_have_begun = False
        if self.parser.should_upgrade():  # `_parse` sends the request through again.
            return
        super().on_headers_complete()
        # uvicorn adds the trailers of a chunked body to this list. The app keeps the one that it
        # was given, since no trailer may pass for a header (RFC 9112, section 7.1.2).
        self.headers = []

    def _size_of_head(self) -> int:
        """The bytes of the URL and the headers.

        `_header_bytes` would be too high here: the last data received may hold some of the body.
        """
        size = len(self.url)
        for name, value in self.headers:
            size += len(name) + len(value) + len(b": \r\n")
        return size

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
        """Sets the deadline for whatever the connection now starts to wait for."""
        waits_for_reader = self.flow.write_paused
        waits_for_headers = self._headers_have_begun and self._running is None
        if waits_for_reader or waits_for_headers:
            seconds = self.app_state[BODY_TIMEOUT_KEY]
        elif self._running is None:  # It is idle between two requests.
            seconds = self.timeout_keep_alive
        else:
            seconds = math.inf  # it waits for the app, and not for the caller
        self._deadline = time.monotonic() + seconds
        self._set_timer()

    def _set_timer(self) -> None:
        """Makes sure that a timer goes off at the deadline or before it.

        An earlier timer stays, since a new one for each change would slow small requests down.
        """
        if self._timer_due <= self._deadline:
            return
        if self._timer is not None:
            self._timer.cancel()
        self._timer_due = self._deadline
        self._timer = self.loop.call_later(self._deadline - time.monotonic(), self._on_timer)

    def _on_timer(self) -> None:
        self._timer_due = math.inf
        if self._deadline > time.monotonic():  # it has moved since the timer was set
            self._set_timer()
            return
        if self._running is not None:
            record_of(self._running.scope).code = "stalled_reply"
        self.transport.abort()  # `close` would wait for the caller to read what is buffered
