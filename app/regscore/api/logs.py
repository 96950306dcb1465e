"""Writes the log from a thread, so that a stalled reader loses lines and stalls no request."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from logging.handlers import QueueHandler
from queue import Full, Queue
from typing import TextIO

from regscore.api.meters import DROPPED_LOG_LINES

_MOST_WAITING_LINES = 4_000
# A pipe keeps a write of up to this size whole, so the lines of several workers do not mix.
_MOST_BYTES_PER_WRITE = 4096
# Waking the thread for each line would slow small requests down.
_GATHERING_SECONDS = 0.02
_FLUSH_SECONDS = 1
_NO_DESCRIPTOR = -1  # Each write to it fails, so its lines count as dropped.

_is_stopping = threading.Event()


class BackgroundHandler(QueueHandler):
    """Queues each line for its thread, or drops it if the queue is full.

    `QueueListener` with a `StreamHandler` is not used. With no reader, that would hold the
    handler's lock for ever, and `logging` takes that lock as the process exits.
    """

    def __init__(self, stream: TextIO | None) -> None:
        """The stream is None if it was closed when the process started."""
        self._lines: Queue[bytes] = Queue(_MOST_WAITING_LINES)
        super().__init__(self._lines)
        self._descriptor = _NO_DESCRIPTOR if stream is None else stream.fileno()
        self._is_stuck = False
        threading.Thread(target=self._write_forever, name="log", daemon=True).start()

    def prepare(self, record: logging.LogRecord) -> bytes:
        return f"{self.format(record)}\n".encode(errors="backslashreplace")

    def enqueue(self, record: logging.LogRecord) -> None:
        """Queues a line. Despite its type, `record` is the bytes that `prepare` returned."""
        try:
            super().enqueue(record)
        except Full:
            DROPPED_LOG_LINES.inc()
        if _is_stopping.is_set():
            self.flush()

    def flush(self) -> None:
        """Waits for the lines to be written. After one wait in vain, it does not wait again."""
        if self._is_stuck:
            return
        # `Queue.join` does the same, but takes no time-out.
        lines = self._lines
        with lines.all_tasks_done:
            is_written = lines.all_tasks_done.wait_for(
                lambda: lines.unfinished_tasks == 0, _FLUSH_SECONDS
            )
        self._is_stuck = not is_written

    def _write_forever(self) -> None:
        while True:
            lines = [self._lines.get()]
            time.sleep(_GATHERING_SECONDS)
            lines += [self._lines.get() for _ in range(self._lines.qsize())]
            for batch in _batches(lines):
                self._write(batch)
            for _ in lines:
                self._lines.task_done()

    def _write(self, text: bytes) -> None:
        try:
            while text:
                n_written = os.write(self._descriptor, text)
                text = text[n_written:]
        except OSError:  # the reader has gone, or the disk is full
            DROPPED_LOG_LINES.inc(text.count(b"\n"))


def _batches(lines: list[bytes]) -> Iterator[bytes]:
    """Whole lines, joined up to the size of one write."""
    batch = b""
    for line in lines:
        if len(batch) + len(line) > _MOST_BYTES_PER_WRITE:
            yield batch
            batch = b""
        batch += line
    yield batch


def write_promptly() -> None:
    """From here on, logging waits for each line to be written.

    uvicorn ends a worker with a signal, which would leave the thread no time for the last lines.
    """
    _is_stopping.set()
    for logger in (logging.getLogger("regscore.access"), logging.getLogger()):
        for handler in logger.handlers:
            handler.flush()
