"""How a path into a record is written: response.outputs[0].data[*]."""

import re
from enum import Enum

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted

ITEM = "_item"  # The name of a column that no record has: each row's place in its batch.


class Move(Enum):
    each = "[*]"
    base64 = ".base64()"


Step = str | int | Move  # a key, an index or a move
Steps = tuple[Step, ...]

_MOST_STEPS = 64
_PLAIN_KEY = r"[^.\[]+"
_STEP = re.compile(
    r"(?P<move>\[\*\]|\.base64\(\))"
    r"|\[(?P<index>-?\d{1,9})\]"
    r'|\["(?P<quoted_key>[^"]*)"\]'
    rf"|\.(?P<key>{_PLAIN_KEY})"
)


def parse_steps(text: str) -> Steps | None:
    """The steps in what follows a path's first key, such as .outputs[0]. None for other text."""
    steps: list[Step] = []
    at = 0
    while found := _STEP.match(text, at):
        if len(steps) == _MOST_STEPS:
            message = Message(
                "A path may take {} steps, and {} takes more.", _MOST_STEPS, quoted(text)
            )
            raise InputError(ErrorCode.INVALID_VALUE, message)
        steps.append(_parse_step(found))
        at = found.end()
    if at < len(text):
        return None
    return tuple(steps)


def format_path(steps: Steps) -> str:
    column, *inner_steps = steps
    return str(column) + "".join(map(_format_step, inner_steps))


def _parse_step(found: re.Match[str]) -> Step:
    if found["move"]:
        return Move(found["move"])
    if found["index"]:
        return int(found["index"])
    return found["key"] or found["quoted_key"]


def _format_step(step: Step) -> str:
    if isinstance(step, Move):
        return step.value
    if isinstance(step, int):
        return f"[{step}]"
    if re.fullmatch(_PLAIN_KEY, step):
        return f".{step}"
    return f'["{step}"]'
