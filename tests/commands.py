"""The command line, in a process of its own. Keywords are its REGSCORE_ settings."""

import subprocess

from tests.serving import REGSCORE, environment
from tests.warm.program import warm_regscore


def run_cli(*arguments, stdin="", **settings):
    """In a fork of a process that has done the imports."""
    return _run(warm_regscore(), arguments, stdin, settings)


def run_script(*arguments, **settings):
    """From a cold start, for what Python or a library reads of the environment as it loads."""
    return _run(REGSCORE, arguments, "", settings)


def _run(program, arguments, stdin, settings):
    return subprocess.run(
        [program, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(**settings),
        timeout=100,
    )
