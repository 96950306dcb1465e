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
# Example requests, by route and title. Swagger UI prefills the first of a route.
_EXAMPLES = Path(__file__).with_name("examples.json")
_COMPONENT_PATH = "#/components/schemas/{model}"
_TEXT_CONTENT = {"schema": {"type": "string"}}
_SUMMARY_SCHEMA = {
    "title": "Summary",
    "description": (
        "Opaque, but for its `format`. Store it unchanged; every later release can merge it."
    ),
    "type": "object",
    "properties": {"format": {"type": "integer"}},
    "required": ["format"],
    "additionalProperties": True,
}
_SECURITY_SCHEMES = {
    "apiKey": {"type": "http", "scheme": "bearer", "description": "If one is set."},
    "apiKeyHeader": {
        "type": "apiKey",
        "in": "header",
        "name": "X-API-Key",
        "description": "The same key.",
    },
}


def full_document(make_fastapi_document: Callable[[], JsonSchema]) -> JsonSchema:
    document = make_fastapi_document()
    for path, methods in document["paths"].items():
        if "post" in methods:
            _describe_post(methods["post"], path)
    document["components"] = {
        "schemas": _all_schemas(document["components"]["schemas"]),
        "securitySchemes": _SECURITY_SCHEMES,
    }
    return document


def problem_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    responses: dict[int | str, dict[str, Any]] = {}
    for status in statuses:
        content: JsonSchema = {problems.MEDIA_TYPE: {"schema": component("Problem")}}
        if status == 400:  # The server itself refuses what is not HTTP, or has too long a URL.
            content["text/plain"] = _TEXT_CONTENT
        responses[str(status)] = {"description": _MEANING_OF_STATUS[status], "content": content}
    return responses


def component(name: str) -> JsonSchema:
    return {"$ref": _COMPONENT_PATH.format(model=name)}


def union_of(first: JsonSchema, second: JsonSchema) -> JsonSchema:
    """An object schema that has the properties of both, and requires those that both require."""
    union = {"type": "object", "properties": first["properties"] | second["properties"]}
    if first == second and "description" in first:
        union["description"] = first["description"]
    required = [name for name in first.get("required", ()) if name in second.get("required", ())]
    if required:
        union["required"] = required
    return union


def _all_schemas(reply_schemas: dict[str, JsonSchema]) -> dict[str, JsonSchema]:
    """The schemas that FastAPI found in the routes, with those that it could not, by name."""
    schemas = reply_schemas | _request_schemas()
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            field.pop("title", None)  # Generators name inline types after titles, which collide.
            _refer_to_summary_schema(field)
    schemas |= _schemas_of_a_merge(schemas)
    return dict(sorted(schemas.items()))


def _request_schemas() -> dict[str, JsonSchema]:
    """The schemas of the requests and of a problem, which no route declares."""
    types: list[Any] = [*REQUEST_MODELS.values(), Problem]
    adapters: list[Any] = [(model, "validation", TypeAdapter(model)) for model in types]
    _, definitions = TypeAdapter.json_schemas(adapters, ref_template=_COMPONENT_PATH)
    schemas: dict[str, JsonSchema] = definitions["$defs"]
    for model in REQUEST_MODELS.values():
        properties = schemas[model.__name__]["properties"]
        for name, form in data_forms(model.model_fields).items():
            meaning = properties[name]["description"]
            properties[name]["description"] = f"{meaning} {form.json_in_words}".strip()
    return schemas


def _schemas_of_a_merge(schemas: dict[str, JsonSchema]) -> dict[str, JsonSchema]:
    """The schemas of a merge's reply, which is an evaluation or a comparison.

    One object has the properties of both, since generators cope badly with unions.
    """
    merged = schemas["MergedEvaluation"]
    properties = schemas["Comparison"]["properties"] | merged["properties"]
    properties["groups"] = {"type": "array", "items": component("MergedGroup")}
    return {
        "MergedEvaluation": merged | {"properties": properties},
        "MergedGroup": union_of(schemas["GroupScores"], schemas["GroupComparison"]),
        "Summary": _SUMMARY_SCHEMA,
    }


def _refer_to_summary_schema(schema: JsonSchema) -> None:
    """Puts a reference to `Summary` in place of each object that may hold anything.

    A summary is the only such object.
    """
    if schema.get("additionalProperties") is True:
        schema.clear()
        schema.update(component("Summary"))
    for part in (*schema.get("anyOf", ()), schema.get("items")):
        if part:
            _refer_to_summary_schema(part)


def _describe_post(described: JsonSchema, path: str) -> None:
    """Adds a POST route's parameters, bodies and refusals to what FastAPI made of it."""
    operation = OPERATIONS.get(path.removeprefix("/"))
    if operation is None:  # /columns, which only reads a table
        table_options = TableOptions.model_fields
        parameters = [QueryParameter(name, field) for name, field in table_options.items()]
        bodies = _bodies_of_columns()
    elif operation is MERGE:
        parameters = []
        bodies = {JSON: _json_body(operation)}
    else:
        parameters = list(parameters_of(*operation.routes).values())
        bodies = {JSON: _json_body(operation)} | _table_bodies(fields_of(*operation.routes))
    described["parameters"] = [_describe_parameter(parameter) for parameter in parameters]
    described["requestBody"] = {"required": True, "content": bodies}  # Swagger UI shows the first.
    no_key: JsonSchema = {}
    described["security"] = [no_key, *({name: []} for name in _SECURITY_SCHEMES)]

    replies = described["responses"]["200"]["content"]
    if JSON in replies:
        _refer_to_summary_schema(replies[JSON]["schema"])
    if operation in (EVALUATE, COMPARE, MERGE):
        # JSON stays first, which is the one that generated clients take.
        replies |= {text_format.media_type: _TEXT_CONTENT for text_format in TEXT_FORMATS}
    described["responses"] |= problem_responses(400, 401, 408, 413, 415, 422, 501, 503)


def _bodies_of_columns() -> dict[str, JsonSchema]:
    """The bodies of /columns by media type.

    CSV comes first, as text with an example, since Swagger UI cannot prefill a file picker.
    """
    example = "region,actual,predicted\nnorth,3,2.5\nsouth,7,8\n"
    bodies: dict[str, JsonSchema] = {"text/csv": {**_TEXT_CONTENT, "example": example}}
    for media_type, body in _table_bodies(fields={}).items():
        bodies.setdefault(media_type, body)
    return bodies


def _json_body(operation: Operation) -> JsonSchema:
    models = [component(REQUEST_MODELS[route].__name__) for route in operation.routes]
    examples_by_route = orjson.loads(_EXAMPLES.read_bytes())
    examples: JsonSchema = {}
    for route in operation.routes:
        for title, request in examples_by_route[f"/{route}"].items():
            examples[title] = {"value": request}
    schema = models[0] if len(models) == 1 else {"oneOf": models}
    return {"schema": schema, "examples": examples}


def _table_bodies(fields: Mapping[str, FieldInfo]) -> dict[str, JsonSchema]:
    """The bodies that carry a table, by media type: a form, and each format as it is."""
    files: JsonSchema = {MAIN_PART: BINARY}
    is_comparison = "variant" in fields
    if is_comparison:
        meaning = "The table. Repeat the part to send a file for each model, named after the file."
        files[MAIN_PART] = BINARY | {"description": meaning}
    for name in FILE_FIELDS:
        if name in fields:
            files[name] = BINARY | {"description": fields[name].description}
    form = {"type": "object", "properties": files, "required": [MAIN_PART]}
    plain_bodies = {media_type: {"schema": BINARY} for media_type in MEDIA_TYPES}
    return {MULTIPART: {"schema": form}} | plain_bodies


def _describe_parameter(parameter: QueryParameter) -> JsonSchema:
    """A query parameter, with no default in its schema.

    Generated clients would send the default, and beside a JSON body that is refused.
    """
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
