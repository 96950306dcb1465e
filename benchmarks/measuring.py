"""Clocks and memory readings. The memory readings need Linux."""

import re
import statistics
import time
from pathlib import Path

_RESET_THE_PEAK = "5"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(*works, turns=5, calls=3):
    """For each work. They take turns, so that a slow spell of the machine falls on all."""
    times = [[] for _ in works]
    for _ in range(turns):
        for work, taken in zip(works, times, strict=True):
            work()  # warms up
            taken += [seconds(work) for _ in range(calls)]
    return [statistics.median(taken) for taken in times]


def memory(process):
    """The bytes that it has in memory."""
    return _status_bytes(process, "VmRSS")


def peak_memory(process):
    """The most that it has had, since its start or since `reset_peak_memory`."""
    return _status_bytes(process, "VmHWM")


def reset_peak_memory(process):
    Path(f"/proc/{process.pid}/clear_refs").write_text(_RESET_THE_PEAK)


def _status_bytes(process, field):
    status = Path(f"/proc/{process.pid}/status").read_text()
    kibibytes = re.search(rf"{field}:\s+(\d+)", status)[1]
    return 1024 * int(kibibytes)
