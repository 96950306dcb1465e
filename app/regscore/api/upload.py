"""Receives one request's body, within the limit on its size, the time-out and the budget."""

import asyncio
import io
import time
from typing import Self

from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from regscore.api.budgets import STEP_BYTES, UNCHARGED_BYTES, BodyBudget
from regscore.api.problems import ServiceError
from regscore.api.unread_body import CLOSE_AT_ONCE
from regscore.core.codes import ErrorCode
from regscore.settings import Settings


class Upload:
    """A context manager. The body is charged to the budget until the block ends.

    Starlette's `max_body_size` is not used, since it answers in plain text and not with a
    problem document.
    """

    def __init__(self, request: Request, budget: BodyBudget, settings: Settings) -> None:
        self._receive = request.receive
        self._budget = budget
        self._settings = settings
        self._declared_size = int(request.headers.get("content-length", 0))  # 0 if it is chunked
        self._body = io.BytesIO()
        self._charged_size = 0
        self._size_at_end_of_step = 0
        self._seconds_left_in_step = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._body.close()
        self._budget.release(self._charged_size)

    async def read(self) -> bytes:
        self._settings.enforce_body_bytes(self._declared_size)
        # A caller that waits for "100 Continue" is asked for its body only once there is room.
        await self._charge_up_to(0)
        while True:
            message = await self._next_message()
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunk = message.get("body", b"")
            size = self._body.tell() + len(chunk)
            self._settings.enforce_body_bytes(size)
            await self._charge_up_to(size)
            self._body.write(chunk)
            if not message.get("more_body"):
                return self._body.getvalue()

    async def _charge_up_to(self, size: int) -> None:
        """Waits for room, and charges the body's first `size` bytes to the budget."""
        if max(size, self._declared_size) <= UNCHARGED_BYTES:
            return
        final_size = self._declared_size or self._settings.max_body_bytes
        outstanding = final_size - self._charged_size
        await self._budget.charge(size - self._charged_size, outstanding=outstanding)
        self._charged_size = size

    async def _next_message(self) -> Message:
        """Waits for more of the body. The caller has the body time-out for each STEP_BYTES.

        Only the time spent here counts against that, and not a wait for room.
        """
        size = self._body.tell()
        if size >= self._size_at_end_of_step:
            self._size_at_end_of_step = size + STEP_BYTES
            self._seconds_left_in_step = self._settings.body_timeout
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left_in_step):
                return await self._receive()
        except TimeoutError:
            raise _stalled(self._settings.body_timeout) from None
        finally:
            self._seconds_left_in_step -= time.monotonic() - started


def _stalled(seconds: float) -> ServiceError:
    detail = (
        f"Under {STEP_BYTES // 1024} KiB of the body came in {seconds:g} seconds, "
        "the limit set by REGSCORE_BODY_TIMEOUT. Send the request again."
    )
    return ServiceError(ErrorCode.STALLED_UPLOAD, detail, headers=CLOSE_AT_ONCE)
