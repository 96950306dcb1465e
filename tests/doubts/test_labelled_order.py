"""Names and dates that show an array to be in another order."""

import numpy as np
import pandas as pd
import pytest

import regscore

TRUTH = pd.DataFrame({"price": [1.0, 2, 4], "size": [100.0, 300, 200]})
SWAPPED = TRUTH[["size", "price"]] + 1


def mae(*arrays):
    return regscore.evaluate(*arrays, metrics="mae")["metrics"]["mae"]


@pytest.mark.parametrize("names", [["size_pred", "price_pred"], ["predSize", "predPrice"]])
def test_outputs_that_moved_under_another_affix_are_refused(names):
    y_true = TRUTH.add_suffix("_true")
    y_pred = SWAPPED.set_axis(names, axis=1)
    with pytest.raises(regscore.InputError, match="Give both the same columns"):
        mae(y_true, y_pred)
    assert mae(y_true, y_pred.set_axis(["size_true", "price_true"], axis=1)) == 1
    assert mae(y_true, y_pred[names[::-1]]) == 1


def test_outputs_that_are_numbered_from_another_start_pair_by_position():
    y_pred = (TRUTH + 1).set_axis(["pred_0", "pred_1"], axis=1)
    assert mae(TRUTH.set_axis(["y_1", "y_2"], axis=1), y_pred) == 1


@pytest.mark.parametrize("convert", [np.array, np.rec.array])
def test_the_fields_of_structured_arrays_pair_by_name(convert):
    assert mae(*(convert(each.to_records(index=False)) for each in (TRUTH, SWAPPED))) == 1


def test_a_history_whose_dates_are_shuffled_is_refused():
    def mase(**history):
        return regscore.evaluate([9], [10], history=history, metrics="mase")["metrics"]["mase"]

    past = pd.Series([0.0, 2, 4, 6], pd.date_range("2026-01-01", periods=4)).iloc[[2, 0, 3, 1]]
    with pytest.raises(regscore.InputError, match="out of order"):
        mase(y_true=past)
    assert mase(y_true=past, time=past.index) == mase(y_true=past.sort_index()) == 1 / 2
