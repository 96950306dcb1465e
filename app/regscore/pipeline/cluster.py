"""Spreads the parts of files over a Dask cluster. Each worker reads its own parts."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from logging import CRITICAL, getLogger

from distributed import Client, Future, KilledWorker, LocalCluster, as_completed

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.pipeline.part_summaries import Advance, PartSummary, combine, summarize_part
from regscore.readers.parts import Part
from regscore.readers.table_request import TableRequest

LOCAL = "local"  # as a scheduler's address, it starts a cluster on this machine

_FAN_IN = 8  # how many summaries one task combines
_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 60
_WORKERS_DIE = (
    "Workers kept dying on one part. "
    "Check their memory, and that they have this version of regscore."
)


def summarize_on_cluster(
    parts: Sequence[Part],
    request: TableRequest,
    date_order: str | None,
    scheduler: str,
    advance: Advance,
) -> PartSummary:
    """Summarizes each part on a worker, and combines the summaries there too."""
    with _client(scheduler) as client:
        # Not pure: a file may have changed since an earlier run left its result on the cluster.
        leaves = client.map(
            summarize_part, parts, request=request, date_order=date_order, pure=False
        )
        root = _combined_as_a_tree(client, leaves)
        part_of_task = {leaf.key: part for leaf, part in zip(leaves, parts, strict=True)}
        try:
            for leaf in as_completed(leaves):
                if leaf.status == "error":
                    leaf.result()  # It raises the worker's error.
                advance(part_of_task[leaf.key].rough_bytes)
            return root.result()
        except KilledWorker:
            raise InputError(ErrorCode.CLUSTER_FAILED, _WORKERS_DIE) from None
        except (ImportError, CancelledError, OSError) as error:
            message = Message(
                "The Dask cluster failed: {}. Its scheduler and workers need regscore installed.",
                quoted(str(error)),
            )
            raise InputError(ErrorCode.CLUSTER_FAILED, message) from None


def _combined_as_a_tree(
    client: Client, tasks: "list[Future[PartSummary]]"
) -> "Future[PartSummary]":
    """Submits tasks that combine the summaries, a few at a time, and gives the last task."""
    while len(tasks) > 1:
        runs = [tasks[start : start + _FAN_IN] for start in range(0, len(tasks), _FAN_IN)]
        tasks = [client.submit(combine, *run, pure=False) for run in runs]
    return tasks[0]


@contextmanager
def _client(scheduler: str) -> Iterator[Client]:
    getLogger("distributed").setLevel(CRITICAL)
    with ExitStack() as stack:
        try:
            address = stack.enter_context(_local_cluster()) if scheduler == LOCAL else scheduler
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        # Dask takes the reply of another kind of server for the length of a vast message, and so
        # raises MemoryError.
        except (OSError, ValueError, MemoryError):
            message = Message(
                "No Dask scheduler with a worker answers at {}. "
                "Give its tcp:// address, or use {}.",
                quoted(scheduler),
                option("scheduler", LOCAL),
            )
            raise InputError(ErrorCode.UNREACHABLE_SCHEDULER, message) from None
        yield client


def _local_cluster() -> LocalCluster:
    # The workers start with Ctrl-C ignored. It then reaches only this process, which closes them.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return LocalCluster(
            host="127.0.0.1",
            threads_per_worker=1,
            # The scheduler serves HTTP even with no dashboard, and would warn if 8787 is taken.
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=CRITICAL,
        )
    finally:
        signal.signal(signal.SIGINT, handler)
