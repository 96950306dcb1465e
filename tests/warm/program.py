"""A `regscore` program for shells and `subprocess`, whose work is done in a fork.

The program is `relay.py`. It hands its arguments and streams to a thread of the tests' process,
which forks regscore with them and sends back the exit status.
"""

import atexit
import json
import os
import shutil
import socket
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingUnixStreamServer

from tests.warm.forks import fork_regscore, start_fork_server

_MOST_SECONDS = 90  # only ends a command that would hang


@cache
def warm_regscore():
    """The program's path. It is alone in its folder, so that the folder can go on the PATH."""
    start_fork_server()
    folder = Path(tempfile.mkdtemp(prefix="warm-"))
    atexit.register(shutil.rmtree, folder)

    listener = ThreadingUnixStreamServer(str(folder / ".socket"), _CommandHandler)
    atexit.register(listener.server_close)
    threading.Thread(target=listener.serve_forever, daemon=True).start()

    relay = Path(__file__).with_name("relay.py")
    program = folder / "regscore"
    program.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" -IS "{relay}" "{folder}/.socket" "$@"\n'
    )
    program.chmod(0o755)
    return program


class _CommandHandler(BaseRequestHandler):
    def handle(self):
        _, descriptors, _, _ = socket.recv_fds(self.request, bufsize=1, maxfds=3)
        with self.request.makefile("rb") as message:
            command = json.load(message)
        process = fork_regscore(**command, descriptors=descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        process.join(_MOST_SECONDS)
        process.kill()
        process.join()
        self.request.sendall(str(process.exitcode).encode())
