"""The main call."""

import codecs
import gzip
import json

import pytest

from regscore.core.metrics.catalog import METRICS
from tests.serving import ROOT

BASIC = {"y_true": [3, -0.5, 2, 7], "y_pred": [2.5, 0, 2, 8]}
BASIC_REPLY = {
    "n": 4,
    "n_dropped": 0,
    "metrics": pytest.approx({"mae": 0.5, "mse": 0.375, "rmse": 0.375**0.5, "r2": 443 / 467}),
}
BOSTON = {
    "mae": 3.3446655035987476,
    "mse": 19.831323672063235,
    "rmse": 4.45323743719816,
    "r2": 0.7836295385076281,
}
FAULTS = json.loads((ROOT / "tests/data/faults.json").read_text())


def test_boston(client, boston):
    reply = client.post("/evaluate", json=boston).json()
    assert reply == {"n": 152, "n_dropped": 0, "metrics": pytest.approx(BOSTON, rel=1e-13)}


def assert_scores(scores, expected, may_be_null):
    for name, value in expected.items():
        if scores["metrics"][name] is None:
            assert value is None or may_be_null
            assert scores["undefined"][name]["message"]
        else:
            assert scores["metrics"][name] == pytest.approx(value, rel=1e-9, abs=0)


@pytest.mark.parametrize("case", FAULTS, ids=[case["id"] for case in FAULTS])
def test_faults_of_other_libraries(client, case):
    response = client.post("/evaluate", json=case["request"])
    assert response.status_code == (422 if "refuse" in case else 200)
    reply = response.json()
    may_be_null = case.get("or_null", False)
    assert_scores(reply, case.get("expect", {}), may_be_null)
    if "outputs" in case:
        for output, expected in zip(reply["outputs"], case["outputs"], strict=True):
            assert_scores(output, expected, may_be_null)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (json.dumps(BASIC), {}),
        (json.dumps(BASIC), {"Content-Type": "application/x-www-form-urlencoded"}),
        (json.dumps(BASIC), {"Content-Type": "Application/JSON; charset=UTF-8"}),
        (codecs.BOM_UTF8 + json.dumps(BASIC, indent=2).replace("\n", "\r\n").encode(), {}),
        (gzip.compress(json.dumps(BASIC).encode()), {"Content-Encoding": "gzip"}),
        (json.dumps(BASIC | {"y_pred": [[2.5], [0], [2], [8]]}), {}),
        (json.dumps(BASIC | dict.fromkeys(["groups", "sample_weight", "confidence", "gates"])), {}),
    ],
    ids=["no type", "curl -d", "charset", "byte-order mark", "gzip", "(n, 1)", "null options"],
)
def test_these_simply_work(client, body, headers):
    assert client.post("/evaluate", content=body, headers=headers).json() == BASIC_REPLY


def test_a_chunked_body_and_an_uploaded_request_work(server):
    client = server.client
    text = json.dumps(BASIC).encode()
    assert client.post("/evaluate", content=iter([text[:9], text[9:]])).json() == BASIC_REPLY
    assert client.post("/evaluate", files={"file": ("request.JSON", text)}).json() == BASIC_REPLY


def test_pythons_nan_and_null_are_dropped_when_asked(client):
    request = {
        "y_true": [*BASIC["y_true"], float("nan"), 1],
        "y_pred": [*BASIC["y_pred"], 1, None],
        "missing": "drop",
    }
    reply = client.post("/evaluate", content=json.dumps(request)).json()
    assert reply == BASIC_REPLY | {"n_dropped": 2, "answer_rate": 0.8}


def names_of_scores(client, **fields):
    return list(client.post("/evaluate", json=BASIC | fields).json()["metrics"])


def test_the_keys_are_the_names_as_written(client):
    names = ["R2", "mean_absolute_error", "Pinball@0.90", "mae"]
    assert names_of_scores(client, metrics=names) == names


def test_all_is_what_needs_no_parameter_and_can_be_served(client):
    plain = set(names_of_scores(client, metrics=["ALL"]))
    with_bounds = set(names_of_scores(client, metrics=["all"], y_lower=[0] * 4, y_upper=[5] * 4))
    assert with_bounds - plain == {"coverage", "interval_width"}
    assert {"mae", "huber", "pinball", "spearman"} <= plain
    assert "within" not in plain


def test_the_catalog_describes_every_metric(client):
    entries = {entry["name"]: entry for entry in client.get("/catalog").json()["metrics"]}
    assert list(entries) == list(METRICS)
    assert len(entries) == 48
    for entry in entries.values():
        assert all(entry[key] for key in ("formula", "reading", "title"))
    assert entries["r2"]["best"] == "highest"
    assert entries["r2"]["range"] == {"min": None, "max": 1}
    assert entries["pinball"]["parameter"] == "q"
    assert entries["pinball"]["parameter_details"]["default"] == 0.5
    assert {name for name, entry in entries.items() if not entry["mergeable"]} == {
        "median_absolute_error",
        "absolute_error_quantile",
        "median_ape",
        "d2_absolute_error",
        "d2_tweedie",
        "d2_pinball",
        "spearman",
        "mase",
        "rmsse",
        "wrmsse",
        "msis",
    }
