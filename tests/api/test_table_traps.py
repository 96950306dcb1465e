"""Tables that would give a wrong number, or a wrong verdict, without a word."""

import numpy as np
import polars as pl
import pytest

from tests.api.problems import problem_of
from tests.tables.files import written

RNG = np.random.default_rng(0)


@pytest.fixture
def send(client):
    def post(table, table_format="csv", route="/evaluate", **query):
        content = table if isinstance(table, str) else written(table, table_format)
        files = {"file": (f"table.{table_format}", content)}
        return client.post(route, params=query, files=files)

    return post


@pytest.mark.parametrize(
    "line",
    [
        '{"y_true": 1, "y_pred": 2, "y_true": 5}',
        '{"y_true": 1, "y_pred": 2, "y_\\u0074rue": 5}',
        '{"y_true": 1, "y_pred": 2, "é": "a", "\\u00e9": "b"}',
    ],
)
def test_an_ndjson_record_with_a_chosen_key_twice_is_refused(send, line):
    log = '{"y_true": 1, "é": "a"}\n\n' + line + "\n"
    problem = problem_of(send(log, "ndjson", groups="é", missing="drop"), 400)
    assert "Line 3 has the key" in problem["detail"]


def test_a_chosen_key_may_recur_in_text_or_deeper_down_and_another_may_repeat(send):
    line = '{"y_true": 1, "y_pred": 2, "raw": {"y_true": 7}, "field": "y_pred", "x": 1, "x": 2}\n'
    assert send(line, "ndjson").json()["metrics"]["mae"] == 1


def long_table(column, levels, truths):
    rows = pl.DataFrame({"y_true": truths}).join(pl.DataFrame({column: levels}), how="cross")
    return rows.with_columns(y_pred=pl.col("y_true") + RNG.normal(size=rows.height))


@pytest.mark.parametrize("table_format", ["csv", "ndjson", "parquet", "xlsx"])
@pytest.mark.parametrize(
    "table",
    [
        long_table("quantile_level", [0.1, 0.5, 0.9], RNG.normal(size=20)),
        long_table("Sample ID", range(10), RNG.poisson(2, 30)).sort("Sample ID"),
        long_table(".draw", range(5), RNG.normal(size=30)).sample(120, seed=0),
    ],
)
def test_a_long_file_of_quantiles_or_samples_is_a_doubt(send, table, table_format):
    assert send(table.to_arrow(), table_format).json()["code"] == "possible_long_format"


@pytest.mark.parametrize(
    "columns",
    [
        {"sample_id": range(300), "y_true": RNG.poisson(0.5, 300)},
        {"level": ["low", "high"] * 150, "y_true": RNG.integers(1, 6, 300)},
        {"sample": RNG.integers(0, 9, 300), "y_true": RNG.normal(size=300)},
        {"quantile": [0.5] * 300, "y_true": np.repeat(RNG.normal(size=100), 3)},
        {"sample": [[1, 2]] * 300, "y_true": RNG.normal(size=300)},
    ],
)
def test_such_a_name_alone_gets_no_note(send, columns):
    assert "notes" not in send({**columns, "y_pred": columns["y_true"]}, "parquet").json()


def test_a_real_series_named_total_can_be_kept(send):
    table = {"series": ["a", "b", "Total"], "y_true": [10.5, 20.5, 31], "y_pred": [11.5, 22.5, 34]}
    dropped = send(table).json()
    assert dropped["n"] == 2
    assert "totals=keep" in dropped["notes"][0]["message"]
    assert send(table, totals="keep").json() == send(table, "ndjson", totals="keep").json()
    unlabelled = {"y_true": [10.5, 20.5, 5, 36], "y_pred": [11.5, 22.5, 5, 39]}
    assert "totals=keep" in problem_of(send(unlabelled), 422)["detail"]
    assert send(unlabelled, totals="keep").json()["n"] == 4


@pytest.mark.parametrize(
    ("content", "table_format"), [("y_true,y_pred,shop\n", "csv"), ("", "ndjson")]
)
def test_a_table_with_no_rows_gives_an_empty_summary(client, send, content, table_format):
    empty = send(content, table_format, "/summarize", groups="shop").json()
    full = send("y_true,y_pred,Shop\n1,3,a\n", route="/summarize", groups="shop").json()
    assert client.post("/merge", json={"summaries": [empty, full]}).json()["metrics"]["mae"] == 2
    assert problem_of(send(content, table_format), 422)["code"] == "empty_table"


def test_each_model_takes_its_bounds_from_its_own_columns(send):
    predictions = {"y_true": [1, 5], "A": [1, 5], "B": [1, 5]}
    table = predictions | {"A-lo": [0, 0], "A-hi": [2, 2], "B-lo": [0, 0], "B-hi": [6, 6]}
    query = {"y_lower": "{model}-lo", "y_upper": "{model}-hi", "metrics": "coverage"}
    assert send(table, y_pred="A", **query).json()["metrics"]["coverage"] == 0.5

    query["models"] = ["a", "b"]
    reply = send(table, route="/compare", **query).json()
    assert [model["metrics"]["coverage"] for model in reply["models"]] == [0.5, 1]
    assert reply["columns"]["models"] == ["A", "B"]
    assert reply["columns"]["y_upper"] == ["A-hi", "B-hi"]
    assert send(table, route="/report", **query).text.count("<h4>Prediction bounds") == 2

    with_a_gap = table | {"B-hi": [6, None]}
    problem = problem_of(send(with_a_gap, route="/compare", **query), 422)
    assert problem["field"] == "models.B.y_upper"
    assert problem["detail"].startswith("Column 'B-hi', row 3 ")
