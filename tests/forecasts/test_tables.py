"""Forecasts as tables, with their history beside them."""

import json

import polars as pl
import pytest

import regscore
from tests.api.problems import problem_of
from tests.cli.running import flags_of, reply_of
from tests.commands import run_cli
from tests.datasets import assert_alike, note_codes
from tests.forecasts.backtest import LEVELS, SEASON, backtest, request_of
from tests.tables.files import upload

HISTORY, SCORED = backtest(n_series=3)
METRICS = ["mase", "crps", "msis@0.8", "coverage@0.5"]
EXPECTED = regscore.evaluate(**request_of(HISTORY, SCORED), metrics=METRICS)["metrics"]
QUERY = {
    "y_true": "y",
    "series": "unique_id",
    "time": "ds",
    "cutoff": "cutoff",
    "season": SEASON,
    "metrics": METRICS,
}
QUANTILES = [f"{level}:q{level}" for level in LEVELS]


def send(client, scored, history, formats=("csv", "csv"), **query):
    files = {
        "file": upload(scored.to_arrow(), formats[0]),
        "history": upload(history.to_arrow(), formats[1]),
    }
    return client.post("/evaluate", params={**QUERY, "quantiles": QUANTILES, **query}, files=files)


@pytest.mark.parametrize("formats", [("csv", "parquet"), ("ndjson", "xlsx"), ("arrow", "csv")])
def test_tables_give_the_result_of_arrays(client, formats):
    reply = send(client, SCORED, HISTORY, formats).json()
    assert_alike(reply["metrics"], EXPECTED)
    assert reply["columns"]["history_time"] == ["ds"]
    assert note_codes(reply) == []


def test_each_side_may_spell_its_dates_in_its_own_way(client):
    scored = SCORED.with_columns(pl.col("ds", "cutoff").dt.strftime("%d/%m/%Y"))
    history = HISTORY.with_columns(pl.col("ds").dt.strftime("%d %b %Y"))
    assert_alike(send(client, scored, history).json()["metrics"], EXPECTED)

    early = scored.filter(pl.col("ds") == "05/03/2026").drop("cutoff")
    problem = problem_of(send(client, early, HISTORY, cutoff="ds"), 422)
    assert problem["code"] == "ambiguous_time"
    assert problem["detail"].startswith("Column 'ds', row 2 ")


def test_a_history_with_no_times_or_no_truth_is_refused(client):
    assert problem_of(send(client, SCORED, HISTORY.drop("ds")), 422)["code"] == "history_not_cut"
    problem = problem_of(send(client, SCORED, HISTORY.drop("y")), 422)
    assert problem["detail"].startswith("In the history: Its columns must be named like those of")
    assert "'y' for the true values" in problem["detail"]
    assert problem["field"] == "history"


@pytest.mark.parametrize(("time", "name"), [(None, "ds"), (None, "time"), ("ds", "Date")])
def test_a_history_is_cut_by_its_column_with_a_usual_name_for_times(time, name):
    history = HISTORY.reverse().rename({"ds": name})
    asked = QUERY | {"time": time, "quantiles": QUANTILES}
    reply = regscore.evaluate(data=SCORED, history=history, **asked)
    assert_alike(reply["metrics"], EXPECTED)
    assert reply["columns"]["history_time"] == [name]
    assert note_codes(reply) == []


@pytest.mark.parametrize(
    "column", [pl.col("ds").dt.month_start(), pl.col("ds").dt.epoch("d"), pl.lit("soon")], ids=str
)
def test_a_column_that_only_has_such_a_name_is_passed_over(client, column):
    history = HISTORY.with_columns(date=column)
    early = history.filter(pl.col("ds") <= SCORED["cutoff"].min())
    assert "history_time" not in send(client, SCORED, early.drop("ds")).json()["columns"]
    assert problem_of(send(client, SCORED, history.drop("ds")), 422)["code"] == "history_not_cut"


class TestAHistoryWithDates:
    """One shop's sales rise by 2 a day, and the other's by 4. Each forecast is 1 off."""

    SALES = pl.DataFrame(
        {
            "date": [f"2026-01-{day:02}" for day in range(1, 11)] * 2,
            "shop": ["a"] * 10 + ["b"] * 10,
            "actual": [*range(10, 30, 2), *range(500, 540, 4)],
        }
    ).with_columns(forecast=pl.col("actual") + 1)
    PAST = SALES.filter(pl.col("date") < "2026-01-09").sample(fraction=1, shuffle=True, seed=0)
    LATEST = SALES.filter(pl.col("date") >= "2026-01-09")
    MASE = (1 / 2 + 1 / 4) / 2

    def test_they_put_it_in_order_and_show_that_it_has_several_series(self):
        with pytest.raises(regscore.InputError, match="series must tell all of its series apart"):
            regscore.evaluate(self.LATEST, history=self.PAST, metrics="mase")
        reply = regscore.evaluate(self.LATEST, history=self.PAST, series="shop", metrics="mase")
        assert reply["metrics"]["mase"] == self.MASE

    def test_a_rule_on_the_time_chooses_only_the_rows_to_score(self):
        options = {"history": self.SALES, "time": "date", "metrics": "mase"}
        reply = regscore.evaluate(self.SALES, where=["date>=2026-01-09", "shop=b"], **options)
        assert (reply["n"], reply["metrics"]["mase"]) == (2, 1 / 4)


def test_models_that_have_only_quantiles_on_the_command_line(tmp_path):
    own_quantiles = {}
    for level in LEVELS:
        own_quantiles[f"b_{level}"] = pl.col(f"q{level}")
        own_quantiles[f"a_{level}"] = pl.col(f"q{level}") * 2
    SCORED.select("y", "unique_id", "ds", "cutoff", **own_quantiles).write_csv(tmp_path / "cv.csv")
    HISTORY.write_parquet(tmp_path / "past.parquet")
    options = QUERY | {
        "metrics": ",".join(METRICS),
        "models": ["b", "a"],
        "quantiles": [f"{level}:{{model}}_{level}" for level in LEVELS],
        "history": tmp_path / "past.parquet",
    }
    done = run_cli("compare", tmp_path / "cv.csv", *flags_of(options), "--json")
    reply = json.loads(done.stdout)
    assert done.returncode == 1
    assert reply["baseline"] == "b"
    assert reply["comparisons"][1]["verdict"] == "worse"
    assert_alike(reply["models"][0]["metrics"], EXPECTED)


def test_quantiles_stream(tmp_path):
    for number, part in enumerate(SCORED.iter_slices(50)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    flags = flags_of({"y_true": "y", "metrics": "crps", "quantiles": QUANTILES})
    reply = reply_of("evaluate", tmp_path, *flags, max_body_bytes=1)
    assert reply["metrics"]["crps"] == pytest.approx(EXPECTED["crps"])
