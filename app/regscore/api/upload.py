"""Receives one request's body, inside the size limit, the time-out and the worker's budget."""

import asyncio
import io
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from regscore.api.admission import BodyBudget
from regscore.api.problems import ServiceError
from regscore.settings import Settings

# The server buffers this much of any request before we see it, so admitting it costs nothing more.
_FREE_BYTES = 2**16
_IDLE_SECONDS_OF_A_DISCARD = 2


class Upload:
    def __init__(self, receive: Receive, declared: int | None, budget: BodyBudget, settings: Settings) -> None:
        self._receive, self._declared, self._budget, self._settings = receive, declared, budget, settings
        self._received = 0
        self.is_pending = True

    async def read(self) -> bytes:
        self._settings.enforce_body_bytes(self._declared or 0)
        body = io.BytesIO()
        while self.is_pending:
            if max(self._received, self._declared or 0) > _FREE_BYTES:
                await self._budget.wait_for_room((self._declared or self._settings.max_body_bytes) - self._received)
            try:
                chunk = await self._next_chunk(self._settings.body_timeout)
            except TimeoutError:
                self.is_pending = False
                cause = f"No byte of the body came for {self._settings.body_timeout:g} seconds"
                detail = f"{cause}, the limit set by REGSCORE_BODY_TIMEOUT. Send the request again."
                raise ServiceError(408, "stalled_upload", detail, {"Connection": "close"}) from None
            self._budget.charge(len(chunk))
            self._received += len(chunk)
            self._settings.enforce_body_bytes(self._received)
            body.write(chunk)
        return body.getvalue()

    def release(self) -> None:
        self._budget.release(self._received)
        self._received = 0

    async def discard_rest(self) -> None:
        """Closing on a caller in mid-upload resets the connection, and the caller never reads the refusal."""
        with suppress(TimeoutError, ClientDisconnect):
            async with asyncio.timeout(self._settings.body_timeout):
                while self.is_pending:
                    await self._next_chunk(_IDLE_SECONDS_OF_A_DISCARD)

    async def _next_chunk(self, timeout: float) -> bytes:
        async with asyncio.timeout(timeout):
            message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self.is_pending = message.get("more_body", False)
        chunk: bytes = message.get("body", b"")
        return chunk
