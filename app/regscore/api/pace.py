"""The least pace of a caller: whenever the service waits for one, a step must take at most REGSCORE_BODY_TIMEOUT.

A step is a request's headers, or STEP_BYTES of its body or of its reply. `Upload` times the body, since that can still
be refused in words. The rest is timed here, since ASGI shows neither unfinished headers nor a way to hang up.
"""

import asyncio
import math
import time
from typing import Any, cast

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn import Config

from regscore.api.protocol import HttpProtocol
from regscore.api.telemetry import record_of

STEP_BYTES = 2**18
STEP_SECONDS = "regscore.step_seconds"  # a key of the app's lifespan state

_WATCH = "regscore.watch"


class _Watch:
    """Hangs up on a caller that keeps one connection waiting for too long."""

    transport: asyncio.Transport

    def __init__(self, step_seconds: float, idle_seconds: float) -> None:
        self._step_seconds, self._idle_seconds = step_seconds, idle_seconds
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = self._rings_at = math.inf
        self.requests = 0  # with pipelining, the next can begin before the last has returned
        self.headers_have_begun = self.reply_is_held_up = self.has_hung_up = self.is_closed = False

    def restart(self) -> None:
        """Called as the connection starts to wait for something else."""
        if self.is_closed or (self.requests and not self.reply_is_held_up):
            self._deadline = math.inf
            return
        seconds = self._step_seconds if self.reply_is_held_up or self.headers_have_begun else self._idle_seconds
        self._deadline = time.monotonic() + seconds
        # A timer for each change would slow small requests down, so one that rings too early is left to ring.
        if self._deadline < self._rings_at:
            self._set_timer()

    def close(self) -> None:
        self.is_closed = True
        if self._timer is not None:
            self._timer.cancel()

    def _set_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._rings_at = self._deadline
        self._timer = asyncio.get_running_loop().call_later(self._deadline - time.monotonic(), self._ring)

    def _ring(self) -> None:
        self._rings_at = math.inf
        if self._deadline <= time.monotonic():
            self.has_hung_up = True
            self.transport.abort()  # `close` would wait for the caller to read what is buffered
        elif self._deadline < math.inf:
            self._set_timer()


class PacedProtocol(HttpProtocol):
    """Tells a connection's watch what the connection waits for."""

    def __init__(self, config: Config, app_state: dict[str, Any], **others: Any) -> None:
        self._watch = _Watch(app_state[STEP_SECONDS], config.timeout_keep_alive)
        super().__init__(config=config, app_state={**app_state, _WATCH: self._watch}, **others)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._watch.transport = cast(asyncio.Transport, transport)
        self._watch.restart()
        super().connection_made(self._watch.transport)

    def data_received(self, data: bytes) -> None:
        watch = self._watch
        if not (watch.requests or watch.headers_have_begun):
            watch.headers_have_begun = True
            watch.restart()
        super().data_received(data)

    def pause_writing(self) -> None:
        self._watch.reply_is_held_up = True
        self._watch.restart()
        super().pause_writing()

    def resume_writing(self) -> None:
        self._watch.reply_is_held_up = False
        self._watch.restart()
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.close()
        super().connection_lost(exc)


class Paced:
    """ASGI middleware. It tells the connection's watch of each request, and sends a reply step by step."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        watch: _Watch | None = scope.get("state", {}).get(_WATCH)
        if watch is None:  # under a server other than `regscore serve`
            return await self._app(scope, receive, send)

        async def send_in_steps(message: Message) -> None:
            """Given a whole body, the server would copy it to its buffer, and the route would think it delivered."""
            body = message.get("body", b"")
            if len(body) > STEP_BYTES:
                for start in range(0, len(body), STEP_BYTES):
                    await send({**message, "body": body[start : start + STEP_BYTES], "more_body": True})
                    await asyncio.sleep(0)  # to learn of a lost connection before the next write
                message = {**message, "body": b""}
            await send(message)

        watch.requests += 1
        watch.headers_have_begun = False
        watch.restart()
        try:
            return await self._app(scope, receive, send_in_steps)
        finally:
            watch.requests -= 1
            watch.restart()
            if watch.has_hung_up:
                record_of(scope).code = "stalled_reply"
