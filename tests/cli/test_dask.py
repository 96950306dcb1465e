"""`--scheduler`, on real Dask clusters on loopback."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

import regscore
from tests.cli.running import refusal_line, run_streamed
from tests.cli.shards import FLAGS, assert_scores_as_one_pass, frame_of, write_shards
from tests.commands import run_cli, run_forked
from tests.datasets import assert_alike
from tests.replies import outcome_of, width_of
from tests.serving import free_port, wait_until

DASK = Path(sys.executable).with_name("dask")
# The victim stops at its third part, so that it is killed with work both done and under way.
# Until then the other worker waits, or it could finish everything first.
HOLD_MIDWAY = """
import itertools, pathlib, time
from regscore.readers.parts import Part

def dask_setup(worker):
    read = Part.pieces
    count = itertools.count()
    held = pathlib.Path("held")

    def pieces(part):
        if worker.name == "victim" and next(count) == 2:
            held.touch()
            time.sleep(600)
        while worker.name != "victim" and not held.exists():
            time.sleep(0.05)
        return read(part)

    Part.pieces = pieces
"""
WITHOUT_DASK = """
import sys
sys.modules["distributed"] = None
from regscore.cli import main
main()
"""


@contextmanager
def dask(folder, *arguments):
    """A scheduler or a worker, which logs to dask.log."""
    command = [DASK, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    with (
        (folder / "dask.log").open("a") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def test_a_local_cluster_gives_the_single_process_result(tmp_path):
    frame = frame_of(2_000)
    shards = write_shards(frame, tmp_path, 20)
    done = run_forked("evaluate", *shards, *FLAGS, "--scheduler", "local")
    assert_scores_as_one_pass(done, frame)


def test_a_worker_killed_midway_changes_nothing(tmp_path):
    frame = frame_of(4_000)
    shards = write_shards(frame, tmp_path, 40)
    (tmp_path / "hold.py").write_text(HOLD_MIDWAY)
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = ["worker", address, "--no-nanny", "--nthreads", "1", "--preload", "hold.py"]

    with (
        ThreadPoolExecutor(1) as caller,
        dask(tmp_path, "scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0"),
        dask(tmp_path, *worker, "--name", "victim") as victim,
        dask(tmp_path, *worker, "--name", "survivor"),
    ):
        wait_until(lambda: (tmp_path / "dask.log").read_text().count("Registered to") == 2)
        running = caller.submit(run_forked, "evaluate", *shards, *FLAGS, "--scheduler", address)
        wait_until((tmp_path / "held").exists)
        assert not running.done()
        victim.kill()
        assert_scores_as_one_pass(running.result(), frame)


def test_what_keeps_dask_from_running_is_one_clear_line(tmp_path):
    (shard,) = write_shards(frame_of(10), tmp_path, 1)
    command = [sys.executable, "-c", WITHOUT_DASK, "evaluate", shard, "--scheduler", "local"]
    not_installed = subprocess.run(command, capture_output=True, text=True)
    assert "dask extra" in refusal_line(not_installed)

    no_answer = run_cli("evaluate", shard, "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    assert "No Dask scheduler" in refusal_line(no_answer)

    not_mergeable = run_cli("evaluate", shard, "--scheduler", "local", "--metrics", "spearman")
    assert "spearman needs all the rows" in refusal_line(not_mergeable)


def test_a_comparison_streams_and_gives_the_same_reply_on_dask(tmp_path, scheduler):
    frame = frame_of(600_000).with_columns(
        sharper=(pl.col("actual") + 99 * pl.col("forecast")) / 100,
        user=pl.int_range(pl.len()) % 5000,
    )
    arguments = [
        "compare",
        *write_shards(frame, tmp_path, 3),
        *FLAGS,
        "--models=forecast",
        "--models=sharper",
        "--baseline=FORECAST",
        "--clusters=user",
        "--gate-on=interval",
    ]
    here = json.loads(run_streamed(*arguments).stdout)
    on_dask = json.loads(run_cli(*arguments, "--scheduler", scheduler).stdout)
    assert_alike(on_dask, here)

    whole = regscore.compare(
        frame["actual"],
        frame.select("forecast", "sharper").to_dict(),
        sample_weight=frame["w"],
        clusters=frame["user"],
        missing="drop",
    )
    assert outcome_of(here) == "pass"
    assert here["models"][1]["answer_rate"] == whole["models"][1]["answer_rate"]
    for streamed, of_rows in zip(here["comparisons"], whole["comparisons"], strict=True):
        assert streamed["verdict"] == "better"
        assert streamed["difference"] == pytest.approx(of_rows["difference"])
        assert width_of(streamed) == pytest.approx(width_of(of_rows), rel=0.25)
