"""Files that `make openapi` writes from the code. A test fails when they are stale."""

import json
import re

from regscore.api.app import build_app
from regscore.api.client_document import client_document
from regscore.core.codes import (
    DoubtCode,
    ErrorCode,
    FindingCode,
    NoteCode,
    ReasonCode,
    UndefinedCode,
)
from regscore.schemas.parameters import parameters_of
from regscore.schemas.requests import ALL_FIELDS, Route, fields_of
from regscore.schemas.sections import SECTIONS
from regscore.schemas.table_options import TableOptions
from regscore.service.catalog import describe_metrics
from regscore.settings import Settings
from tests.serving import ROOT

OPENAPI = ROOT / "openapi/openapi.json"
CLIENT_OPENAPI = ROOT / "openapi/client.json"
METRICS_PAGE = ROOT / "docs/metrics.md"
OPTIONS_PAGE = ROOT / "docs/options.md"
CODES_PAGE = ROOT / "docs/codes.md"


def metric_name(entry):
    """With its parameter, if it takes one."""
    name = entry["name"]
    cell = f"`{name}`"
    if details := entry.get("parameter_details"):
        allowed = details["allowed"]
        if details["default"] is not None:
            allowed += f"; default {details['default']:g}"
        cell = f"`{name}@{entry['parameter']}` ({allowed})"
    if optional := entry.get("optional_parameter"):
        cell += f", `{name}@{optional}`"
    return cell


def metrics_table():
    lines = [
        "| Name | Definition | Best | Merges | Undefined when | How to read it |",
        "|---|---|---|---|---|---|",
    ]
    for entry in describe_metrics()["metrics"]:
        cells = [
            metric_name(entry),
            entry["formula"],
            entry["best"],
            "yes" if entry["mergeable"] else "no",
            "; ".join(entry["undefined_when"]),
            entry["reading"],
        ]
        escaped = [cell.replace("|", "\\|") for cell in cells]
        lines.append(f"| {' | '.join(escaped)} |")
    return "\n".join(lines) + "\n"


def option_tables():
    lines = []
    for title, names in SECTIONS.items():
        lines += [f"## {title}", "", "| Name | Meaning | Default | Not in |", "|---|---|---|---|"]
        lines += [*map(option_row, names), ""]
    return "\n".join(lines)


def option_row(name):
    field = {**ALL_FIELDS, **TableOptions.model_fields}[name]
    has_plain_default = isinstance(field.default, str | int) and "Default" not in field.description
    default = f"`{str(field.default).lower()}`" if has_plain_default else ""
    lacking = [route for route in Route if name not in {*fields_of(route), *parameters_of(route)}]
    return f"| `{name}` | {field.description} | {default} | {', '.join(lacking)} |"


def code_tables():
    lines = ["## Errors", "", "| Code | Status | Cause |", "|---|---|---|"]
    for code in ErrorCode:
        lines.append(f"| `{code}` | {code.status or 'command line'} | {code.meaning} |")
    sections = {
        "Doubts": DoubtCode,
        "Undefined values": UndefinedCode,
        "Notes": NoteCode,
        "Findings": FindingCode,
        "Reasons for a decision": ReasonCode,
    }
    for title, codes in sections.items():
        lines += ["", f"## {title}", ""]
        if codes is DoubtCode:
            lines += ["Each is a 422, or a note if [`allow`](doubts.md) names it.", ""]
        lines += ["| Code | Meaning |", "|---|---|"]
        lines += [f"| `{code}` | {code.meaning} |" for code in codes]
    return "\n".join(lines) + "\n"


def introduction_of(page):
    """What is written by hand, above the first heading."""
    return page.read_text(encoding="utf-8").partition("## ")[0]


def metrics_page():
    """The page is written by hand, but for its table."""
    page = METRICS_PAGE.read_text(encoding="utf-8")
    old_table = re.search(r"^\| Name \| Definition .*\n(\|.*\n)*", page, re.MULTILINE)[0]
    return page.replace(old_table, metrics_table())


def as_json(document):
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def generated_files():
    document = build_app(Settings.model_construct()).openapi()
    return {
        OPENAPI: as_json(document),
        CLIENT_OPENAPI: as_json(client_document(document)),
        OPTIONS_PAGE: introduction_of(OPTIONS_PAGE) + option_tables(),
        CODES_PAGE: introduction_of(CODES_PAGE) + code_tables(),
        METRICS_PAGE: metrics_page(),
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
