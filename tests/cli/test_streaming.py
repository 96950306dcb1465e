"""Files that are too large for one request."""

import json

import polars as pl
import pytest

import regscore
from tests.cli.running import flags_of, refusal_line, reply_of, run_streamed, shown_on_terminal
from tests.cli.shards import FLAGS, assert_scores_as_one_pass, frame_of, write_shards
from tests.datasets import assert_alike


@pytest.mark.parametrize("options", [{}, {"metrics": "median_absolute_error"}], ids=str)
def test_files_of_any_format_and_spelling_are_pooled(tmp_path, options):
    frame = frame_of(600)
    frame[:200].write_parquet(tmp_path / "a.parquet")
    respelled = frame[200:].select("shop", "forecast", "actual", "w").rename(str.upper)
    respelled.write_csv(tmp_path / "c.csv", separator=";")
    done = run_streamed("evaluate", *sorted(tmp_path.iterdir()), *FLAGS, *flags_of(options))
    assert_scores_as_one_pass(done, frame, **options)


@pytest.mark.parametrize(
    ("name", "write", "faulty_row"),
    [
        ("large.csv", pl.DataFrame.write_csv, 1_200_002),
        ("large.parquet", pl.DataFrame.write_parquet, 1_200_001),
    ],
)
def test_one_large_file_is_streamed_and_a_fault_names_its_row(tmp_path, name, write, faulty_row):
    frame = frame_of(1_300_000)
    path = tmp_path / name
    write(frame, path)
    assert_scores_as_one_pass(run_streamed("evaluate", path, *FLAGS), frame)

    frame[1_200_000, "w"] = -1
    write(frame, path)
    refusal = run_streamed("evaluate", path, *FLAGS).stderr
    assert f"{name}: Column 'w', row {faulty_row} is negative" in refusal


def test_an_error_names_the_file_and_the_row(tmp_path, scheduler):
    (tmp_path / "good.csv").write_text("y_true,y_pred\n1,2\n3,4\n")
    (tmp_path / "holed.csv").write_text("y_true,y_pred\n1,2\n3,\n")
    for flags in ([], ["--metrics", "spearman"], ["--scheduler", scheduler]):
        done = run_streamed("evaluate", *sorted(tmp_path.iterdir()), *flags)
        assert "holed.csv: Column 'y_pred', row 3 is missing" in refusal_line(done)


@pytest.mark.parametrize("metric", ["mae", "spearman"])
def test_files_whose_usual_names_pick_other_columns_are_refused(tmp_path, metric):
    (tmp_path / "a.csv").write_text("actual,forecast\n1,1\n2,2\n")
    (tmp_path / "b.csv").write_text("actual,forecast,y_pred\n1,1,50\n2,2,60\n")
    command = ["evaluate", *sorted(tmp_path.iterdir()), "--metrics", metric]
    assert "b.csv: y_pred would be 'y_pred' here, but 'forecast'" in run_streamed(*command).stderr
    assert run_streamed(*command, "--y-pred", "forecast").returncode == 0


@pytest.mark.parametrize("metric", ["mae", "spearman"])
def test_empty_shards_are_passed_over_with_a_note(tmp_path, metric):
    (tmp_path / "a.csv").write_text("")
    (tmp_path / "b.csv").write_text("y_true,y_pred\n")
    (tmp_path / "c.csv").write_text("y_true,y_pred\n1,2\n3,5\n")
    reply = reply_of("evaluate", *sorted(tmp_path.iterdir()), "--metrics", metric, max_body_bytes=1)
    assert reply["n"] == 2
    messages = [note["message"] for note in reply["notes"]]
    assert messages == ["a.csv has no rows.", "b.csv has no rows."]


def test_summarize_pools_files_too(tmp_path):
    frame = frame_of(600)
    done = run_streamed("summarize", *write_shards(frame, tmp_path, 3), "--missing", "drop")
    merged = regscore.merge([json.loads(done.stdout)])
    expected = regscore.evaluate(frame["actual"], frame["forecast"], missing="drop")
    assert_alike(merged["metrics"], expected["metrics"])


def test_a_terminal_gets_a_progress_bar(tmp_path):
    shards = write_shards(frame_of(600), tmp_path, 3)
    assert b"100%" in shown_on_terminal("evaluate", *shards, *FLAGS, max_body_bytes=1)


def by_month(tmp_path, *days, flags=()):
    """Scores one file for each day."""
    for number, day in enumerate(days):
        (tmp_path / f"{number}.csv").write_text(f"day,y_true,y_pred\n{day},1,2\n")
    return run_streamed("evaluate", tmp_path, "--by=day:month", "--json", *flags)


def months_in(done):
    return [group["key"] for group in json.loads(done.stdout)["groups"]]


def test_all_batches_together_settle_whether_the_day_is_first(tmp_path, scheduler):
    day_first = by_month(tmp_path, "02/03/2026", "31/01/2026")
    assert months_in(day_first) == ["2026-01", "2026-03"]

    month_first = by_month(tmp_path, "02/03/2026", "01/31/2026", flags=["--scheduler", scheduler])
    assert months_in(month_first) == ["2026-01", "2026-02"]


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (
            ["31/01/2026", "01/31/2026"],
            "1.csv: Column 'day', row 2 holds '01/31/2026', which has the month first",
        ),
        (
            ["01/01/2026", "02/03/2026"],
            "1.csv: Column 'day', row 2 holds '02/03/2026', which could be day first",
        ),
    ],
)
def test_batches_that_disagree_on_the_order_or_leave_it_open_are_refused(tmp_path, days, words):
    refusal = refusal_line(by_month(tmp_path, *days))
    assert words in refusal
    assert "--time-format" in refusal
