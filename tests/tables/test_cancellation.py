"""Reading stops once nobody waits for the table."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from regscore.core.cancellation import JobCancelled, cancelled_by
from regscore.readers.isolation import run_isolated
from tests.tables.files import COLUMNS, FORMATS, is_clean, job, parquet, read, written


@pytest.mark.parametrize("table_format", FORMATS)
def test_a_cancelled_job_reads_no_table(table_format):
    source = written(COLUMNS, table_format)
    flag = threading.Event()
    flag.set()
    with cancelled_by(flag), pytest.raises(JobCancelled):
        read(source, table_format)


def write_pid_and_hang(read_job):
    """Runs in the child, as a decoder that takes for ever would."""
    read_job.source.write_text(f"{os.getpid()}\n")
    threading.Event().wait()


def test_cancelling_a_job_ends_the_child_that_works_on_it(tmp_path):
    pid_file = tmp_path / "pid"
    pid_file.touch()
    flag = threading.Event()

    def wait_for_the_child():
        with cancelled_by(flag):
            run_isolated(write_pid_and_hang, job(pid_file, "parquet"))

    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(wait_for_the_child)
        while not waiting.done() and not pid_file.read_text().endswith("\n"):
            time.sleep(0.01)
        flag.set()
        with pytest.raises(JobCancelled):
            waiting.result()

    with pytest.raises(ProcessLookupError):
        os.getpgid(int(pid_file.read_text()))
    assert is_clean(read(parquet(COLUMNS), "parquet"))
