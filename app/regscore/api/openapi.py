"""Describes the POST routes in the OpenAPI document, from the same pydantic models that validate them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from regscore.api import examples, problems
from regscore.api.envelope import MAIN_PART, MULTIPART
from regscore.pipeline.operations import OPERATIONS
from regscore.readers.tables.table_format import MEDIA_TYPES
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.declaration import Field, Route
from regscore.schemas.fields import COMPANIONS, Layout, Request, parameters_of
from regscore.schemas.replies import Comparison, Evaluation, MergedEvaluation, Problem, TableOutline
from regscore.schemas.requests import parameter_type, request_model

DESCRIPTION = """\
Scores regression models: how good a model is, where it fails, whether it beats the champion and whether it may ship.

Post `y_true` and `y_pred` to `/evaluate`. A metric that has no value is `null` with a reason, never a stand-in number.

With **JSON**, the options go in the body. With a **table** (choose `multipart/form-data` for a file picker), the query
parameters name its columns and hold the options.

Scores also come as CSV, Markdown or Prometheus text, for an `Accept` header that names one of these and not JSON.
"""

_COMPONENT = "#/components/schemas/{model}"
_BINARY = {"type": "string", "format": "binary"}
_SUMMARY = {
    "title": "Summary",
    "description": "Opaque, but for its `format`. Store it unchanged; every later release can merge it.",
    "type": "object",
    "properties": {"format": {"type": "integer"}},
    "required": ["format"],
    "additionalProperties": True,
}


@dataclass(frozen=True)
class _Description:
    summary: str
    description: str
    reply: str | None  # the name of its schema; None for an HTML page
    follows_accept: bool = False


_DESCRIPTIONS = {
    "/evaluate": _Description(
        "Score a model",
        "MAE, MSE, RMSE and R², or any metrics of `/catalog`; by group, with intervals and gates if asked.",
        "Evaluation",
        follows_accept=True,
    ),
    "/compare": _Description(
        "Compare models",
        "Scores models on the same rows, or variants each on their own, and judges each against the baseline.",
        "Comparison",
        follows_accept=True,
    ),
    "/report": _Description(
        "Draw a report",
        "Takes what `/evaluate` or `/compare` takes, and gives one self-contained HTML page with plots.",
        None,
    ),
    "/summarize": _Description(
        "Summarize a shard",
        "Reduces rows to a small summary that `/merge` can pool with others.",
        "Summary",
    ),
    "/merge": _Description(
        "Pool summaries",
        "Gives the scores of all the summaries' rows together, and a summary that can be merged again. "
        "Summaries of `models` give the reply of `/compare`, with `metrics` left empty.",
        "MergedEvaluation",
        follows_accept=True,
    ),
    "/columns": _Description(
        "List a table's columns", "For a caller who has yet to choose among them.", "TableOutline"
    ),
}


def describe_data_routes(api: FastAPI) -> None:
    of_get_routes = api.openapi

    @cache
    def document() -> dict[str, Any]:
        base = of_get_routes()
        paths = {path: {"post": _operation(path, each)} for path, each in _DESCRIPTIONS.items()}
        components = {
            "schemas": dict(sorted((base["components"]["schemas"] | _schemas()).items())),
            "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer", "description": "If one is set."}},
        }
        return {**base, "paths": paths | base["paths"], "components": components}

    api.openapi = document  # type: ignore[method-assign]


def problem_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {problems.MEDIA_TYPE: {"schema": _reference("Problem")}}
    # The server itself refuses what is not HTTP, or has too long a URL.
    unread = {400: {"text/plain": {"schema": {"type": "string"}}}}
    return {
        str(status): {"description": problems.TITLES[status], "content": content | unread.get(status, {})}
        for status in statuses
    }


def _schemas() -> dict[str, Any]:
    types: list[Any] = [*map(request_model, Route), Evaluation, Comparison, MergedEvaluation, TableOutline, Problem]
    _, found = TypeAdapter.json_schemas(
        [(each, "validation", TypeAdapter(each)) for each in types], ref_template=_COMPONENT
    )
    schemas: dict[str, Any] = {**found["$defs"], "Summary": _SUMMARY}
    merged, compared = schemas["MergedEvaluation"], schemas["Comparison"]
    merged["properties"]["summary"] = _reference("Summary")
    # Summaries of models merge into a comparison. One schema has room for both: generators cope badly with unions.
    merged["properties"] = compared["properties"] | merged["properties"]
    schemas["MergeRequest"]["properties"]["summaries"]["items"] = _reference("Summary")
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            field.pop("title", None)  # generators name inline types after titles, and these would collide
    return schemas


def _operation(path: str, described: _Description) -> dict[str, Any]:
    content: dict[str, Any] = {}
    operation = OPERATIONS.get(path.removeprefix("/"))
    parameters = Layout.declared
    if operation is not None:
        parameters = {} if Route.merge in operation.routes else parameters_of(*operation.routes)
        schemas = [_reference(request_model(route).__name__) for route in operation.routes]
        offered = {title: {"value": value} for title, value in examples.json_examples()[path].items()}
        content["application/json"] = {
            "schema": schemas[0] if len(schemas) == 1 else {"oneOf": schemas},
            "examples": offered,
        }
    else:  # as text, since Swagger UI cannot prefill a file picker
        content["text/csv"] = {"schema": {"type": "string"}, "example": examples.CSV_TABLE}
    if parameters:
        fields = Request.of(*operation.routes) if operation else {}
        files = {MAIN_PART: _BINARY} | {
            name: {**_BINARY, "description": fields[name].meaning} for name in COMPANIONS if name in fields
        }
        content[MULTIPART] = {"schema": {"type": "object", "properties": files, "required": [MAIN_PART]}}
        content |= {media_type: {"schema": _BINARY} for media_type in MEDIA_TYPES if media_type not in content}

    reply = {"text/html": {"schema": {"type": "string"}}}
    if described.reply is not None:
        reply = {"application/json": {"schema": _reference(described.reply)}}
    if described.follows_accept:  # JSON stays first, which is the one that generated clients take
        reply |= {each.media_type: {"schema": {"type": "string"}} for each in TEXT_FORMATS}
    return {
        "operationId": path.removeprefix("/"),
        "tags": ["scoring"],
        "summary": described.summary,
        "description": described.description,
        "parameters": [_parameter(name, field) for name, field in parameters.items()],
        "requestBody": {"required": True, "content": content},
        "responses": {
            "200": {"description": "Done", "content": reply},
            **problem_responses(400, 401, 408, 413, 415, 422, 503),
        },
        "security": [{}, {"apiKey": []}],
    }


def _parameter(name: str, field: Field) -> dict[str, Any]:
    """It has no default: Swagger UI and generated clients would send it, and a JSON body takes no parameters."""
    schema = TypeAdapter(parameter_type(field)).json_schema()
    description = f"With a table{'' if field.kind is None else ', names columns'}. {field.help}"
    for_upload_page = {"x-meaning": field.help, "x-names-columns": field.kind is not None}
    return {"name": name, "in": "query", "description": description, "schema": schema, **for_upload_page}


def _reference(name: str) -> dict[str, str]:
    return {"$ref": _COMPONENT.format(model=name)}
