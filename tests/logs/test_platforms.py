"""Each row of the table of platforms in docs/logs.md, with its options taken from that page."""

import json
import re
from base64 import b64encode
from dataclasses import replace

import pytest

from regscore.readers.reading import read_table
from tests.logs.writing import SAMPLES, log_refusal, logged, read_log, tensor
from tests.serving import ROOT
from tests.tables.files import job

_SECTION = (ROOT / "docs/logs.md").read_text().split("## Platforms")[1]
OPTIONS = dict(re.findall(r"^\| (.+?) \| (`.+?`|not served).*\|$", _SECTION, re.MULTILINE))

REAL = json.loads((SAMPLES / "batch.json").read_text())
BATCH = REAL["outputs"][0]["data"]
REPLY = json.dumps({"predictions": BATCH})
EVENT = "org.kubeflow.serving.inference."


def encoded(text):
    return b64encode(text.encode()).decode()


def replies(*responses):
    """A log of one record for each response."""
    return [[{"request_id": "r1", "response": each}] for each in responses]


def captured(*payloads):
    """One log, as SageMaker captures it."""
    metadata = {"eventId": "e1", "inferenceId": "r1"}
    return [
        {"captureData": {"endpointOutput": {"data": each}}, "eventMetadata": metadata}
        for each in payloads
    ]


def stored(payload_key, id_key, type_key):
    """One log of a request and its response, as KServe stores them under these keys."""
    instances = '{"instances": [[1], [2]]}'
    request = {id_key: "r1", type_key: f"{EVENT}request", payload_key: encoded(instances)}
    response = {id_key: "r1", type_key: f"{EVENT}response", payload_key: encoded(REPLY)}
    return [request, response]


# For each platform, logs that all hold the predictions of BATCH.
SERVED = {
    "MLServer": [
        [
            {"request_id": "r0", "status": 500, "response": (SAMPLES / "error.txt").read_text()},
            {"request_id": "r1", "status": 200, "response": REAL},
        ]
    ],
    "Open Inference Protocol (KServe v2, Triton)": replies(
        {"id": "r1", "outputs": [tensor([0, 0], name="sd"), tensor(BATCH)]},
        {"id": "r1", "outputs": [tensor([[y] for y in BATCH], [2, 1])]},
    ),
    "Open Inference Protocol, bare replies": [[REAL]],
    "MLflow, an array or a Series": replies(
        *(
            {"predictions": each}
            for each in (BATCH, [[y] for y in BATCH], [{"0": y} for y in BATCH])
        )
    ),
    "MLflow, a DataFrame or a dict": replies(
        {"predictions": [{"sd": 0, "price": y} for y in BATCH]},
        {"predictions": {"sd": [0, 0], "price": BATCH}},
    ),
    "TensorFlow Serving, rows or columns": replies(
        {"predictions": [{"sd": [0], "price": [y]} for y in BATCH]},
        {"outputs": BATCH},
        {"outputs": [[y] for y in BATCH]},
        {"outputs": {"sd": [0], "price": BATCH}},
    ),
    "TensorFlow Serving, regress": replies({"results": BATCH}),
    "KServe logger, CloudEvents": [
        [
            {"id": "r1", "type": f"{EVENT}request", "data": {"instances": [[1], [2]]}},
            {"id": "r1", "type": f"{EVENT}response", "data": {"predictions": BATCH}},
        ]
    ],
    "KServe logger, JSON in a blob store": [stored("Bytes", "Id", "ReqType")],
    "KServe logger, Parquet": [stored("bytes", "id", "reqType")],
    "SageMaker Data Capture, JSON or one CSV number": [
        captured(*(f"{y}\n" for y in BATCH)),
        captured(json.dumps({"predictions": [{"score": y} for y in BATCH]})),
    ],
    "SageMaker Data Capture, BASE64": [
        captured(encoded(REPLY)),
        captured(*(encoded(str(y)) for y in BATCH)),
    ],
    "SageMaker ground truth": [
        [{"groundTruthData": {"data": str(y)}, "eventMetadata": {"eventId": y}} for y in BATCH]
    ],
    "Vertex AI batch results": [
        [{"instance": {"id": at}, "prediction": y} for at, y in enumerate(BATCH)]
    ],
    "Vertex AI batch results, AutoML": [
        [{"key": at, "prediction": {"value": y}} for at, y in enumerate(BATCH)]
    ],
    "Databricks inference tables": [
        [
            {
                "client_request_id": "r0",
                "status_code": 400,
                "response": '{"error_code": "BAD_REQUEST"}',
            },
            {"client_request_id": "r1", "status_code": 200, "response": REPLY},
        ]
    ],
}
# Any other is NDJSON.
FORMAT_OF_PLATFORM = {
    "KServe logger, JSON in a blob store": "json",
    "KServe logger, Parquet": "parquet",
    "Databricks inference tables": "parquet",
}
_CAPTURED = "captureData.endpointOutput.data"
# For each platform: a log, its format, the path to its predictions, and words of the refusal.
NOT_SERVED = {
    "Open Inference Protocol, binary tensors": [
        (
            [{"outputs": [{"name": "a", "shape": [2], "datatype": "FP32"}]}],
            "ndjson",
            "outputs",
            "Binary tensors",
        )
    ],
    "KServe logger, CSV": [
        (f"id,bytes\nr1,{encoded(REPLY)}\n".encode(), "csv", "bytes.base64()", "no column")
    ],
    "SageMaker Data Capture, a batch in CSV or JSON Lines": [
        (captured("1,234.5"), "ndjson", _CAPTURED, "several numbers"),
        (captured("1.5\n2.5\n"), "ndjson", _CAPTURED, "several numbers"),
        (captured('{"score": 1}\n{"score": 2}'), "ndjson", f"{_CAPTURED}.score", "JSON Lines"),
    ],
}


def documented_options(platform):
    options = {}
    for pair in OPTIONS[platform].strip("`").split():
        name, value = pair.split("=", 1)
        if name == "tensor":
            options[name] = value
        else:
            options.setdefault(name, []).append(value)
    return options


@pytest.mark.parametrize("platform", SERVED)
def test_the_documented_options_read_the_platforms_log(platform):
    options = documented_options(platform)
    field = "y_true" if "y_true" in options else "y_pred"
    table_format = FORMAT_OF_PLATFORM.get(platform, "ndjson")
    for records in SERVED[platform]:
        source = logged(records, table_format)
        table = read_table(replace(job(source, table_format, **options), required=(field,)))
        assert table.fields[field].tolist() == BATCH
        assert table.notes == []


@pytest.mark.parametrize("platform", NOT_SERVED)
def test_a_log_that_is_documented_as_not_served_is_refused_with_the_cause(platform):
    assert OPTIONS[platform] == "not served"
    for source, table_format, path, words in NOT_SERVED[platform]:
        assert words in log_refusal(source, table_format, y_pred=path).detail


def test_every_shape_here_is_documented():
    assert OPTIONS.keys() == SERVED.keys() | NOT_SERVED.keys()


def test_one_record_is_a_json_table():
    table = read_log((SAMPLES / "batch.json").read_bytes(), "json", y_pred="outputs")
    assert table.fields["y_pred"].tolist() == BATCH
