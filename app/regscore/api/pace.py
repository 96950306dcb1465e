"""The least pace of a caller: whenever the service waits for one, a step must take at most REGSCORE_BODY_TIMEOUT.

A step is a request's headers, or STEP_BYTES of its body or of its reply. `Upload` times the body, since that can still
be refused in words. The rest is timed here, since ASGI shows neither unfinished headers nor a way to hang up.
"""

import asyncio
import math
import time

from regscore.api.protocol import HttpProtocol
from regscore.api.telemetry import record_of

STEP_SECONDS = "regscore.step_seconds"  # a key of the app's lifespan state


class PacedProtocol(HttpProtocol):
    """Hangs up on a caller that keeps its connection waiting for too long."""

    _timer: asyncio.TimerHandle | None = None
    _deadline = _rings_at = math.inf
    _headers_have_begun = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_clock()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._headers_have_begun = True
        self._restart_clock()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._headers_have_begun = False
        self._restart_clock()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_clock()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._restart_clock()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._restart_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer is not None:
            self._timer.cancel()

    def _seconds_allowed(self) -> float:
        """For what the connection now waits for."""
        step_seconds: float = self.app_state[STEP_SECONDS]
        if self.flow.write_paused:
            return step_seconds
        if self.running is not None and not self.running.response_complete:
            return math.inf
        return step_seconds if self._headers_have_begun else self.timeout_keep_alive

    def _restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._seconds_allowed()
        # A timer for each change would slow small requests down, so one that rings too early is left to ring.
        if self._deadline < self._rings_at:
            self._set_timer()

    def _set_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._rings_at = self._deadline
        self._timer = self.loop.call_later(self._deadline - time.monotonic(), self._ring)

    def _ring(self) -> None:
        self._rings_at = math.inf
        if self._deadline <= time.monotonic():
            if self.running is not None and not self.running.response_complete:
                record_of(self.running.scope).code = "stalled_reply"
            self.transport.abort()  # `close` would wait for the caller to read what is buffered
        elif self._deadline < math.inf:
            self._set_timer()
