"""Runs jobs in threads, a few at a time, and cancels a job whose caller has left."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive

from regscore.api.problems import busy
from regscore.core.cancellation import cancelled_by
from regscore.settings import Settings

Job = Callable[[], Response]


class JobRunner:
    def __init__(self, settings: Settings) -> None:
        self._threads = ThreadPoolExecutor(settings.max_jobs, thread_name_prefix="job")
        self._queue_timeout = settings.queue_timeout

    async def run(self, job: Job, receive: Receive) -> Response:
        """Runs the job in a thread, and returns its response.

        Raises `ClientDisconnect` if the caller leaves, and a `busy` error if no thread comes free.
        """
        cancellation = threading.Event()
        submitted = self._threads.submit(_run_until_cancelled, job, cancellation)
        finished = asyncio.wrap_future(submitted)
        caller_left = asyncio.create_task(_wait_for_disconnect(receive))
        try:
            await _wait_for_either(finished, caller_left, timeout=self._queue_timeout)
            never_started = submitted.cancel()  # Only a job in the queue can be cancelled so.
            if never_started and not caller_left.done():
                raise busy("REGSCORE_MAX_JOBS")

            await _wait_for_either(finished, caller_left)
            if caller_left.done():
                cancellation.set()
                # The body stays charged to the budget until the thread has let go of it.
                await asyncio.wait([finished])
                raise ClientDisconnect
            return finished.result()
        finally:
            cancellation.set()  # a shutdown cancels this task while the job still runs
            finished.cancel()
            caller_left.cancel()
            # A refusal's traceback holds this frame, and these futures hold the refusal. That
            # cycle would keep the body in memory until the garbage collector came by.
            del submitted, finished


def _run_until_cancelled(job: Job, cancellation: threading.Event) -> Response:
    with cancelled_by(cancellation):
        return job()


async def _wait_for_either(
    finished: asyncio.Future[Response],
    caller_left: asyncio.Task[None],
    timeout: float | None = None,
) -> None:
    if not finished.done():
        both = (finished, caller_left)
        await asyncio.wait(both, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)


async def _wait_for_disconnect(receive: Receive) -> None:
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            return
