"""In a table for each model, a usual name for the truth counts only if it has no other role."""

import pandas as pd
import pytest

import regscore

WITH_TRUTH = {"actual": [1, 2, 3], "y_pred": [2, 4, 6]}


@pytest.mark.parametrize(
    ("with_truth", "without_truth", "options"),
    [
        ({"target": list("abc")}, {"target": list("abc"), "y_pred": [1, 2, 6]}, {"id": "target"}),
        ({"target": list("abc")}, {"target": list("abc"), "guess": [1, 2, 6]}, {"id": "target"}),
        (
            {"id": list("abc"), "target": [1, 2, 6]},
            {"id": list("abc"), "target": [1, 2, 6]},
            {"id": "id", "y_pred": "target"},
        ),
    ],
)
def test_the_one_table_with_a_truth_gives_it_to_all(with_truth, without_truth, options):
    models = {"new": pd.DataFrame(without_truth), "old": pd.DataFrame(with_truth | WITH_TRUTH)}
    reply = regscore.compare(models=models, metrics="mae", **options)
    assert reply["n"] == 3
    assert reply["models"]["new"]["metrics"] == {"mae": 1}
