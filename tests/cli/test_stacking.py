"""`--features *` on several files, whose rows are put end to end."""

import numpy as np
import polars as pl
import pytest

from tests.cli.running import refusal_line, reply_of
from tests.commands import run_cli

N = 2000
SEARCH = ["--features=*", "--segments=2", "--metrics=mae"]


@pytest.fixture
def frame():
    """The model is weak where `price` is high. `weight` has the same range, and no bearing."""
    rng = np.random.default_rng(0)
    price, weight = rng.random((2, N))
    y_true = rng.normal(50, 10, N)
    columns = {
        "y_true": y_true,
        "y_pred": y_true + rng.normal(0, np.where(price > 0.8, 5, 1)),
        "price": price,
        "weight": weight,
        "shop": rng.choice(["a", "b", "c"], N),
    }
    return pl.DataFrame(columns)


@pytest.mark.parametrize("respell", [str.lower, str.upper])
def test_columns_in_another_order_give_the_result_of_one_file(tmp_path, frame, respell):
    frame.write_csv(tmp_path / "whole.csv")
    expected = reply_of("evaluate", tmp_path / "whole.csv", *SEARCH)
    assert expected["segments"][0]["where"][0]["feature"] == "price"

    frame[:800].write_csv(tmp_path / "first.csv")
    reordered = frame[800:].select("shop", "weight", "y_pred", "price", "y_true")
    reordered.rename(respell).write_csv(tmp_path / "second.csv")
    assert (
        reply_of("evaluate", tmp_path / "first.csv", tmp_path / "second.csv", *SEARCH) == expected
    )


@pytest.mark.parametrize("names", [("full.csv", "short.csv"), ("short.csv", "full.csv")])
def test_a_file_that_lacks_a_column_is_refused_until_the_columns_are_named(tmp_path, frame, names):
    frame[:800].write_csv(tmp_path / "full.csv")
    frame[800:].drop("weight").write_csv(tmp_path / "short.csv")
    files = [tmp_path / name for name in names]
    refusal = refusal_line(run_cli("evaluate", *files, *SEARCH))
    assert "short.csv: There is no column 'weight'" in refusal
    assert "Name the columns" in refusal

    reply = reply_of("evaluate", *files, "--features=price", "--features=shop", "--segments=2")
    assert reply["n"] == N
