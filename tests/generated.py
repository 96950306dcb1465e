"""Files that `make openapi` writes from the code. A test fails when they are stale."""

import json
import re

from regscore._python_api.keywords import Reporting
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
from regscore.core.inference.withholding import WHY_WITHHELD
from regscore.schemas.parameters import parameters_of
from regscore.schemas.requests import ALL_FIELDS, Route, fields_of
from regscore.schemas.sections import SECTIONS
from regscore.schemas.table_options import TableOptions
from regscore.service.catalog import describe_metrics
from regscore.service.decision.findings import GRAVEST_FIRST, OUTCOMES
from regscore.settings import Settings
from tests.serving import ROOT

OPENAPI = ROOT / "openapi/openapi.json"
CLIENT_OPENAPI = ROOT / "openapi/client.json"
METRICS_PAGE = ROOT / "docs/metrics.md"
OPTIONS_PAGE = ROOT / "docs/options.md"
CODES_PAGE = ROOT / "docs/codes.md"

ON_A_STATUS = {
    413: "[Settings](deployment.md#settings) move most of these limits.",
    503: "Try again after `Retry-After` seconds.",
}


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
    return f"| `{name}` | {field.description} | {default} | {', '.join(where_refused(name))} |"


def where_refused(name):
    places = []
    if name not in ALL_FIELDS:
        places.append("JSON")
    if name not in {"y_pred", *Reporting.__annotations__}:
        places.append("Python")
    for route in Route:
        if name not in {*fields_of(route), *parameters_of(route)}:
            places.append(route)
    return places


def code_table(codes):
    rows = [f"| `{code}` | {code.meaning} |" for code in codes]
    return "\n".join(["| Code | Meaning |", "|---|---|", *rows])


def code_tables():
    parts = ["## Errors"]
    for status in dict.fromkeys(code.status for code in ErrorCode):
        parts.append(f"### {status or 'Command line only'}")
        if status in ON_A_STATUS:
            parts.append(ON_A_STATUS[status])
        parts.append(code_table(code for code in ErrorCode if code.status == status))

    withheld = {note.code for note in WHY_WITHHELD.values()}
    parts += [
        "## Doubts",
        "Each is a 422, or a note if [`allow`](doubts.md) names it.",
        code_table(DoubtCode),
        "## Undefined values",
        code_table(UndefinedCode),
        "## Notes",
        code_table(code for code in NoteCode if code not in withheld),
        "### Why an interval is absent",
        "Its verdict is then `undefined`, and a gate on it is undecided.",
        code_table(code for code in NoteCode if code in withheld),
        "## Findings",
        "Each of the first six explains the others, and stands alone. Mend it, and ask again.",
        code_table(FindingCode),
        "## Reasons for a decision",
    ]
    for outcome in GRAVEST_FIRST:
        parts.append(f"### For `{outcome}`")
        parts.append(code_table(code for code in ReasonCode if OUTCOMES.get(code) == outcome))
    parts += ["### Others", code_table(code for code in ReasonCode if code not in OUTCOMES)]
    return "\n\n".join(parts) + "\n"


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
