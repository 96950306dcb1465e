"""The OpenAPI document: fresh, true of the server, and fit for generating clients."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.api.bodies import json_examples
from tests.generated import OPENAPI, generated_files
from tests.serving import ROOT

DOCUMENT = json.loads(OPENAPI.read_text(encoding="utf-8"))
EXAMPLES = [pytest.param(path, body, id=f"{path} {title}") for path, title, body in json_examples()]
GENERATED_CALLER = """
import json, sys
from regscore_client import Client
from regscore_client.api.scoring import evaluate, merge, summarize
from regscore_client.models import EvaluateRequest, MergeRequest, SummarizeRequest

client = Client(sys.argv[1], httpx_args={"trust_env": False})
boston = json.load(sys.stdin)
print(evaluate.sync(client=client, body=EvaluateRequest(**boston)).metrics["r2"])
summary = summarize.sync(client=client, body=SummarizeRequest(**boston))
print(merge.sync(client=client, body=MergeRequest(summaries=[summary])).metrics["r2"])
"""


def run_tool(*command, **options):
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": folders, "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def operations():
    for path, methods in DOCUMENT["paths"].items():
        for operation in methods.values():
            yield path, operation


def objects_within(node):
    """Every object at any depth, with references followed."""
    if isinstance(node, list):
        for child in node:
            yield from objects_within(child)
    elif isinstance(node, dict):
        yield node
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            yield from objects_within(DOCUMENT["components"]["schemas"][name])
        yield from objects_within(list(node.values()))


def test_generated_files_are_fresh(client):
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run `make openapi`"
    assert client.get("/openapi.json").json() == DOCUMENT


def test_operation_ids_are_stable():
    assert {path: operation["operationId"] for path, operation in operations()} == {
        "/evaluate": "evaluate",
        "/compare": "compare",
        "/report": "report",
        "/summarize": "summarize",
        "/merge": "merge",
        "/columns": "columns",
        "/catalog": "catalog",
        "/health": "health",
        "/ready": "ready",
        "/metrics": "prometheus_metrics",
    }


@pytest.mark.parametrize(("path", "example"), EXAMPLES)
def test_each_example_runs_as_it_stands(client, path, example):
    assert client.post(path, json=example).status_code == 200


def test_replies_hold_no_enum_that_may_grow_and_no_union_but_number_or_null():
    responses = [operation["responses"] for _, operation in operations()]
    schemas = list(objects_within(responses))
    assert not any("const" in schema or "oneOf" in schema for schema in schemas)

    first_members = {schema["enum"][0] for schema in schemas if "enum" in schema}
    assert first_members == {"pass", "better", "switch"}
    unions = {json.dumps(schema["anyOf"]) for schema in schemas if "anyOf" in schema}
    assert unions == {'[{"type": "number"}, {"type": "null"}]'}


def test_schemathesis_finds_no_fault(server, tmp_path):
    checks = [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_schema_conformance",
    ]
    output = run_tool(
        "schemathesis",
        "run",
        f"{server.url}/openapi.json",
        f"--checks={','.join(checks)}",
        "--phases=examples,fuzzing",
        "--max-examples=40",
        "--seed=1",
        cwd=tmp_path,
    )
    assert "passed" in output


def test_a_generated_client_makes_the_boston_call(server, tmp_path):
    folder = tmp_path / "client"
    run_tool("openapi-python-client", "generate", "--path", OPENAPI, "--output-path", folder)
    boston = (ROOT / "examples/boston.json").read_text()
    printed = run_tool(sys.executable, "-c", GENERATED_CALLER, server.url, input=boston, cwd=folder)
    scores = [float(line) for line in printed.split()]
    assert scores == pytest.approx([0.7836295385076281] * 2, rel=1e-13)
