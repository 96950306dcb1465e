"""What the decoding child runs: it takes jobs from its parent, one by one, each under caps."""

import mmap
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from regscore.core.errors import InputError
from regscore.readers.tables.read_job import ReadJob
from regscore.schemas.limits import MIB

if sys.platform != "win32":
    import resource

_MOST_SECONDS = 60
# Room for the interpreter and its libraries, and for the copies that decoding makes of a file at
# the size limit.
_BASE_BYTES = 512 * MIB
_BYTES_PER_BODY_BYTE = 3
_LARGEST_KEPT_BYTES = 256 * MIB  # A child that holds more after a job is not used again.
_STDIN = 0
_STDOUT = 1
_STDERR = 2


def serve() -> None:
    """Answers each pickled job with its outcome, and with whether this process is worth keeping."""
    requests = os.fdopen(_STDIN, "rb")
    replies = os.fdopen(os.dup(_STDOUT), "wb")
    os.dup2(_STDERR, _STDOUT)  # What a library prints must not get among the replies.
    while requests.peek(1):
        work, job = pickle.load(requests)
        if job.trusted:
            _lift_caps()
        else:
            memory_bytes = _BASE_BYTES + _BYTES_PER_BODY_BYTE * job.limits.max_body_bytes
            _set_caps(memory_bytes, _MOST_SECONDS)
        outcome = _outcome_of(work, job)
        try:
            pickle.dump((outcome, _stayed_small()), replies, pickle.HIGHEST_PROTOCOL)
        except MemoryError:
            os.abort()  # The parent takes an abort to mean that the cap on memory was reached.
        replies.flush()
        del job, outcome  # so that an idle child holds no file
        _lift_caps()


def _outcome_of(work: Callable[[ReadJob], object], job: ReadJob) -> object:
    """What the work returns, or the exception that the parent is to raise."""
    try:
        return work(job)
    except InputError as error:
        return error.with_traceback(None)
    except Exception:
        # A bug, whose traceback belongs in the parent's log.
        return RuntimeError(traceback.format_exc())


def _lift_caps() -> None:
    _set_caps(memory_bytes=None, seconds=0)


def _set_caps(memory_bytes: int | None, seconds: int) -> None:
    """Caps this process's memory and its time from now. None and 0 stand for no cap."""
    if sys.platform == "win32":
        return
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if memory_bytes is None:
        soft = hard
    elif hard == resource.RLIM_INFINITY:
        soft = min(memory_bytes, sys.maxsize)
    else:
        soft = min(memory_bytes, hard)
    # macOS refuses a cap below the vast space that it maps for any process.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(seconds)


def _stayed_small() -> bool:
    """Whether the process holds little memory. Allocators keep what they once needed.

    Only Linux tells how much that is. Elsewhere the answer is no.
    """
    try:
        resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    except OSError:
        return False
    return resident_pages * mmap.PAGESIZE < _LARGEST_KEPT_BYTES
