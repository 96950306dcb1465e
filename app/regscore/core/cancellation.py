"""Lets long work stop early once nobody waits for it."""

from contextvars import ContextVar
from threading import Event

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


class AbandonedError(Exception):
    """The caller has left."""


def checkpoint() -> None:
    signal = abandoned.get()
    if signal is not None and signal.is_set():
        raise AbandonedError
