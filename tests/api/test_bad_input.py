"""Bad input gets a problem document that names the field, the index and the way out."""

import gzip
import json

import orjson
import pytest

from tests.api.problems import problem_of

GOOD = {"y_true": [1, 2, 3], "y_pred": [1, 2, 4]}
ROWS = {"y_true": [[1, 2], [3, 4], [5, 6]], "y_pred": [[1, 2], [3, 4], [5, 7]]}
MODELS = {"y_true": [1, 2, 3], "models": {"a": [1, 2, 4], "b": [1, 2, 5]}, "baseline": "a"}
GZIP = {"Content-Encoding": "gzip"}
INF = float("inf")
NAN = float("nan")
LONG = "é\x1b" * 50_000

# By the code that it is refused with: a change to GOOD, then the refusal's field and index, and
# words of its detail.
FAULTS = {
    "length_mismatch": [
        ({"y_pred": [1, 2]}, "y_pred", None, "2 rows and y_true has 3"),
        ({"y_pred": [1]}, "y_pred", None, "1 row "),
        ({"y_pred": [[1, 2, 4]]}, "y_pred", None, "1 row "),
        ({"sample_weight": [1, 1]}, "sample_weight", None, "2 rows"),
        (ROWS | {"output_weights": [1]}, "output_weights", None, "2 outputs"),
        ({"groups": ["a", "b"]}, "groups", None, "2 rows"),
    ],
    "shape_mismatch": [
        ({"y_pred": ROWS["y_pred"]}, "y_pred", None, "2 outputs"),
        (ROWS | {"sample_weight": ROWS["y_true"]}, "sample_weight", None, "output_weights"),
    ],
    "ragged_array": [
        ({"y_pred": [[1], [2, 3], [4]]}, "y_pred", 1, "has 2 values"),
        ({"y_pred": [[1], 2, [4]]}, "y_pred", 1, "not a row"),
        ({"y_pred": [1, 2, [4]]}, "y_pred", 2, "is a row"),
    ],
    "not_a_number": [
        ({"y_pred": [[[1]], [[2]], [[4]]]}, "y_pred", 0, "y_pred[0][0] is an array"),
        ({"y_true": [1, True, 3]}, "y_true", 1, "boolean"),
        ({"y_true": [1, 2, "3"]}, "y_true", 2, "the string '3'"),
        ({"y_true": [1, 2, LONG]}, "y_true", 2, "…"),
    ],
    "empty_array": [
        ({"y_true": [], "y_pred": []}, "y_true", None, "at least one row"),
        ({"y_true": [[], []]}, "y_true", None, "no numbers"),
    ],
    "missing_value": [
        ({"y_pred": [1, None, 3]}, "y_pred", 1, "y_pred[1] is missing. Use missing=drop"),
        (ROWS | {"y_true": [[1, 2], [3, 4], [5, NAN]]}, "y_true", 2, "y_true[2][1]"),
        ({"sample_weight": [1, None, 1]}, "sample_weight", 1, "drop"),
    ],
    "no_rows": [
        ({"y_pred": [None] * 3, "missing": "drop"}, None, None, "3 rows"),
    ],
    "infinite_value": [
        ({"y_true": [1, 2, -INF], "missing": "drop"}, "y_true", 2, "infinite"),
        ({"y_true": [1, 10**400, 3]}, "y_true", 1, "infinite"),
        ({"sample_weight": [1, INF, 1]}, "sample_weight", 1, "infinite"),
    ],
    "invalid_type": [
        ({"y_true": {"0": 1}}, "y_true", None, "an object"),
        ({"y_true": 3}, "y_true", None, "array"),
        ({"y_pred": None}, "y_pred", None, "null"),
        ({"groups": "region"}, "groups", None, "array of labels"),
    ],
    "negative_weight": [
        ({"sample_weight": [1, -1, 1]}, "sample_weight", 1, "negative"),
    ],
    "zero_weights": [
        ({"sample_weight": [0, 0, 0]}, "sample_weight", None, "all zero"),
        (ROWS | {"output_weights": [0, 0]}, "output_weights", None, "all zero"),
    ],
    "missing_field": [
        ({"y_lower": [0, 0, 0]}, "y_upper", None, "both"),
        ({"metrics": ["coverage"]}, "y_lower", None, "y_lower and y_upper"),
    ],
    "crossed_bounds": [
        ({"y_lower": [0, 6, 6], "y_upper": [[5], [5], [5]]}, "y_lower", 1, "above"),
    ],
    "unknown_field": [
        ({"y_predd": [1]}, "y_predd", None, "Did you mean 'y_pred'?"),
        ({"Sample_Weights": [1]}, "Sample_Weights", None, "Did you mean 'sample_weight'?"),
        ({"models": {}}, "models", None, "/compare"),
    ],
    "unknown_metric": [
        ({"metrics": ["mae", "rsme"]}, "metrics", 1, "Did you mean 'rmse'?"),
        ({"gates": ["rsme<5"]}, "gates", 0, "Did you mean 'rmse'?"),
    ],
    "invalid_parameter": [
        ({"metrics": ["pinball@1"]}, "metrics", 0, "strictly between 0 and 1"),
        ({"metrics": ["huber@0"]}, "metrics", 0, "above 0"),
        ({"metrics": ["huber@inf"]}, "metrics", 0, "huber@2"),
        ({"metrics": ["within"]}, "metrics", 0, "within@0.1"),
        ({"metrics": ["within@1_0"]}, "metrics", 0, "within@0.1"),
        ({"metrics": ["tweedie_deviance@0.5"]}, "metrics", 0, "1 or more"),
        ({"metrics": ["adjusted_r2@1.5"]}, "metrics", 0, "whole number"),
        ({"metrics": ["mae@2"]}, "metrics", 0, "no parameter"),
    ],
    "invalid_value": [
        ({"metrics": "mae"}, "metrics", None, "list"),
        ({"missing": "skip"}, "missing", None, "'drop'"),
        ({"confidence": 95}, "confidence", None, "less than 1"),
        ({"confidence": NAN}, "confidence", None, "finite"),
        ({"seed": True}, "seed", None, "integer"),
        (ROWS | {"output_weights": [1, -1]}, "output_weights", 1, "greater"),
        (ROWS | {"output_names": ["a", "a"]}, "output_names", None, "twice"),
    ],
    "conflicting_options": [
        (
            {"output_weights": [1], "multioutput": "variance_weighted"},
            "output_weights",
            None,
            "one",
        ),
        ({"gates": ["mae<1"], "gate_groups": True}, "gate_groups", None, "no groups"),
    ],
    "invalid_label": [
        ({"groups": {"day": [1, 2.5, 3]}}, "groups.day", 1, "string or an integer"),
        ({"groups": [1, True, 3]}, "groups", 1, "boolean"),
    ],
    "missing_label": [
        ({"clusters": ["a", " ", "b"]}, "clusters", 1, "missing"),
    ],
    "invalid_gate": [
        ({"gates": ["rmse=5"]}, "gates", 0, "'rmse<=5'"),
    ],
}


def each_fault():
    for code, faults in FAULTS.items():
        for number, fault in enumerate(faults):
            yield pytest.param(code, *fault, id=f"{code} {number}")


@pytest.mark.parametrize(("code", "change", "field", "index", "words"), list(each_fault()))
def test_invalid_data_or_options(client, code, change, field, index, words):
    problem = problem_of(client.post("/evaluate", content=json.dumps(GOOD | change)), 422)
    assert problem["code"] == code
    assert problem.get("field") == field
    assert problem.get("index") == index
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("request_", "field", "words"),
    [
        ({key: MODELS[key] for key in ("y_true", "models")}, "baseline", "required"),
        (MODELS | {"baseline": "A"}, "baseline", "Did you mean 'a'?"),
        (MODELS | {"models": {"a": [1, 2, 3]}}, "models", "from 2"),
        (MODELS | {"models": [[1, 2, 3], [1, 2, 3]]}, "models", "map each name"),
        (
            MODELS | {"models": {"a": [1, 2, 3], "b": [1, None, 3]}},
            "models.b",
            "models.b[1] is missing",
        ),
        (MODELS | {"models": {"a": [1, 2, 3], "b": [1]}}, "models.b", "1 row"),
        (MODELS | {"y_pred": [1, 2, 3]}, "y_pred", "models"),
        (MODELS | {"margin": -0.1}, "margin", "greater"),
    ],
)
def test_invalid_comparison(client, request_, field, words):
    problem = problem_of(client.post("/compare", json=request_), 422)
    assert problem["field"] == field
    assert words in problem["detail"]


@pytest.mark.parametrize("route", ["/evaluate", "/compare", "/summarize", "/report"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "empty"),
        (b'{"y_true": [1, 2', "line 1 column 16"),
        (b'{"y_true": [1], "y_true": [2]}', "duplicate key"),
        (b'{"y_true": ' + b"[" * 100_000, "recursion"),
        (b'{"y_true": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "recursion"),
        (b'{"\\ud800": 1}', "not valid JSON"),
        (b'{"groups": ["caf\xe9"]}', "UTF-8"),
        (json.dumps(GOOD).encode("utf-16"), "UTF-8"),
        (b"y_true,y_pred\n1,2\n", "text/csv"),
        (bytes(range(256)), "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_json(client, route, body, words):
    assert words in problem_of(client.post(route, content=body), 400)["detail"]


def numbered_keys(n_keys, value):
    return dict.fromkeys(map(str, range(n_keys)), value)


# Functions, so that these large bodies exist only during their test.
FLOODS = {
    "missing values": lambda: {"y_true": [None] * 10**6, "y_pred": [None] * 10**6},
    "strings": lambda: GOOD | {"y_true": ["x"] * 10**6},
    "empty rows": lambda: GOOD | {"y_true": [[]] * 10**6},
    "labels": lambda: GOOD | {"groups": [0.5] * 10**6},
    "metrics": lambda: GOOD | {"metrics": [1] * 10**6},
    "output names": lambda: GOOD | {"output_names": [None] * 10**6},
    "a long field name": lambda: GOOD | {LONG: 1},
    "fields": lambda: GOOD | numbered_keys(10**6, None),
    "label lists": lambda: GOOD | {"groups": numbered_keys(10**5, 1)},
    "requests": lambda: [GOOD] * 10**5,
}


@pytest.mark.parametrize("flood", FLOODS.values(), ids=FLOODS)
def test_a_flood_of_faults_gets_one_small_answer(client, flood):
    problem_of(client.post("/evaluate", content=orjson.dumps(flood())), 422)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"json": GOOD, "params": {"metrics": "mae"}}, 422, "put options in the body"),
        ({"content": b"<a/>", "headers": {"Content-Type": "application/xml"}}, 415, "text/csv"),
        ({"content": b"{}", "headers": {"Content-Encoding": "br"}}, 415, "gzip"),
        ({"content": b"{}", "headers": GZIP}, 400, "gzip"),
        ({"content": gzip.compress(b"{}" * 99)[:-9], "headers": GZIP}, 400, "gzip"),
    ],
)
def test_a_bad_envelope(client, options, status, words):
    assert words in problem_of(client.post("/evaluate", **options), status)["detail"]


def test_routing_errors_are_problem_documents(client):
    problem_of(client.get("/evaluat"), 404)
    problem_of(client.get("/swagger/absent.js"), 404)
    wrong_method = client.get("/evaluate")
    problem_of(wrong_method, 405)
    assert wrong_method.headers["Allow"] == "POST"
