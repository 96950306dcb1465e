"""Writes recorded.json: what commit 4398a0b answers to the cases.

To add a case, record from that commit again, never from later code:

    git worktree add ../released 4398a0b
    PYTHONPATH=$PWD/../released/app .venv/bin/python -m tests.released.recorder
"""

import json
from pathlib import Path

from tests.released.cases import CASES
from tests.released.observing import observer

RECORDING = Path(__file__).with_name("recorded.json")


def record():
    """A line for each case, so that a diff shows which have changed."""
    lines = []
    with observer() as observe:
        for name in CASES:
            seen = json.dumps(observe(name), separators=(",", ":"))
            lines.append(f"{json.dumps(name)}:{seen}")
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
