"""Forks a regscore process, with its own arguments, environment, folder and standard streams."""

import multiprocessing
import multiprocessing.forkserver
import os
import sys
from contextlib import ExitStack, chdir
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

from regscore.cli import main


@cache
def start_fork_server():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "tests.warm.preload"])
    with chdir(Path(__file__).parents[2]):  # it finds `tests` in its working folder
        multiprocessing.forkserver.ensure_running()
    return context


def fork_regscore(arguments, *, env, cwd, descriptors):
    """Gives the started process. `descriptors` become its standard input, output and error."""
    with ExitStack() as stack:
        # A Connection is the way to hand a descriptor to another process.
        streams = [stack.enter_context(Connection(os.dup(each))) for each in descriptors]
        process = start_fork_server().Process(target=_run, args=(arguments, env, cwd, streams))
        process.start()
    return process


def _run(arguments, env, cwd, streams):
    for number, stream in enumerate(streams):
        with stream:
            os.dup2(stream.fileno(), number)
    sys.stdin = os.fdopen(0)
    sys.stdout = os.fdopen(1, "w")
    sys.stderr = os.fdopen(2, "w", buffering=1)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["regscore", *arguments]
    main()
