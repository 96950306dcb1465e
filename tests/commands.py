"""The command line for a test. Keywords are its REGSCORE_ settings.

There are three ways, the quickest first:

- `run_cli`: in this process. For all that is not about the process.
- `run_forked`: in a real process, whose libraries are already loaded.
- `run_script`: in a real process from a cold start.
"""

import os
import subprocess
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

from regscore import cli
from tests.serving import REGSCORE, environment
from tests.warm.program import warm_regscore


def run_cli(*arguments, stdin="", **settings):
    """Gives what `subprocess.run` would. The streams are real files, as the command expects."""
    words = [str(argument) for argument in arguments]
    with (
        _file_with(stdin) as given,
        _file_with("") as stdout,
        _file_with("") as stderr,
        patch("sys.stdin", given),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        patch.dict(os.environ, environment(**settings), clear=True),
    ):
        status = cli.run(words)
        return subprocess.CompletedProcess(words, status or 0, _text_in(stdout), _text_in(stderr))


def run_forked(*arguments, **settings):
    """For a command that changes its process, as one with `--scheduler local` does."""
    return _run(warm_regscore(), arguments, settings)


def run_script(*arguments, **settings):
    """For what Python or a library reads of the environment as it loads."""
    return _run(REGSCORE, arguments, settings)


def _run(program, arguments, settings):
    return subprocess.run(
        [program, *map(str, arguments)],
        input="",
        capture_output=True,
        text=True,
        env=environment(**settings),
        timeout=100,
    )


@contextmanager
def _file_with(text):
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        file.write(text)
        file.seek(0)
        yield file


def _text_in(file):
    file.seek(0)
    return file.read()
