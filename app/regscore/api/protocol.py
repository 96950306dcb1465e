"""uvicorn's httptools protocol, with what it lacks: a declined upgrade, a cap on headers, and telling of a lost caller.

This file and pace.py use uvicorn's internals, which is why pyproject.toml gives uvicorn and httptools upper bounds.
"""

import httptools
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

_MOST_HEADER_BYTES = 2**16
_LONG_HEADERS = "The URL and the headers are longer than 64 KiB. Shorten them."
_INVALID_URL = "The URL is not valid. Percent-encode its spaces and all that is not ASCII, as curl --url-query does."


class HttpProtocol(HttpToolsProtocol):
    _header_bytes = 0  # received since the last headers ended, or the last piece of a body
    running: RequestResponseCycle | None = None  # the request that was started last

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

    def on_headers_complete(self) -> None:
        self._header_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self.running = cycle
        super()._start_asgi_task(cycle, app)

    def connection_lost(self, exc: Exception | None) -> None:
        # uvicorn tells the request that was parsed last. With pipelining, an earlier one is at work.
        self.cycle = self.running or self.cycle
        super().connection_lost(exc)
