"""Writes the log from a thread, so that a reader that stops reading costs lines and not the service."""

import logging
import os
import threading
import time
from collections import deque
from pathlib import Path
from typing import TextIO

from prometheus_client import Counter, values

SHARED_COUNTERS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_COUNTER_FILE_BYTES = 2**18  # several times what all routes, statuses and codes take
_MOST_WAITING_BYTES = 2**20
# A pipe keeps a write of up to this size whole, so the lines of several workers do not mix.
_WRITE_BYTES = 4096
# Waking the thread for each line would slow small requests down.
_GATHERING_SECONDS = 0.02
_FLUSH_SECONDS = 1

_is_stopping = threading.Event()


def _reserve_counter_files(folder: str) -> None:
    """Workers count in mapped files, and touching a page for which a full disk has no room would kill one."""
    try:
        for kind in ("counter", "histogram"):
            with Path(folder, f"{kind}_{os.getpid()}.db").open("ab") as file:
                file.write(bytes(_COUNTER_FILE_BYTES))
    except OSError:  # this process then counts for itself alone
        del os.environ[SHARED_COUNTERS_VARIABLE]
        values.ValueClass = values.MutexValue


if SHARED_COUNTERS_VARIABLE in os.environ:  # the counter below is the process's first
    _reserve_counter_files(os.environ[SHARED_COUNTERS_VARIABLE])
DROPPED_LINES = Counter("regscore_log_lines_dropped", "Log lines that found no reader.", registry=None)


class BackgroundHandler(logging.Handler):
    def __init__(self, stream: TextIO | None) -> None:
        super().__init__()
        self._descriptor = -1 if stream is None else stream.fileno()  # None if it was closed at the start
        self._lines: deque[bytes] = deque()
        self._waiting_bytes = 0  # of those lines, and of the ones being written
        self._changed = threading.Condition()
        self._is_stuck = False
        threading.Thread(target=self._write_forever, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        line = f"{self.format(record)}\n".encode(errors="backslashreplace")
        with self._changed:
            if self._waiting_bytes > _MOST_WAITING_BYTES:
                DROPPED_LINES.inc()
                return
            if not self._lines:
                self._changed.notify_all()
            self._lines.append(line)
            self._waiting_bytes += len(line)
        if _is_stopping.is_set():
            self.flush()

    def flush(self) -> None:
        """It gives up on a reader once, and does not wait for it again."""
        with self._changed:
            if not self._is_stuck:
                self._is_stuck = not self._changed.wait_for(lambda: not self._waiting_bytes, _FLUSH_SECONDS)

    def _write_forever(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
                text = self._lines.popleft()
                while self._lines and len(text) + len(self._lines[0]) <= _WRITE_BYTES:
                    text += self._lines.popleft()
            self._write(text)
            with self._changed:
                self._waiting_bytes -= len(text)
                self._changed.notify_all()
            if self._waiting_bytes < _WRITE_BYTES:
                time.sleep(_GATHERING_SECONDS)

    def _write(self, text: bytes) -> None:
        try:
            while text:
                text = text[os.write(self._descriptor, text) :]
        except OSError:  # the reader has gone, or the disk is full
            DROPPED_LINES.inc(text.count(b"\n"))


def write_promptly() -> None:
    """For the last moments of a worker: uvicorn ends it with a signal, which leaves the thread no time."""
    _is_stopping.set()
    for handler in (*logging.getLogger("regscore.access").handlers, *logging.getLogger().handlers):
        handler.flush()
