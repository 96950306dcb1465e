"""Receives one request's body, inside the size limit, the least pace and the worker's budget."""

import asyncio
import io
import time
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regscore.api.admission import FREE_BYTES, STEP_BYTES, BodyBudget
from regscore.api.problems import ServiceError
from regscore.core.codes import ErrorCode
from regscore.settings import Settings

CLOSE = {"Connection": "close"}  # for a refusal after which the rest of the body is not waited for

_CLOSE_HEADER = (b"connection", b"close")
_IDLE_SECONDS_OF_A_DISCARD = 2


class Upload:
    def __init__(self, receive: Receive, declared: int, budget: BodyBudget, settings: Settings) -> None:
        """`declared` is the Content-Length, or 0 for a chunked body."""
        self._receive, self._declared = receive, declared
        self._budget, self._settings = budget, settings
        self._body = io.BytesIO()
        self._charged = 0
        self._step_ends_at, self._seconds_left = 0, 0.0

    async def read(self) -> bytes:
        self._settings.enforce_body_bytes(self._declared)
        await self._admit(0)
        has_more = True
        while has_more:
            message = await self._next_message()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunk, has_more = message.get("body", b""), message.get("more_body", False)
            self._settings.enforce_body_bytes(self._body.tell() + len(chunk))
            await self._admit(self._body.tell() + len(chunk))
            self._body.write(chunk)
        return self._body.getvalue()

    def release(self) -> None:
        self._budget.release(self._charged)
        self._body, self._charged = io.BytesIO(), 0

    async def _admit(self, received: int) -> None:
        if max(received, self._declared) > FREE_BYTES:
            rest = (self._declared or self._settings.max_body_bytes) - self._charged
            await self._budget.charge(received - self._charged, rest)
            self._charged = received

    async def _next_message(self) -> Message:
        """Only the wait for the caller counts against a step, and not the wait for room in the budget."""
        if self._body.tell() >= self._step_ends_at:
            self._step_ends_at, self._seconds_left = self._body.tell() + STEP_BYTES, self._settings.body_timeout
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                return await self._receive()
        except TimeoutError:
            cause = f"Under {STEP_BYTES // 1024} KiB of the body came in {self._settings.body_timeout:g} seconds"
            detail = f"{cause}, the limit set by REGSCORE_BODY_TIMEOUT. Send the request again."
            raise ServiceError(408, ErrorCode.STALLED_UPLOAD, detail, CLOSE) from None
        finally:
            self._seconds_left -= time.monotonic() - started


class CloseIfUnread:
    """ASGI middleware. A reply that comes before the body has been read ends the connection.

    A caller that sent `Expect: 100-continue` will send no body now, so its next request would be taken for one. A
    caller in mid-upload would see a reset in place of the reply, so the rest of its body is read first, and dropped.
    """

    def __init__(self, app: ASGIApp, most_seconds: float) -> None:
        self._app, self._most_seconds = app, most_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", ()))
        is_unread = headers.get(b"content-length", b"0") != b"0" or b"transfer-encoding" in headers

        async def receive_and_note() -> Message:
            nonlocal is_unread
            message = await receive()
            is_unread = message.get("more_body", False)
            return message

        async def send_and_close(message: Message) -> None:
            nonlocal is_unread
            if is_unread and message["type"] == "http.response.start":
                if _CLOSE_HEADER in message["headers"]:
                    is_unread = False
                else:
                    message["headers"] = [*message["headers"], _CLOSE_HEADER]
            elif is_unread and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._most_seconds):
                        while is_unread:
                            await asyncio.wait_for(receive_and_note(), _IDLE_SECONDS_OF_A_DISCARD)
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_and_note, send_and_close)
