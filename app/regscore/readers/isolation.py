"""Runs a decoder in a child process with capped memory and time.

A few kilobytes of Parquet, xlsx or compressed Arrow can ask for gigabytes, and native code that is refused memory
aborts its process. Starting Python takes far longer than reading a small file, so a child that stayed small is
kept for the next call. It exits when its parent does.
"""

import atexit
import logging
import mmap
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import escaped
from regscore.readers.tables.read_job import ReadJob
from regscore.schemas.limits import MIB

if sys.platform != "win32":
    import resource

_MOST_CHILDREN = 2
_SECONDS = 60
# Room for the interpreter and its libraries, and for the copies that decoding makes of a file at the size limit.
_BASE_BYTES = 512 * MIB
_BYTES_PER_BODY_BYTE = 3
_LARGEST_KEPT_BYTES = 256 * MIB
# Threads and pooling allocators reserve memory that would count against the cap.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
# An abort is how native code answers a refused allocation, and the alarm is the cap on time.
_AT_A_CAP = ("SIGABRT", "SIGALRM")
_CRASHED = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
_PIECE_BYTES, _LAST_PIECES = 2**10, 256
_LAST_LINES = 40

Returned = TypeVar("Returned")

_log = logging.getLogger(__name__)


class DecoderKilledError(ChildProcessError):
    """Something else ended the child, so nothing is known of the file."""


class _Child(subprocess.Popen[bytes]):
    def __init__(self) -> None:
        super().__init__(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # A Ctrl-C meant for the server must not end a request that it is about to finish.
            start_new_session=True,
        )
        assert self.stderr
        self._said: deque[bytes] = deque(maxlen=_LAST_PIECES)
        # Unbuffered, since a buffer's lock would stay held in a fork, which then hangs as it closes the pipe.
        pieces = iter(partial(os.read, self.stderr.fileno(), _PIECE_BYTES), b"")
        self._listener = threading.Thread(target=self._said.extend, args=[pieces], daemon=True)
        self._listener.start()

    def last_words(self) -> str:
        """The end of its standard error, once it has exited."""
        self._listener.join()
        lines = b"".join(self._said).decode(errors="replace").splitlines()
        return "".join(f"\n  {escaped(line)}" for line in lines[-_LAST_LINES:])

    def stop(self) -> None:
        with suppress(BrokenPipeError), self:
            self.kill()
            self._listener.join()


_places = threading.BoundedSemaphore(_MOST_CHILDREN)
_idle: list[_Child] = []
if sys.platform != "win32":
    # Two processes that shared a child would read each other's replies.
    os.register_at_fork(after_in_child=_idle.clear)


def run_isolated(work: Callable[[ReadJob], Returned], job: ReadJob) -> Returned:
    with _places:
        try:
            outcome = _ask(_idle_child() or _Child(), work, job)
        except DecoderKilledError:
            outcome = _ask(_Child(), work, job)  # once more, since the file was not at fault
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Returned, outcome)


def _ask(child: _Child, work: Callable[[ReadJob], object], job: ReadJob) -> object:
    assert child.stdin
    assert child.stdout
    keep = False
    try:
        pickle.dump((work, job), child.stdin, pickle.HIGHEST_PROTOCOL)
        child.stdin.flush()
        outcome, keep = pickle.load(child.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        raise _cause_of_death(child, job) from None
    finally:
        if keep:
            _idle.append(child)
        else:
            child.stop()
    return outcome


def _cause_of_death(child: _Child, job: ReadJob) -> Exception:
    status = child.wait()
    if status >= 0:
        return RuntimeError(f"The table decoder could not run (exit status {status}).{child.last_words()}")
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    _log.info("The table decoder was ended by %s.%s", name, child.last_words())
    if name in _AT_A_CAP:
        return too_large_to_decode()
    if name in _CRASHED:
        return job.damaged()
    return DecoderKilledError(f"The table decoder was ended by {name}. The machine may be short of memory. Try again.")


def too_large_to_decode() -> InputError:
    detail = (
        "Decoding the file takes more memory or time than REGSCORE_MAX_BODY_BYTES allows for. It is damaged, far "
        "larger than its bytes suggest, or a sheet with a stray cell far from its table. Write only what is needed."
    )
    return InputError(ErrorCode.TOO_LARGE_TO_DECODE, detail)


def serve() -> None:
    """The child's loop."""
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while requests.peek(1):
        work, job = pickle.load(requests)
        _cap(job)
        try:
            outcome = work(job)
        except InputError as error:
            outcome = error.with_traceback(None)
        except Exception:
            # A bug, whose traceback belongs in the parent's log.
            outcome = RuntimeError(traceback.format_exc())
        try:
            pickle.dump((outcome, _stayed_small()), replies, pickle.HIGHEST_PROTOCOL)
        except MemoryError:
            os.abort()
        replies.flush()
        del job, outcome
        _cap(None)


def _cap(job: ReadJob | None) -> None:
    """The memory and the time for a job from a stranger. None lifts the caps."""
    if sys.platform != "win32":
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        soft = hard
        if job and not job.trusted:
            wanted = min(_BASE_BYTES + _BYTES_PER_BODY_BYTE * job.limits.max_body_bytes, sys.maxsize)
            soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):  # macOS refuses a cap below the vast space that it maps for any process
            resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.alarm(_SECONDS if job and not job.trusted else 0)


def _stayed_small() -> bool:
    """Allocators hold on to what they once needed. Where Linux does not say how much that is, no child is kept."""
    try:
        resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    except OSError:
        return False
    return resident_pages * mmap.PAGESIZE < _LARGEST_KEPT_BYTES


def _idle_child() -> _Child | None:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            child.stop()
        return child
    return None


@atexit.register
def _stop_idle_children() -> None:
    while child := _idle_child():
        child.stop()
