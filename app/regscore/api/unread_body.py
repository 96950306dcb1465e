"""Closes the connection after a reply that came before the request's body had been read.

A caller that sent `Expect: 100-continue` will not send its body after all, so its next request
would be taken for that body. A caller in mid-upload would see a reset in place of the reply, so
the rest of its body is read and dropped before the connection closes.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

# With these headers, a refusal does not wait for the rest of the body.
CLOSE_AT_ONCE = {"Connection": "close"}

_CLOSE_HEADER = (b"connection", b"close")
_MOST_IDLE_SECONDS = 2  # A caller that is silent for this long will not send the rest of its body.


class CloseIfUnread:
    """ASGI middleware. It spends at most `timeout` seconds on the rest of a body."""

    def __init__(self, app: ASGIApp, timeout: float) -> None:
        self._app = app
        self._timeout = timeout

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = _Exchange(scope, receive, send, self._timeout)
        await self._app(scope, exchange.receive, exchange.send)


class _Exchange:
    """Stands between the server and the app, for one request and its reply."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, timeout: float) -> None:
        self._receive = receive
        self._send = send
        self._timeout = timeout
        self._expects_more_body = _has_body(scope)

    async def receive(self) -> Message:
        message = await self._receive()
        self._expects_more_body = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        is_mid_reply = message.get("more_body", False)
        if not self._expects_more_body or is_mid_reply:
            await self._send(message)
        elif message["type"] == "http.response.start":
            await self._start_reply(message)
        else:
            await self._end_reply(message)

    async def _start_reply(self, message: Message) -> None:
        if _CLOSE_HEADER in message["headers"]:  # The reply has CLOSE_AT_ONCE.
            self._expects_more_body = False
        else:
            message["headers"] = [*message["headers"], _CLOSE_HEADER]
        await self._send(message)

    async def _end_reply(self, message: Message) -> None:
        """Sends the reply's last bytes, and reads the rest of the body before it ends the reply.

        The server closes the connection as soon as the reply ends.
        """
        await self._send({**message, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(self._timeout):
                while self._expects_more_body:
                    await asyncio.wait_for(self.receive(), _MOST_IDLE_SECONDS)
        await self._send({"type": "http.response.body"})


def _has_body(scope: Scope) -> bool:
    headers = dict(scope.get("headers", ()))  # the lifespan's scope has none
    return headers.get(b"content-length", b"0") != b"0" or b"transfer-encoding" in headers
