"""An undefined metric is null with its reason, and the other metrics still come back."""

import numpy as np
import pytest

import regscore
from tests.datasets import note_codes, regression

STANDARDISED = (np.array([0.1, 0.2, 0.7]) - 1 / 3).tolist()


@pytest.mark.parametrize(
    ("y_true", "y_pred", "metrics", "code", "words"),
    [
        (
            [0.1, 0.1, 0.1],
            [0.2, 0.1, 0.3],
            "r2 adjusted_r2@0 explained_variance d2_absolute_error d2_pinball d2_tweedie@1 "
            "nrmse_range nrmse_std pearson squared_correlation spearman kge",
            "constant_target",
            "same value in every row",
        ),
        ([6], [10], "r2 explained_variance", "constant_target", "MAE and RMSE"),
        ([2, 2], [2, 2], "ccc", "constant_target", "one and the same"),
        ([1, 2], [3, 3], "pearson squared_correlation spearman kge", "constant_prediction", "R²"),
        ([0, 0, 4], [1, 2, 3], "mape median_ape mpe", "zero_target", "zero in 2 rows; WAPE"),
        ([0, 0], [1, 2], "wape", "all_zero_target", "every row"),
        (
            STANDARDISED,
            [1, 2, 3],
            "relative_bias nrmse_mean kge",
            "zero_mean_target",
            "mean of y_true",
        ),
        ([-1, 2], [1, 2], "msle rmsle", "outside_domain", "1 row,"),
        (
            [1, 2],
            [0, 2],
            "poisson_deviance gamma_deviance tweedie_deviance@-1 d2_tweedie@1.5",
            "outside_domain",
            "1 row",
        ),
        ([0, 2], [1, 2], "gamma_deviance tweedie_deviance@2.5", "outside_domain", "1 row"),
        ([-3, 2], [1, 2], "d2_tweedie@-1", "outside_domain", "mean of y_true"),
        ([1, 2, 3], [1, 2, 4], "adjusted_r2@2", "too_few_rows", "predictors"),
        ([1e200, 0], [0, 1], "mse r2", "out_of_range", "rescale"),
    ],
)
def test_reason(y_true, y_pred, metrics, code, words):
    reply = regscore.evaluate(y_true, y_pred, metrics=["mae", *metrics.split()])
    assert reply["metrics"]["mae"] is not None
    for name in metrics.split():
        assert reply["metrics"][name] is None
        assert reply["undefined"][name]["code"] == code
        assert words in reply["undefined"][name]["message"]


def test_one_undefined_output_leaves_the_average_undefined_and_the_others_whole():
    reply = regscore.evaluate(
        [[1, 5], [3, 5]], [[1, 4], [2, 5]], metrics="r2", output_names=["load", "flat"]
    )
    assert reply["metrics"] == {"r2": None}
    assert "'flat'" in reply["undefined"]["r2"]["message"]
    load, flat = reply["outputs"]
    assert load == {"name": "load", "metrics": {"r2": 0.5}}
    assert flat["undefined"]["r2"]["code"] == "constant_target"


def test_a_negative_r2_says_that_the_mean_does_better():
    assert regscore.evaluate([1, 2, 3], [3, 2, 1])["notes"] == [
        {
            "code": "worse_than_mean",
            "message": "R² is negative: predicting the mean of y_true does better.",
        }
    ]
    by_alias = regscore.evaluate([1, 2, 3], [3, 2, 1], metrics="R2_Score")
    assert note_codes(by_alias) == ["worse_than_mean"]
    assert "notes" not in regscore.evaluate([1, 2, 3], [2, 2, 2])


@pytest.mark.parametrize("field", ["y_true", "y_pred", "y_lower"])
@pytest.mark.parametrize(("value", "code"), [(np.nan, "missing_value"), (np.inf, "infinite_value")])
def test_one_bad_value_in_large_data_is_refused_even_where_no_metric_would_notice(
    field, value, code
):
    data = regression(450_000)
    data[field][444_444] = value
    with pytest.raises(regscore.InputError) as refusal:
        regscore.evaluate(**data, metrics="within@1")
    assert (refusal.value.code, refusal.value.field, refusal.value.index) == (code, field, 444_444)
