"""The OpenAPI document: fresh, true of the server, and fit for generating clients."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.generated import OPENAPI, generated_files
from tests.serving import ROOT

DOCUMENT = json.loads(OPENAPI.read_text(encoding="utf-8"))
TOOLS = Path(sys.executable).parent
EXAMPLES = [
    pytest.param(path, example["value"], id=f"{path} {title}")
    for path, methods in DOCUMENT["paths"].items()
    if "post" in methods
    for title, example in methods["post"]["requestBody"]["content"]
    .get("application/json", {})
    .get("examples", {})
    .items()
]
GENERATED_CALLER = """
import json, sys
from regscore_client import Client
from regscore_client.api.scoring import evaluate, merge, summarize
from regscore_client.models import EvaluateRequest, MergeRequest, SummarizeRequest

client, boston = Client(sys.argv[1], httpx_args={"trust_env": False}), json.load(sys.stdin)
print(evaluate.sync(client=client, body=EvaluateRequest(**boston)).metrics["r2"])
summary = summarize.sync(client=client, body=SummarizeRequest(**boston))
print(merge.sync(client=client, body=MergeRequest(summaries=[summary, summary])).metrics["r2"])
"""


def run_tool(*command, **options):
    env = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}", "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_generated_files_are_fresh(client):
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run `make openapi`"
    assert client.get("/openapi.json").json() == DOCUMENT


def test_operation_ids_are_stable():
    assert {path: each["operationId"] for path, methods in DOCUMENT["paths"].items() for each in methods.values()} == {
        **{f"/{name}": name for name in ("evaluate", "compare", "report", "summarize", "merge", "columns")},
        **{f"/{name}": name for name in ("catalog", "health", "ready")},
        "/metrics": "prometheus_metrics",
    }


@pytest.mark.parametrize(("path", "example"), EXAMPLES)
def test_each_example_runs_as_it_stands(client, path, example):
    assert client.post(path, json=example).status_code == 200


def test_replies_hold_no_enum_that_may_grow_and_no_union_but_number_or_null():
    def schemas_in(node):
        if isinstance(node, dict):
            yield node
            if "$ref" in node:
                yield from schemas_in(DOCUMENT["components"]["schemas"][node["$ref"].rpartition("/")[2]])
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from schemas_in(child)

    replies = list(
        schemas_in([each["responses"] for methods in DOCUMENT["paths"].values() for each in methods.values()])
    )
    assert not any({"const", "oneOf"} & schema.keys() for schema in replies)
    assert {schema["enum"][0] for schema in replies if "enum" in schema} == {"pass", "better", "switch"}
    assert {json.dumps(schema["anyOf"]) for schema in replies if "anyOf" in schema} == {
        '[{"type": "number"}, {"type": "null"}]'
    }


def test_schemathesis_finds_no_fault(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--phases", "examples,fuzzing", "--max-examples", "40", "--seed", "1"]
    output = run_tool("schemathesis", "run", f"{server.url}/openapi.json", *options, cwd=tmp_path)
    assert "passed" in output


def test_a_generated_client_makes_the_boston_call(server, tmp_path):
    run_tool("openapi-python-client", "generate", "--path", OPENAPI, "--output-path", tmp_path / "client")
    boston = (ROOT / "examples/boston.json").read_text()
    printed = run_tool(sys.executable, "-c", GENERATED_CALLER, server.url, input=boston, cwd=tmp_path / "client")
    assert list(map(float, printed.split())) == pytest.approx([0.7836295385076281] * 2, rel=1e-13)
