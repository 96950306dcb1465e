"""uvicorn's HTTP protocol, with two copies fewer of a large body."""

from typing import Any

from uvicorn.protocols.http.flow_control import HIGH_WATER_LIMIT
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class LargeBodyProtocol(HttpToolsProtocol):
    """uvicorn appends each piece to a bytearray, and copies that to bytes. Appended to b"", a piece is not copied."""

    def on_body(self, body: bytes) -> None:
        cycle: Any = self.cycle
        if isinstance(cycle.body, bytes):
            cycle.body = bytearray(cycle.body)  # more follows, and appending to bytes again and again is quadratic
        elif len(body) > HIGH_WATER_LIMIT and cycle.body == b"":
            cycle.body = b""
        super().on_body(body)
