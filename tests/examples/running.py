"""Reads a page's blocks, and runs commands as a reader would."""

import io
import os
import re
import runpy
import subprocess
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

from tests.serving import ROOT
from tests.warm.program import warm_regscore

# A command ends at the first line that has no backslash at its end.
_CONSOLE_STEP = re.compile(r"\$ (?P<command>.*?[^\\])\n(?P<printed>.*)", re.DOTALL)


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


def console_steps(name):
    """Each command, with what the page shows under it."""
    return [_CONSOLE_STEP.fullmatch(block).groups() for block in blocks(name, "console")]


@cache
def printed_by(example):
    """What a script in examples/ prints. It runs here, where its libraries are already loaded."""
    with redirect_stdout(io.StringIO()) as printed:
        runpy.run_path(str(ROOT / "examples" / example), run_name="__main__")
    return printed.getvalue()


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
