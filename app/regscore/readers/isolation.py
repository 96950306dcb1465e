"""Runs a decoder in a child process with capped memory and time.

A few kilobytes of Parquet, xlsx or compressed Arrow can ask for gigabytes, and native code that is
refused memory aborts its process. Starting Python takes far longer than reading a small file, so a
child that stayed small is kept for the next call. It exits when its parent does.
"""

import atexit
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar, cast

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import escaped
from regscore.readers import isolation_child
from regscore.readers.tables.read_job import ReadJob

_MOST_CHILDREN = 2
_SECONDS_BETWEEN_CHECKS = 0.05  # for a job that was cancelled while it waits
# Threads and pooling allocators reserve memory that would count against the cap.
_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
# An abort is how native code answers a refused allocation, and the alarm is the cap on time.
_SIGNALS_OF_A_CAP = ("SIGABRT", "SIGALRM")
_SIGNALS_OF_A_CRASH = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
# How much of a child's standard error is kept, and how much of that is logged.
_STDERR_PIECE_BYTES = 2**10
_STDERR_PIECES_KEPT = 256
_STDERR_LINES_LOGGED = 40

_Returned = TypeVar("_Returned")
_Work = Callable[[ReadJob], object]

_log = logging.getLogger(__name__)


class DecoderKilledError(ChildProcessError):
    """Something else ended the child, so nothing is known of the file."""


class _Reply(NamedTuple):
    outcome: object  # what the work returned, or an exception to raise
    stayed_small: bool


class _Child(subprocess.Popen[bytes]):
    """A Python process that runs `isolation_child.serve`."""

    def __init__(self) -> None:
        import_path = os.pathsep.join(folder for folder in sys.path if folder)
        super().__init__(
            [sys.executable, "-P", "-c", f"from {isolation_child.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": import_path},
            # A Ctrl-C meant for the server must not end a request that it is about to finish.
            start_new_session=True,
        )
        self._stderr_pieces: deque[bytes] = deque(maxlen=_STDERR_PIECES_KEPT)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def ask(self, work: _Work, job: ReadJob) -> _Reply:
        """Sends the job and waits for the reply, unless the job is cancelled first."""
        reply: Future[_Reply] = Future()
        # Both pipes block, and Windows cannot poll them, so another thread does the waiting.
        messenger = threading.Thread(target=self._exchange, args=(work, job, reply), daemon=True)
        messenger.start()
        while messenger.is_alive():
            check_cancelled()
            messenger.join(_SECONDS_BETWEEN_CHECKS)
        return reply.result()

    def stderr_tail(self) -> str:
        """The last lines of the child's standard error, indented. Call it after the exit."""
        self._listener.join()
        lines = b"".join(self._stderr_pieces).decode(errors="replace").splitlines()
        return "".join(f"\n  {escaped(line)}" for line in lines[-_STDERR_LINES_LOGGED:])

    def stop(self) -> None:
        """Kills the child. Leaving `with self` closes its pipes and waits for its end."""
        with suppress(BrokenPipeError), self:
            self.kill()
            self._listener.join()

    def _exchange(self, work: _Work, job: ReadJob, reply: Future[_Reply]) -> None:
        assert self.stdin
        assert self.stdout
        try:
            pickle.dump((work, job), self.stdin, pickle.HIGHEST_PROTOCOL)
            self.stdin.flush()
            reply.set_result(_Reply(*pickle.load(self.stdout)))
        except BaseException as error:
            reply.set_exception(error)

    def _listen(self) -> None:
        assert self.stderr
        # Unbuffered: a buffer's lock would stay held in a fork, which hangs as it closes the pipe.
        while piece := os.read(self.stderr.fileno(), _STDERR_PIECE_BYTES):
            self._stderr_pieces.append(piece)


_child_slots = threading.BoundedSemaphore(_MOST_CHILDREN)
_idle: list[_Child] = []
if sys.platform != "win32":
    # Two processes that shared a child would read each other's replies.
    os.register_at_fork(after_in_child=_idle.clear)


def run_isolated(work: Callable[[ReadJob], _Returned], job: ReadJob) -> _Returned:
    """Gives or raises what `work(job)` does in a child. A cancelled job stops its child."""
    check_cancelled()
    with _slot_for_a_child():
        child = _take_idle_child()
        if child is None:
            child = _Child()
        try:
            outcome = _outcome_from(child, work, job)
        except DecoderKilledError:
            outcome = _outcome_from(_Child(), work, job)  # The file was not at fault.
    if isinstance(outcome, Exception):
        raise outcome
    return cast(_Returned, outcome)


def too_large_to_decode() -> InputError:
    detail = (
        "Decoding the file takes more memory or time than REGSCORE_MAX_BODY_BYTES allows for. "
        "It is damaged, far larger than its bytes suggest, or a sheet with a stray cell far from "
        "its table. Write only what is needed."
    )
    return InputError(ErrorCode.TOO_LARGE_TO_DECODE, detail)


@contextmanager
def _slot_for_a_child() -> Iterator[None]:
    """Waits until fewer than _MOST_CHILDREN are at work, unless the job is cancelled first."""
    while not _child_slots.acquire(timeout=_SECONDS_BETWEEN_CHECKS):
        check_cancelled()
    try:
        yield
    finally:
        _child_slots.release()


def _outcome_from(child: _Child, work: _Work, job: ReadJob) -> object:
    """What the child's work returned or raised. Afterwards the child is idle, or stopped."""
    is_kept = False
    try:
        reply = child.ask(work, job)
        is_kept = reply.stayed_small
        return reply.outcome
    except (EOFError, OSError, pickle.UnpicklingError):
        raise _cause_of_death(child, job) from None
    finally:
        if is_kept:
            _idle.append(child)
        else:
            child.stop()


def _cause_of_death(child: _Child, job: ReadJob) -> Exception:
    """The error to raise for a child that ended without a reply."""
    status = child.wait()
    if status >= 0:
        cause = f"The table decoder could not run (exit status {status})."
        return RuntimeError(cause + child.stderr_tail())
    name = _signal_name(-status)  # A negative status is the signal that ended it.
    _log.info("The table decoder was ended by %s.%s", name, child.stderr_tail())
    if name in _SIGNALS_OF_A_CAP:
        return too_large_to_decode()
    if name in _SIGNALS_OF_A_CRASH:
        return job.damaged()
    return DecoderKilledError(
        f"The table decoder was ended by {name}. The machine may be short of memory. Try again."
    )


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def _take_idle_child() -> _Child | None:
    """An idle child that is still alive, or None. Those that have died are cleared away."""
    while True:
        try:
            child = _idle.pop()
        except IndexError:  # Checking the length first would race with other threads.
            return None
        if child.poll() is None:
            return child
        child.stop()


@atexit.register
def _stop_idle_children() -> None:
    while child := _take_idle_child():
        child.stop()
