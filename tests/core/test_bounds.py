"""Bounds that cross, or have no end."""

import json
from math import inf

import pytest

ROWS = {"y_true": [10, 14, 20, 25], "y_pred": [11, 13, 21, 24]}
OPEN = {"y_lower": [8, 11, -inf, 26], "y_upper": [13, 16, inf, 27]}
CROSSED = {"y_lower": [8, 11, 22, 22], "y_upper": [13, 16, 19, 27]}
METRICS = ["coverage", "interval_width", "interval_score@0.8"]


def post(client, route, **fields):
    return client.post(route, content=json.dumps(fields))


def test_an_infinite_bound_has_a_coverage_and_no_width(client):
    summary = post(client, "/summarize", **ROWS, **OPEN, metrics=METRICS).json()
    merged = post(client, "/merge", summaries=[summary, summary], allow=["repeated_summary"]).json()
    evaluated = post(client, "/evaluate", **ROWS, **OPEN, metrics=METRICS).json()
    for reply in (evaluated, merged):
        assert list(reply["metrics"].values()) == [0.75, None, None]
        assert [each["code"] for each in reply["undefined"].values()] == ["infinite_bound"] * 2


def test_quantiles_keep_their_score_beside_an_infinite_bound(client):
    quantiles = {"0.1": [9, 13, 19, 24], "0.9": [11, 15, 21, 26]}
    reply = post(client, "/evaluate", **ROWS, **OPEN, quantiles=quantiles, metrics=METRICS).json()
    assert list(reply["metrics"].values()) == [0.75, None, 2]


def test_each_models_own_bounds_may_cross_or_be_open(client):
    crossed = {"y_pred": ROWS["y_pred"], **CROSSED}
    models = {"open": {"y_pred": ROWS["y_pred"], **OPEN}, "crossed": crossed}
    reply = post(
        client,
        "/compare",
        y_true=ROWS["y_true"],
        models=models,
        baseline="open",
        metrics=["mae", *METRICS],
    ).json()
    (message,) = [note["message"] for note in reply["notes"] if note["code"] == "crossed_bounds"]
    assert message.startswith("In 1 of 4 rows, 'models.crossed.y_lower'")


def test_nse_is_r2_and_only_what_is_close_is_suggested(client):
    def reply_to(metric):
        return post(client, "/evaluate", **ROWS, metrics=[metric]).json()

    assert reply_to("nse")["metrics"] == {"nse": pytest.approx(1 - 4 / 130.75)}
    assert "Did you mean" not in reply_to("rae")["detail"]
    assert "Did you mean 'rmse'" in reply_to("rsme")["detail"]


@pytest.mark.parametrize(
    "bounds",
    [OPEN, {"y_lower": [-inf] * 4, "y_upper": [inf] * 4}, CROSSED],
)
@pytest.mark.parametrize("more", [{}, {"time": [1, 2, 3, 4], "confidence": 0.9}])
def test_the_report_draws(client, bounds, more):
    page = post(client, "/report", **ROWS, **bounds, **more, metrics=METRICS)
    assert (page.status_code, "Prediction bounds" in page.text) == (200, True)
