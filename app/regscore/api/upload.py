"""Receives one request's body, inside the size limit, the time-out and the worker's budget."""

import asyncio
import io
import mmap
from contextlib import suppress

from starlette.requests import ClientDisconnect
from starlette.types import Receive

from regscore.api import mapped_bodies
from regscore.api.admission import BodyBudget
from regscore.api.mapped_bodies import MappedBodies
from regscore.api.problems import ServiceError
from regscore.settings import Settings

# The server buffers this much of any request before we see it, so admitting it costs nothing more.
_FREE_BYTES = 2**16
_IDLE_SECONDS_OF_A_DISCARD = 2


class Upload:
    def __init__(self, receive: Receive, declared: int, budget: BodyBudget, settings: Settings) -> None:
        """`declared` is the Content-Length, or 0 for a chunked body."""
        self._receive, self._declared, self._budget, self._settings = receive, declared, budget, settings
        self._charged = 0
        self.is_pending = True

    async def read(self, rooms: MappedBodies | None) -> bytes | mmap.mmap:
        self._settings.enforce_body_bytes(self._declared)
        await self._admit(0)
        body: io.BytesIO | mmap.mmap = io.BytesIO()
        rooms = rooms if self._declared >= mapped_bodies.LEAST_BYTES else None
        while self.is_pending:
            try:
                chunk = await self._next_chunk(self._settings.body_timeout)
            except TimeoutError:
                self.is_pending = False
                cause = f"No byte of the body came for {self._settings.body_timeout:g} seconds"
                detail = f"{cause}, the limit set by REGSCORE_BODY_TIMEOUT. Send the request again."
                raise ServiceError(408, "stalled_upload", detail, {"Connection": "close"}) from None
            self._settings.enforce_body_bytes(body.tell() + len(chunk))
            await self._admit(body.tell() + len(chunk))
            body.write(chunk)
            # Not before it has filled a page, or an upload that stalls at once would hold one.
            if rooms and isinstance(body, io.BytesIO) and body.tell() >= mapped_bodies.HUGE_PAGE_BYTES:
                if (room := rooms.take(self._declared)) is not None:
                    room.write(body.getvalue())
                    body = room
                rooms = None
        return body.getvalue() if isinstance(body, io.BytesIO) else body

    async def _admit(self, received: int) -> None:
        if max(received, self._declared) > _FREE_BYTES:
            rest = (self._declared or self._settings.max_body_bytes) - self._charged
            await self._budget.charge(received - self._charged, rest)
            self._charged = received

    def release(self) -> None:
        self._budget.release(self._charged)
        self._charged = 0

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
