"""A worker of `regscore serve`: the app, and what is set for its whole process. A mounted app sets none of this."""

import gc
import multiprocessing
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType

import numpy as np
from fastapi import FastAPI

from regscore.api.app import build_app
from regscore.api.logs import write_promptly
from regscore.api.protocol import STEP_SECONDS
from regscore.settings import load_settings

# The event loop waits up to this long for a job's thread each time that it needs the interpreter. The default is 5 ms.
_THREAD_SWITCH_SECONDS = 0.0005


def create_worker_app() -> FastAPI:
    settings = load_settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, float]]:
        tune_process()
        _set_on_exit_signal(app.state.stopping)
        _leave_with_parent()
        yield {STEP_SECONDS: settings.body_timeout}
        write_promptly()

    return build_app(settings, lifespan)


def tune_process() -> None:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.freeze()  # the collector would walk every imported object again while a large reply is built
    # glibc gives freed memory back to the system once there is twice as much as the largest block ever freed, and
    # getting it back costs more than the arithmetic. Freeing one large block now raises that bar.
    np.empty(30 * 2**20, dtype=np.uint8)


def _leave_with_parent() -> None:
    """A parent that is killed cannot stop its workers, and they would keep the port from its successor."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def stop_after_parent() -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=stop_after_parent, name="parent", daemon=True).start()


def _set_on_exit_signal(event: threading.Event) -> None:
    """uvicorn tells the app of a shutdown only once it has stopped serving, too late for a readiness probe."""
    for number in (signal.SIGTERM, signal.SIGINT):
        of_server = signal.getsignal(number)

        def handle(received: int, frame: FrameType | None, of_server: object = of_server) -> None:
            event.set()
            if callable(of_server):
                of_server(received, frame)

        signal.signal(number, handle)
