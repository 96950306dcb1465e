"""Lets a long job end early once nobody waits for its answer.

The job's owner sets a flag. The few helpers that every long loop goes through check it, so the
job leaves by an ordinary exception, at a place where it holds no lock by accident.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_flag: ContextVar[threading.Event | None] = ContextVar("cancellation_flag", default=None)


class JobCancelled(BaseException):
    """Ends a cancelled job. It is not an `Exception`, so no handler of bad input catches it."""


@contextmanager
def cancelled_by(flag: threading.Event) -> Iterator[None]:
    """Within the block, and in this thread, `check_cancelled` raises once the flag is set."""
    token = _flag.set(flag)
    try:
        yield
    finally:
        _flag.reset(token)


def check_cancelled() -> None:
    flag = _flag.get()
    if flag is not None and flag.is_set():
        raise JobCancelled
