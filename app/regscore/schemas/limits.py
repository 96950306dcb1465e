"""Limits on the size of one job. The server enforces them; the command line and the Python API do not."""

import sys
from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from regscore.core.errors import TooLargeError
from regscore.core.messages import route

MIB = 2**20


class Limits(BaseModel, frozen=True):
    max_body_bytes: Annotated[PositiveInt, Field(description="Bytes in a body, after decompression too.")] = 256 * MIB
    max_values: Annotated[PositiveInt, Field(description="Numbers and labels in a request.")] = 25_000_000
    max_outputs: Annotated[PositiveInt, Field(description="Outputs in a request.")] = 1_000
    max_groups: Annotated[PositiveInt, Field(description="Groups in a request, over all label lists.")] = 100_000
    max_result_cells: Annotated[
        PositiveInt, Field(description="Values in a reply: groups × outputs × metrics × models.")
    ] = 1_000_000
    max_resampling_work: Annotated[
        PositiveInt, Field(description="Bootstrap work in a request: rows × resamples × metrics.")
    ] = 5_000_000_000

    def enforce(self, limit: str, amount: int, noun: str, way_out: str, field: str | None = None) -> None:
        """Refuse `amount` of `noun` if it is past the named limit."""
        allowed: int = getattr(self, limit)
        if amount > allowed:
            raise TooLargeError(
                f"too_many_{limit.removeprefix('max_')}",
                f"The request has more than {allowed:,} {noun}, the limit set by REGSCORE_{limit.upper()}. {way_out}",
                field,
            )

    def enforce_body_bytes(self, amount: int) -> None:
        self.enforce("max_body_bytes", amount, "bytes, counted after decompression too", _SEND_PARTS)

    def enforce_values(self, amount: int) -> None:
        self.enforce("max_values", amount, "values", _SEND_PARTS)

    def enforce_groups(self, amount: int) -> None:
        self.enforce("max_groups", amount, "groups", "Use coarser labels.", "groups")


_SEND_PARTS = (
    f"Send the rows in parts to {route('summarize')} and pool them with {route('merge')}, or use the command line."
)

NO_LIMITS = Limits(**dict.fromkeys(Limits.model_fields, sys.maxsize))
