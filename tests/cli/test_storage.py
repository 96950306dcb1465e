"""The answer does not depend on how the rows are stored."""

import json

import numpy as np
import polars as pl
import pytest

import regscore
from benchmarks.calibration import unasked
from benchmarks.calibration.errors import NORMAL
from tests.cli.running import reply_of, run_streamed
from tests.cli.shards import write_shards
from tests.commands import run_cli
from tests.datasets import note_codes
from tests.replies import width_of

COMPARE = ["--y-true=y", "--models=old", "--models=new", "--metrics=mae"]


def frame_of(y_true, predictions):
    old, new = predictions
    return pl.DataFrame({"y": y_true, "old": old, "new": new})


def repeated_rows(rng, n=1_500):
    y_true, predictions = unasked.independent(NORMAL, rng, n=n)
    return frame_of(np.tile(y_true, 5), np.tile(predictions, 5) + rng.normal(0, 0.01, (2, 5 * n)))


def alike_neighbours(rng):
    return frame_of(*unasked.lasting(NORMAL, rng, correlation=0.9, n=7_500))


def test_three_small_files_print_what_one_does(tmp_path):
    frame = repeated_rows(np.random.default_rng(0))
    frame.write_csv(tmp_path / "whole.csv")
    of_one = run_cli("compare", tmp_path / "whole.csv", *COMPARE).stdout
    assert "The same rows seem to come several times" in of_one
    assert "There is no diagnosis" not in of_one
    assert run_cli("compare", *write_shards(frame, tmp_path, 3), *COMPARE).stdout == of_one


def test_a_file_of_many_megabytes_gives_the_answer_of_its_frame(tmp_path):
    frame = repeated_rows(np.random.default_rng(1), n=40_000)
    path = tmp_path / "large.csv"
    frame.write_csv(path)
    assert path.stat().st_size > 10 * 2**20
    reply = reply_of("compare", path, *COMPARE)
    assert "repeated_rows" in note_codes(reply)
    assert reply == regscore.compare(frame, y_true="y", models=["old", "new"], metrics="mae")


@pytest.mark.parametrize("n_files", [1, 5])
@pytest.mark.parametrize("simulate", [repeated_rows, alike_neighbours])
def test_a_stream_is_no_bolder(tmp_path, simulate, n_files):
    shards = write_shards(simulate(np.random.default_rng(2)), tmp_path, n_files)
    (of_rows,) = reply_of("compare", *shards, *COMPARE)["comparisons"]
    streamed = json.loads(run_streamed("compare", *shards, *COMPARE, "--json").stdout)
    # Resampling alone moves a width by a few percent.
    assert width_of(streamed["comparisons"][0]) > 0.9 * width_of(of_rows)


def test_a_list_of_summaries_may_open_with_a_byte_order_mark(tmp_path):
    """PowerShell and Notepad write one."""
    summaries = [regscore.summarize([1, 2], [1, 3]), regscore.summarize([3, 4], [3, 7])]
    (tmp_path / "list.json").write_text(json.dumps(summaries), encoding="utf-8-sig")
    done = run_cli("merge", tmp_path / "list.json", "--json")
    assert json.loads(done.stdout)["metrics"]["mae"] == 1
