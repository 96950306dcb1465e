"""The command line, in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from regscore.cli import main
from tests.serving import REGSCORE, environment

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [__name__, "regscore.cli.display", "regscore.pipeline.files", "regscore.render.html.page"]
)


def run_script(*arguments, **settings):
    """From a cold start, for what Python or a library reads of the environment as it loads."""
    command = [REGSCORE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(**settings), timeout=90)


def run_cli(*arguments, stdin="", **settings):
    """Forked from a process that has done the imports, which would take a second each time."""
    command = ["regscore", *map(str, arguments)]
    (its_input, to_it), (output, its_output), (errors, its_errors) = (_FORKS.Pipe(duplex=False) for _ in range(3))
    process = _FORKS.Process(target=_run, args=(command, environment(**settings), [its_input, its_output, its_errors]))
    with ThreadPoolExecutor(3) as threads:
        with its_input, its_output, its_errors:
            process.start()
        threads.submit(_write, to_it, stdin)
        texts = threads.map(_read, (output, errors))
        process.join(90)
        process.kill()
        return subprocess.CompletedProcess(command, process.exitcode, *texts)


def _run(command, variables, pipes):
    for number, pipe in enumerate(pipes):
        with pipe:
            os.dup2(pipe.fileno(), number)
    os.environ.clear()
    os.environ.update(variables)
    sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
    sys.stderr = os.fdopen(2, "w", buffering=1)
    sys.argv = command
    main()


def _write(pipe, text):
    with suppress(BrokenPipeError), pipe, open(pipe.fileno(), "w", closefd=False) as stream:
        stream.write(text)


def _read(pipe):
    with pipe, open(pipe.fileno(), closefd=False) as stream:
        return stream.read()
