"""Reads a page's blocks, and runs commands as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.serving import ROOT
from tests.warm.program import warm_regscore

# A command ends at the first line that has no backslash at its end.
_STEP = re.compile(r"(?P<command>.*?[^\\])\n(?P<shown>.*)", re.DOTALL)


class Step(NamedTuple):
    command: str
    shown: str  # what the page shows under it


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


def console_steps(name):
    _, *steps = re.split(r"^\$ ", "".join(blocks(name, "console")), flags=re.MULTILINE)
    return [Step(*_STEP.fullmatch(step).groups()) for step in steps]


def command_with(words, page):
    """The one command of the page that holds those words."""
    (command,) = (step.command for step in console_steps(page) if words in step.command)
    return command


def run(command, cwd=ROOT):
    """In a shell that finds this environment's `regscore` and `python`."""
    folders = [warm_regscore().parent, Path(sys.executable).parent, os.environ["PATH"]]
    env = os.environ | {
        "PATH": os.pathsep.join(map(str, folders)),
        "no_proxy": "127.0.0.1",
        "PYTHONUTF8": "1",
    }
    done = subprocess.run(
        command, shell=True, capture_output=True, encoding="utf-8", cwd=cwd, env=env
    )
    assert done.stderr == ""
    return done


def shell(command, cwd=ROOT):
    return run(command, cwd).stdout
