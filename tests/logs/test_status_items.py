"""An item of a reply that only tells how the call went is no prediction."""

import json

import pandas as pd
import pytest

import regscore


def evaluate(items, **options):
    replies = [json.dumps({"predictions": [item]}) for item in items]
    log = pd.DataFrame({"y_true": [10, 20, 30], "response": replies})
    return regscore.evaluate(data=log, y_pred="response", metrics="mae", **options)


@pytest.mark.parametrize("options", [{}, {"tensor": "price"}])
@pytest.mark.parametrize(
    "failure",
    [{"code": 500}, {"statusCode": "503"}, {"error_code": 13}, {"code": 500, "message": "down"}],
)
def test_it_is_a_missing_prediction(failure, options):
    items = [failure, {"price": 21}, {"price": 33}]
    with pytest.raises(regscore.InputError, match="missing=drop"):
        evaluate(items, **options)
    reply = evaluate(items, missing="drop", **options)
    assert (reply["n"], reply["n_dropped"], reply["metrics"]) == (2, 1, {"mae": 2})


def test_an_output_of_such_a_name_is_read_once_it_is_named():
    items = [{"status": 12}, {"status": 21}, {"status": 33}]
    assert evaluate(items, tensor="status")["metrics"] == {"mae": 2}
