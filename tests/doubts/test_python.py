"""Labelled, masked and lazy arrays, and scikit-learn's metadata routing."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
import xarray as xr
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_validate

import regscore
from tests.datasets import note_codes

RNG = np.random.default_rng(3)
Y = RNG.normal([10, 100, 1000], 5, (3, 3))
P = Y + RNG.normal(size=Y.shape)
MAE = np.abs(Y - P).mean()
TRUTH = pd.DataFrame(Y, columns=list("abc"))
PREDICTED = pd.DataFrame(P, columns=list("abc"))


def mae(*arrays, **options):
    reply = regscore.evaluate(*arrays, metrics="mae", **options)
    assert "notes" not in reply
    return reply["metrics"]["mae"]


def refusal(*arrays, **options):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(*arrays, **options)
    assert caught.value.code == "index_mismatch"
    return caught.value.detail


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table, xr.DataArray])
def test_columns_with_the_same_names_pair_by_name(convert):
    assert mae(TRUTH, convert(PREDICTED[list("cab")])) == pytest.approx(MAE)
    assert mae(convert(TRUTH[list("cab")]), PREDICTED) == pytest.approx(MAE)


def test_so_do_those_of_models_bounds_and_the_history():
    turned = PREDICTED[list("cab")]
    models = {"old": PREDICTED, "new": {"y_pred": turned}}
    compared = regscore.compare(TRUTH, models, metrics="mae")
    assert [model["metrics"]["mae"] for model in compared["models"]] == pytest.approx([MAE] * 2)
    bounded = regscore.evaluate(TRUTH, y_lower=turned - 9, y_upper=turned + 9, metrics="coverage")
    assert bounded["metrics"]["coverage"] == 1
    history = {"y_true": pd.DataFrame({"c": [0, 4], "a": [0, 1], "b": [0, 2]})}
    scaled = regscore.evaluate(TRUTH, TRUTH + 4, history=history, metrics="mase")
    assert [output["metrics"]["mase"] for output in scaled["outputs"]] == pytest.approx([4, 2, 1])


def test_columns_with_other_names_pair_by_position_unless_one_has_moved():
    assert mae(TRUTH, PREDICTED.add_suffix("_hat")) == pytest.approx(MAE)
    assert "the column 'b'" in refusal(TRUTH, PREDICTED.set_axis(list("bax"), axis=1))


@pytest.mark.parametrize("labels", [range(3), list("xyz")])
@pytest.mark.parametrize("convert", [pd.Series, xr.DataArray])
def test_the_same_labels_in_another_order_are_refused_and_aligning_mends_it(convert, labels):
    y_true = convert(pd.Series(Y[:, 0], labels))
    y_pred = convert(pd.Series(P[:, 0], labels).iloc[[2, 0, 1]])
    assert ".reindex_like()" in refusal(y_true, y_pred)
    assert mae(y_true, y_pred.reindex_like(y_true)) == pytest.approx(np.abs(Y - P)[:, 0].mean())
    by_position = regscore.evaluate(y_true, y_pred, allow="index_mismatch")
    assert "index_mismatch" in note_codes(by_position)
    assert by_position["metrics"] == regscore.evaluate(y_true, y_pred.to_numpy())["metrics"]


def test_a_plain_index_pairs_by_position_and_two_of_their_own_do_not():
    held_out = TRUTH.set_axis([17, 4, 9])
    assert mae(held_out, PREDICTED) == pytest.approx(MAE)
    assert "different row labels" in refusal(held_out, PREDICTED.set_axis([1, 2, 3]))
    assert "groups" in refusal(TRUTH, held_out, groups=pd.Series(list("uvw"), [4, 9, 17]))


def test_an_xarray_is_turned_by_the_names_of_its_dimensions():
    y_true = xr.DataArray(Y, dims=["time", "site"])
    y_pred = xr.DataArray(P, dims=["time", "site"])
    assert mae(y_true, y_pred.T) == pytest.approx(MAE)
    draws = xr.DataArray(P.T, dims=["member", "time"])
    assert mae(y_true[:, 0], samples=draws) == pytest.approx(mae(Y[:, 0], samples=P))


MASKED = np.ma.array([1.0, 500, 3], mask=[False, True, False])


@pytest.mark.parametrize(
    "y_true",
    [
        da.from_array(MASKED, chunks=2),
        list(MASKED),
        [[each] for each in MASKED],
        list(MASKED[:, np.newaxis]),
        [np.array(1.0), np.ma.masked, np.array(3)],
    ],
    ids=["Dask", "list", "rows", "masked rows", "arrays of one value"],
)
def test_a_masked_value_is_missing(y_true):
    assert mae(y_true, [2, 2, 2], missing="drop") == 1
    with pytest.raises(regscore.InputError, match="is missing"):
        regscore.evaluate(y_true, [2, 2, 2])


def test_a_list_may_start_with_a_masked_value_and_hold_labels():
    assert mae([np.ma.masked, 1], [2, 2], missing="drop") == 1
    reply = regscore.evaluate([1, 2], [1, 2], groups=["a", np.ma.masked])
    assert [group["key"] for group in reply["groups"]] == ["", "a"]


def test_a_dask_frame_is_computed():
    frame = dd.from_pandas(pd.DataFrame({"y_true": Y.ravel(), "y_pred": P.ravel()}), npartitions=2)
    scores = [mae(frame), mae(data=frame), mae(frame["y_true"], frame["y_pred"])]
    assert scores == pytest.approx([MAE] * 3)


@pytest.mark.parametrize("weight_request", [True, False, "for_scores"])
def test_a_scorer_gets_its_weights_by_metadata_routing(weight_request):
    features, target = load_diabetes(return_X_y=True)
    weights = np.arange(len(target)) % 5
    params = {"sample_weight": weights}
    if weight_request == "for_scores":
        params["for_scores"] = weights[::-1]
    with sklearn.config_context(enable_metadata_routing=True):
        ours = regscore.scorer("mae")
        if weight_request is not True:
            ours = ours.set_score_request(sample_weight=weight_request)
        theirs = get_scorer("neg_mean_absolute_error")
        theirs.set_score_request(sample_weight=weight_request)
        model = Ridge().set_fit_request(sample_weight=True)
        scoring = {"ours": ours, "theirs": theirs}
        scores = cross_validate(model, features, target, scoring=scoring, params=params)
        alone = cross_validate(model, features, target, scoring=ours, params=params)
    assert scores["test_ours"] == pytest.approx(scores["test_theirs"], rel=1e-12)
    assert alone["test_score"] == pytest.approx(scores["test_theirs"], rel=1e-12)


def test_a_scorer_may_allow_a_doubt():
    model = Ridge().fit([[0], [1]], [5, 5])
    with pytest.raises(regscore.InputError, match="stand-in"):
        regscore.scorer("mae")(model, [[0], [1]], [5, -999])
    assert regscore.scorer("mae", allow="fill_value")(model, [[0], [1]], [5, -999]) == -502
