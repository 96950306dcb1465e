"""Limits on the size of one job. The server enforces them; the command line and Python do not."""

import json
import sys
from collections.abc import Sequence
from typing import ClassVar

from pydantic import BaseModel, PositiveInt

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, route

MIB = 2**20
_BYTES_OF_A_CELL = 256  # So many bytes of a reply count as one cell against `max_result_cells`.

_SEND_PARTS = Message(
    "Send the rows in parts to {} and pool them with {}, or use the command line.",
    route("summarize"),
    route("merge"),
)
_CODES = {
    "max_body_bytes": ErrorCode.TOO_MANY_BODY_BYTES,
    "max_values": ErrorCode.TOO_MANY_VALUES,
    "max_outputs": ErrorCode.TOO_MANY_OUTPUTS,
    "max_groups": ErrorCode.TOO_MANY_GROUPS,
    "max_result_cells": ErrorCode.TOO_MANY_RESULT_CELLS,
}


class Limits(BaseModel, frozen=True):
    # Whether the data is the caller's own, so that it may be decoded in this process.
    trusts_the_data: ClassVar[bool] = False

    max_body_bytes: PositiveInt = 256 * MIB  # after decompression too
    max_values: PositiveInt = 25_000_000  # numbers and labels
    max_outputs: PositiveInt = 1_000
    max_groups: PositiveInt = 100_000  # over all label lists
    max_result_cells: PositiveInt = 1_000_000  # groups × outputs × metrics × models
    max_resampling_work: PositiveInt = 5_000_000_000  # rows × resamples × metrics

    def enforce(
        self, limit: str, amount: int, noun: str, way_out: Wording, field: str | None = None
    ) -> None:
        """Refuses an `amount` above the limit of that name. `noun` says what was counted."""
        allowed: int = getattr(self, limit)
        if amount > allowed:
            message = Message(
                "The request has more than {:,} {}, the limit set by REGSCORE_{}. {}",
                allowed,
                noun,
                limit.upper(),
                way_out,
            )
            raise InputError(_CODES[limit], message, field)

    def enforce_body_bytes(self, amount: int) -> None:
        noun = "bytes, counted after decompression too"
        self.enforce("max_body_bytes", amount, noun, _SEND_PARTS)

    def enforce_values(self, amount: int) -> None:
        self.enforce("max_values", amount, "values", _SEND_PARTS)

    def enforce_outputs(self, amount: int) -> None:
        way_out = "Send a row for each case, not for each output."
        self.enforce("max_outputs", amount, "outputs", way_out, "y_true")

    def enforce_groups(self, amount: int) -> None:
        self.enforce("max_groups", amount, "groups", "Use coarser labels.", "groups")

    def enforce_reply_bytes(self, amount: int) -> None:
        """Refuses a vast reply. It repeats its labels, so a small request can cause one."""
        noun = f"result cells, at {_BYTES_OF_A_CELL} bytes of the reply each"
        way_out = (
            "Shorten the labels and names, or ask for fewer groups, metrics or models. "
            "JSON repeats them least."
        )
        self.enforce("max_result_cells", amount // _BYTES_OF_A_CELL, noun, way_out)


class _LocalLimits(Limits, frozen=True):
    trusts_the_data: ClassVar[bool] = True


NO_LIMITS: Limits = _LocalLimits(**dict.fromkeys(Limits.model_fields, sys.maxsize))


def len_in_json(text: str | Sequence[str]) -> int:
    """The text's length as JSON in ASCII, which is never less than its bytes in a reply."""
    return len(json.dumps(text))
