"""In a table for each model, a usual name for the truth counts only if it has no other role."""

import pandas as pd
import pytest

import regscore


@pytest.mark.parametrize("predictions", ["y_pred", "guess"])
def test_an_id_called_target_is_no_truth(predictions):
    new = pd.DataFrame({"target": ["c", "b", "a"], predictions: [6, 2, 1]})
    old = pd.DataFrame({"target": ["a", "b", "c"], "actual": [1, 2, 3], "y_pred": [2, 4, 6]})
    reply = regscore.compare(models={"new": new, "old": old}, id="target", metrics="mae")
    assert [model["metrics"]["mae"] for model in reply["models"]] == [1, 2]
