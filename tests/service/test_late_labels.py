"""A sound window against its reference, while half of its labels have not come."""

import numpy as np
import pytest

import regscore
from tests.datasets import regression
from tests.replies import outcome_of

N = 2000
ROWS = regression(N, offset=0)
SHOPS = ["a", "b"] * (N // 2)


def monitored(**grouping):
    reference = regscore.summarize(ROWS["y_true"], ROWS["y_pred"], confidence=0.95, **grouping)
    truth = {"id": np.arange(N // 2), "y_true": ROWS["y_true"][: N // 2]}
    return regscore.evaluate(
        y_pred=ROWS["y_pred"], id=np.arange(N), truth=truth, reference=reference, **grouping
    )


@pytest.mark.parametrize("by", ["y_true:0", "Y_TRUE:0", "shop*y_true:0"])
def test_a_slicing_of_the_truth_covers_the_rows_that_have_one(by):
    reply = monitored(by=by, features={"shop": SHOPS})
    whole, *groups = reply["predictions"]
    assert outcome_of(reply) == "pass"
    assert whole["n"] == N
    assert sum(group["n"] for group in groups) == N // 2


def test_a_list_that_is_only_named_like_the_truth_covers_all_rows():
    _, *groups = monitored(groups={"y_true_source": SHOPS})["predictions"]
    assert [group["n"] for group in groups] == [N // 2, N // 2]
