"""A worker of `regscore serve`: the app, and what is set for its whole process.

An app that is mounted in another sets none of this.
"""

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
from regscore.api.protocol import BODY_TIMEOUT_KEY
from regscore.settings import load_settings

# The event loop waits up to this long for a job's thread, each time that it needs the interpreter.
# The default is 5 ms.
_THREAD_SWITCH_SECONDS = 0.0005
# Just under 32 MiB, the largest block by which glibc adjusts how much free memory it keeps.
_LARGE_BLOCK_BYTES = 30 * 2**20


def create_worker_app() -> FastAPI:
    settings = load_settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, float]]:
        tune_process()
        _set_on_exit_signal(app.state.stopping)
        _stop_with_parent()
        yield {BODY_TIMEOUT_KEY: settings.body_timeout}  # the state that `protocol.py` reads
        write_promptly()

    return build_app(settings, lifespan)


def tune_process() -> None:
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    # The collector would walk every imported object again and again while a large reply is built.
    gc.freeze()
    # glibc returns free memory to the system once it holds twice the largest block ever freed.
    # Getting that memory back costs more than the arithmetic, so a large block is made and freed.
    np.empty(_LARGE_BLOCK_BYTES, dtype=np.uint8)


def _stop_with_parent() -> None:
    """Stops this worker when its parent ends.

    A parent that is killed cannot stop its workers, and they would go on holding the port.
    """
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def stop_after_parent() -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=stop_after_parent, name="parent", daemon=True).start()


def _set_on_exit_signal(event: threading.Event) -> None:
    """Sets the event as soon as the process is told to stop, so that /ready can say so.

    uvicorn tells the app of a shutdown only once it has stopped serving.
    """
    exit_signals = (signal.SIGTERM, signal.SIGINT)
    handlers_of_uvicorn = {int(number): signal.getsignal(number) for number in exit_signals}

    def handle(number: int, frame: FrameType | None) -> None:
        event.set()
        handler = handlers_of_uvicorn[number]
        if callable(handler):
            handler(number, frame)

    for number in exit_signals:
        signal.signal(number, handle)
