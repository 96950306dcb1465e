"""Many files, large files and Dask."""

import json
import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import regscore
from tests.commands import run_cli
from tests.datasets import assert_alike, regression
from tests.serving import REGSCORE, free_port, wait_until

FLAGS = ["--groups", "shop", "--sample-weight", "w", "--missing", "drop", "--gates", "mape<1", "--json"]


def frame_of(n):
    data, rows = regression(n), np.arange(n)
    y_pred = np.where(rows % 97 == 0, np.nan, data["y_pred"])
    return pl.DataFrame({"actual": data["y_true"], "forecast": y_pred, "w": rows % 3, "shop": rows * 7 // n})


def write_shards(frame, folder, count):
    paths = [folder / f"part-{number}.parquet" for number in range(count)]
    for path, shard in zip(paths, frame.iter_slices(len(frame) // count), strict=True):
        shard.write_parquet(path)
    return paths


def assert_scores_as_one_pass(done, frame, **options):
    assert (done.returncode, done.stderr) == (0, "")
    reply = json.loads(done.stdout)
    assert reply.pop("columns")["y_true"] == ["actual"]
    columns = {"sample_weight": frame["w"], "groups": {"shop": frame["shop"]}}
    expected = regscore.evaluate(
        frame["actual"], frame["forecast"], **columns, missing="drop", gates="mape<1", **options
    )
    assert_alike(reply, expected)


@pytest.mark.parametrize("options", [{}, {"metrics": "median_absolute_error"}, {"confidence": 0.9}], ids=str)
def test_files_of_any_format_and_spelling_are_pooled(tmp_path, options):
    frame = frame_of(600)
    frame[:200].write_parquet(tmp_path / "a.parquet")
    frame[200:].rename(str.upper).select(pl.nth(3, 1, 0, 2)).write_csv(tmp_path / "c.csv", separator=";")
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert_scores_as_one_pass(run_cli("evaluate", *sorted(tmp_path.iterdir()), *FLAGS, *flags), frame, **options)


@pytest.mark.parametrize("name", ["large.csv", "large.parquet"])
def test_one_large_file_is_streamed_and_a_fault_names_its_row(tmp_path, name):
    frame, path = frame_of(1_300_000), tmp_path / name
    write = pl.DataFrame.write_csv if name.endswith("csv") else pl.DataFrame.write_parquet
    write(frame, path)
    assert_scores_as_one_pass(run_cli("evaluate", path, *FLAGS), frame)

    frame[1_200_000, "w"] = -1
    write(frame, path)
    row = 1_200_002 if name.endswith("csv") else 1_200_001
    assert f"{name}: Column 'w', row {row} is negative" in run_cli("evaluate", path, *FLAGS).stderr


@pytest.mark.parametrize("flags", [[], ["--metrics", "spearman"], ["--scheduler", "local"]], ids=str)
def test_an_error_names_the_file_and_the_row(tmp_path, flags):
    (tmp_path / "good.csv").write_text("y_true,y_pred\n1,2\n3,4\n")
    (tmp_path / "holed.csv").write_text("y_true,y_pred\n1,2\n3,\n")
    done = run_cli("evaluate", *sorted(tmp_path.iterdir()), *flags)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "holed.csv: Column 'y_pred', row 3 is missing" in done.stderr


@pytest.mark.parametrize("metric", ["mae", "spearman"])
def test_files_whose_usual_names_pick_other_columns_are_refused(tmp_path, metric):
    (tmp_path / "a.csv").write_text("actual,forecast\n1,1\n2,2\n")
    (tmp_path / "b.csv").write_text("actual,forecast,y_pred\n1,1,50\n2,2,60\n")
    command = ["evaluate", *sorted(tmp_path.iterdir()), "--metrics", metric]
    assert "b.csv: y_pred would be 'y_pred' here, but 'forecast'" in run_cli(*command).stderr
    assert run_cli(*command, "--y-pred", "forecast").returncode == 0


@pytest.mark.parametrize("metric", ["mae", "spearman"])
def test_empty_shards_are_passed_over_with_a_note(tmp_path, metric):
    for name, text in {"a.csv": "", "b.csv": "y_true,y_pred\n", "c.csv": "y_true,y_pred\n1,2\n3,5\n"}.items():
        (tmp_path / name).write_text(text)
    reply = json.loads(run_cli("evaluate", *sorted(tmp_path.iterdir()), "--metrics", metric, "--json").stdout)
    assert (reply["n"], [note["message"] for note in reply["notes"]]) == (
        2,
        ["a.csv has no rows.", "b.csv has no rows."],
    )


def test_summarize_pools_files_too(tmp_path):
    frame = frame_of(600)
    summary = json.loads(run_cli("summarize", *write_shards(frame, tmp_path, 3), "--missing", "drop").stdout)
    expected = regscore.evaluate(frame["actual"], frame["forecast"], missing="drop")
    assert_alike(regscore.merge([summary])["metrics"], expected["metrics"])


def test_a_terminal_gets_a_progress_bar(tmp_path):
    screen, terminal = pty.openpty()
    command = [REGSCORE, "evaluate", *write_shards(frame_of(600), tmp_path, 3), *FLAGS]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert b"100%" in shown


def test_a_local_cluster_gives_the_single_process_result(tmp_path):
    frame = frame_of(2_000)
    assert_scores_as_one_pass(
        run_cli("evaluate", *write_shards(frame, tmp_path, 20), *FLAGS, "--scheduler", "local"), frame
    )


# The victim stops at its third part, so that it is killed with work both done and under way. Until then the other
# worker waits, or it could finish everything first.
HOLD_MIDWAY = """
import itertools, pathlib, time
from regscore.readers.parts import Part

def dask_setup(worker):
    read, count, held = Part.pieces, itertools.count(), pathlib.Path("held")

    def pieces(part):
        if worker.name == "victim" and next(count) == 2:
            held.touch()
            time.sleep(600)
        while worker.name != "victim" and not held.exists():
            time.sleep(0.05)
        return read(part)

    Part.pieces = pieces
"""


def test_a_worker_killed_midway_changes_nothing(tmp_path):
    frame, port = frame_of(4_000), free_port()
    shards, address = write_shards(frame, tmp_path, 40), f"tcp://127.0.0.1:{port}"
    (tmp_path / "hold.py").write_text(HOLD_MIDWAY)

    with ThreadPoolExecutor(1) as caller, ExitStack() as stack:

        def start(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=log))
            stack.callback(process.kill)
            return process

        log = stack.enter_context((tmp_path / "dask.log").open("w"))
        start("scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")
        victim, _ = (
            start("worker", address, "--no-nanny", "--nthreads", "1", "--preload", "hold.py", "--name", name)
            for name in ("victim", "survivor")
        )
        wait_until(lambda: (tmp_path / "dask.log").read_text().count("Registered to") == 2)
        running = caller.submit(run_cli, "evaluate", *shards, *FLAGS, "--scheduler", address)
        wait_until((tmp_path / "held").exists)
        assert not running.done()
        victim.kill()
        assert_scores_as_one_pass(running.result(), frame)


def test_what_keeps_dask_from_running_is_one_clear_line(tmp_path):
    (shard,) = write_shards(frame_of(10), tmp_path, 1)
    without_dask = "import sys; sys.modules['distributed'] = None; from regscore.cli import main; main()"
    command = [sys.executable, "-c", without_dask, "evaluate", shard, "--scheduler", "local"]
    for done, words in [
        (subprocess.run(command, capture_output=True, text=True), "dask extra"),
        (run_cli("evaluate", shard, "--scheduler", f"tcp://127.0.0.1:{free_port()}"), "No Dask scheduler"),
        (run_cli("evaluate", shard, "--scheduler", "local", "--metrics", "spearman"), "spearman needs all the rows"),
    ]:
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert words in done.stderr


def test_a_comparison_streams_and_gives_the_same_reply_on_dask(tmp_path):
    frame = frame_of(600_000).with_columns(
        sharper=(pl.col("actual") + 99 * pl.col("forecast")) / 100, user=pl.int_range(pl.len()) % 5000
    )
    flags = [
        *write_shards(frame, tmp_path, 3),
        *FLAGS,
        "--models=forecast",
        "--models=sharper",
        "--baseline=FORECAST",
        "--clusters=user",
        "--gate-on=interval",
    ]
    here, on_dask = (json.loads(run_cli("compare", *flags, *more).stdout) for more in ([], ["--scheduler=local"]))
    assert_alike(on_dask, here)
    fields = {"sample_weight": frame["w"], "clusters": frame["user"], "missing": "drop"}
    whole = regscore.compare(frame["actual"], {name: frame[name] for name in ("forecast", "sharper")}, **fields)
    assert (here["decision"]["outcome"], here["models"][1]["answer_rate"]) == (
        "pass",
        whole["models"][1]["answer_rate"],
    )
    for streamed, of_rows in zip(here["comparisons"], whole["comparisons"], strict=True):
        assert (streamed["verdict"], streamed["difference"]) == ("better", pytest.approx(of_rows["difference"]))
        assert streamed["high"] - streamed["low"] == pytest.approx(of_rows["high"] - of_rows["low"], rel=0.25)


def by_month(tmp_path, *days_of_files, flags=()):
    for at, days in enumerate(days_of_files):
        pl.DataFrame({"day": days, "y_true": 1, "y_pred": 2}).write_csv(tmp_path / f"{at}.csv")
    return run_cli("evaluate", tmp_path, "--by=day:month", "--json", *flags)


@pytest.mark.parametrize(
    ("settling", "months", "flags"),
    [("31/01/2026", ["2026-01", "2026-03"], []), ("01/31/2026", ["2026-01", "2026-02"], ["--scheduler=local"])],
)
def test_all_batches_together_settle_whether_the_day_is_first(tmp_path, settling, months, flags):
    done = by_month(tmp_path, ["02/03/2026"], [settling], flags=flags)
    assert [group["key"] for group in json.loads(done.stdout)["groups"]] == months


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (["31/01/2026", "01/31/2026"], "1.csv: Column 'day', row 2 holds '01/31/2026', which has the month first"),
        (["01/01/2026", "02/03/2026"], "1.csv: Column 'day', row 2 holds '02/03/2026', which could be day first"),
    ],
)
def test_batches_that_disagree_on_the_order_or_leave_it_open_are_refused(tmp_path, days, words):
    refusal = " ".join(by_month(tmp_path, days[:1], days[1:]).stderr.split())
    assert words in refusal
    assert "--time-format" in refusal
