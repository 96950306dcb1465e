"""Bad input gets a problem document that names the field, the index and the way out."""

import gzip
import json

import pytest

from tests.api.problems import problem_of

GOOD = {"y_true": [1, 2, 3], "y_pred": [1, 2, 4]}
ROWS = {"y_true": [[1, 2], [3, 4], [5, 6]], "y_pred": [[1, 2], [3, 4], [5, 7]]}
MODELS = {"y_true": [1, 2, 3], "models": {"a": [1, 2, 4], "b": [1, 2, 5]}, "baseline": "a"}
INF, LONG = float("inf"), "é\x1b" * 50_000


@pytest.mark.parametrize(
    ("change", "code", "field", "index", "words"),
    [
        ({"y_pred": [1, 2]}, "length_mismatch", "y_pred", None, "2 rows and y_true has 3"),
        ({"y_pred": [1]}, "length_mismatch", "y_pred", None, "1 row "),
        ({"y_pred": [[1, 2, 4]]}, "length_mismatch", "y_pred", None, "1 row "),
        ({"y_pred": ROWS["y_pred"]}, "shape_mismatch", "y_pred", None, "2 outputs"),
        ({"y_pred": [[1], [2, 3], [4]]}, "ragged_array", "y_pred", 1, "has 2 values"),
        ({"y_pred": [[1], 2, [4]]}, "ragged_array", "y_pred", 1, "not a row"),
        ({"y_pred": [1, 2, [4]]}, "ragged_array", "y_pred", 2, "is a row"),
        ({"y_pred": [[[1]], [[2]], [[4]]]}, "not_a_number", "y_pred", 0, "y_pred[0][0] is an array"),
        ({"y_true": [], "y_pred": []}, "empty_array", "y_true", None, "at least one row"),
        ({"y_true": [[], []]}, "empty_array", "y_true", None, "no numbers"),
        ({"y_pred": [1, None, 3]}, "missing_value", "y_pred", 1, "y_pred[1] is missing. Use missing=drop"),
        (ROWS | {"y_true": [[1, 2], [3, 4], [5, float("nan")]]}, "missing_value", "y_true", 2, "y_true[2][1]"),
        ({"y_pred": [None] * 3, "missing": "drop"}, "no_rows", None, None, "3 rows"),
        ({"y_true": [1, 2, -INF], "missing": "drop"}, "infinite_value", "y_true", 2, "infinite"),
        ({"y_true": [1, 10**400, 3]}, "infinite_value", "y_true", 1, "infinite"),
        ({"y_true": [1, True, 3]}, "not_a_number", "y_true", 1, "boolean"),
        ({"y_true": [1, 2, "3"]}, "not_a_number", "y_true", 2, "the string '3'"),
        ({"y_true": [1, 2, LONG]}, "not_a_number", "y_true", 2, "…"),
        ({"y_true": {"0": 1}}, "invalid_type", "y_true", None, "an object"),
        ({"y_true": 3}, "invalid_type", "y_true", None, "array"),
        ({"y_pred": None}, "invalid_type", "y_pred", None, "null"),
        ({"sample_weight": [1, -1, 1]}, "negative_weight", "sample_weight", 1, "negative"),
        ({"sample_weight": [0, 0, 0]}, "zero_weights", "sample_weight", None, "all zero"),
        ({"sample_weight": [1, None, 1]}, "missing_value", "sample_weight", 1, "drop"),
        ({"sample_weight": [1, INF, 1]}, "infinite_value", "sample_weight", 1, "infinite"),
        ({"sample_weight": [1, 1]}, "length_mismatch", "sample_weight", None, "2 rows"),
        (ROWS | {"sample_weight": ROWS["y_true"]}, "shape_mismatch", "sample_weight", None, "output_weights"),
        ({"y_lower": [0, 0, 0]}, "missing_field", "y_upper", None, "both"),
        ({"y_lower": [0, 6, 6], "y_upper": [[5], [5], [5]]}, "crossed_bounds", "y_lower", 1, "above"),
        ({"metrics": ["coverage"]}, "missing_field", "y_lower", None, "y_lower and y_upper"),
        ({"y_predd": [1]}, "unknown_field", "y_predd", None, "Did you mean 'y_pred'?"),
        ({"Sample_Weights": [1]}, "unknown_field", "Sample_Weights", None, "Did you mean 'sample_weight'?"),
        ({"models": {}}, "unknown_field", "models", None, "/compare"),
        ({"metrics": ["mae", "rsme"]}, "unknown_metric", "metrics", 1, "Did you mean 'rmse'?"),
        ({"metrics": ["pinball@1"]}, "invalid_parameter", "metrics", 0, "strictly between 0 and 1"),
        ({"metrics": ["huber@0"]}, "invalid_parameter", "metrics", 0, "above 0"),
        ({"metrics": ["huber@inf"]}, "invalid_parameter", "metrics", 0, "huber@2"),
        ({"metrics": ["within"]}, "invalid_parameter", "metrics", 0, "within@0.1"),
        ({"metrics": ["within@1_0"]}, "invalid_parameter", "metrics", 0, "within@0.1"),
        ({"metrics": ["tweedie_deviance@0.5"]}, "invalid_parameter", "metrics", 0, "1 or more"),
        ({"metrics": ["adjusted_r2@1.5"]}, "invalid_parameter", "metrics", 0, "whole number"),
        ({"metrics": ["mae@2"]}, "invalid_parameter", "metrics", 0, "no parameter"),
        ({"metrics": "mae"}, "invalid_value", "metrics", None, "list"),
        ({"missing": "skip"}, "invalid_value", "missing", None, "'drop'"),
        ({"confidence": 95}, "invalid_value", "confidence", None, "less than 1"),
        ({"confidence": float("nan")}, "invalid_value", "confidence", None, "finite"),
        ({"seed": True}, "invalid_value", "seed", None, "integer"),
        (ROWS | {"output_weights": [1]}, "length_mismatch", "output_weights", None, "2 outputs"),
        (ROWS | {"output_weights": [0, 0]}, "zero_weights", "output_weights", None, "all zero"),
        (ROWS | {"output_weights": [1, -1]}, "invalid_value", "output_weights", 1, "greater"),
        (ROWS | {"output_names": ["a", "a"]}, "invalid_value", "output_names", None, "twice"),
        (
            {"output_weights": [1], "multioutput": "variance_weighted"},
            "conflicting_options",
            "output_weights",
            None,
            "one",
        ),
        ({"groups": ["a", "b"]}, "length_mismatch", "groups", None, "2 rows"),
        ({"groups": {"day": [1, 2.5, 3]}}, "invalid_label", "groups.day", 1, "string or an integer"),
        ({"groups": [1, True, 3]}, "invalid_label", "groups", 1, "boolean"),
        ({"groups": "region"}, "invalid_type", "groups", None, "array of labels"),
        ({"clusters": ["a", " ", "b"]}, "missing_label", "clusters", 1, "missing"),
        ({"gates": ["rmse=5"]}, "invalid_gate", "gates", 0, "'rmse<=5'"),
        ({"gates": ["rsme<5"]}, "unknown_metric", "gates", 0, "Did you mean 'rmse'?"),
        ({"gates": ["mae<1"], "gate_groups": True}, "conflicting_options", "gate_groups", None, "no groups"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_invalid_data_or_options(client, change, code, field, index, words):
    problem = problem_of(client.post("/evaluate", content=json.dumps(GOOD | change)), 422)
    assert (problem["code"], problem.get("field"), problem.get("index")) == (code, field, index)
    assert words in problem["detail"]


@pytest.mark.parametrize(
    ("request_", "field", "words"),
    [
        ({key: MODELS[key] for key in ("y_true", "models")}, "baseline", "required"),
        (MODELS | {"baseline": "A"}, "baseline", "Did you mean 'a'?"),
        (MODELS | {"models": {"a": [1, 2, 3]}}, "models", "from 2"),
        (MODELS | {"models": [[1, 2, 3], [1, 2, 3]]}, "models", "map each name"),
        (MODELS | {"models": {"a": [1, 2, 3], "b": [1, None, 3]}}, "models.b", "models.b[1] is missing"),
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


@pytest.mark.parametrize(
    "request_",
    [
        GOOD | {"y_true": [None] * 10**6, "y_pred": [None] * 10**6},
        GOOD | {"y_true": ["x"] * 10**6},
        GOOD | {"y_true": [[]] * 10**6},
        GOOD | {"groups": [0.5] * 10**6},
        GOOD | {"metrics": [1] * 10**6},
        GOOD | {"output_names": [None] * 10**6},
        GOOD | {LONG: 1},
        GOOD | dict.fromkeys(map(str, range(10**6))),
        GOOD | {"groups": dict.fromkeys(map(str, range(10**5)), 1)},
        [GOOD] * 10**5,
    ],
)
def test_a_flood_of_faults_gets_one_small_answer(client, request_):
    problem_of(client.post("/evaluate", json=request_), 422)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"json": GOOD, "params": {"metrics": "mae"}}, 422, "put options in the body"),
        ({"content": b"<a/>", "headers": {"Content-Type": "application/xml"}}, 415, "text/csv"),
        ({"content": b"{}", "headers": {"Content-Encoding": "br"}}, 415, "gzip"),
        ({"content": b"{}", "headers": {"Content-Encoding": "gzip"}}, 400, "gzip"),
        ({"content": gzip.compress(b"{}" * 99)[:-9], "headers": {"Content-Encoding": "gzip"}}, 400, "gzip"),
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
