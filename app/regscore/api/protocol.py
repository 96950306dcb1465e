"""uvicorn's HTTP protocol, with a shortcut for large bodies."""

from collections.abc import Callable
from typing import cast

from uvicorn.protocols.http.flow_control import HIGH_WATER_LIMIT
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# The key in a request's scope of a function that may take a piece of the body, and says whether it did.
BODY_TAKER = "regscore.body_taker"

# A piece that goes the usual way pauses its socket, which gives the other connections their turn.
_PIECES_IN_A_TURN = 8


class LargeBodyProtocol(HttpToolsProtocol):
    """By way of ASGI, each piece is copied twice and wakes a task: a quarter of the time that receiving takes."""

    _large_pieces = 0

    def on_body(self, body: bytes) -> None:
        # A piece may not overtake any that the app has yet to receive.
        if len(body) > HIGH_WATER_LIMIT and not self.cycle.body:
            self._large_pieces += 1
            take = cast(Callable[[bytes], bool] | None, self.scope.get(BODY_TAKER))
            if self._large_pieces % _PIECES_IN_A_TURN and take is not None and take(body):
                return
        super().on_body(body)
