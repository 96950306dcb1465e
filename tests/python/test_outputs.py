"""Frames whose columns are the outputs."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import regscore

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("key", ["Unnamed: 0", "index", "year"])
def test_a_column_that_both_frames_copy_is_no_output(frame, key):
    y_true = frame({key: [1, 2, 3], "actual": [10, 20, 30]})
    y_pred = frame({key: [1, 2, 3], "predicted": [12, 22, 32]})
    with pytest.raises(regscore.InputError, match="would be scored as an output"):
        regscore.evaluate(y_true, y_pred)
    assert regscore.evaluate(y_pred, truth=y_true, id=key)["metrics"]["mae"] == 2


def test_outputs_may_be_predicted_exactly():
    y_true = pd.DataFrame({"rain": [1, 2, 3], "snow": [0, 0, 0]})
    assert regscore.evaluate(y_true, y_true.add([2, 0]))["metrics"]["mae"] == 1
    y_true["snow"] = [4, 5, 6]
    assert regscore.evaluate(y_true, y_true)["metrics"]["mae"] == 0


@pytest.mark.parametrize("names", [["price_pred", "area_pred"], ["Price", "Area"]])
def test_outputs_that_are_named_alike_must_stand_in_one_order(names):
    y_true = pd.DataFrame({"price": [100, 200], "area": [1, 2]})
    y_pred = (y_true + 1).set_axis(names, axis="columns")
    assert regscore.evaluate(y_true, y_pred)["metrics"]["mae"] == 1
    with pytest.raises(regscore.InputError, match="'area' at different places"):
        regscore.evaluate(y_true, y_pred[names[::-1]])


@pytest.mark.parametrize("extra", ["actual", "id", "Unnamed: 0"])
def test_a_frame_of_samples_holds_nothing_else(extra):
    actual = pd.Series([10, 20], name="actual")
    draws = pd.DataFrame({extra: actual, "one": [11, 21], "two": [13, 23]})
    with pytest.raises(regscore.InputError, match="would be scored as a draw"):
        regscore.evaluate(actual, samples=draws)
    assert regscore.evaluate(actual, samples=draws.drop(columns=extra))["metrics"]["mae"] == 2


def test_labelled_output_weights_go_by_their_labels():
    y_true = pd.DataFrame({"rain": [1, 2], "snow": [3, 4]})
    y_pred = y_true.add([1, 5])
    weights = pd.Series({"snow": 3, "rain": 1})
    assert regscore.evaluate(y_true, y_pred, output_weights=weights)["metrics"]["mae"] == 4

    frame = y_true.join(y_pred.add_suffix("_pred"))
    columns = {"y_true": ["rain", "snow"], "y_pred": ["rain_pred", "snow_pred"]}
    assert regscore.evaluate(frame, **columns, output_weights=weights)["metrics"]["mae"] == 4


def test_lazy_frames_are_refused():
    lazy = pl.LazyFrame({"rain": [1, 2], "snow": [3, 4]})
    with pytest.raises(regscore.InputError, match="must be an array"):
        regscore.evaluate(lazy, lazy.select("snow", "rain"))
