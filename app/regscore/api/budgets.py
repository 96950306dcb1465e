"""Bounds the bytes that one worker holds: those of request bodies, and those of unsent replies."""

import asyncio

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from regscore.api.problems import busy
from regscore.settings import Settings

# The server buffers this much of any request or reply by itself, so it is not charged.
UNCHARGED_BYTES = 2**16
# A caller has REGSCORE_BODY_TIMEOUT to send or to read each piece of this size.
STEP_BYTES = 2**18


class BodyBudget:
    """Room for the bodies of requests.

    An upload is charged only for the bytes that it has sent, so one that stalls holds no room that
    it does not use. It may take more only while all that it has yet to send would fit. So the
    upload that took room last can always finish, and half-read uploads cannot block each other.
    """

    def __init__(self, settings: Settings) -> None:
        # One body of the largest size must always fit.
        self._free = max(settings.max_inflight_bytes, settings.max_body_bytes)
        self._queue_timeout = settings.queue_timeout
        self._released = asyncio.Event()

    async def charge(self, size: int, *, outstanding: int) -> None:
        """Takes `size` bytes, once there is room for all the body's `outstanding` bytes."""
        if outstanding > self._free:
            await self._wait_for_room(outstanding)
        self._free -= size

    def release(self, size: int) -> None:
        self._free += size
        self._released.set()

    async def _wait_for_room(self, size: int) -> None:
        try:
            async with asyncio.timeout(self._queue_timeout):
                while size > self._free:
                    self._released.clear()
                    await self._released.wait()
        except TimeoutError:
            raise busy("REGSCORE_MAX_INFLIGHT_BYTES") from None


class ReplyBudget:
    """Room for replies that their callers have yet to read.

    It is separate from the room for bodies, so that slow readers hold up no upload. A reply that
    does not fit is refused at once, since it would take its memory while it waited.
    """

    def __init__(self, settings: Settings) -> None:
        self._capacity = settings.max_inflight_bytes // 2
        self._held = 0

    def hold(self, response: Response) -> Response:
        """Charges the response to the budget, and returns one that releases it once it is sent."""
        size = len(response.body)
        if size <= UNCHARGED_BYTES:
            return response
        is_alone = self._held == 0  # A reply of any size may go if no other is waiting.
        if not is_alone and self._held + size > self._capacity:
            raise busy("REGSCORE_MAX_INFLIGHT_BYTES")
        self._held += size
        return _HeldResponse(response, self)

    def release(self, size: int) -> None:
        self._held -= size


class _HeldResponse(Response):
    """A response that is sent in steps, and then gives its room back.

    The server would buffer a body that was sent whole, so it would seem delivered at once.
    """

    def __init__(self, response: Response, budget: ReplyBudget) -> None:
        super().__init__(response.body, response.status_code, response.headers)
        self._budget = budget

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        head = {
            "type": "http.response.start",
            "status": self.status_code,
            "headers": self.raw_headers,
        }
        try:
            await send(head)
            for start in range(0, len(self.body), STEP_BYTES):
                step = self.body[start : start + STEP_BYTES]
                await send({"type": "http.response.body", "body": step, "more_body": True})
                await asyncio.sleep(0)  # to learn of a lost connection before the next write
            await send({"type": "http.response.body", "body": b""})
        finally:
            self._budget.release(len(self.body))
