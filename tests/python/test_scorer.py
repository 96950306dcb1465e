import pickle

import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score

import regscore

X, Y = load_diabetes(return_X_y=True)


@pytest.mark.parametrize(
    ("name", "theirs", "n_jobs"),
    [
        ("mae", "neg_mean_absolute_error", 2),
        ("RMSE", "neg_root_mean_squared_error", 1),
        ("r2", "r2", 1),
    ],
)
def test_it_equals_scikit_learns(name, theirs, n_jobs):
    scorer = pickle.loads(pickle.dumps(regscore.scorer(name)))
    ours = cross_val_score(Ridge(), X, Y, scoring=scorer, n_jobs=n_jobs)
    get_reusable_executor().shutdown()
    assert ours == pytest.approx(cross_val_score(Ridge(), X, Y, scoring=theirs), rel=1e-12)


def test_a_search_passes_its_weights_on():
    scoring = {"ours": regscore.scorer("mae"), "theirs": "neg_mean_absolute_error"}
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 1]}, scoring=scoring, refit="ours", cv=2)
    results = search.fit(X, Y, sample_weight=np.arange(len(Y)) % 5).cv_results_
    assert results["mean_test_ours"] == pytest.approx(results["mean_test_theirs"], rel=1e-12)


@pytest.mark.parametrize("truth", [[1, 1], [5, 5]])
def test_a_bias_counts_by_its_size(truth):
    assert regscore.scorer("bias")(DummyRegressor().fit(X[:1], [3]), X[:2], truth) == -2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("coverage", "no better direction"),
        ("mase", "needs more"),
        ("crps", "needs more"),
        ("mea", "not a metric"),
    ],
)
def test_a_metric_that_cannot_rank_is_refused_at_once(name, message):
    with pytest.raises(regscore.InputError, match=message):
        regscore.scorer(name)


def test_an_undefined_value_is_an_error():
    with pytest.raises(regscore.InputError, match="r2 is undefined") as refusal:
        regscore.scorer("r2")(DummyRegressor().fit(X, Y), X[:2], [1, 1])
    assert refusal.value.code == "constant_target"
