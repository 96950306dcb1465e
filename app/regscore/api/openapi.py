"""The OpenAPI document: what FastAPI makes of the routes, with the POST routes' bodies added."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import orjson
from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from regscore.api import problems
from regscore.api.form import MAIN_PART, MULTIPART
from regscore.pipeline.operations import COMPARE, EVALUATE, MERGE, OPERATIONS, Operation
from regscore.readers.tables.table_format import MEDIA_TYPES
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.data_types import data_forms
from regscore.schemas.parameters import FILE_FIELDS, QueryParameter, parameters_of
from regscore.schemas.replies import Problem
from regscore.schemas.requests import REQUEST_MODELS, fields_of
from regscore.schemas.table_options import TableOptions

DESCRIPTION = """\
Scores regression models: how good a model is, where it fails, whether it beats the champion and \
whether it may ship.

Post `y_true` and `y_pred` to `/evaluate`. A metric that has no value is `null` with a reason, \
never a stand-in number.

With **JSON**, the options go in the body. With a **table**, the query parameters name its \
columns and hold the options: choose `multipart/form-data` to see them, below a file picker.

Scores also come as CSV, Markdown or Prometheus text, for an `Accept` header that names one of \
these and not JSON.
"""

JSON = "application/json"
BINARY = {"type": "string", "format": "binary"}

JsonSchema = dict[str, Any]

_MEANING_OF_STATUS = {
    400: "Unreadable body",
    401: "No or wrong key",
    404: "Not found",
    405: "Method not allowed",
    408: "Stalled upload",
    413: "Over a size limit",
    415: "Unknown media type",
    422: "Invalid data",
    500: "Internal error",
    501: "Not installed",
    503: "Unavailable",
}
# By route and title. Swagger UI prefills the first.
_EXAMPLES = Path(__file__).with_name("examples.json")
_COMPONENT = "#/components/schemas/{model}"
_TEXT = {"schema": {"type": "string"}}
_SUMMARY = {
    "title": "Summary",
    "description": (
        "Opaque, but for its `format`. Store it unchanged; every later release can merge it."
    ),
    "type": "object",
    "properties": {"format": {"type": "integer"}},
    "required": ["format"],
    "additionalProperties": True,
}
_KEYS = {
    "apiKey": {"type": "http", "scheme": "bearer", "description": "If one is set."},
    "apiKeyHeader": {
        "type": "apiKey",
        "in": "header",
        "name": "X-API-Key",
        "description": "The same key.",
    },
}


def full_document(of_fastapi: Callable[[], JsonSchema]) -> JsonSchema:
    document = of_fastapi()
    for path, methods in document["paths"].items():
        if "post" in methods:
            _describe_post(methods["post"], OPERATIONS.get(path.removeprefix("/")))
    schemas = document["components"]["schemas"] | _request_schemas()
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            field.pop("title", None)  # Generators name inline types after titles, which collide.
            _name_summaries(field)
    schemas |= _schemas_of_a_merge(schemas)
    document["components"] = {"schemas": dict(sorted(schemas.items())), "securitySchemes": _KEYS}
    return document


def problem_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    responses: dict[int | str, dict[str, Any]] = {}
    for status in statuses:
        content: JsonSchema = {problems.MEDIA_TYPE: {"schema": component("Problem")}}
        if status == 400:  # The server itself refuses what is not HTTP, or has too long a URL.
            content["text/plain"] = _TEXT
        responses[str(status)] = {"description": _MEANING_OF_STATUS[status], "content": content}
    return responses


def component(name: str) -> JsonSchema:
    return {"$ref": _COMPONENT.format(model=name)}


def union_of(first: JsonSchema, second: JsonSchema) -> JsonSchema:
    """An object with room for the properties of both, which demands those that both demand."""
    union = {"type": "object", "properties": first["properties"] | second["properties"]}
    if first == second and "description" in first:
        union["description"] = first["description"]
    required = [name for name in first.get("required", ()) if name in second.get("required", ())]
    if required:
        union["required"] = required
    return union


def _request_schemas() -> dict[str, JsonSchema]:
    types: list[Any] = [*REQUEST_MODELS.values(), Problem]
    adapters: list[Any] = [(each, "validation", TypeAdapter(each)) for each in types]
    _, found = TypeAdapter.json_schemas(adapters, ref_template=_COMPONENT)
    schemas: dict[str, JsonSchema] = found["$defs"]
    for model in REQUEST_MODELS.values():
        properties = schemas[model.__name__]["properties"]
        for name, form in data_forms(model.model_fields).items():
            meaning = properties[name]["description"]
            properties[name]["description"] = f"{meaning} {form.json_in_words}".strip()
    return schemas


def _schemas_of_a_merge(schemas: dict[str, JsonSchema]) -> dict[str, JsonSchema]:
    """It may give a comparison. One schema has room for both: generators cope badly with unions."""
    merged = schemas["MergedEvaluation"]
    properties = schemas["Comparison"]["properties"] | merged["properties"]
    properties["groups"] = {"type": "array", "items": component("MergedGroup")}
    return {
        "MergedEvaluation": merged | {"properties": properties},
        "MergedGroup": union_of(schemas["GroupScores"], schemas["GroupComparison"]),
        "Summary": _SUMMARY,
    }


def _name_summaries(schema: JsonSchema) -> None:
    """A summary is the one object that may hold anything."""
    if schema.get("additionalProperties") is True:
        schema.clear()
        schema.update(component("Summary"))
    for part in (*schema.get("anyOf", ()), schema.get("items")):
        if part:
            _name_summaries(part)


def _describe_post(described: JsonSchema, operation: Operation | None) -> None:
    """/columns has no operation."""
    parameters = _parameters_of(operation)
    described["parameters"] = [_parameter(parameter) for parameter in parameters]
    described["requestBody"] = {"required": True, "content": _bodies_of(operation)}
    described["security"] = [{}, *({name: []} for name in _KEYS)]

    replies = described["responses"]["200"]["content"]
    if JSON in replies:
        _name_summaries(replies[JSON]["schema"])
    if operation in (EVALUATE, COMPARE, MERGE):
        # JSON stays first, which is the one that generated clients take.
        replies |= {each.media_type: _TEXT for each in TEXT_FORMATS}
    described["responses"] |= problem_responses(400, 401, 408, 413, 415, 422, 501, 503)


def _parameters_of(operation: Operation | None) -> list[QueryParameter]:
    if operation is None:
        return [QueryParameter(name, field) for name, field in TableOptions.model_fields.items()]
    if operation is MERGE:
        return []
    return list(parameters_of(*operation.routes).values())


def _bodies_of(operation: Operation | None) -> dict[str, JsonSchema]:
    """By media type. Swagger UI shows the first."""
    if operation is None:
        # The example is text, since Swagger UI cannot prefill a file picker.
        example = "region,actual,predicted\nnorth,3,2.5\nsouth,7,8\n"
        as_text = {"text/csv": {**_TEXT, "example": example}}
        return as_text | _table_bodies({}) | as_text
    as_json = {JSON: _json_body(operation)}
    if operation is MERGE:
        return as_json
    return as_json | _table_bodies(fields_of(*operation.routes))


def _json_body(operation: Operation) -> JsonSchema:
    models = [component(REQUEST_MODELS[route].__name__) for route in operation.routes]
    examples_by_route = orjson.loads(_EXAMPLES.read_bytes())
    examples: JsonSchema = {}
    for route in operation.routes:
        examples |= {
            title: {"value": each} for title, each in examples_by_route[f"/{route}"].items()
        }
    return {"schema": models[0] if len(models) == 1 else {"oneOf": models}, "examples": examples}


def _table_bodies(fields: Mapping[str, FieldInfo]) -> dict[str, JsonSchema]:
    files: JsonSchema = {MAIN_PART: BINARY}
    if "variant" in fields:
        meaning = "The table. Repeat the part to send a file for each model, named after the file."
        files[MAIN_PART] = BINARY | {"description": meaning}
    for name in FILE_FIELDS:
        if name in fields:
            files[name] = BINARY | {"description": fields[name].description}
    form = {"type": "object", "properties": files, "required": [MAIN_PART]}
    return {MULTIPART: {"schema": form}} | {each: {"schema": BINARY} for each in MEDIA_TYPES}


def _parameter(parameter: QueryParameter) -> JsonSchema:
    """It has no default, which clients would send, though a JSON body takes no parameters."""
    opening = "With a table, names columns." if parameter.names_columns else "With a table."
    return {
        "name": parameter.name,
        "in": "query",
        "description": f"{opening} {parameter.help}",
        "schema": parameter.json_schema(),
        # These two are for the upload page.
        "x-meaning": parameter.help,
        "x-names-columns": parameter.names_columns,
    }
