"""The Prometheus series of the service itself, which /metrics gives.

With several workers, each counts in files of a shared folder, and any of them can sum those.
"""

import os
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
    values,
)
from prometheus_client.multiprocess import MultiProcessCollector

from regscore.api.request_record import RequestRecord

_SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_COUNTER_FILE_BYTES = 2**18  # several times what all routes, statuses and codes take
_DURATION_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120)


def _reserve_counter_files(folder: str) -> None:
    """Gives this process's counter files their disk space in advance.

    The files are mapped into memory. On a full disk, touching a new page would kill the worker.
    """
    try:
        for kind in ("counter", "histogram"):
            with Path(folder, f"{kind}_{os.getpid()}.db").open("ab") as file:
                file.write(bytes(_COUNTER_FILE_BYTES))
    except OSError:  # this process then counts in memory, for itself alone
        del os.environ[_SHARED_FOLDER_VARIABLE]
        values.ValueClass = values.MutexValue


# This must come before the process's first counter, which opens its file.
if _SHARED_FOLDER_VARIABLE in os.environ:
    _reserve_counter_files(os.environ[_SHARED_FOLDER_VARIABLE])

# A process has one log, so this counter belongs to the process and not to one app.
DROPPED_LOG_LINES = Counter(
    "regscore_log_lines_dropped", "Log lines that found no reader.", registry=None
)


class Meters:
    """The counters of one app. Each app has a registry of its own."""

    def __init__(self) -> None:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(DROPPED_LOG_LINES)
        requests = Counter(
            "regscore_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        durations = Histogram(
            "regscore_request_duration_seconds",
            "Time to answer.",
            ["route"],
            buckets=_DURATION_BUCKETS,
            registry=registry,
        )
        rows = Counter("regscore_rows", "Rows scored or summarized.", ["route"], registry=registry)
        refusals = Counter(
            "regscore_refusals", "Requests refused, by error code.", ["code"], registry=registry
        )

        self._registry = registry
        # Looking up a series by its labels costs more than counting.
        self._requests = cache(requests.labels)
        self._durations = cache(durations.labels)
        self._rows = cache(rows.labels)
        self._refusals = cache(refusals.labels)

    def count(self, route: str, record: RequestRecord, seconds: float) -> None:
        self._requests(route, record.status).inc()
        self._durations(route).observe(seconds)
        if record.rows:
            self._rows(route).inc(record.rows)
        if record.code is not None:
            self._refusals(record.code).inc()

    def exposition(self) -> bytes:
        """The series of all workers, in Prometheus's text format."""
        if _SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        of_all_workers = CollectorRegistry()
        MultiProcessCollector(of_all_workers)  # type: ignore[no-untyped-call]
        of_all_workers.register(_AllProcessesCollector())
        return generate_latest(of_all_workers)


class _AllProcessesCollector:
    """The `process_` series of the workers and their parent.

    Each process has its own, labelled with its id, since start times do not add up.
    """

    def collect(self) -> Iterable[Metric]:
        families: dict[str, Metric] = {}
        for pid in _process_ids():
            # `pid` takes a function that gives the id. A process that has ended gives no series.
            collector = ProcessCollector(pid=partial(int, pid), registry=None)
            for family in collector.collect():
                if family.name not in families:
                    families[family.name] = Metric(family.name, family.documentation, family.type)
                for sample in family.samples:
                    families[family.name].add_sample(sample.name, {"pid": pid}, sample.value)
        return families.values()


def _process_ids() -> list[str]:
    """The ids of the server's processes, from the names of their counter files."""
    folder = Path(os.environ[_SHARED_FOLDER_VARIABLE])
    return sorted(file.stem.removeprefix("counter_") for file in folder.glob("counter_*.db"))
