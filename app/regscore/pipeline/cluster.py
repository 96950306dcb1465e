"""Spreads the parts of files over a Dask cluster. Workers read their own parts, and summaries merge as a tree."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from logging import CRITICAL, getLogger

from distributed import Client, KilledWorker, LocalCluster, as_completed

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import quoted
from regscore.pipeline.streaming import Streamed, combine, summarize_part
from regscore.readers.reading import Part
from regscore.readers.requests import TableRequest

LOCAL = "local"

_FAN_IN = 8
_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60


def summarize_on_cluster(
    parts: Sequence[Part], asked: TableRequest, scheduler: str, advance: Callable[[float], None]
) -> Streamed:
    with _client(scheduler) as client:
        # Not pure: a file may have changed since an earlier run left its result on the cluster.
        leaves = client.map(summarize_part, parts, asked=asked, pure=False)
        level = leaves
        while len(level) > 1:
            runs = [level[at : at + _FAN_IN] for at in range(0, len(level), _FAN_IN)]
            level = [client.submit(combine, *run, pure=False) for run in runs]
        shares = {leaf.key: part.share for leaf, part in zip(leaves, parts, strict=True)}
        try:
            for leaf in as_completed(leaves):
                if leaf.status == "error":
                    leaf.result()
                advance(shares[leaf.key])
            streamed: Streamed = level[0].result()
        except KilledWorker:
            detail = "Workers kept dying on one part. Check their memory, and that they have this version of regscore."
            raise InputError(ErrorCode.CLUSTER_FAILED, detail) from None
        except (ImportError, CancelledError, OSError) as error:
            way_out = "Its scheduler and workers need regscore installed."
            raise InputError(
                ErrorCode.CLUSTER_FAILED, f"The Dask cluster failed: {quoted(str(error))}. {way_out}"
            ) from None
    return streamed


@contextmanager
def _client(scheduler: str) -> Iterator[Client]:
    getLogger("distributed").setLevel(CRITICAL)
    with ExitStack() as stack:
        try:
            address = stack.enter_context(_local_cluster()) if scheduler == LOCAL else scheduler
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS))
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except (OSError, ValueError, MemoryError):  # another protocol reads as a frame of absurd length
            cause = f"No Dask scheduler with a worker answers at {quoted(scheduler)}."
            way_out = f"Give its tcp:// address, or use {option('scheduler', LOCAL)}."
            raise InputError(ErrorCode.UNREACHABLE_SCHEDULER, f"{cause} {way_out}") from None
        yield client


def _local_cluster() -> LocalCluster:
    # The workers inherit this, so that Ctrl-C reaches this process alone, which then closes them in good order.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return LocalCluster(host="127.0.0.1", threads_per_worker=1, dashboard_address=None, silence_logs=CRITICAL)
    finally:
        signal.signal(signal.SIGINT, handler)
