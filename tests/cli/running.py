"""Building commands, and reading what they print."""

import json
import os
import pty
import subprocess
from contextlib import suppress

from tests.commands import run_cli
from tests.serving import REGSCORE, environment


def flags_of(options):
    """Query parameters as flags. A list repeats its flag."""
    flags = []
    for name, given in options.items():
        values = given if isinstance(given, list) else [given]
        flags += [f"--{name.replace('_', '-')}={value}" for value in values]
    return flags


def run_streamed(*arguments):
    """As for files that are larger than a server admits."""
    return run_cli(*arguments, max_body_bytes=1)


def reply_of(*arguments, **options):
    return json.loads(run_cli(*arguments, "--json", **options).stdout)


def refusal_line(done):
    """The message of a command that was refused, as it must be: with one line and status 2."""
    assert done.returncode == 2
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    return done.stderr


def shown_on_terminal(*arguments, **settings):
    """What a command writes to a terminal on its standard error."""
    screen, terminal = pty.openpty()
    env = environment(**settings) | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(
        [REGSCORE, *arguments], stdout=subprocess.DEVNULL, stderr=terminal, env=env
    ):
        os.close(terminal)
        # Once the command has ended, reading fails.
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    return shown
