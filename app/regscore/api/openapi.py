"""The full OpenAPI document: what FastAPI makes of the routes, with the bodies and parameters of the POST routes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter

from regscore.api import problems
from regscore.api.form import MAIN_PART, MULTIPART, PARTS
from regscore.pipeline.operations import COMPARE, EVALUATE, MERGE, OPERATIONS
from regscore.readers.tables.table_format import MEDIA_TYPES
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.declaration import Field, Route
from regscore.schemas.fields import Layout, Request, parameters_of
from regscore.schemas.replies import Problem
from regscore.schemas.requests import parameter_type, request_model

DESCRIPTION = """\
Scores regression models: how good a model is, where it fails, whether it beats the champion and whether it may ship.

Post `y_true` and `y_pred` to `/evaluate`. A metric that has no value is `null` with a reason, never a stand-in number.

With **JSON**, the options go in the body. With a **table**, the query parameters name its columns and hold the
options: choose `multipart/form-data` to see them, below a file picker.

Scores also come as CSV, Markdown or Prometheus text, for an `Accept` header that names one of these and not JSON.
"""

JSON = "application/json"
Schema = dict[str, Any]

_EXAMPLES = Path(__file__).with_name("examples.json")  # by route and title; Swagger UI prefills the first
_COMPONENT = "#/components/schemas/{model}"
BINARY = {"type": "string", "format": "binary"}
_SUMMARY = {
    "title": "Summary",
    "description": "Opaque, but for its `format`. Store it unchanged; every later release can merge it.",
    "type": "object",
    "properties": {"format": {"type": "integer"}},
    "required": ["format"],
    "additionalProperties": True,
}
_KEYS = {
    "apiKey": {"type": "http", "scheme": "bearer", "description": "If one is set."},
    "apiKeyHeader": {"type": "apiKey", "in": "header", "name": "X-API-Key", "description": "The same key."},
}


def full_document(of_fastapi: Callable[[], Schema]) -> Schema:
    document = of_fastapi()
    for path, methods in document["paths"].items():
        if "post" in methods:
            _describe_request(path, methods["post"])
            _describe_replies(path, methods["post"])
    schemas = _with_requests(document["components"]["schemas"])
    document["components"] = {"schemas": dict(sorted(schemas.items())), "securitySchemes": _KEYS}
    return document


def problem_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {problems.MEDIA_TYPE: {"schema": reference("Problem")}}
    # The server itself refuses what is not HTTP, or has too long a URL.
    unread = {400: {"text/plain": {"schema": {"type": "string"}}}}
    return {
        str(status): {"description": problems.TITLES[status], "content": content | unread.get(status, {})}
        for status in statuses
    }


def _with_requests(replies: dict[str, Schema]) -> dict[str, Schema]:
    types: list[Any] = [*map(request_model, Route), Problem]
    adapters: list[Any] = [(each, "validation", TypeAdapter(each)) for each in types]
    _, requests = TypeAdapter.json_schemas(adapters, ref_template=_COMPONENT)
    schemas: dict[str, Schema] = replies | requests["$defs"]
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            field.pop("title", None)  # generators name inline types after titles, and these would collide
            _name_summaries(field)
    # Summaries of models merge into a comparison. One schema has room for both: generators cope badly with unions.
    merged = schemas["MergedEvaluation"]
    merged["properties"] = schemas["Comparison"]["properties"] | merged["properties"]
    merged["properties"]["groups"] = {"type": "array", "items": reference("MergedGroup")}
    return schemas | {"MergedGroup": union_of(schemas["GroupScores"], schemas["GroupComparison"]), "Summary": _SUMMARY}


def _name_summaries(schema: Schema) -> None:
    """A summary is the one object that may hold anything."""
    if schema.get("additionalProperties") is True:
        schema.clear()
        schema.update(reference("Summary"))
    for part in (*schema.get("anyOf", ()), schema.get("items")):
        if part:
            _name_summaries(part)


def _describe_request(path: str, described: Schema) -> None:
    content: dict[str, Schema] = {}
    files = {MAIN_PART: BINARY}
    if operation := OPERATIONS.get(path.removeprefix("/")):
        models = [reference(request_model(route).__name__) for route in operation.routes]
        examples = orjson.loads(_EXAMPLES.read_bytes())
        offered = {
            title: {"value": each} for route in operation.routes for title, each in examples[f"/{route}"].items()
        }
        content[JSON] = {"schema": models[0] if len(models) == 1 else {"oneOf": models}, "examples": offered}
        parameters = {} if operation is MERGE else parameters_of(*operation.routes)
        fields = Request.of(*operation.routes)
        files |= {name: BINARY | {"description": fields[name].meaning} for name in PARTS if name in fields}
    else:  # The example is text, since Swagger UI cannot prefill a file picker.
        content["text/csv"] = {
            "schema": {"type": "string"},
            "example": "region,actual,predicted\nnorth,3,2.5\nsouth,7,8\n",
        }
        parameters = Layout.declared
    if parameters:
        content[MULTIPART] = {"schema": {"type": "object", "properties": files, "required": [MAIN_PART]}}
        content |= {media_type: {"schema": BINARY} for media_type in MEDIA_TYPES if media_type not in content}
    described["parameters"] = [_parameter(name, field) for name, field in parameters.items()]
    described["requestBody"] = {"required": True, "content": content}
    described["security"] = [{}, *({name: []} for name in _KEYS)]


def _describe_replies(path: str, described: Schema) -> None:
    content = described["responses"]["200"]["content"]
    if JSON in content:
        _name_summaries(content[JSON]["schema"])
    if OPERATIONS.get(path.removeprefix("/")) in (EVALUATE, COMPARE, MERGE):
        # JSON stays first, which is the one that generated clients take.
        content |= {each.media_type: {"schema": {"type": "string"}} for each in TEXT_FORMATS}
    described["responses"] |= problem_responses(400, 401, 408, 413, 415, 422, 501, 503)


def _parameter(name: str, field: Field) -> Schema:
    """It has no default: Swagger UI and generated clients would send it, and a JSON body takes no parameters."""
    schema = TypeAdapter(parameter_type(field)).json_schema()
    description = f"With a table{'' if field.kind is None else ', names columns'}. {field.help}"
    for_upload_page = {"x-meaning": field.help, "x-names-columns": field.kind is not None}
    return {"name": name, "in": "query", "description": description, "schema": schema, **for_upload_page}


def union_of(first: Schema, second: Schema) -> Schema:
    """An object with room for the properties of both, which demands those that both demand."""
    union = {"type": "object", "properties": first["properties"] | second["properties"]}
    required = [name for name in first.get("required", ()) if name in second.get("required", ())]
    description = {"description": first["description"]} if first == second and "description" in first else {}
    return union | description | ({"required": required} if required else {})


def reference(name: str) -> Schema:
    return {"$ref": _COMPONENT.format(model=name)}
