"""Tables on the data routes. tests/tables has the rules of the formats themselves."""

import gzip
import io

import numpy as np
import polars as pl
import pytest

from regscore.readers.tables.table_format import MEDIA_TYPES
from tests.api.problems import problem_of
from tests.datasets import regression

CSV = {"Content-Type": "text/csv"}
# A workbook holds 16 significant digits.
NUMBERS = {name: values.round(6) for name, values in regression(60).items()}
FRAME = pl.DataFrame(NUMBERS).with_columns(
    weight=np.arange(60) % 4,
    region=np.resize(["north", "NA", "007"], 60),
    shop=np.arange(60) // 2,
)
WRITERS = {
    "csv": FRAME.write_csv,
    "tsv": lambda file: FRAME.write_csv(file, separator="\t"),
    "ndjson": FRAME.write_ndjson,
    "parquet": FRAME.write_parquet,
    "arrow": FRAME.write_ipc_stream,
    "xlsx": FRAME.write_excel,
}
SHARED = {"y_true": "y_true", "sample_weight": "weight", "y_lower": "y_lower", "y_upper": "y_upper"}
# For each route: the fields that name one column, those that name several, and the options.
ROUTES = {
    "/evaluate": (
        SHARED | {"y_pred": "y_pred", "clusters": "shop"},
        {"groups": ["region"]},
        {"metrics": ["all"], "confidence": 0.9, "gates": ["r2>0"]},
    ),
    "/compare": (
        SHARED,
        {"groups": ["region"], "models": ["y_pred", "y_upper"]},
        {"margin": 0.1, "resamples": 200, "baseline": "y_pred"},
    ),
    "/summarize": (
        SHARED | {"y_pred": "y_pred"},
        {"groups": ["region"]},
        {"metrics": ["r2", "coverage"]},
    ),
}


def frame_as(media_type):
    file = io.BytesIO()
    if media_type.endswith("arrow.file"):
        FRAME.write_ipc(file)
    else:
        WRITERS[MEDIA_TYPES[media_type]](file)
    return file.getvalue()


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "media_type", [each for each in MEDIA_TYPES if MEDIA_TYPES[each] in WRITERS]
)
def test_a_table_gets_the_reply_of_the_same_json(client, media_type, route):
    single, several, options = ROUTES[route]
    data = {field: FRAME[name].to_list() for field, name in single.items()}
    for field, names in several.items():
        data[field] = FRAME.select(names).to_dict(as_series=False)
    expected = client.post(route, json=data | options).raise_for_status().json()
    if route != "/summarize":
        expected["columns"] = {field: [name] for field, name in single.items()} | several

    query = single | several | options
    table = frame_as(media_type)
    as_body = client.post(route, params=query, content=table, headers={"Content-Type": media_type})
    assert as_body.json() == expected
    file_name = f"data.{MEDIA_TYPES[media_type]}"
    as_upload = client.post(route, params=query, files={"file": (file_name, table)})
    assert as_upload.json() == expected


def test_options_in_the_query_string(client):
    url = (
        "/compare?metrics=mae,within@1&metrics=r2&gates=mae%3C2&gate_groups=true&groups=g"
        "&missing=drop&models=a&models=b&baseline=B"
    )
    table = "y_true,a,b,g\n1,2,1,x\n3,3,,x\n5,4,5,y"
    reply = client.post(url, content=table, headers=CSV).json()
    assert reply["baseline"] == "b"
    assert reply["n_dropped"] == 1
    assert list(reply["models"][0]["metrics"]) == ["mae", "within@1", "r2"]
    assert len(reply["models"][0]["gates"]["checks"]) == 3


def test_gzip_and_a_declared_charset_apply_to_tables(client):
    headers = {"Content-Type": "text/csv; charset=cp1252", "Content-Encoding": "gzip"}
    body = gzip.compress("réel,y_pred\n1,3\n".encode("cp1252"))
    reply = client.post("/evaluate?y_true=réel", content=body, headers=headers).json()
    assert reply["metrics"]["mae"] == 2


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("metric=mae", "Did you mean 'metrics'?"),
        ("confidence=high", "confidence is not valid"),
        ("missing=drop&missing=error", "2 times"),
        ("models=a&models=b", "/compare"),
        ("sample_weight=w", "Column 'w', row 5 is negative"),
        ("y_pred=late", "Column 'late', row 4 is missing. Use missing=drop"),
    ],
)
def test_a_fault_is_named_in_the_tables_own_terms(client, query, words):
    table = "Week 12\ny_true,y_pred,late,w\n1,2,2,1\n2,2,,1\n3,2,2,-1\n"
    refused = client.post(f"/evaluate?{query}", content=table, headers=CSV)
    assert words in problem_of(refused, 422)["detail"]


def test_as_many_available_columns_as_fit(client):
    names = [f"列{number}" for number in range(2000)]
    table = ",".join(names) + "\n" + ",".join(["1"] * 2000)
    refused = client.post("/evaluate", content=table, headers=CSV)
    listed = problem_of(refused, 422)["available_columns"]
    assert len(listed) > 100
    assert listed == names[: len(listed)]


def test_a_summary_says_how_its_table_was_read_and_still_merges(client):
    table = "name,y_true,y_pred\na,1,2\nb,2,2\nc,4,5\nTotal,7,9\n"
    summary = client.post("/summarize", content=table, headers=CSV).json()
    assert "total" in summary["notes"][0]["message"].lower()
    assert client.post("/merge", json={"summaries": [summary]}).json()["n"] == 3


CUT_SHORT = {
    "content": b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\ny_tr',
    "headers": {"Content-Type": "multipart/form-data; boundary=b"},
}


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"files": {"file": ("a.xlsb", b"x")}}, 415, ".xlsx"),
        ({"files": {"table": ("a.csv", b"x")}}, 422, "named file"),
        ({"files": [("file", ("a.csv", b"x")), ("file", ("b.csv", b"x"))]}, 422, "one file"),
        ({"files": {"file": ("a.csv", b"x")}, "data": {"metrics": "mae"}}, 422, "query string"),
        ({"files": {"file": ("a.json", b"{}")}, "params": {"metrics": "mae"}}, 422, "in the body"),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "multipart"),
        (CUT_SHORT, 400, "cut short"),
    ],
)
def test_a_bad_upload(client, options, status, words):
    assert words in problem_of(client.post("/evaluate", **options), status)["detail"]


def test_routes_that_take_one_kind_of_body_refuse_the_other(client):
    problem_of(client.post("/merge", content="a,b\n1,2", headers=CSV), 415)
    problem_of(client.post("/columns", json={}), 415)
    assert client.post("/columns", content="id,Actual\n1,2", headers=CSV).json() == {
        "columns": ["id", "Actual"],
        "y_true": "Actual",
    }
