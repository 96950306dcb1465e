"""JSON tables over HTTP, and folders, .gz files and joins on the command line."""

import gzip
import json

import pandas as pd
import pytest

from regscore.core.errors import InputError
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS
from tests.logs.writing import logged
from tests.tables.files import parquet

FRAME = pd.DataFrame(
    {"actual": [1, 2, 4], "forecast": [2, 2, 6], "shop": ["a", "b", "a"]}, index=[7, 3, 5]
)
LAYOUTS = {
    "records": FRAME.to_json(orient="records"),
    "columns": json.dumps(FRAME.to_dict("list")),
    "pandas": FRAME.to_json(),
}


def evaluated(*paths, file_format=None, truth=(), **options):
    parameters = {name: [each] if isinstance(each, str) else each for name, each in options.items()}
    source = Files(paths, parameters, file_format, second_tables={"truth": truth} if truth else {})
    return EVALUATE.run(source, NO_LIMITS).reply()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return folder


def call(key, *predictions, **others):
    """The record of one call to a model. Its true values are 0."""
    return {"request_id": key, "y": 0, "response": {"predictions": predictions}, **others}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_a_json_table_is_read_at_every_door(client, tmp_path, text):
    body = {"content": text, "headers": {"content-type": "application/json"}}
    assert client.post("/evaluate", **body).json()["metrics"]["mae"] == 1
    assert client.post("/evaluate?y_pred=forecast&where=shop=b", **body).json()["n"] == 1

    upload = {"file": ("t.json", text)}
    assert client.post("/evaluate?metrics=mae", files=upload).json()["metrics"] == {"mae": 1}
    assert client.post("/columns", files=upload).json()["columns"] == list(FRAME)

    write(tmp_path, {"t.json": text.encode(), "t.json.gz": text.encode()})
    assert evaluated(tmp_path / "t.json")["n"] == 3
    assert evaluated(tmp_path / "t.json.gz")["n"] == 3
    assert evaluated(tmp_path)["n"] == 6


@pytest.mark.parametrize(
    ("query", "body", "code", "words"),
    [
        ("", {"y_ture": [1], "y_pred": [1]}, "unknown_field", "Did you mean 'y_true'"),
        (
            "",
            {"y_true": [1], "y_pred": [1], "sample_weights": [1]},
            "unknown_field",
            "Did you mean 'sample_weight'",
        ),
        ("", {"actual": [1], "y_pred": [1], "sample_weight": [1]}, "unknown_field", "actual"),
        ("?metrics=mae", {"y_true": [1], "y_pred": [1]}, "unexpected_parameter", "in the body"),
        ("?y_true=y_true", {"y_true": [1], "y_pred": [1]}, "unexpected_parameter", "in the body"),
        ("?y_true=a&y_pred=b", {"a": [1, 2], "b": [1]}, "length_mismatch", "equally long"),
        ("", [{"y_true": 1, "y_pred": 1}, 5], "invalid_type", "Record 2"),
    ],
)
def test_a_request_is_not_taken_for_a_table(client, query, body, code, words):
    problem = client.post(f"/evaluate{query}", json=body).json()
    assert problem["code"] == code
    assert words in problem["detail"]


def test_broken_json_beside_parameters_is_refused_as_broken(client):
    as_body = client.post("/evaluate?y_true=a", content=b'{"a": [1,')
    as_upload = client.post("/evaluate?y_true=a", files={"file": ("t.json", b"// x\n[]")})
    assert as_body.json()["code"] == "invalid_json"
    assert as_upload.json()["code"] == "invalid_json"


@pytest.mark.parametrize("needs_rows", [{}, {"confidence": "0.9"}])
def test_a_folder_is_one_log(tmp_path, needs_rows):
    files = {
        "0-errors.jsonl": logged([{"y": 0, "error": "down"}]),
        "01/a.jsonl.gz": logged([call("a", 1), call("a", 2)]),
        "01/empty.jsonl.gz": b"",
        "02/b.parquet.gz": logged([call("b", 3)], "parquet"),
        "02/_spark.json": logged([call("c", 4), call("d", 5)]),
        "02/one.json": json.dumps(call("e", 6)).encode(),
        "prediction.results-00000": logged([call("f", 7)]),
        "_SUCCESS": b"",
        ".cache/x.jsonl": b"rubbish",
    }
    options = {"y_true": "y", "y_pred": "response", **needs_rows}
    reply = evaluated(write(tmp_path, files), file_format="ndjson", missing="drop", **options)
    assert (reply["n"], reply["n_dropped"], reply["metrics"]["mae"]) == (7, 1, pytest.approx(4))
    with pytest.raises(InputError, match=r"prediction\.results-00000.*Or give format"):
        evaluated(tmp_path, **options)
    with pytest.raises(InputError, match=r"0-errors\.jsonl: Column 'response', line 1"):
        evaluated(tmp_path, file_format="ndjson", **options)
    with pytest.raises(InputError, match="No row is kept by where"):
        evaluated(tmp_path, file_format="ndjson", where="y=1", **options)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"_SUCCESS": b""}, "no file of data"),
        ({"a.csv": b"x", "_delta_log/0.json": b"{}"}, "Delta table"),
    ],
)
def test_a_folder_that_is_no_table_is_refused(tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        evaluated(write(tmp_path, files))


@pytest.mark.parametrize("name", ["t.csv.gz", "t.json.gz", "t.parquet.gz"])
def test_a_gzip_file_that_is_cut_off_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"y_true,y_pred\n" + b"1,2\n" * 1000)[:-6])
    with pytest.raises(InputError):
        evaluated(tmp_path / name)


def test_batches_join_to_truth_in_any_form(tmp_path):
    big = 2**64 + 1
    log = [
        call(big, 1, 2, status=200),
        {"request_id": "x", "status": 500},
        call("007", 5, status=200),
    ]
    files = {
        "log/a.jsonl.gz": logged(log),
        "labels/a.json.gz": logged([{"request_id": big, "label": {"values": [2, 4]}}], "json"),
        "labels/b.parquet": parquet(
            {"request_id": ["7", "007"], "label": [{"values": [90]}, {"values": [8]}]}
        ),
        "flat.csv.gz": f"request_id,_item,actual\n{big},1,4\n007,0,8\n{big},0,2\n".encode(),
    }
    write(tmp_path, files)
    options = {"y_pred": "response", "id": ["request_id", "_item"], "where": "status=200"}
    for truth, y_true in (("labels", "label.values[*]"), ("flat.csv.gz", "actual")):
        reply = evaluated(tmp_path / "log", truth=[tmp_path / truth], y_true=y_true, **options)
        assert (reply["join"]["matched"], reply["metrics"]["mae"]) == (3, 2)


def test_a_json_table_joins_over_http(client):
    files = {
        "file": ("log.json", logged([call("a", 1, 2)], "json")),
        "truth": (
            "t.json",
            json.dumps({"request_id": ["a", "a"], "_item": [1, 0], "y_true": [5, 2]}),
        ),
    }
    reply = client.post("/evaluate?y_pred=response&id=request_id&id=_item", files=files).json()
    assert reply["metrics"]["mae"] == 2
