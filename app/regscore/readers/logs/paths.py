"""How a path is written, and the columns that paths make."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from regscore.core.errors import InputError
from regscore.core.messages import quoted
from regscore.readers.tables.selection import Selection

ITEM = "_item"


class Move(Enum):
    each = "[*]"
    base64 = ".base64()"


Step = str | int | Move  # a key, an index or a move
Steps = tuple[Step, ...]

_MOST_STEPS = 64
_STEP = re.compile(r'(\[\*\]|\.base64\(\))|\[(-?\d{1,9})\]|\["([^"]*)"\]|\.([^.\[]+)')


def parse_steps(text: str) -> Steps | None:
    """What follows the column at the start of a path, or None if it is not steps."""
    steps: list[Step] = []
    at = 0
    while found := _STEP.match(text, at):
        if len(steps) == _MOST_STEPS:
            raise InputError("invalid_value", f"A path may take {_MOST_STEPS} steps, and {quoted(text)} takes more.")
        move, index, quoted_key, key = found.groups()
        steps.append(Move(move) if move else int(index) if index else key or quoted_key)
        at = found.end()
    return tuple(steps) if at == len(text) else None


def format_path(steps: Steps) -> str:
    return str(steps[0]) + "".join(map(_format_step, steps[1:]))


def _format_step(step: Step) -> str:
    if isinstance(step, str):
        return f".{step}" if re.fullmatch(r"[^.\[]+", step) else f'["{step}"]'
    return step.value if isinstance(step, Move) else f"[{step}]"


@dataclass(frozen=True)
class LogColumn:
    steps: Steps  # The first is a key of the record. `_item` has none.
    holds_replies: bool = False  # Then whatever else stands in a reply's place is an error record.
    outputs: int = 1  # The numbers in each item.
    output: int = 0

    @property
    def is_by_item(self) -> bool:
        return not self.steps or Move.each in self.steps


@dataclass(frozen=True)
class LogColumns:
    selection: Selection
    columns: Mapping[int, LogColumn]  # by position in the selection
    is_settled: bool  # Whether each column of numbers was seen to hold a number or a reply.

    @property
    def are_flat(self) -> bool:
        return all(len(each.steps) == each.outputs == 1 and not each.holds_replies for each in self.columns.values())
