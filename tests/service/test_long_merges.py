"""A merge that is long enough to be read a summary at a time, and pooled in batches."""

import json

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

import regscore
from regscore.readers.json_summaries import cut_out_summaries
from regscore.schemas.limits import NO_LIMITS
from tests.api.problems import problem_of

N_PARTS = 1_100
# Labels that look like the JSON around them.
LABELS = ['"summaries": [{', "}],\\", "plain"]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    y_true = rng.normal(50, 10, (N_PARTS, 3))
    return y_true, y_true + rng.normal(0, 3, y_true.shape)


@pytest.fixture(scope="module")
def summaries(rows):
    return [
        regscore.summarize(y_true, y_pred, groups=LABELS)
        for y_true, y_pred in zip(*rows, strict=True)
    ]


def test_it_gives_the_scores_of_all_rows_whatever_stands_around_the_list(client, rows, summaries):
    request = {"gates": ["mae<9"], "summaries": summaries, "gate_groups": True}
    body = json.dumps(request, indent=1).encode()
    assert list(cut_out_summaries(body, NO_LIMITS)[1]) == summaries
    reply = client.post("/merge", content=body).json()
    y_true, y_pred = (each.ravel() for each in rows)
    assert reply["n"] == y_true.size
    assert reply["gates"]["passed"] is True
    assert reply["metrics"]["mae"] == pytest.approx(mean_absolute_error(y_true, y_pred), rel=1e-13)
    assert reply["metrics"]["r2"] == pytest.approx(r2_score(y_true, y_pred), rel=1e-13)


@pytest.mark.parametrize("place", [499, 500, 501])
def test_a_misfit_is_named_by_its_place_in_any_batch(client, summaries, place):
    misfit = regscore.summarize([1, 2, 3], [1, 2, 4], groups=LABELS, metrics=["bias"])
    response = client.post("/merge", json={"summaries": [*summaries[:place], misfit]})
    problem = problem_of(response, 422)
    assert problem["code"] == "incompatible_summaries"
    assert problem["index"] == place


@pytest.mark.parametrize(
    ("ending", "status", "code"),
    [
        (b",]}", 400, "invalid_json"),
        (b"]", 400, "invalid_json"),
        (b',{"format":1,"format":1}]}', 400, "invalid_json"),
        (b'],"summaries":[]}', 400, "invalid_json"),
        (b",7]}", 422, "invalid_value"),
        (b",{}]}", 422, "damaged_summary"),
        (b'],"gatez":[]}', 422, "unknown_field"),
    ],
)
def test_a_fault_at_its_end_is_refused(client, summaries, ending, status, code):
    sound = json.dumps({"summaries": summaries[:100]}).encode()
    body = sound.removesuffix(b"]}") + ending
    assert len(body) > 2**16
    assert problem_of(client.post("/merge", content=body), status)["code"] == code
