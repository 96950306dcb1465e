"""Runs the cases through the public surfaces alone: HTTP, the command line and `regscore.__all__`.

recorded_COMMIT.json is what that commit answered to cases_COMMIT.py. To add a case, record from that commit again,
never from later code:

    git worktree add ../released f914999
    PYTHONPATH=$PWD/../released/app .venv/bin/python -m tests.released.recorder f914999
"""

import csv
import io
import json
import re
import socket
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client.parser import text_string_to_metric_families

import regscore
from tests.commands import run_cli
from tests.released import cases_8fcb50a, cases_f914999
from tests.released.inputs import FILES
from tests.serving import serving

RELEASES = {"8fcb50a": cases_8fcb50a, "f914999": cases_f914999}

_FREE_TEXT = {"message", "detail", "title", "formula", "reading", "allowed", "undefined_when", "version", "checksum"}
_FREE_TEXT |= {"description"}


def recording_of(commit):
    return Path(__file__).with_name(f"recorded_{commit}.json")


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
    if seen["type"] == "text/csv":
        return seen | {"csv": _csv_rows(response.text)}
    if seen["type"] == "text/plain":
        return seen | {"gauges": _gauges(response.text)}
    return seen | ({"body": essence(response.json())} if seen["type"].endswith("json") else {})


def observe_command(command):
    """A word that names one of FILES, their folder, or a file `out.*` to write stands for its path."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, content in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        words = [
            folder / each if each.startswith("out.") or (folder / each).exists() else each for each in command.split()
        ]
        done = run_cli(*words, stdin=FILES["t.csv"].decode())
        written = {file.name: _content(file) for file in sorted(folder.glob("out.*"))}
    seen, printed = {"status": done.returncode, "prints": bool(done.stdout)}, done.stdout
    if written:
        seen["files"] = written
    if command.endswith("--help"):
        declarations = " ".join(re.findall(r"^  (-\S+(?:(?: /)? -\S+)*)", printed, re.MULTILINE))
        return seen | {"flags": dict.fromkeys(re.findall(r"-[\w-]+", declarations), True)}
    return seen | ({"json": essence(json.loads(printed))} if printed.startswith("{") else {})


def observe_setting(name):
    # With the port taken, a server that ignores the setting ends too, but for another reason.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_cli("serve", **{"port": taken.getsockname()[1], name: "" if name == "host" else "-1"})
    return {"status": done.returncode, "named": re.findall(r"REGSCORE_\w+", done.stderr)}


def observe_call(call):
    try:
        return essence(call())
    except regscore.InputError as error:
        return {"raises": essence({name: getattr(error, name) for name in ("code", "field", "index", "detail")})}


def _content(file):
    text = file.read_text()
    if file.suffix == ".json":
        return essence(json.loads(text))
    if file.suffix == ".csv":
        return _csv_rows(text)
    if file.suffix == ".prom":
        return _gauges(text)
    return {"is_page": text.lower().startswith("<!doctype html"), "is_empty": not text}


def _csv_rows(text):
    """The header is apart, since a program may take columns by their place."""
    reader = csv.DictReader(io.StringIO(text, newline=""))
    rows = [row | {name: float(row[name]) for name in ("value", "low", "high") if row[name]} for row in reader]
    return {"header": {name: at for at, name in enumerate(reader.fieldnames)}, "rows": rows}


def _gauges(text):
    """By series. The ends of an interval stand beside its value, so that they may move as those of a reply do."""
    gauges = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            name, end = re.fullmatch(r"(\w+?)(?:_(low|high))?", sample.name).groups()
            labels = ",".join(f"{label}={value}" for label, value in sorted(sample.labels.items()))
            value = float(sample.value) if sample.value == sample.value else "NaN"
            gauges.setdefault(name, {}).setdefault(labels, {})[end or "value"] = value
    return gauges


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


def record(commit):
    cases = RELEASES[commit]
    with serving() as usual, serving(**cases_8fcb50a.TIGHT_SETTINGS) as tight:
        tight.client.headers["authorization"] = "Bearer k"
        seen = {
            **{f"http: {name}": observe_request(usual.client, each) for name, each in cases.REQUESTS.items()},
            **{f"refusal: {name}": observe_request(usual.client, each) for name, each in cases.REFUSALS.items()},
            **{f"limit: {name}": observe_request(tight.client, each) for name, each in cases.LIMITED_REQUESTS.items()},
            **{f"command: {command}": observe_command(command) for command in cases.COMMANDS},
            **{f"setting: {name}": observe_setting(name) for name in cases.SETTINGS},
            **{f"python: {name}": observe_call(call) for name, call in cases.CALLS.items()},
        }
    lines = (f"{json.dumps(name)}:{json.dumps(each, separators=(',', ':'))}" for name, each in seen.items())
    recording_of(commit).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(sys.argv[1])
