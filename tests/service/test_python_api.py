import doctest
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regscore
from regscore._python_api import functions
from tests.datasets import as_lists, regression


def test_it_gives_the_http_replies(client):
    data = as_lists(regression(40)) | {"groups": [1, 2] * 20}
    asked = data | {"metrics": ["all"], "confidence": 0.9, "gates": ["r2>0"]}
    assert regscore.evaluate(**asked) == client.post("/evaluate", json=asked).json()

    summary = regscore.summarize(**data)
    assert summary == client.post("/summarize", json=data).json()
    parts = [summary, regscore.summarize(**data | {"y_pred": data["y_lower"]})]
    assert regscore.merge(parts) == client.post("/merge", json={"summaries": parts}).json()

    models = {"a": data["y_lower"], "b": data["y_pred"]}
    asked = {"y_true": data["y_true"], "models": models, "baseline": "b"}
    assert regscore.compare(**asked) == client.post("/compare", json=asked).json()


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        pd.Series,
        pl.Series,
        pd.DataFrame,
        lambda values: np.array(values, dtype=np.uint8),
        lambda values: np.array(values, dtype=np.float16),
        lambda values: np.array(values, dtype=object),
        lambda values: pd.Series(values, dtype="Int64"),
        lambda values: [Decimal(value) for value in values],
        lambda values: [np.float32(value) for value in values],
        lambda values: [np.array([value]) for value in values],
    ],
)
def test_any_array_is_read_as_float64(container):
    y_true = container([3, 200, 40])
    y_pred = container([35, 8, 104])
    reply = regscore.evaluate(y_true, y_pred, metrics=("mae", "max_error"))
    assert reply["metrics"] == {"mae": 96, "max_error": 192}


def test_masked_values_are_missing():
    y_true = np.ma.masked_equal([1, -999, 3], -999)
    reply = regscore.evaluate(y_true, [1, 2, 4], missing="drop", metrics="mae")
    assert reply == {"n": 2, "n_dropped": 1, "metrics": {"mae": 0.5}, "answer_rate": 1}


@pytest.mark.parametrize(
    "y_pred",
    [
        np.array([True, False]),
        np.array(["1", "2"]),
        np.array([1, 2], dtype="datetime64[ns]"),
        np.array([1j, 2]),
        np.zeros((2, 1, 1)),
        np.float64(1),
        {1, 2},
    ],
)
def test_what_is_not_numbers_is_refused(y_pred):
    with pytest.raises(regscore.InputError, match="y_pred") as refusal:
        regscore.evaluate([1, 2], y_pred)
    assert isinstance(refusal.value, ValueError)


def test_the_callers_arrays_are_left_alone():
    data = regression(200_000) | {"sample_weight": np.ones(200_000)}
    for values in data.values():
        values.flags.writeable = False
    assert regscore.evaluate(**data, metrics="all", groups=np.arange(200_000) % 3)["n"] == 200_000


def test_it_needs_no_server_and_no_table_library():
    script = "import sys, regscore; regscore.evaluate([1], [2]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not {"fastapi", "starlette", "uvicorn", "polars", "pyarrow", "matplotlib"} & set(loaded)


def test_the_public_names_and_their_example():
    names = "catalog compare create_app evaluate merge report scorer show summarize to_rows"
    assert dir(regscore) == ["InputError", *names.split()]
    examples = doctest.testmod(functions)
    assert examples.attempted == 1
    assert examples.failed == 0


def test_pandas_columns_with_different_indexes_pair_by_position_where_that_is_allowed():
    data = regression(50)
    y_true = pd.Series(data["y_true"])
    y_pred = pd.Series(data["y_pred"])
    shuffled = y_pred.sample(frac=1, random_state=0)
    allow = ["index_mismatch"]
    replies = [
        regscore.evaluate(y_true, shuffled, allow=allow),
        regscore.evaluate(
            y_true, y_pred, groups={"g": pd.Series(0, index=shuffled.index)}, allow=allow
        ),
        regscore.compare(y_true, {"a": y_pred, "b": {"y_pred": shuffled}}, allow=allow),
        regscore.summarize(y_true.to_frame(), shuffled, allow=allow),
    ]
    assert all(reply["notes"][-1]["code"] == "index_mismatch" for reply in replies)
    assert replies[0]["metrics"] == regscore.evaluate(y_true, shuffled.to_numpy())["metrics"]
    assert "notes" not in regscore.evaluate(y_true[shuffled.index], shuffled)
