"""Runs a case through a public surface, and keeps what a program could rely on."""

import csv
import io
import json
import math
import re
import socket
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client.parser import text_string_to_metric_families

import regscore
from tests.commands import run_cli
from tests.released.cases import CASES, SETTINGS_AT_WORK
from tests.released.files import FILES
from tests.serving import in_process

_FREE_TEXT = {
    "allowed",
    "checksum",
    "description",
    "detail",
    "formula",
    "message",
    "reading",
    "title",
    "undefined_when",
    "version",
}
_HEADERS = ["access-control-allow-origin", "www-authenticate"]


@contextmanager
def observer():
    """Gives a function from a case's name to what is seen of it."""
    with in_process() as usual, in_process(**SETTINGS_AT_WORK) as configured:
        configured.headers["authorization"] = f"Bearer {SETTINGS_AT_WORK['api_key']}"

        def observe(name):
            case = CASES[name]
            match name.partition(":")[0]:
                case "command":
                    return _observe_command(case)
                case "setting":
                    return _observe_setting(case)
                case "python":
                    return _observe_call(case)
                case "configured":
                    return _observe_request(configured, case)
                case _:
                    return _observe_request(usual, case)

        yield observe


def _essence(value, key=None):
    """Free text shrinks to whether there is any. A list that may gain entries becomes an object."""
    if key in _FREE_TEXT:
        return bool(value)
    if key == "notes":
        return {note["code"]: _essence(note) for note in value}
    if key == "mentions":  # their places move with the wording
        return _set_of(mention["option"] for mention in value)
    if key == "aliases":
        return _set_of(value)
    if isinstance(value, dict):
        return {name: _essence(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_essence(each) for each in value]
    return value


def _set_of(names):
    """As an object, since those may gain keys."""
    return dict.fromkeys(names, True)


def _observe_request(client, request):
    response = client.request(**request)
    media_type = response.headers["content-type"].partition(";")[0]
    seen = {"status": response.status_code, "type": media_type}
    for name in _HEADERS:
        if name in response.headers:
            seen[name] = response.headers[name]
    return seen | _content_of_reply(request["url"], media_type, response)


def _content_of_reply(url, media_type, response):
    if url.startswith("/openapi"):
        return _openapi_names(response.json())
    if url == "/catalog":
        entries = response.json()["metrics"]
        return {"metrics": {entry["name"]: _essence(entry) for entry in entries}}
    if url == "/metrics":
        series = re.findall(r"# TYPE (regscore_\w+ (?:counter|histogram))", response.text)
        return {"series": _set_of(series)}
    if media_type == "text/csv":
        return {"csv": _csv_rows(response.text)}
    if media_type == "text/plain":
        return {"gauges": _gauges(response.text)}
    if media_type.endswith("json"):
        return {"body": _essence(response.json())}
    return {}


def _observe_command(command):
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, content in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        arguments = [_as_argument(word, folder) for word in command.split()]
        done = run_cli(*arguments, stdin=FILES["t.csv"].decode())
        written = {file.name: _content_of_file(file) for file in sorted(folder.glob("out.*"))}

    seen = {"status": done.returncode, "prints": bool(done.stdout)}
    if written:
        seen["files"] = written
    if command.endswith("--help"):
        seen["flags"] = _set_of(_flags_in(done.stdout))
    elif done.stdout.startswith("{"):
        seen["json"] = _essence(json.loads(done.stdout))
    return seen


def _as_argument(word, folder):
    """One of FILES, a folder of them, or a file `out.*` to write stands for its path."""
    path = folder / word
    if word.startswith("out.") or path.exists():
        return path
    return word


def _flags_in(help_text):
    declarations = re.findall(r"^  (-\S+(?:(?: /)? -\S+)*)", help_text, re.MULTILINE)
    return re.findall(r"-[\w-]+", " ".join(declarations))


def _content_of_file(file):
    text = file.read_text()
    if file.suffix == ".json":
        return _essence(json.loads(text))
    if file.suffix == ".csv":
        return _csv_rows(text)
    if file.suffix == ".prom":
        return _gauges(text)
    return {"is_page": text.lower().startswith("<!doctype html"), "is_empty": not text}


def _observe_setting(setting):
    # With the port taken, a server that ignores the setting ends too, but for another reason.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = {"port": taken.getsockname()[1], **setting}
        done = run_cli("serve", **settings)
    return {"status": done.returncode, "named": re.findall(r"REGSCORE_\w+", done.stderr)}


def _observe_call(call):
    try:
        return _essence(call())
    except regscore.InputError as error:
        raised = {
            "code": str(error.code),
            "field": error.field,
            "index": error.index,
            "detail": error.detail,
        }
        return {"raises": _essence(raised)}


def _csv_rows(text):
    """The header is apart, since a program may take columns by their place."""
    reader = csv.DictReader(io.StringIO(text, newline=""))
    rows = list(reader)
    for row in rows:
        for name in ("value", "low", "high"):
            if row[name]:
                row[name] = float(row[name])
    places = {name: place for place, name in enumerate(reader.fieldnames)}
    return {"header": places, "rows": rows}


def _gauges(text):
    """By series. An interval's ends stand beside its value, to move as those of a reply may."""
    gauges = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            name, end = re.fullmatch(r"(\w+?)(?:_(low|high))?", sample.name).groups()
            labels = ",".join(f"{key}={value}" for key, value in sorted(sample.labels.items()))
            series = gauges.setdefault(name, {}).setdefault(labels, {})
            series[end or "value"] = "NaN" if math.isnan(sample.value) else float(sample.value)
    return gauges


def _openapi_names(document):
    operations = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            operations[f"{method} {path}"] = _names_of_operation(operation)
    schemas = document["components"]["schemas"]
    return {
        "operations": operations,
        "schemas": {name: _names_of_schema(name, schema) for name, schema in schemas.items()},
    }


def _names_of_operation(operation):
    parameters = operation.get("parameters", [])
    return {
        "operationId": operation["operationId"],
        "parameters": _set_of(f"{each['in']} {each['name']}" for each in parameters),
        "demands": [each["name"] for each in parameters if each.get("required")],
        "takes": _set_of(operation.get("requestBody", {}).get("content", [])),
        "statuses": _set_of(operation["responses"]),
    }


def _names_of_schema(name, schema):
    """A request may come to require less, and a reply more."""
    properties = _set_of(schema.get("properties", []))
    required = schema.get("required", [])
    if name.endswith("Request"):
        return {"properties": properties, "demands": required}
    return {"properties": properties, "promises": _set_of(required)}
