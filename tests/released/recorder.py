"""Runs the cases through the public surfaces alone: HTTP, the `regscore` executable and `regscore.__all__`.

recorded.json is what commit 8fcb50a answered. To add a case, record from that commit again, never from later code:

    git worktree add ../released 8fcb50a
    PYTHONPATH=$PWD/../released/app .venv/bin/python -m tests.released.recorder
"""

import json
import re
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import regscore
from tests.commands import run_cli
from tests.released import cases
from tests.released.inputs import FILES
from tests.serving import REGSCORE, environment, serving

RECORDED = Path(__file__).with_name("recorded.json")

_FREE_TEXT = {"message", "detail", "title", "formula", "reading", "allowed", "undefined_when", "version", "checksum"}


def essence(value, key=None):
    """Free text shrinks to whether there is any. A list that may gain entries becomes an object, which may too."""
    if key in _FREE_TEXT:
        return bool(value)
    if key == "notes":
        return {note["code"]: essence(note) for note in value}
    if key == "aliases":
        return dict.fromkeys(value, True)
    if isinstance(value, dict):
        return {name: essence(each, name) for name, each in value.items()}
    return [essence(each) for each in value] if isinstance(value, list) else value


def observe_request(client, request):
    response = client.request(**request)
    seen = {"status": response.status_code, "type": response.headers["content-type"].partition(";")[0]}
    if request["url"] == "/openapi.json":
        return seen | _openapi_names(response.json())
    if request["url"] == "/catalog":
        return seen | {"metrics": {entry["name"]: essence(entry) for entry in response.json()["metrics"]}}
    if request["url"] == "/metrics":
        series = re.findall(r"# TYPE (regscore_\w+ (?:counter|histogram))", response.text)
        return seen | {"series": dict.fromkeys(series, True)}
    return seen | ({"body": essence(response.json())} if seen["type"].endswith("json") else {})


def observe_command(command):
    with TemporaryDirectory() as folder:
        for name, content in FILES.items():
            Path(folder, name).write_bytes(content)
        arguments = [REGSCORE, *command.split()]
        done = subprocess.run(
            arguments, input=FILES["t.csv"], capture_output=True, cwd=folder, env=environment(), timeout=90
        )
    seen, printed = {"status": done.returncode, "prints": bool(done.stdout)}, done.stdout.decode()
    if command.endswith("--help"):
        declarations = " ".join(re.findall(r"^  (-\S+(?:(?: /)? -\S+)*)", printed, re.MULTILINE))
        return seen | {"flags": dict.fromkeys(re.findall(r"-[\w-]+", declarations), True)}
    return seen | ({"json": essence(json.loads(printed))} if printed.startswith("{") else {})


def observe_setting(name):
    # With the port taken, a server that ignores the setting ends too, but for another reason.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_cli("serve", port=taken.getsockname()[1], **{name: "" if name == "host" else "-1"})
    return {"status": done.returncode, "named": re.findall(r"REGSCORE_\w+", done.stderr)}


def observe_call(call):
    try:
        return essence(call())
    except regscore.InputError as error:
        return {"raises": essence({name: getattr(error, name) for name in ("code", "field", "index", "detail")})}


def _openapi_names(document):
    operations = {
        f"{method} {path}": {
            "operationId": operation["operationId"],
            "parameters": {f"{each['in']} {each['name']}": True for each in operation.get("parameters", [])},
            "demands": [each["name"] for each in operation.get("parameters", []) if each.get("required")],
            "takes": dict.fromkeys(operation.get("requestBody", {}).get("content", []), True),
            "statuses": dict.fromkeys(operation["responses"], True),
        }
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }
    schemas = {}
    for name, schema in document["components"]["schemas"].items():
        required = schema.get("required", [])
        duty = {"demands": required} if name.endswith("Request") else {"promises": dict.fromkeys(required, True)}
        schemas[name] = {"properties": dict.fromkeys(schema.get("properties", []), True), **duty}
    return {"operations": operations, "schemas": schemas}


def record():
    with serving() as usual, serving(**cases.TIGHT_SETTINGS) as tight:
        tight.client.headers["authorization"] = "Bearer k"
        seen = {
            **{f"http: {name}": observe_request(usual.client, each) for name, each in cases.REQUESTS.items()},
            **{f"limit: {name}": observe_request(tight.client, each) for name, each in cases.LIMITED_REQUESTS.items()},
            **{f"command: {command}": observe_command(command) for command in cases.COMMANDS},
            **{f"setting: {name}": observe_setting(name) for name in cases.SETTINGS},
            **{f"python: {name}": observe_call(call) for name, call in cases.CALLS.items()},
        }
    lines = (f"{json.dumps(name)}:{json.dumps(each, separators=(',', ':'))}" for name, each in seen.items())
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
