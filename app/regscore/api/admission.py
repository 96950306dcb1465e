"""Bounds what one worker has in flight: the bytes of the bodies and replies that it holds, and its jobs."""

import asyncio
import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from itertools import takewhile
from typing import Any, Generic, TypeVar

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from regscore.api.problems import ServiceError, unavailable
from regscore.core.codes import ErrorCode
from regscore.settings import Settings

# The server buffers this much of any request or reply by itself, so admitting it costs nothing more.
FREE_BYTES = 2**16
STEP_BYTES = 2**18  # of a body or a reply, for which a caller has REGSCORE_BODY_TIMEOUT
_SECONDS_BETWEEN_INTERRUPTIONS = 0.05
# These hold locks, children or half-made modules that other jobs share, so a job is left to get out of them first.
_SHARED_STATE = ("importlib", "logging", "threading", "regscore.readers.isolation")
_INTERRUPT = ctypes.py_object(asyncio.CancelledError)  # no `except Exception` catches it

Result = TypeVar("Result")


def _busy(setting: str) -> ServiceError:
    return unavailable(ErrorCode.BUSY, f"The service is at the limit set by {setting}. Try again shortly.")


class BodyBudget:
    """An upload is charged for the bytes that it has sent, so one that stalls holds no room that it does not use.

    It may go on only while all of its rest would fit. The last to go on can therefore always finish, and uploads
    cannot lock each other up half read.
    """

    def __init__(self, settings: Settings) -> None:
        self._free = max(settings.max_inflight_bytes, settings.max_body_bytes)
        self._patience = settings.queue_timeout
        self._released = asyncio.Event()

    async def charge(self, size: int, rest: int) -> None:
        """Take `size` bytes, once all the `rest` that they belong to would fit."""
        if rest > self._free:
            try:
                async with asyncio.timeout(self._patience):
                    while rest > self._free:
                        self._released.clear()
                        await self._released.wait()
            except TimeoutError:
                raise _busy("REGSCORE_MAX_INFLIGHT_BYTES") from None
        self._free -= size

    def release(self, size: int) -> None:
        self._free += size
        self._released.set()


class ReplyBudget:
    """Replies that callers have yet to read. It is apart from the bodies', so that slow readers hold up no upload.

    A reply cannot wait for room, since it takes its memory while it waits. One alone always fits.
    """

    def __init__(self, settings: Settings) -> None:
        self._most, self.held = settings.max_inflight_bytes // 2, 0

    def hold(self, response: Response) -> Response:
        """The response, charged until it has been sent."""
        size = len(response.body)
        if size <= FREE_BYTES:
            return response
        if self.held and self.held + size > self._most:
            raise _busy("REGSCORE_MAX_INFLIGHT_BYTES")
        self.held += size
        return _HeldResponse(response, self)


class _HeldResponse(Response):
    def __init__(self, response: Response, budget: ReplyBudget) -> None:
        super().__init__(response.body, response.status_code, response.headers)
        self._budget = budget

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Given the whole body, the server would copy it to its buffer, and it would seem to be delivered."""
        try:
            await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
            for start in range(0, len(self.body), STEP_BYTES):
                step = self.body[start : start + STEP_BYTES]
                await send({"type": "http.response.body", "body": step, "more_body": True})
                await asyncio.sleep(0)  # to learn of a lost connection before the next write
            await send({"type": "http.response.body", "body": b""})
        finally:
            self._budget.held -= len(self.body)


class Job(Generic[Result]):
    """Work that is stopped from outside, as by Ctrl-C, so that no loop has to ask whether it is still wanted."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._thread: int | None = None
        self._may_leave = threading.Lock()  # the thread must not reach its next job in mid-interruption

    def run(self) -> Result:
        self._thread = threading.get_ident()
        try:
            return Context().run(self._work)  # what an interrupted job had set in its context goes with it
        finally:
            with self._may_leave:
                self._thread = None

    def try_to_interrupt(self) -> None:
        """The exception comes at the thread's next Python instruction, so a call into native code ends first."""
        with self._may_leave:
            if self._thread is None:
                return
            stack = (frame for frame, _ in traceback.walk_stack(sys._current_frames()[self._thread]))
            of_work = takewhile(lambda frame: frame.f_code is not Job.run.__code__, stack)
            modules = [frame.f_globals.get("__name__", "") for frame in of_work]
            if modules and not any(module.startswith(_SHARED_STATE) for module in modules):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), _INTERRUPT)


class JobRunner:
    """Runs jobs off the event loop, a few at a time, and drops one whose caller has left."""

    def __init__(self, settings: Settings) -> None:
        self._threads = ThreadPoolExecutor(settings.max_jobs, "job")
        self._patience = settings.queue_timeout

    async def run(self, work: Callable[[], Result], receive: Receive) -> Result:
        job = Job(work)
        queued = self._threads.submit(job.run)
        finished = asyncio.wrap_future(queued)
        left = asyncio.ensure_future(_disconnection(receive))
        either: list[asyncio.Future[Any]] = [finished, left]
        try:
            await asyncio.wait(either, timeout=self._patience, return_when=asyncio.FIRST_COMPLETED)
            if queued.cancel():  # succeeds only for a job that has not begun
                raise ClientDisconnect if left.done() else _busy("REGSCORE_MAX_JOBS")
            if not finished.done():
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if left.done():
                # The body stays charged to the budget until the thread has let go of it.
                while not finished.done():
                    job.try_to_interrupt()
                    await asyncio.wait([finished], timeout=_SECONDS_BETWEEN_INTERRUPTIONS)
                raise ClientDisconnect
            return finished.result()
        finally:
            job.try_to_interrupt()  # at a shutdown
            finished.cancel()
            left.cancel()
            # A refusal's traceback holds this frame; through the futures it would keep the body alive in a cycle.
            del queued, finished, either


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
