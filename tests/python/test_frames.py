"""`data=` gives what the same table gives as a file."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import regscore
from tests.serving import ROOT

LIBRARIES = [lambda frame: frame, pl.from_pandas, pa.Table.from_pandas]


@pytest.fixture
def sales():
    rng = np.random.default_rng(0)
    sold = rng.normal(50, 10, 200)
    frame = pd.DataFrame(
        {"Actual": sold, "price": rng.uniform(1, 9, 200), "shop": rng.choice(["a", "b"], 200)}
    )
    for model in ("old", "new"):
        frame[model] = sold + rng.normal(0, 2, 200)
        frame[f"{model}_p10"] = frame[model] - 3
        frame[f"{model}_p90"] = frame[model] + 3
    return frame.assign(day=pd.date_range("2026-01-01", periods=200))


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("route", "asked"),
    [
        (
            "evaluate",
            {
                "y_pred": "new",
                "groups": "shop",
                "by": ["price:q4", "day:month"],
                "where": "price>2",
            },
        ),
        (
            "evaluate",
            {"y_pred": "new", "features": "*", "segments": 2, "time": "day", "confidence": 0.9},
        ),
        ("summarize", {"y_true": "actual", "y_pred": "new", "sample_weight": "price"}),
        (
            "compare",
            {
                "models": ["old", "new"],
                "quantiles": ["0.1:{model}_p10", "0.9:{model}_p90"],
                "metrics": "crps",
            },
        ),
    ],
)
def test_a_frame_gives_the_reply_of_its_file(client, sales, library, route, asked):
    files = {"file": ("sales.parquet", sales.to_parquet())}
    expected = client.post(f"/{route}", params=asked, files=files).json()
    assert getattr(regscore, route)(data=library(sales), **asked) == expected


def test_quantiles_may_be_a_mapping_and_names_come_first(sales):
    quantiles = {0.1: "new_p10", 0.9: "new_p90"}
    reply = regscore.evaluate(
        "Actual", "new", data=sales, quantiles=quantiles, metrics="coverage@0.8"
    )
    is_covered = sales["Actual"].between(sales["new_p10"], sales["new_p90"])
    assert reply["metrics"]["coverage@0.8"] == is_covered.mean()


def test_columns_that_are_not_chosen_may_hold_anything(sales):
    odd = sales.assign(
        sample=[object()] * 200, mixed=[1, "a"] * 100, z=1j, wait=pd.Timedelta(1), huge=2**70
    )
    odd[7] = [[1], {"a": 2}] * 100
    assert regscore.evaluate(data=odd, y_pred="new") == regscore.evaluate(data=sales, y_pred="new")
    assert regscore.evaluate(data=odd, y_pred="new", features="*", segments=1)["n"] == 200
    with pytest.raises(regscore.InputError, match=r"'sample'.* not a label"):
        regscore.evaluate(data=odd, y_pred="new", groups="sample")
    polars = pl.from_pandas(sales).with_columns(pl.Series("sample", [object()] * 200, pl.Object))
    assert regscore.evaluate(data=polars, y_pred="new", features="*", segments=1)["n"] == 200


def test_a_named_index_can_be_chosen(sales):
    asked = {"y_pred": "new", "groups": "shop", "by": "day:month"}
    expected = regscore.evaluate(data=sales, **asked)
    assert regscore.evaluate(data=sales.set_index(["shop", "day"]), **asked) == expected
    assert regscore.evaluate(data=sales.set_index("shop", drop=False), **asked) == expected


def test_no_totals_row_is_looked_for():
    frame = pd.DataFrame(
        {"shop": ["a", "b", "c", "Total"], 0: [11.5, 22, 33, 66.5], 1: [12, 20, 35, 67]}
    )
    reply = regscore.evaluate(0, 1, data=frame, groups="shop")
    assert reply["n"] == 4
    assert reply.get("notes") is None


def test_the_truth_may_be_a_frame_and_a_column_a_path():
    log = pd.DataFrame(
        {
            "orders": [["a", "b"], ["c"]],
            "reply": [{"predictions": [1.0, 5]}, {"predictions": [3.0]}],
        }
    )
    truth = pl.DataFrame({"order": ["c", "a", "a"], "actual": [4, 9, 3], "at": [1, 1, 2]})
    asked = {
        "y_pred": "reply",
        "id": "orders[*]",
        "truth_id": "order",
        "duplicates": "latest:at",
        "metrics": "mae",
    }
    reply = regscore.evaluate(data=log, truth=truth, **asked)
    assert reply["metrics"] == {"mae": 1.5}
    assert reply["join"]["predictions_without_truth"] == 1


def test_the_history_may_be_a_frame():
    backtest = pd.read_csv(ROOT / "examples/forecasts/backtest.csv", parse_dates=["ds", "cutoff"])
    past = pd.read_csv(ROOT / "examples/forecasts/history.csv", parse_dates=["ds"])
    names = {
        "y_true": "y",
        "y_pred": "RWD",
        "series": "unique_id",
        "time": "ds",
        "cutoff": "cutoff",
    }
    arrays = {field: backtest[name] for field, name in names.items()}
    arrays["history"] = {field: past[names[field]] for field in ("y_true", "series", "time")}
    reply = regscore.evaluate(data=backtest, history=past, metrics="mase", **names)
    assert reply["metrics"] == pytest.approx(regscore.evaluate(**arrays, metrics="mase")["metrics"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_pred": "nwe"}, "no column 'nwe'"),
        ({"y_pred": np.ones(2)}, "With data, y_pred takes text"),
        ({"y_pred": "text"}, "Column 'text', row 2 is not a number"),
        ({"y_pred": "gap"}, "Column 'gap', row 2 is missing"),
        ({"data": [1, 2]}, "data must be a pandas"),
        ({"truth": {"y_true": [1]}}, "truth must be a pandas"),
        ({"data": pd.DataFrame({"y_true": [], "y_pred": []})}, "no rows"),
        ({"where": "y_true>5"}, "y_true>5"),
        ({"confidence": "0.9"}, "confidence is not valid"),
        ({"sheet": "one"}, "sheet does not apply here"),
        ({"models": ["y_pred", "gap"]}, "models does not apply"),
    ],
)
def test_a_fault_is_named(change, message):
    frame = pd.DataFrame(
        {"y_true": [1, 2], "y_pred": [1, 3], "text": [1, "x"], "gap": pd.array([1, None])}
    )
    with pytest.raises(regscore.InputError, match=message):
        regscore.evaluate(**{"data": frame} | change)


@pytest.mark.parametrize("extra", [{"by": "shop"}, {"y_pred": "text"}], ids=str)
def test_every_column_is_searched_where_another_might_hold_records(client, sales, extra):
    new = sales["Actual"] + np.where(sales["price"] > 6, 9, 1)
    frame = sales[["Actual", "price", "shop"]].assign(
        predicted=new, text=new.astype(str), reply=[{"price": each} for each in new]
    )
    asked = {"features": "*", "segments": 1, **extra}
    files = {"file": ("sales.parquet", frame.to_parquet())}
    of_file = client.post("/evaluate", params=asked, files=files).json()
    for reply in (regscore.evaluate(data=frame, **asked), of_file):
        assert reply["segments"][0]["where"][0]["feature"] == "price", reply


def test_levels_of_quantiles_may_be_numbers_beside_pandas_columns():
    y = pd.Series([1.0, 2])
    quantiles = {0.5: pd.Series([1.0, 3], index=[1, 0])}
    note = regscore.evaluate(y, quantiles=quantiles, allow="index_mismatch")["notes"][-1]
    assert "quantiles.0.5 and y_true" in note["message"]
    compared = regscore.compare(y, {"a": y, "b": {"quantiles": quantiles}}, allow="index_mismatch")
    assert compared["models"][1]["metrics"]["mae"] == 0.5


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(("field", "options"), [("features", {"by": "shop"}), ("groups", {})])
def test_a_frame_may_stand_for_named_columns(sales, library, field, options):
    def reply_with(columns):
        return regscore.evaluate(sales["Actual"], sales["old"], **{field: columns}, **options)

    frame = pd.DataFrame({"size": np.arange(200) % 3, "shop": ["a", "b"] * 100})
    assert reply_with(library(frame)) == reply_with(dict(frame))


@pytest.mark.parametrize("by", ["day:year", "price:0:inf"])
def test_an_unknown_cut_is_answered_with_those_that_exist(sales, by):
    cuts = ":week, :month, bins such as :q4, or finite edges"
    with pytest.raises(regscore.InputError, match=cuts):
        regscore.evaluate(data=sales, y_pred="new", by=by)
    with pytest.raises(regscore.InputError, match=cuts):
        regscore.evaluate([1], [1], features={"price": [1]}, by=by)
